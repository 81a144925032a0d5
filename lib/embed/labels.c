#include "embed/labels.h"

#include "embed/pivots.h"
#include "features/features.h"
#include "kmeans/kmeans.h"

spectral_status embed_for_labels(spectral_context *ctx, const solution *solved,
                                 const embedding_plan *plan, int64_t k, spectral_matrix **out)
{
    int64_t columns = MIN(used_vectors(plan, k), solved->pairs->count);
    stage_begin(ctx, "labels");
    note_number(ctx, "embedding_columns", (double)columns);
    note_text(ctx, "unit_rows", plan->unit_rows ? "yes" : "no");
    note_text(ctx, "assign", plan->by_pivots ? "qr" : "kmeans");
    return embed_vertices(ctx, solved, plan, k, columns, plan->unit_rows, out);
}

spectral_status label_embedding(spectral_context *ctx, const spectral_matrix *embedding,
                                const embedding_plan *plan, int64_t k, int32_t *labels,
                                double *inertia)
{
    *inertia = INFINITY;
    if (plan->by_pivots)
        return label_by_pivots(ctx, embedding, k, labels);
    OWNED spectral_kmeans *fit = NULL;
    kmeans_request request = kmeans_request_from(ctx, embedding, k, &plan->options);
    spectral_status status = kmeans_fit(ctx, &request, &fit);
    if (status)
        return status;
    double mass = 0;
    for (int64_t cluster = 0; cluster < fit->count; cluster++)
        mass += fit->masses[cluster];
    *inertia = fit->inertia / mass;
    return parallel_copy(ctx, labels, fit->labels, embedding->rows * (int64_t)sizeof *labels);
}

spectral_status measure_margins(spectral_context *ctx, const spectral_matrix *embedding,
                                const int32_t *labels, int64_t k, double *confidence)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *means = NULL;
    int32_t *nearest = pool_array(&scratch, embedding->rows, sizeof *nearest);
    double *second = pool_array(&scratch, embedding->rows, sizeof *second);
    spectral_status status = nearest && second
                                 ? cluster_means(ctx, embedding, labels, k, NULL, &means)
                                 : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = kmeans_assign(ctx, embedding, means, false, nearest, confidence, second);
    for (int64_t row = 0; !status && row < embedding->rows; row++) {
        bool clear = nearest[row] == labels[row] && confidence[row] < second[row];
        confidence[row] = clear ? 1 - confidence[row] / second[row] : 0;
    }
    return status;
}
