/* The summary on standard error, and the file of --report.
 *
 * Facts go into both. Tables and plots go into the file alone, and do nothing without one; in JSON
 * each is a member named after its title. All text is escaped, and nothing is borrowed. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "report/wording.h"
#include "table.h"

/* Whether a report was asked for, and whether it is an HTML page. Use these to skip work that only
 * they need. */
bool wants_report(const command *cmd);
bool wants_page(const command *cmd);

/* Names are in lower case with underscores. A later fact replaces an earlier one of its name. */
PRINTF(3) void report_fact(command *cmd, const char *name, const char *format, ...);
void report_number(command *cmd, const char *name, double number);

/* A fact as the summary shows it, or NULL. */
const char *known_fact(const command *cmd, const char *name);

/* Reports the choices and stage times of the library's last call. Warnings are reported by a
 * callback. */
void report_notes(command *cmd);

/* A page may open with an answer: a headline, paragraphs that follow a question or NULL, and items
 * in the colours of groups. Whatever is reported after report_details() comes last, with the facts.
 */
void report_headline(command *cmd, const char *text);
void report_answer(command *cmd, const char *question, const char *text);
void report_answer_item(command *cmd, int64_t group, const char *name, const char *text);
void report_details(command *cmd);

/* A page shows only the first rows. A folded table is on a page only, and opens at a click. */
enum { PAGE_ROWS = 200 };
void report_table(command *cmd, const char *title, const table *rows);
void report_folded_table(command *cmd, const char *title, const table *rows);

/* Two bars compare `own` with `overall`, unless one is NaN or negative. */
typedef struct card_line {
    const char *name, *text;
    double own, overall;
    bool is_share; /* the bars' scale ends at 1 */
} card_line;

typedef struct card {
    int64_t group;
    const char *title, *subtitle;
    const char *text; /* may be NULL */
    int64_t line_count;
    const card_line *lines;
    const char *examples_title;
    int64_t example_count;
    const card_line *examples;
} card;

/* On a page only. */
void report_cards(command *cmd, const char *title, const char *note, int64_t count,
                  const card *cards);

typedef struct layer {
    const char *name;
    int64_t count;
    const int32_t *labels; /* each row's, below `count` */
} layer;

/* Nested groupings from the coarsest, in the colours of the `main` one. On a page only. */
void report_layers(command *cmd, const char *title, const char *note, int64_t rows, int64_t count,
                   const layer *layers, int64_t main);

typedef struct plot_titles {
    const char *title, *x, *y;
} plot_titles;

/* A plot shows at most so many points; plot_sample() is the `index`th of them. */
enum { PLOT_POINTS = 4000 };
int64_t plot_sample(int64_t index, int64_t count);

typedef struct scatter {
    int64_t count;      /* at most PLOT_POINTS */
    int64_t population; /* the number of rows that they are a sample of */
    const double *x, *y;
    /* These may be NULL. Groups give the colours, and without names their numbers are drawn. */
    int32_t *groups;
    const spectral_texts *group_names;
    const char *note;
} scatter;

/* Without titles for the axes, it is drawn as the map of a layout. On a page only. */
void report_scatter(command *cmd, plot_titles titles, scatter plot);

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
