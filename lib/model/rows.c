/* A model that keeps every distinct training row. */
#include "graph/similarity.h"
#include "model/references.h"
#include "model/voters.h"
#include "neighbors/neighbors.h"

/* A row's reach is this many times the distance to its last neighbour. */
static const double NEIGHBOR_REACHES = 2;
enum { SEARCH_PATIENCE = 640 };

static spectral_status measure_reach(pool *owner, const spectral_matrix *references,
                                     spectral_metric metric, distinct_rows *distinct)
{
    OWNED spectral_neighbors *lists = NULL;
    neighbor_request request = {references, .metric = metric, .count = VOTERS};
    distinct->reach = pool_zeros(owner, distinct->count, sizeof(double));
    if (!distinct->reach)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = neighbors_search(owner->ctx, &request, NULL, &lists);
    for (int64_t row = 0; !status && lists->count && row < lists->rows; row++)
        distinct->reach[row] = chord(metric, lists->distance[(row + 1) * lists->count - 1]);
    return status;
}

/* Turns the distances to the last neighbour into reaches, in place. */
static void describe_rows(const model_source *source, distinct_rows *distinct, int32_t *labels)
{
    /* Near-duplicates would get almost no reach, so distances count as at least half the mean. */
    double mean = 0;
    for (int64_t i = 0; i < distinct->count; i++)
        if (!source->strays[distinct->row[i]])
            mean += distinct->reach[i] / (double)distinct->count;
    for (int64_t i = 0; i < distinct->count; i++) {
        int64_t row = distinct->row[i];
        double reach = NEIGHBOR_REACHES * MAX(distinct->reach[i], mean / 2);
        labels[i] = source->labels[row];
        distinct->reach[i] = source->strays[row] ? -1 : MIN(reach, DBL_MAX);
    }
}

spectral_status refer_to_rows(spectral_context *ctx, const model_source *source,
                              spectral_cluster_model *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *rows = NULL;
    OWNED spectral_matrix *coordinates = NULL;
    distinct_rows distinct;
    model->kind = MODEL_OF_ROWS;
    spectral_status status = list_distinct_rows(&scratch, source, &distinct);
    if (!status)
        status = copy_for_search(ctx, source->rows, distinct.row, distinct.count, source->by_cosine,
                                 &rows);
    if (!status && source->embedding)
        status =
            matrix_spread_rows(ctx, source->embedding, distinct.row, distinct.count, &coordinates);
    if (!status && !distinct.reach)
        status = measure_reach(&scratch, rows, model_metric(model), &distinct);
    if (status)
        return status;
    int32_t *labels = pool_array(&scratch, distinct.count, sizeof *labels);
    if (!labels)
        return SPECTRAL_ERR_MEMORY;
    describe_rows(source, &distinct, labels);
    voter_set voters = {rows, labels, distinct.reach, coordinates, SEARCH_PATIENCE};
    return adopt_voters(ctx, &voters, model);
}
