#include "cluster/counts.h"

enum { DEFAULT_LAST_LAYER = 10, CANDIDATES_EACH_SIDE = 10 };
/* A runner-up with this share of the winner's evidence counts as a tie, and gives a warning. */
static const double TIE_SHARE = 0.8;

spectral_status count_request_read(spectral_context *ctx, int64_t k, int64_t rows,
                                   const spectral_options *options, count_request *out)
{
    if (rows == 0)
        return fail(ctx, SPECTRAL_ERR_DATA, "the data has no rows");
    if (k != SPECTRAL_AUTO && (k < 1 || k > rows))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "k is %" PRId64 ", but must be from 1 to the number of rows, %" PRId64, k,
                    rows);
    *out = (count_request){k, 1, .each = option_int(ctx, options, SPECTRAL_OPT_EACH_COUNT)};
    out->resolution = k == SPECTRAL_AUTO ? option_real(ctx, options, SPECTRAL_OPT_RESOLUTION) : 1;
    if (k != SPECTRAL_AUTO && !out->each)
        return SPECTRAL_OK;

    out->least = option_int(ctx, options, SPECTRAL_OPT_MIN_CLUSTERS);
    out->most = option_int(ctx, options, SPECTRAL_OPT_MAX_CLUSTERS);
    if (out->least > rows)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "min-clusters is %" PRId64 ", but there are only %" PRId64 " rows", out->least,
                    rows);
    if (out->most && out->least > out->most)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "min-clusters is %" PRId64 ", above max-clusters, %" PRId64, out->least,
                    out->most);
    if (out->each && !out->most)
        out->most = MAX(MAX(k, out->least), DEFAULT_LAST_LAYER);
    out->most = MIN(out->most, rows);
    return SPECTRAL_OK;
}

count_request count_request_within(spectral_context *ctx, count_request counts, int64_t distinct)
{
    if (count_request_fewest(&counts) <= distinct)
        return counts;
    warn(ctx,
         "there are only %" PRId64
         " distinct rows, so there are that many clusters and not %" PRId64,
         distinct, count_request_fewest(&counts));
    counts.k = distinct;
    return counts;
}

/* The evidence for the merge from `count` clusters to one fewer. */
static double merge_evidence(const merge_tree *tree, int64_t count)
{
    return count > tree->judged ? 0 : count < 2 ? INFINITY : merge_from(tree, count)->evidence;
}

/* The factor by which the significance threshold could move while `count` stays the answer: its own
 * borders must stay significant, and the next finer one must not become so. */
static double count_evidence(const merge_tree *tree, int64_t groups, int64_t count)
{
    double evidence =
        MIN(merge_evidence(tree, count), 1 / MAX(merge_evidence(tree, count + 1), 0.01));
    for (int64_t between = MIN(groups, count) + 1; between <= MAX(groups, count); between++) {
        double step = merge_evidence(tree, MIN(between, tree->judged + 1));
        evidence = MIN(evidence, count > groups ? step : 1 / MAX(step, 0.01));
    }
    return evidence;
}

/* The most persistent count within a factor of √2 of groups × resolution. It lies on the same side
 * of `groups` as that target does. */
static int64_t apply_resolution(const merge_tree *tree, int64_t groups, double resolution)
{
    if (resolution == 1)
        return groups;
    double target = MIN((double)groups * resolution, tree->leaves);
    int64_t least = MAX((int64_t)ceil(target / M_SQRT2), 1);
    int64_t most = MAX((int64_t)(target * M_SQRT2), least);
    return resolution > 1
               ? most_persistent_count(tree, MAX(least, groups + (target >= (double)groups + 0.5)),
                                       most)
               : most_persistent_count(tree, least,
                                       MIN(most, groups - (target <= (double)groups - 0.5)));
}

static void warn_if_unsure(spectral_context *ctx, const ranked *ranking, int64_t candidates,
                           int64_t groups)
{
    if (groups == 1 && ranking[0].index == 1)
        warn(ctx,
             "no clusters stand out from chance, so there is one; give k to split the data anyway");
    else if (ranking[0].index == groups && candidates > 1 &&
             ranking[1].key < TIE_SHARE * ranking[0].key)
        warn(ctx,
             "%" PRId64 " clusters are about as well supported as the %" PRId64 " that were chosen",
             ranking[1].index, groups);
}

spectral_status rank_counts(pool *owner, const merge_tree *tree, int64_t groups, int64_t natural,
                            const count_request *counts, ranked **ranking, int64_t *candidates)
{
    int64_t most = counts->most ? counts->most : INT32_MAX;
    int64_t chosen = apply_resolution(tree, natural, counts->resolution);
    chosen = CLAMP(chosen, counts->least, most);
    ranked *list = *ranking = pool_array(owner, 2 * CANDIDATES_EACH_SIDE + 1, sizeof *list);
    if (!list)
        return SPECTRAL_ERR_MEMORY;
    list[0] = (ranked){-count_evidence(tree, groups, chosen), chosen};
    *candidates = 1;
    int64_t last = MIN(MIN(chosen + CANDIDATES_EACH_SIDE, most), tree->judged);
    for (int64_t count = MAX(chosen - CANDIDATES_EACH_SIDE, counts->least); count <= last; count++)
        if (count != chosen)
            list[(*candidates)++] = (ranked){-count_evidence(tree, groups, count), count};
    sort_ranked(list + 1, *candidates - 1);
    warn_if_unsure(owner->ctx, list, *candidates, groups);
    return SPECTRAL_OK;
}
