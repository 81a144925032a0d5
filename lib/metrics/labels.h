/* Numbering labels, and matching one labeling to another. */
#ifndef METRICS_LABELS_H
#define METRICS_LABELS_H

#include "data/matrix.h"

/* Renumbers labels in [0, bound) in place, by first appearance, and returns how many differ.
 * Negative labels stay. `renamed` has `bound` entries; it gets each old label's number, or -1. */
int64_t labels_renumber(int32_t *labels, int64_t count, int32_t *renamed, int64_t bound);

/* The same for labels below `*bound`, which becomes the number that differ. */
spectral_status labels_close_gaps(spectral_context *ctx, int32_t *labels, int64_t count,
                                  int64_t *bound);

/* Where fewer than `wanted` labels differ, gives single items their own until that many do. Labels
 * are below `wanted`, and are renumbered. */
spectral_status labels_fill_up(spectral_context *ctx, int32_t *labels, int64_t count,
                               int64_t wanted);

/* Replaces each label l by next[l]. Negative labels stay. */
void labels_compose(int32_t *labels, int64_t count, const int32_t *next);

/* Splits labels below `*bound` so that items share one only if they share both it and one of
 * `others`. An item gets -1 where either is negative. `*bound` becomes the new count. */
spectral_status labels_intersect(spectral_context *ctx, int32_t *labels, int64_t count,
                                 int64_t *bound, const int32_t *others, int64_t other_bound);

/* As labels_renumber() for labels of any value, negative ones too, into `numbers`, which may be
 * `labels`. */
spectral_status labels_compact(spectral_context *ctx, const int32_t *labels, int64_t count,
                               int32_t *numbers, int64_t *distinct);

/* Lists the items of each label in [0, bound), in rising order: those of label c are
 * members[starts[c]] to members[starts[c + 1] - 1]. Negative labels are left out. */
void labels_group(const int32_t *labels, int64_t count, int64_t bound, int64_t *starts,
                  int32_t *members);

/* The sparse rows x columns table of doubles whose entry (i, j) counts where `row_labels` is i and
 * `column_labels` is j. All labels are within the table. */
spectral_status labels_tabulate(spectral_context *ctx, int64_t count, const int32_t *row_labels,
                                int64_t rows, const int32_t *column_labels, int64_t columns,
                                spectral_matrix **out);

/* The one-to-one matching of rows to columns with the greatest total gain. Each row gets its column
 * or -1: only stored gains above 0 are matched, so shift costs c to (greatest c + 1 - c) to match
 * as many as can be. `gains` is dense or sparse, of any shape. */
spectral_status match_best(spectral_context *ctx, const spectral_matrix *gains,
                           int32_t *column_of_row);

#endif
