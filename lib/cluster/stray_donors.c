/* Choosing the vertex whose label each stray takes. */
#include "cluster/strays.h"

#include "metrics/labels.h"

/* The sample of possible donors has about DONOR_VALUES values, within these limits on its rows. */
enum { DONOR_VALUES = 1 << 21, FEWEST_DONORS = 2048, MOST_DONORS = 32768 };

static spectral_status select_points(spectral_context *ctx, const spectral_matrix *points,
                                     const int32_t *point, const int32_t *vertices, int64_t count,
                                     spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *rows = pool_copy(&scratch, vertices, count, sizeof *rows);
    if (!rows)
        return SPECTRAL_ERR_MEMORY;
    if (point)
        labels_compose(rows, count, point);
    return matrix_select_rows(ctx, points, rows, count, points->type, out);
}

/* Strays lie far from the other points, so a sample of those is enough to find their nearest
 * cluster. */
static spectral_status donors_by_distance(spectral_context *ctx, const spectral_matrix *points,
                                          const int32_t *point, const int32_t *labels,
                                          int64_t stray_count, int32_t *donor)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = points->rows;
    int64_t affordable = (int64_t)(DONOR_VALUES / MAX(mean_row_length(points), 1));
    int64_t count = MIN(n - stray_count, CLAMP(affordable, FEWEST_DONORS, MOST_DONORS));
    int32_t *donors = spread_sample(&scratch, n - stray_count, count, 0);
    int32_t *strays = pool_array(&scratch, n, sizeof *strays);
    if (!donors || !strays)
        return SPECTRAL_ERR_MEMORY;
    int32_t *labelled = strays + stray_count;
    for (int32_t vertex = 0, found = 0; vertex < n; vertex++) {
        if (labels[vertex] < 0)
            strays[found++] = vertex;
        else
            labelled[vertex - found] = vertex;
    }
    labels_compose(donors, count, labelled);

    OWNED spectral_matrix *candidates = NULL;
    OWNED spectral_matrix *queries = NULL;
    OWNED spectral_neighbors *nearest = NULL;
    spectral_status status = select_points(ctx, points, point, donors, count, &candidates);
    if (!status)
        status = select_points(ctx, points, point, strays, stray_count, &queries);
    mute_begin(ctx);
    if (!status)
        status = neighbors_search(
            ctx, &(neighbor_request){candidates, queries, SPECTRAL_METRIC_EUCLIDEAN, .count = 1},
            NULL, &nearest);
    mute_end(ctx);
    for (int64_t i = 0; !status && i < stray_count; i++)
        donor[strays[i]] = donors[nearest->index[i]];
    return status;
}

spectral_status find_donors(spectral_context *ctx, const spectral_graph *graph,
                            const spectral_matrix *points, const int32_t *point,
                            const int32_t *labels, int64_t k, int32_t *donor)
{
    SCOPED pool scratch = scratch_open(ctx);
    double *mass = pool_zeros(&scratch, k, sizeof *mass);
    if (!mass)
        return SPECTRAL_ERR_MEMORY;
    int64_t strays = 0;
    int32_t heaviest = -1;
    for (int32_t vertex = 0; vertex < graph->n; vertex++) {
        donor[vertex] = vertex;
        strays += labels[vertex] < 0;
        if (labels[vertex] < 0)
            continue;
        mass[labels[vertex]] += vertex_mass(graph, vertex);
        heaviest =
            heaviest < 0 || mass[labels[vertex]] > mass[labels[heaviest]] ? vertex : heaviest;
    }
    if (strays && points)
        return donors_by_distance(ctx, points, point, labels, strays, donor);
    for (int64_t vertex = 0; vertex < graph->n; vertex++)
        donor[vertex] = labels[vertex] < 0 ? heaviest : donor[vertex];
    return SPECTRAL_OK;
}
