/* A report as it is gathered, for the files that render it. */
#ifndef CLI_REPORT_STATE_H
#define CLI_REPORT_STATE_H

#include "frame/frame.h"

typedef struct fact {
    struct fact *next;
    const char *name;
    const char *text; /* NULL for seconds */
    double number;    /* NaN for a text */
} fact;

typedef struct fact_list {
    fact *first, *last;
    void *index; /* by name: a wide table has a fact for each column */
} fact_list;

typedef enum report_format { REPORT_NONE, REPORT_JSON, REPORT_HTML } report_format;

typedef struct report {
    report_format format;
    const char *command_line;
    double start;
    fact_list facts, columns, seconds, warnings;
    const char *headline; /* NULL for a page without an answer */
    /* These are already rendered. */
    buffer answer;
    buffer sections; /* the tables and plots */
    buffer details;
    bool in_details;
} report;

void put_json_text(buffer *json, const char *text);
/* NULL if the report is not JSON. Otherwise starts a member, and returns where its value goes. */
buffer *json_section(command *cmd, const char *title);
void put_json_numbers(buffer *json, const double *values, int64_t count);
void put_json_names(buffer *json, const char *const *names, int64_t count);
void put_json_table(buffer *json, const table *rows);
buffer json_report(const command *cmd);

/* Cuts the text after `most` characters. */
void put_html_text(buffer *html, const char *text, int64_t most);
void put_element(buffer *html, const char *tag, const char *attributes, const char *text);
/* As json_section(), for a page. The caller ends it with "</section>". */
buffer *page_section(command *cmd, const char *title, bool wide);
void put_html_table(buffer *html, const table *rows);
buffer html_report(const command *cmd);

/* The bytes of the UTF-8 character at `text`; 0 if it is not valid. */
int character_length(const char *text);

/* "edge_count" as "edge count". */
const char *spaced(const char *name);
/* The colour of a group; a negative one is grey. */
const char *colour_of(int64_t group);
const char *name_at(const char *const *names, int64_t index);

#endif
