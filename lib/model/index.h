/* Finding the references that are nearest to one row, in a time that hardly grows with their
 * number. The answer is exact where the balls of the tree rule the other references out, as in few
 * dimensions. Elsewhere it stops early, by `patience`. It never depends on other rows. */
#ifndef MODEL_INDEX_H
#define MODEL_INDEX_H

#include "data/archive.h"
#include "model/split.h"

typedef struct reference_index {
    handle handle;
    const spectral_matrix *references; /* dense, in the order of the leaves */
    const row_tree *shape;             /* NULL if every reference is measured */
    ball_tree tree;
} reference_index;

/* Reference i of the index is row shape->order[i] of `rows`, which are dense. */
spectral_status index_build(spectral_context *ctx, const spectral_matrix *rows, int64_t patience,
                            reference_index **out);

/* An exact search of references that keep their order. */
spectral_status index_without_tree(spectral_context *ctx, const spectral_matrix *references,
                                   reference_index **out);

typedef struct nearest_references {
    int count;
    int32_t reference[MOST_NEAREST];
    double distance[MOST_NEAREST];
} nearest_references;

/* The doubles that a search needs; whole cache lines, so that workers do not share one. */
static inline int64_t index_workspace(const reference_index *index)
{
    return round_up(2 * index->references->columns, 8);
}

/* For tasks. At least one reference is found. */
void index_search(const spectral_context *ctx, const reference_index *index,
                  const spectral_matrix *rows, int64_t row, int wanted, double *workspace,
                  nearest_references *out);

double index_search_nanos(const reference_index *index);

/* The references are saved by the caller. Both allow NULL, and `owner` holds the result. */
void index_put(archive_writer *to, const reference_index *index);
const reference_index *index_get(archive_reader *from, handle *owner,
                                 const spectral_matrix *references);

#endif
