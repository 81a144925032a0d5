/* How many cells a summary has, where, and which rows they are made from. */
#ifndef MODEL_CELL_SAMPLE_H
#define MODEL_CELL_SAMPLE_H

#include "model/model.h"

enum { LEAST_CELL_ROWS = 5 };
/* A cluster's rows are in two groups. Those along its borders decide labels, and get finer cells.
 */
enum { INNER, BORDER, STRATA };

typedef struct cell_sample {
    int64_t count;
    int32_t *row;    /* group by group */
    int32_t *copies; /* how many equal rows each stands for */
    int64_t groups;  /* STRATA for each cluster */
    row_node *group; /* its run of the sample, and its quota of cells */
} cell_sample;

spectral_status cell_sample_draw(pool *owner, const model_source *source, cell_sample *out);

#endif
