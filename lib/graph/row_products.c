#include "graph/row_products.h"

#include "metrics/geometry.h"

/* A squared distance below this share of the two squared norms has lost too many digits to
 * cancellation. */
static const double CANCELLED_SHARE = 1e-6;
/* A difference below this share of its terms is rounding noise. */
static const double NOISE_SHARE = 1e-14;

typedef struct averaging {
    const spectral_matrix *points;
    double total_weight;
} averaging;

static void add_rows(void *job, int64_t begin, int64_t end, int worker, double *mean)
{
    const averaging *average = job;
    const spectral_matrix *points = average->points;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double share = row_weight(points, i) / average->total_weight;
        for (int64_t e = 0; e < row_length(points, i); e++)
            mean[entry_column(points, i, e)] +=
                share * real_at(row_values(points, i), points->type, e);
    }
}

static spectral_status mean_row(spectral_context *ctx, const spectral_matrix *points, double *mean)
{
    averaging average = {points, 0};
    for (int64_t i = 0; i < points->rows; i++)
        average.total_weight += row_weight(points, i);
    return parallel_sum(ctx, points->rows, 5 + mean_row_length(points), add_rows, &average,
                        points->columns, mean);
}

typedef struct centering {
    const spectral_matrix *from;
    const spectral_matrix *to;
    const double *mean;
} centering;

/* A row that equals the mean up to rounding becomes exactly 0, so that noise gives it no
 * direction. */
static void subtract_mean(void *job, int64_t begin, int64_t end, int worker)
{
    const centering shift = *(centering *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        for (int64_t t = 0; t < shift.from->columns; t++) {
            double value = real_at(row_values(shift.from, i), shift.from->type, t) - shift.mean[t];
            real_put(row_values(shift.to, i), shift.to->type, t,
                     fabs(value) > NOISE_SHARE * fabs(shift.mean[t]) ? value : 0);
        }
}

spectral_status center_rows(spectral_context *ctx, const spectral_matrix *points,
                            spectral_type type, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *copy = NULL;
    double *mean = pool_array(&scratch, points->columns, sizeof *mean);
    if (!mean)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = mean_row(ctx, points, mean);
    if (!status)
        status = matrix_allocate(ctx, points->rows, points->columns, type, &copy);
    if (!status)
        status = parallel_for(ctx, points->rows, 5 + (double)points->columns, subtract_mean,
                              &(centering){points, copy, mean});
    if (!status)
        status = matrix_inspect(ctx, copy, false);
    if (status)
        return status;
    *out = handle_retain(copy);
    return SPECTRAL_OK;
}

void multiply_by_all_rows(const spectral_matrix *rows, const spectral_matrix *terms, int64_t row,
                          double *products)
{
    memset(products, 0, (size_t)rows->rows * sizeof *products);
    for (int64_t e = rows->start[row]; e < rows->start[row + 1]; e++) {
        double value = real_at(rows->values, rows->type, e);
        int64_t last = terms->start[rows->column[e] + 1];
        for (int64_t f = terms->start[rows->column[e]]; f < last; f++)
            products[terms->column[f]] += value * real_at(terms->values, terms->type, f);
    }
}

double row_product_nanos(const spectral_matrix *terms)
{
    double steps = 0;
    for (int64_t term = 0; term < terms->rows; term++)
        steps += (double)row_length(terms, term) * (double)row_length(terms, term);
    return (double)terms->columns + steps / (double)terms->columns;
}

/* With the mean m, a centred product is a·b - a·m - b·m + m·m. */
typedef struct sparse_points {
    const spectral_matrix *rows; /* double; times `unit` */
    const spectral_matrix *terms;
    double unit;
    double *along_mean;
    double mean_square;
    double *size; /* for distances a row's squared length; for a cosine, 1 / its length */
} sparse_points;

static void read_row(const spectral_graph *graph, int64_t row, double *values)
{
    const sparse_points *points = graph->storage;
    multiply_by_all_rows(points->rows, points->terms, row, values);
    for (int64_t j = 0; j < graph->n; j++) {
        if (graph->holds_distances) {
            double both = points->size[row] + points->size[j];
            double square = both - 2 * values[j];
            if (square < CANCELLED_SHARE * both)
                square =
                    rows_gap((scaled_row){points->rows, row, 1}, (scaled_row){points->rows, j, 1});
            values[j] = sqrt(square) / points->unit;
        } else {
            double product =
                values[j] - (points->along_mean[row] + points->along_mean[j]) + points->mean_square;
            product *= points->size[row] * points->size[j] * pair_mass(graph, row, j);
            values[j] = apply_negatives(product, graph->similarity.negatives);
        }
    }
    values[row] = 0;
}

static void measure_rows(const spectral_graph *graph, const double *mean, sparse_points *points)
{
    const spectral_matrix *rows = points->rows;
    const double *values = rows->values;
    for (int64_t column = 0; column < rows->columns; column++)
        points->mean_square += mean[column] * mean[column];
    for (int64_t i = 0; i < rows->rows; i++) {
        double square = 0;
        for (int64_t e = rows->start[i]; e < rows->start[i + 1]; e++) {
            square += values[e] * values[e];
            points->along_mean[i] += values[e] * mean[rows->column[e]];
        }
        double about_mean = square - 2 * points->along_mean[i] + points->mean_square;
        if (graph->holds_distances)
            points->size[i] = square;
        else if (graph->similarity.kind == SPECTRAL_SIMILARITY_DOT)
            points->size[i] = 1;
        else if (about_mean > NOISE_SHARE * (square + points->mean_square))
            points->size[i] = 1 / sqrt(about_mean);
    }
}

spectral_status graph_set_sparse_points(spectral_context *ctx, spectral_graph *graph,
                                        const spectral_matrix *points, bool center)
{
    static const graph_form SPARSE_POINTS_FORM = {.read_row = read_row};
    SCOPED pool scratch = scratch_open(ctx);
    pool *owner = &graph->handle.pool;
    OWNED spectral_matrix *rows = NULL;
    OWNED spectral_matrix *terms = NULL;
    sparse_points *form = pool_zeros(owner, 1, sizeof *form);
    double *mean = pool_zeros(&scratch, points->columns, sizeof *mean);
    if (!form || !mean)
        return SPECTRAL_ERR_MEMORY;
    form->along_mean = pool_zeros(owner, graph->n, sizeof(double));
    form->size = pool_zeros(owner, graph->n, sizeof(double));
    if (!form->along_mean || !form->size)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        matrix_select_rows(ctx, points, NULL, points->rows, SPECTRAL_FLOAT64, &rows);
    if (status)
        return status;
    bool dot = graph->similarity.kind == SPECTRAL_SIMILARITY_DOT;
    form->unit = dot ? 1 : distance_scale(points->largest, SPECTRAL_FLOAT64);
    for (int64_t e = 0; e < rows->start[rows->rows]; e++)
        ((double *)rows->values)[e] *= form->unit;
    status = center ? mean_row(ctx, rows, mean) : SPECTRAL_OK;
    if (!status)
        status = matrix_transpose(ctx, rows, &terms);
    if (status)
        return status;
    form->rows = handle_hold(&graph->handle, rows);
    form->terms = handle_hold(&graph->handle, terms);
    measure_rows(graph, mean, form);
    graph->form = &SPARSE_POINTS_FORM;
    graph->storage = form;
    graph->row_nanos = row_product_nanos(terms) + 2 * (double)graph->n;
    return SPECTRAL_OK;
}
