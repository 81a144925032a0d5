/* Numbering a clustering to agree with earlier labels. */
#include "cluster/clustering.h"

#include "metrics/labels.h"
#include "model/model.h"

/* Gives each cluster the earlier number that it overlaps most, or a new one, and returns the
 * bound of the numbers in `count`. */
static spectral_status match_numbers(spectral_context *ctx, const spectral_clustering *clustering,
                                     const int32_t *earlier, int32_t *renamed, int64_t *count)
{
    OWNED spectral_matrix *overlap = NULL;
    if (*count > INT32_MAX - clustering->count)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "there are too many earlier clusters");
    spectral_status status = labels_tabulate(ctx, clustering->rows, clustering->labels,
                                             clustering->count, earlier, *count, &overlap);
    if (!status)
        status = match_best(ctx, overlap, renamed);
    if (status)
        return status;
    for (int64_t cluster = 0; cluster < clustering->count; cluster++)
        if (renamed[cluster] < 0 && clustering->sizes[cluster])
            renamed[cluster] = (int32_t)(*count)++;
    return SPECTRAL_OK;
}

/* A number that no cluster has gets NaN. NULL is SPECTRAL_ERR_MEMORY. */
static double *renumber_scores(const double *scores, int64_t count, const int32_t *renamed,
                               spectral_clustering *to)
{
    double *moved = pool_array(&to->handle.pool, to->count, sizeof *moved);
    for (int64_t cluster = 0; moved && cluster < to->count; cluster++)
        moved[cluster] = NAN;
    for (int64_t cluster = 0; moved && cluster < count; cluster++)
        if (renamed[cluster] >= 0)
            moved[renamed[cluster]] = scores[cluster];
    return moved;
}

static spectral_status carry_layout_and_stability(const spectral_clustering *from,
                                                  const int32_t *renamed, spectral_clustering *to)
{
    if (from->layout) {
        to->layout = handle_hold(&to->handle, from->layout);
        to->layout_rows =
            pool_copy(&to->handle.pool, from->layout_rows, from->layout->rows, sizeof(int32_t));
        if (!to->layout || !to->layout_rows)
            return SPECTRAL_ERR_MEMORY;
    }
    if (!from->stabilities)
        return SPECTRAL_OK;
    to->stabilities = renumber_scores(from->stabilities, from->count, renamed, to);
    to->recurrences = renumber_scores(from->recurrences, from->count, renamed, to);
    return to->stabilities && to->recurrences ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

spectral_status spectral_clustering_renumber(spectral_context *ctx,
                                             const spectral_clustering *clustering,
                                             const int32_t *earlier, int64_t earlier_count,
                                             spectral_clustering **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, clustering, earlier);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_clustering *copy = NULL;
    OWNED spectral_cluster_model *model = NULL;
    int32_t *renamed = pool_array(&scratch, clustering->count, sizeof *renamed);
    if (!renamed)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = earlier_count;
    status = check_labels(ctx, earlier, clustering->rows, count);
    if (!status)
        status = match_numbers(ctx, clustering, earlier, renamed, &count);
    if (!status)
        status = clustering_spread(ctx, clustering, NULL, clustering->rows, &copy);
    if (!status && clustering->model)
        status = model_copy(ctx, clustering->model, &model);
    if (status)
        return status;

    copy->count = count;
    for (int64_t row = 0; row < copy->rows; row++)
        copy->labels[row] = renamed[copy->labels[row]];
    if (model)
        model_renumber(model, renamed, count);
    copy->model = handle_hold(&copy->handle, model);
    copy->notes = notes_copy(&copy->handle.pool, clustering->notes);
    if (!copy->notes || clustering_count_sizes(copy) ||
        carry_layout_and_stability(clustering, renamed, copy))
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(copy);
    return SPECTRAL_OK;
}
