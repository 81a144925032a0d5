/* Reading a finished clustering. */
#include "cluster/clustering.h"

#include "metrics/labels.h"

void spectral_clustering_free(spectral_clustering *clustering)
{
    handle_release(clustering);
}

int64_t spectral_clustering_rows(const spectral_clustering *clustering)
{
    return clustering->rows;
}

int64_t spectral_clustering_count(const spectral_clustering *clustering)
{
    return clustering->count;
}

const int32_t *spectral_clustering_labels(const spectral_clustering *clustering)
{
    return clustering->labels;
}

const uint8_t *spectral_clustering_strays(const spectral_clustering *clustering)
{
    return clustering->strays;
}

const int64_t *spectral_clustering_sizes(const spectral_clustering *clustering)
{
    return clustering->sizes;
}

int64_t spectral_clustering_eigenvalue_count(const spectral_clustering *clustering)
{
    return clustering->report ? clustering->report->count : 0;
}

const double *spectral_clustering_eigenvalues(const spectral_clustering *clustering)
{
    return clustering->report ? clustering->report->eigenvalues : NULL;
}

const double *spectral_clustering_residuals(const spectral_clustering *clustering)
{
    return clustering->report ? clustering->report->residuals : NULL;
}

static ranked candidate_at(const spectral_clustering *clustering, int64_t rank)
{
    const pipeline_report *report = clustering->report;
    return report && rank >= 0 && rank < report->candidates ? report->ranking[rank]
                                                            : (ranked){NAN, 0};
}

int64_t spectral_clustering_candidate(const spectral_clustering *clustering, int64_t rank)
{
    return candidate_at(clustering, rank).index;
}

double spectral_clustering_evidence(const spectral_clustering *clustering, int64_t rank)
{
    return 0 - candidate_at(clustering, rank).key;
}

const int32_t *spectral_clustering_labels_for(const spectral_clustering *clustering, int64_t k)
{
    if (k < clustering->first_count || k - clustering->first_count + 1 >= clustering->layers)
        return NULL;
    return layer_labels(clustering, k - clustering->first_count + 1);
}

const spectral_matrix *spectral_clustering_embedding(const spectral_clustering *clustering)
{
    return clustering->embedding;
}

const spectral_matrix *spectral_clustering_layout(const spectral_clustering *clustering)
{
    return clustering->layout;
}

const int32_t *spectral_clustering_layout_rows(const spectral_clustering *clustering)
{
    return clustering->layout_rows;
}

const double *spectral_clustering_stabilities(const spectral_clustering *clustering)
{
    return clustering->stabilities;
}

const double *spectral_clustering_recurrences(const spectral_clustering *clustering)
{
    return clustering->recurrences;
}

const spectral_dendrogram *spectral_clustering_dendrogram(const spectral_clustering *clustering)
{
    return clustering->dendrogram;
}

const spectral_graph *spectral_clustering_graph(const spectral_clustering *clustering)
{
    return clustering->graph;
}

const int32_t *spectral_clustering_row_vertices(const spectral_clustering *clustering)
{
    return clustering->graph ? clustering->vertices : NULL;
}

const spectral_cluster_model *spectral_clustering_model(const spectral_clustering *clustering)
{
    return clustering->model;
}

const spectral_notes *spectral_clustering_notes(const spectral_clustering *clustering)
{
    return clustering->notes;
}

const double *spectral_clustering_confidences(const spectral_clustering *clustering)
{
    return clustering->confidences;
}

int64_t spectral_clustering_level(const spectral_clustering *clustering, int64_t level)
{
    const hierarchy *levels = clustering->levels;
    return levels && level >= 0 && level < levels->level_count ? levels->level[level] : 0;
}

double spectral_clustering_level_evidence(const spectral_clustering *clustering, int64_t level)
{
    int64_t count = spectral_clustering_level(clustering, level);
    return count ? hierarchy_evidence(clustering->levels, count) : NAN;
}

spectral_status spectral_clustering_cut(spectral_context *ctx,
                                        const spectral_clustering *clustering, int64_t k,
                                        int32_t *labels)
{
    spectral_status status = CHECK_POINTERS(ctx, clustering, labels);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    if (clustering->dendrogram)
        return spectral_dendrogram_cut(ctx, clustering->dendrogram, k, labels);
    const hierarchy *levels = clustering->levels;
    if (!levels)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the clustering has no hierarchy: it needs the option \"keep-hierarchy\", and "
                    "the method spectral or kasp");
    if (k < 1 || k > levels->vertices)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "k is %" PRId64 ", but must be from 1 to the number of distinct rows, %" PRId64,
                    k, levels->vertices);
    int32_t *of_vertex = pool_array(&scratch, levels->vertices, sizeof *of_vertex);
    status = of_vertex ? hierarchy_cut(ctx, levels, k, of_vertex) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    for (int64_t row = 0; row < clustering->rows; row++)
        labels[row] = of_vertex[clustering->vertices ? clustering->vertices[row] : row];
    return clustering->is_part ? SPECTRAL_OK : labels_close_gaps(ctx, labels, clustering->rows, &k);
}
