/* The search for the number of clusters: a window of counts, and a wider one if none stands out. */
#include "cluster/count.h"

/* A window past the last is opened only if it has no more than this many entries of vectors. */
static const double MOST_ENTRIES = 1 << 27;

static bool is_well_mixed(const solution *solved)
{
    return !solved->plan->mesh_like && laplacian_is_normalized(solved->laplacian);
}

/* Regularization lifts the lowest eigenvalues, so that their ratios say nothing. */
static bool has_ratios(const solution *solved)
{
    return !is_well_mixed(solved) || solved->laplacian->tau == 0;
}

spectral_status count_stands_out(spectral_context *ctx, const solution *solved, int64_t k,
                                 const int32_t *labels, bool *stands_out)
{
    double evidence = 0;
    spectral_status status =
        has_ratios(solved) ? shape_evidence(ctx, solved, k, labels, &evidence) : SPECTRAL_OK;
    *stands_out = evidence > 1;
    if (status || *stands_out || !is_well_mixed(solved))
        return status;
    return clears_noise(ctx, solved, k, stands_out);
}

/* Replaces the window by one that ends at `most`. */
static spectral_status widen(pool *owner, solution *solved, int64_t most, count_window *window)
{
    spectral_context *ctx = owner->ctx;
    const count_window earlier = *window;
    int64_t counts = most - window->least + 1;
    *window =
        (count_window){window->least, most, .ranking = pool_array(owner, counts, sizeof(ranked))};
    if (!window->ranking)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = solve_for_labels(ctx, most, true, solved);
    if (status)
        return status;
    stage_begin(ctx, "count");
    if (has_ratios(solved))
        status = rank_by_ratio(ctx, solved, &earlier, window);
    if (!status && is_well_mixed(solved) && !window->settled)
        status = rank_by_gap(ctx, solved, window);
    sort_ranked(window->ranking, window->candidates);
    return status;
}

/* Moves `most` out to a gap that lies past the window, if there is one. */
static spectral_status reach_far_gap(spectral_context *ctx, const solution *solved,
                                     const count_window *window, int64_t *most)
{
    double count = 0;
    spectral_status status =
        is_well_mixed(solved) ? estimate_far_count(ctx, solved, window->most, &count) : SPECTRAL_OK;
    if (count * (double)graph_total(solved->laplacian->graph) > MOST_ENTRIES)
        warn(ctx,
             "there seem to be about %.0f clusters, too many to look for unasked; give k, or raise "
             "the option \"max-clusters\"",
             count);
    else /* The estimate errs by a third of its root. */
        *most = MAX(*most, (int64_t)(count + sqrt(count)) + 1);
    return status;
}

spectral_status choose_count(spectral_context *ctx, const count_request *counts, solution *solved,
                             findings *found)
{
    pool *owner = &found->handle.pool;
    int64_t n = graph_total(solved->laplacian->graph);
    int64_t parts = separate_parts(solved);
    int64_t limit = MIN(counts->most ? counts->most : MAX(n / 3, MAX(parts, counts->least)), n);
    int64_t least = MIN(MAX(counts->least, parts), limit);
    /* Many components are the answer by themselves. */
    if (least <= parts && parts >= MIN(LAST_WINDOW, limit)) {
        found->ranking = pool_copy(owner, &(ranked){-INFINITY, least}, 1, sizeof(ranked));
        found->candidates = 1;
        note_text(ctx, "count_rule", "components");
        return found->ranking ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    }
    count_window window = {.least = least};
    /* Words have too many minor topics for the first window ever to settle the count. */
    int64_t first = solved->of->kind == SUBJECT_DOCUMENTS ? LAST_WINDOW : FIRST_WINDOW;
    int64_t most = counts->most ? limit : MIN(least + first - 1, limit);
    spectral_status status = widen(owner, solved, most, &window);
    if (!status && !window.settled && most < limit) {
        most = least + LAST_WINDOW - 1;
        if (!(status = reach_far_gap(ctx, solved, &window, &most)) && most > window.most)
            status = widen(owner, solved, MIN(most, limit), &window);
    }
    if (!status)
        status = rank_modes(ctx, solved, &window);
    /* Chance breaks a line into components too. */
    if (!status && parts > counts->least && window.ranking[0].index == parts) {
        const int32_t *component = solved->laplacian->graph->component;
        status = count_beyond_chance(ctx, solved, component, parts, 0, &parts);
        window.ranking[0].index = MAX(parts, counts->least);
    }
    found->ranking = window.ranking;
    found->candidates = window.candidates;
    found->count = MIN(window.most + 1, n);
    return status;
}
