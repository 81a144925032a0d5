/* The classes and groups that train, classify and evaluate work on. */
#ifndef CLI_VERBS_GROUPING_H
#define CLI_VERBS_GROUPING_H

#include "report.h"

typedef struct grouping {
    const spectral_groups *groups;
    const spectral_texts *names; /* NULL where each row is a group */
    const input *in;             /* NULL if there were several files */
    const int32_t *membership;   /* of the rows of `in`; NULL if the file is one group */
    const char *file;            /* for messages; NULL if there were several */
} grouping;

/* Reads the operands from `first` on. One file is cut up by the column of --label or --group, or
 * into its rows by --each. Otherwise each file is one group, under its own name. Columns are
 * matched to those of `model`, which may be NULL. */
grouping read_grouping(command *cmd, int first, const spectral_classifier *model);

/* The same for all operands, which must make classes. With both --group and --label, the groups are
 * graphs with a label each. */
grouping read_classes(command *cmd, const spectral_classifier *model);

const spectral_classifier *read_classifier(command *cmd, const char *path);

/* The methods' names, by their constants. */
const spectral_texts *method_names(command *cmd);

/* Owns a curve, and makes a line of it. */
plot_line line_of_curve(const char *name, spectral_curve *curve);
/* The curves of one method: a line for each class, and room for one more. */
plot_line *class_curves(command *cmd, const spectral_classifier *model, int32_t method);
void report_curves(command *cmd, const char *title, int64_t count, const plot_line *lines);

#endif
