/* How a table's columns become features. The features' names hold these rules, so they go wherever
 * the points go, and into every model that is fitted on them. */
#ifndef FEATURES_RULES_H
#define FEATURES_RULES_H

#include "data/vectorizer.h"
#include "table/table.h"

/* Free text becomes weighted terms, then components, which get length 1 about the centre. */
typedef struct text_rule {
    handle handle;
    const spectral_vectorizer *vectorizer;
    const spectral_matrix *basis;
    double *center;
} text_rule;

typedef struct column_rule {
    spectral_role role; /* SPECTRAL_ROLE_AUTO takes numbers or dates */
    int64_t first;      /* of its features */
    int64_t count;
    int form;    /* of its strings, as in column_parsing */
    double mean; /* for gaps; NaN if it is not known */
    double gain; /* of a text's components */
    const text_rule *text;
} column_rule;

typedef struct column_rules {
    handle handle;
    const spectral_texts *columns; /* their names, one for each rule */
    column_rule *of;
    dictionary categories; /* for each feature, its rule's number and then its category's key */
} column_rules;

/* Builds the dictionary, and hands the rules to names that nothing else holds yet. */
spectral_status rules_attach(spectral_context *ctx, column_rules *rules, spectral_texts *names);

/* The category that a feature marks. */
cell rules_category_name(const spectral_texts *names, int64_t rule, int64_t feature);

/* A value's place among the categories of a rule, or -1. */
int32_t rules_find_category(const column_rules *rules, int64_t rule, cell value);

/* Whether the features are a table of mixed columns, however many and sparse they are. Both accept
 * NULL, and names without rules. */
bool names_show_table(const spectral_texts *names);
bool names_have_text(const spectral_texts *names);

/* Gives the features of each text one factor, so that the texts together have the variance of the
 * other features together under their factors. */
spectral_status balance_texts(spectral_context *ctx, const spectral_matrix *points,
                              double *factors);

/* A model's last section, which is there only if its names have rules. */
void rules_put(archive_writer *to, const spectral_texts *names);
void rules_get(archive_reader *from, const spectral_texts *names);

#endif
