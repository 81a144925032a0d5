/* Passes over the upper triangle of a full graph.
 *
 * A tile adds to the rows of two bands of vertices. Round r takes the tiles whose two band numbers
 * add up to r, modulo their count. No two of those share a band, so they run side by side, and each
 * row gets its sums in the same order on any number of threads. */
#include "graph/tiles.h"

#include "core/disjoint_sets.h"

typedef struct tile_pass tile_pass;
struct tile_pass {
    const spectral_graph *graph;
    spectral_type type;
    void (*visit)(const tile_pass *pass, strip_place place, const void *strip);
    const block *x;
    void *result;
    double share; /* below which an edge is weak */
    double nanos; /* of the whole pass */

    const typed_strip_kernels *kernels;
    int64_t bands;
    int64_t round;
};

/* Keeps only what is right of the diagonal. */
static void clear_lower_part(strip_place place, spectral_type type, char *strip)
{
    for (int64_t r = 0; r < STRIP_ROWS; r++)
        memset(strip + r * STRIP_STRIDE * type_size(type), 0,
               (size_t)((place.row + r + 1 - place.column) * type_size(type)));
}

static void visit_tile(const tile_pass *pass, int64_t top, int64_t left)
{
    int64_t n = pass->graph->n;
    strip_buffer strip;
    for (int64_t row = top; row < MIN(top + STRIP_COLUMNS, n); row += STRIP_ROWS) {
        int64_t column = MAX(left, row / COLUMN_STEP * COLUMN_STEP);
        strip_place place = {row, MIN(STRIP_ROWS, n - row), column,
                             MIN(left + STRIP_COLUMNS, n) - column};
        pass->graph->form->read_strip(pass->graph, place, pass->kernels, pass->type, strip.values);
        if (top == left)
            clear_lower_part(place, pass->type, (char *)strip.values);
        pass->visit(pass, place, strip.values);
    }
}

static void visit_bands(void *job, int64_t begin, int64_t end, int worker)
{
    const tile_pass *pass = job;
    (void)worker;
    for (int64_t band = begin; band < end; band++) {
        int64_t partner = (pass->round - band + pass->bands) % pass->bands;
        if (band <= partner)
            visit_tile(pass, band * STRIP_COLUMNS, partner * STRIP_COLUMNS);
    }
}

static spectral_status run_pass(spectral_context *ctx, tile_pass pass)
{
    pass.kernels = strip_kernels_of(strip_kernels_for(ctx), pass.type);
    pass.bands = divide_up(pass.graph->n, STRIP_COLUMNS);
    double band_nanos = pass.nanos / (double)(pass.bands * pass.bands);
    spectral_status status = SPECTRAL_OK;
    for (; !status && pass.round < pass.bands; pass.round++)
        status = parallel_ranges(ctx, pass.bands, 1, band_nanos, visit_bands, &pass);
    return status;
}

static void multiply_strip(const tile_pass *pass, strip_place place, const void *strip)
{
    pass->kernels->multiply_strip(strip, place, pass->x->width, pass->x->values, pass->result);
}

spectral_status tiles_multiply(spectral_context *ctx, const spectral_graph *graph, const block *x,
                               const block *y)
{
    int64_t row_bytes = y->width * type_size(y->type);
    memset(y->values, 0, (size_t)(graph->n * row_bytes));
    return run_pass(ctx, (tile_pass){graph, x->type, multiply_strip, x, y->values,
                                     .nanos = graph->product_nanos * (double)row_bytes / 64});
}

static void sum_strip(const tile_pass *pass, strip_place place, const void *strip)
{
    pass->kernels->sum_strip(strip, place, pass->result);
}

spectral_status tiles_sum_degrees(spectral_context *ctx, const spectral_graph *graph,
                                  double *degree)
{
    return run_pass(ctx, (tile_pass){graph, graph->type, sum_strip, .result = degree,
                                     .nanos = graph->product_nanos});
}

static void join_strip(const tile_pass *pass, strip_place place, const void *strip)
{
    int32_t *parent = pass->result;
    int32_t root[STRIP_COLUMNS];
    for (int64_t j = 0; j < place.columns; j++)
        root[j] = sets_find(parent, (int32_t)(place.column + j));
    for (int64_t r = 0; r < place.rows; r++) {
        const void *weights = (const char *)strip + r * STRIP_STRIDE * type_size(pass->type);
        int32_t vertex = (int32_t)(place.row + r);
        if (!pass->kernels->leaves_set(weights, root, place.columns, sets_find(parent, vertex)))
            continue;
        for (int64_t j = 0; j < place.columns; j++) {
            double weight = real_at(weights, pass->type, j);
            if (weight > 0 && !is_weak(pass->graph, vertex, place.column + j, weight, pass->share))
                sets_join(parent, vertex, root[j]);
        }
    }
}

spectral_status tiles_join(spectral_context *ctx, const spectral_graph *graph, double share,
                           int32_t *parent)
{
    return run_pass(ctx, (tile_pass){graph, graph->type, join_strip, .result = parent,
                                     .share = share, .nanos = graph->product_nanos});
}

static void store_strip(const tile_pass *pass, strip_place place, const void *strip)
{
    const spectral_matrix *matrix = pass->result;
    spectral_type type = matrix->type;
    int64_t size = type_size(type);
    for (int64_t r = 0; r < place.rows; r++) {
        int64_t skipped = MAX(place.row + r - place.column, 0);
        memcpy((char *)row_values(matrix, place.row + r) + (place.column + skipped) * size,
               (const char *)strip + (r * STRIP_STRIDE + skipped) * size,
               (size_t)((place.columns - skipped) * size));
    }
    for (int64_t j = 0; j < place.columns; j++) {
        void *mirrored = row_values(matrix, place.column + j);
        for (int64_t r = 0; r < MIN(place.rows, place.column + j - place.row); r++)
            real_put(mirrored, type, place.row + r, real_at(strip, type, r * STRIP_STRIDE + j));
    }
}

spectral_status tiles_fill(spectral_context *ctx, const spectral_graph *graph,
                           spectral_matrix *weights)
{
    double nanos = graph->product_nanos + (double)graph->n * (double)graph->n;
    return run_pass(
        ctx, (tile_pass){graph, graph->type, store_strip, .result = weights, .nanos = nanos});
}
