/* What the models of rows and of cells share. */
#ifndef MODEL_VOTERS_H
#define MODEL_VOTERS_H

#include "model/model.h"

typedef struct distinct_rows {
    int64_t count;
    int32_t *row;    /* the first of its copies */
    int32_t *copies; /* how many there are */
    double *reach;   /* the distance to its last neighbour; NULL if no graph has found that */
} distinct_rows;

/* Under the cosine, zero rows are left out, unless there are no others. */
spectral_status list_distinct_rows(pool *owner, const model_source *source, distinct_rows *out);

/* Copies rows as a search measures them: at length 1 under the cosine, and dense unless that would
 * take far more room. The copy has no weights and no names. */
spectral_status copy_for_search(spectral_context *ctx, const spectral_matrix *rows,
                                const int32_t *listed, int64_t count, bool by_cosine,
                                spectral_matrix **out);

typedef struct voter_set {
    const spectral_matrix *rows;
    const int32_t *labels;
    const double *reach;
    const spectral_matrix *coordinates; /* may be NULL */
    int64_t patience;                   /* of a search in the index */
} voter_set;

/* Makes them the model's references, in the order of their index if they are dense. */
spectral_status adopt_voters(spectral_context *ctx, const voter_set *voters,
                             spectral_cluster_model *model);

#endif
