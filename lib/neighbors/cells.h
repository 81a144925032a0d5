/* The parts of the approximate search: short sketches of the rows, cells that partition them, and
 * the search of each query's nearest cells. */
#ifndef NEIGHBORS_CELLS_H
#define NEIGHBORS_CELLS_H

#include "neighbors/searches.h"

/* Rows in float: whole, or along their principal directions. A point's offset, less twice the
 * product of two sketches, estimates their key but for a constant of the query. */
typedef struct sketches {
    int64_t width;
    const spectral_matrix *points;
    const spectral_matrix *queries;
    const float *offset;
} sketches;

/* `width` is the space's columns, or a multiple of PANEL below. `owner` holds the results. */
spectral_status sketch_rows(const metric_space *space, int64_t width, uint64_t seed, handle *owner,
                            sketches *out);

/* The points along as many principal directions as hold `share` of their variance, within limits.
 * Does not set *out where the rows are too short to gain by that. */
spectral_status project_points(const metric_space *space, double share, uint64_t seed,
                               handle *owner, const spectral_matrix **out);

typedef struct cell_index {
    handle handle;
    sketches sketch;
    int64_t count;
    int64_t *first_member; /* for each cell, and one more */
    int32_t *members;      /* the points, cell by cell; near cells tend to follow each other */
    int64_t *first_slot;   /* for each cell, and one more; multiples of PANEL */
    int32_t *row_of_slot;
    panels points;
    panels centers;
    float
        *other_offset; /* for `centers`: with it a cell scores as the mean of its points' scores */
    int64_t longest;   /* the most slots in a cell, or in `centers` */
    const int32_t *query_order; /* the queries, with near ones together */
} cell_index;

int64_t cells_for(int64_t points);

spectral_status cell_index_build(const metric_space *space, int64_t width, uint64_t seed,
                                 cell_index **out);

/* How hard a search looks. */
typedef struct effort {
    int64_t probes;     /* how many cells each query scans */
    int64_t scanned;    /* about how many points those have */
    int64_t candidates; /* how many of them it then measures */
} effort;

double effort_nanos(const metric_space *space, int64_t width, int64_t cells, effort level);

/* Fills and finishes the lists. The ith of the `queries` gets list i if `in_turn`, and otherwise
 * the list of its own number. */
spectral_status probe_cells(const cell_index *index, effort level, const int32_t *queries,
                            bool in_turn, const collector *into);

#endif
