/* Reads a row of a graph of any form as a list of edges. */
#include "graph/rows.h"

spectral_status row_reader_open(pool *scratch, const spectral_graph *graph, row_reader *reader)
{
    *reader = (row_reader){.graph = graph};
    if (graph->edges.start)
        return SPECTRAL_OK;
    int64_t room = graph->n * parallel_workers(scratch->ctx);
    reader->column = pool_array(scratch, room, sizeof *reader->column);
    reader->values = pool_array(scratch, room, sizeof *reader->values);
    return reader->column && reader->values ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

graph_row gather_row(const row_reader *reader, int64_t row, int worker)
{
    const spectral_graph *graph = reader->graph;
    int64_t n = graph->n;
    int32_t *column = reader->column + worker * n;
    double *values = reader->values + worker * n;
    graph->form->read_row(graph, row, values);
    /* What would round to 0 in the graph's type is no edge. */
    double absent = graph->holds_distances ? -1 : graph->type == SPECTRAL_FLOAT32 ? 0x1p-150 : 0;
    values[row] = absent;
    int64_t count = 0;
    for (int64_t j = 0; j < n; j++) {
        double value = values[j];
        values[count] = value;
        column[count] = (int32_t)j;
        count += value > absent;
    }
    return (graph_row){count, column, values, SPECTRAL_FLOAT64};
}
