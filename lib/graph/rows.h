/* Reading a graph of any form row by row, and writing a sparse one. */
#ifndef GRAPH_ROWS_H
#define GRAPH_ROWS_H

#include "graph/form.h"

/* A vertex's edges, in rising order. NULL values are all ones. */
typedef struct graph_row {
    int64_t count;
    const int32_t *column;
    const void *values;
    spectral_type type;
} graph_row;

static inline double edge_weight(const graph_row *row, int64_t edge)
{
    return row->values ? float_or_double_at(row->values, row->type, edge) : 1;
}

static inline graph_row sparse_row(const sparse_rows *edges, int64_t row)
{
    int64_t first = edges->start[row];
    const char *values = edges->values;
    return (graph_row){edges->start[row + 1] - first, edges->column + first,
                       values ? values + first * type_size(edges->type) : NULL, edges->type};
}

typedef struct row_reader {
    const spectral_graph *graph;
    int32_t *column; /* n for each worker */
    double *values;
} row_reader;

spectral_status row_reader_open(pool *scratch, const spectral_graph *graph, row_reader *reader);
graph_row gather_row(const row_reader *reader, int64_t row, int worker);

/* The row lasts until this worker reads another. */
static inline graph_row row_read(const row_reader *reader, int64_t row, int worker)
{
    return reader->values ? gather_row(reader, row, worker)
                          : sparse_row(&reader->graph->edges, row);
}

/* Takes a row's edges, or only counts them if `column` is NULL. */
typedef struct row_writer {
    int64_t count;
    int32_t *column;
    void *values;
    spectral_type type;
} row_writer;

static inline void edge_put(row_writer *row, int64_t column, double weight)
{
    if (row->column)
        row->column[row->count] = (int32_t)column;
    if (row->values)
        real_put(row->values, row->type, row->count, weight);
    row->count++;
}

typedef void row_source(const void *job, int64_t row, int worker, row_writer *out);

typedef struct sparse_plan {
    row_source *source; /* is asked for each row twice, to count and to write */
    const void *job;
    double row_nanos;
    bool unweighted;
    bool unsorted;
} sparse_plan;

/* Gives a graph the sparse form, with weights of the graph's type. */
spectral_status sparse_build(spectral_context *ctx, const sparse_plan *plan, spectral_graph *graph);

/* The same for a caller that writes the edges itself. `lengths` is n + 1 values in the graph's
 * pool, and becomes the row starts. `all` points to the first edge. */
spectral_status sparse_allocate(spectral_graph *graph, int64_t *lengths, bool weighted,
                                row_writer *all);

/* The same with arrays that the graph keeps alive. */
void graph_set_sparse(spectral_graph *graph, sparse_rows edges);

/* A writer that starts at the entry `first` of `all`. */
static inline row_writer writer_at(const row_writer *all, int64_t first)
{
    char *values = all->values;
    return (row_writer){0, all->column + first,
                        values ? values + first * type_size(all->type) : NULL, all->type};
}

/* Sorts rows that have no repeats. */
spectral_status sort_rows(spectral_context *ctx, int64_t rows, const int64_t *start,
                          const row_writer *all);

/* Must give the same answer for both directions. */
typedef bool edge_test(const spectral_graph *graph, int64_t a, int64_t b, double weight,
                       double limit);

/* An unfinished sparse graph of the edges that pass the test, or of all if it is NULL. */
spectral_status graph_filter(spectral_context *ctx, const spectral_graph *graph, edge_test *keep,
                             double limit, spectral_graph **out);

/* An unfinished dense copy. */
spectral_status graph_densify(spectral_context *ctx, const spectral_graph *graph,
                              spectral_graph **out);

/* Gives a graph the edges of lists, as graph_from_weighted_lists() describes. The weights have the
 * graph's type, or are NULL for a graph without any. */
spectral_status join_lists(spectral_context *ctx, const spectral_neighbors *lists,
                           const void *weights, int32_t asymmetry, spectral_graph *graph);

/* A form's join_some(): all edges of the vertex with the greatest degree. */
spectral_status join_around_hub(spectral_context *ctx, const spectral_graph *graph, double share,
                                int32_t *parent);

/* Turns the parents of disjoint sets into numbers by first appearance, and returns their count. */
int64_t number_sets(int32_t *parent, int64_t n);

#endif
