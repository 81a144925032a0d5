/* The summary on standard error, and the file of --report.
 *
 * Facts go into both. Tables and plots go into the file alone, and do nothing without one; in JSON
 * each is a member named after its title. All text is escaped, and nothing is borrowed. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "table.h"

/* Whether there is a report, and whether it is a page: for what only they need computed. */
bool wants_report(const command *cmd);
bool wants_page(const command *cmd);

/* Names are in lower case with underscores. A later fact replaces an earlier one of its name. */
PRINTF(3) void report_fact(command *cmd, const char *name, const char *format, ...);
void report_number(command *cmd, const char *name, double number);

/* Takes the choices and stage times of the library's last call. Warnings come by themselves. */
void report_notes(command *cmd);

/* A page shows the first 200 rows. */
void report_table(command *cmd, const char *title, const table *rows);

typedef struct plot_titles {
    const char *title, *x, *y;
} plot_titles;

/* A plot shows at most so many points; plot_sample() is the `index`th of them. */
enum { PLOT_POINTS = 4000 };
int64_t plot_sample(int64_t index, int64_t count);

/* `groups` give the colours; they and their names may be NULL. On a page only. */
void report_scatter(command *cmd, plot_titles titles, int64_t count, const double *x,
                    const double *y, const int32_t *groups, const spectral_texts *group_names);

typedef struct plot_line {
    const char *name;
    int64_t count;
    const double *x; /* NULL for 1, 2, 3, ... */
    const double *y;
    bool bold; /* black and thick, to stand out from the others */
} plot_line;

/* A dashed line stands at x = `mark`, unless that is NaN. */
void report_lines(command *cmd, plot_titles titles, int64_t count, const plot_line *lines,
                  double mark);

/* NULL names are 0, 1, 2, ... Bar i has the colour of group i. */
void report_bars(command *cmd, const char *title, int64_t count, const char *const *names,
                 const double *values);

/* `values` go row after row; NaN is blank. NULL names are 0, 1, 2, ... */
typedef struct heat_map {
    int64_t rows, columns;
    const double *values;
    const char *const *row_names, *const *column_names;
} heat_map;
void report_heat_map(command *cmd, plot_titles titles, heat_map map);

/* The top of a dendrogram, coloured by its cut into `clusters`. On a page only. */
void report_dendrogram(command *cmd, const char *title, const spectral_dendrogram *dendrogram,
                       const int32_t *labels, int64_t clusters);

/* A list of texts as the names above. */
const char *const *strings_of(const spectral_texts *texts);

#endif
