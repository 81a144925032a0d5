/* Models. A new row is compared with references: training rows or the means of cells of them, whose
 * nearest then vote, or the clusters' centres, of which the nearest wins. */
#ifndef CLUSTER_MODEL_H
#define CLUSTER_MODEL_H

#include "features/features.h"
#include "graph/graph.h"
#include "model/codes.h"
#include "model/index.h"

/* Model files hold these numbers. */
typedef enum model_kind {
    MODEL_OF_ROWS,
    MODEL_OF_CENTERS, /* dense ones */
    MODEL_OF_CELLS,
    MODEL_OF_TERMS /* the centres of documents, transposed: a row for each term */
} model_kind;

struct spectral_cluster_model {
    handle handle;
    const feature_map *map;
    int64_t count;
    model_kind kind;
    bool by_cosine;
    bool nearest_decides; /* the vote then gives the confidence alone */

    const spectral_matrix *references;
    const reference_index *index; /* NULL for terms, for sparse references, and in format 1 */
    int32_t *labels;
    double *reach;   /* each reference's radius: a row beyond that of its nearest is an outlier */
    double *squares; /* with terms, each centre's squared length */

    /* NULL, or the references' rows of the embedding. With terms it has each term's sum over the
     * training rows of value times coordinates, and last of the value. */
    const spectral_matrix *coordinates;
    double *gain; /* one for each dimension */
    bool unit_rows;

    /* Where these are set, the matrices above are their values. */
    const coded_matrix *coded_references;
    const coded_matrix *coded_coordinates;
};

struct spectral_prediction {
    handle handle;
    int64_t rows;
    int32_t *labels;
    double *confidences;
    uint8_t *outliers;
    spectral_matrix *embedding;
};

/* How many references vote, and how many of a reference's neighbours set its reach. */
enum { VOTERS = MOST_NEAREST };

static inline int64_t reference_count(const spectral_cluster_model *model)
{
    return model->kind == MODEL_OF_TERMS ? model->references->columns : model->references->rows;
}

static inline int64_t model_dimensions(const spectral_cluster_model *model)
{
    return model->coordinates ? model->coordinates->columns - (model->kind == MODEL_OF_TERMS) : 0;
}

static inline spectral_metric model_metric(const spectral_cluster_model *model)
{
    return model->by_cosine ? SPECTRAL_METRIC_COSINE : SPECTRAL_METRIC_EUCLIDEAN;
}

/* Rows, and what a clustering made of them. */
typedef struct model_source {
    const spectral_matrix *rows;
    bool by_cosine;
    int64_t count;
    const int32_t *labels;
    const uint8_t *strays;
    const double
        *confidences; /* may be NULL; below 1 where a row has neighbours in other clusters */
    bool keeps_rows;  /* and no summary of them */
    /* Without these, sparse rows that are compared by cosine get their clusters' means. */
    const spectral_matrix *centers;

    /* NULL, or the rows' coordinates, and how they extend to a new row. */
    const spectral_matrix *embedding;
    const double *gain;
    bool unit_rows;

    /* If a graph has found the rows' neighbours, they are not searched again. */
    const spectral_graph *graph;
    const int32_t *vertex; /* each row's, or NULL where they are the same */
    /* If set, the embedding is that of these cells, or zero for -1. Only a summary takes that. */
    const int32_t *vertex_cell;
} model_source;

/* The model has no feature map yet. */
spectral_status model_create(spectral_context *ctx, const model_source *source,
                             spectral_cluster_model **out);

/* Warns if a summary has left clusters out. */
spectral_status model_warn_of_missing_clusters(spectral_context *ctx,
                                               const spectral_cluster_model *model);

/* Unless the model may keep rows, it gets a copy of the map that holds none. */
spectral_status model_set_map(spectral_context *ctx, spectral_cluster_model *model,
                              const feature_map *map, bool keeps_rows);

/* A copy that has labels of its own. */
spectral_status model_copy(spectral_context *ctx, const spectral_cluster_model *model,
                           spectral_cluster_model **out);

/* A label that is renamed to -1, as no row had it, becomes 0. */
void model_renumber(spectral_cluster_model *model, const int32_t *renamed, int64_t count);

/* For rows that the feature map has been applied to. */
spectral_status predict_rows(spectral_context *ctx, const spectral_cluster_model *model,
                             const spectral_matrix *rows, bool embed, spectral_prediction **out);

#endif
