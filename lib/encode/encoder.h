/* One table on its way to points. New rules are chosen from its values, or its columns are matched
 * to old ones. Then each column is read as its rule says, and the matrix is filled. */
#ifndef ENCODE_ENCODER_H
#define ENCODE_ENCODER_H

#include "features/rules.h"
#include "table/parsing.h"

enum { MOST_CATEGORIES = 50 };

struct spectral_encoding {
    handle handle;
    const spectral_matrix *points;
    int64_t columns;
    spectral_role *roles;
    const char **reports;
    int32_t *sources;
};

/* What has been read of a column. */
typedef struct column_reading {
    column_levels levels;
    double *values; /* of each level, for strings that are numbers or dates */
    int form;
    cell unit;
    int32_t *categories; /* of each level, or -1 */
    /* The levels that first show each category, once spellings are merged. */
    int32_t *examples;
    int64_t category_count;
    int64_t gaps;
    const text_rule *text;
    const spectral_matrix *components;
    bool is_read;
} column_reading;

typedef struct encoder {
    handle handle; /* holds all that only the work needs */
    spectral_context *ctx;
    const spectral_table *table;
    int32_t flags;
    const spectral_options *options;
    column_reading *readings;
    const spectral_texts *names; /* with rules */
    int32_t *sources;            /* each rule's column */
    spectral_encoding *result;
} encoder;

/* For the library's own calls: no reports are wanted. */
enum { ENCODE_QUIETLY = 1 << 16 };

spectral_status table_encode(spectral_context *ctx, const spectral_table *table,
                             const spectral_texts *like, int32_t flags,
                             const spectral_options *options, spectral_encoding **out);

/* inputs.c: what the calls that take a table hand on. One of the two is set. */
spectral_status table_as_input(spectral_context *ctx, const spectral_table *table, int32_t flags,
                               const spectral_options *options, spectral_texts **texts,
                               spectral_matrix **points);
/* The same for a model of texts, or of `columns` columns whose names may be NULL. Their number is 0
 * if it is not known. */
spectral_status table_as_texts(spectral_context *ctx, const spectral_table *table,
                               spectral_texts **out);
spectral_status table_as_points(spectral_context *ctx, const spectral_table *table,
                                const spectral_texts *names, int64_t columns, int32_t flags,
                                spectral_matrix **out);

/* reading.c */
static inline const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
quotation column_title(const encoder *work, int64_t column);
/* Gives a column its role, and the report of it. */
__attribute__((format(printf, 4, 5))) spectral_status
assign_role(encoder *work, int64_t column, spectral_role role, const char *format, ...);
/* Refuses a column of a type that does not suit the role, unless it has only nulls. */
spectral_status check_type(const encoder *work, int64_t column, spectral_role role);
spectral_status read_levels(encoder *work, int64_t column);
/* `survey` is NULL if there is none yet. */
spectral_status read_numbers(encoder *work, int64_t column, const number_survey *survey,
                             const char *advice);
spectral_status read_dates(encoder *work, int64_t column, const char *advice);
/* Sets the examples. Unless `exactly`, spellings are not merged in a column of thousands of values,
 * which has too many for categories either way. */
spectral_status read_categories(encoder *work, int64_t column, bool exactly);
/* Reads a column for a rule, if that has not been done, and warns of what the rule cannot place. */
spectral_status read_for_rule(encoder *work, int64_t rule);
/* Of a column of numbers or dates; tasks may call it. */
void reading_numbers(const encoder *work, int64_t column, int64_t begin, int64_t end, double *out,
                     int64_t stride);
double reading_number(const encoder *work, int64_t column, int64_t row);

/* naming.c: new rules and their features' names, in the making. */
typedef struct rule_list {
    column_rules *rules;
    text_builder columns;
    text_builder features;
    cell column; /* the last one's name */
} rule_list;
/* `work` holds the rules, of which there may be up to `most`. */
spectral_status rule_list_open(encoder *work, int64_t most, rule_list *out);
/* Adds a rule with its features, but for those of categories. */
void rule_list_add(rule_list *list, cell name, column_rule rule);
void rule_list_add_category(rule_list *list, cell value);
/* Makes them the encoder's names. */
spectral_status rule_list_finish(encoder *work, rule_list *list);

/* choose.c */
spectral_status choose_rules(encoder *work);

/* ids.c */
bool heading_is(const table_column *column, const char *headings);
bool has_id_heading(const table_column *column);
bool is_row_index(const spectral_table *table, int64_t column);
spectral_status find_numbered_id(encoder *work, int64_t column, bool *is_id);

/* answers.c */
/* Makes numbers of a column's categories, if all are answers such as "Strongly agree". */
spectral_status read_scale(encoder *work, int64_t column, bool *is_scale);
/* Leaves out totals, ages and the like, unless their role was given. */
spectral_status keep_questions(encoder *work);

/* match.c */
/* Sets the encoder's names and sources. */
spectral_status match_rules(encoder *work, const spectral_texts *like);
/* Replaces them by names that have the table's new categories too. */
spectral_status grow_rules(encoder *work);

/* text.c */
spectral_status fit_text(encoder *work, int64_t column);
spectral_status read_text(encoder *work, int64_t column, const text_rule *rule);

/* assemble.c */
spectral_status assemble_points(encoder *work, spectral_matrix **out);

#endif
