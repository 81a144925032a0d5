/* The factored form: S = X Xᵀ less its diagonal, for sparse X without negative values. X keeps only
 * the terms that two rows or more use, since the others add to the diagonal alone. */
#include "core/disjoint_sets.h"
#include "core/random.h"
#include "data/uneven.h"
#include "graph/row_products.h"
#include "graph/rows.h"
#include "metrics/geometry.h"

typedef struct factors {
    const spectral_matrix *rows;
    const spectral_matrix *terms; /* the transpose */
    const double *diagonal;
} factors;

typedef struct product {
    const double *diagonal;
    const block *x;
    const block *y;
} product;

static void subtract_diagonal(void *job, int64_t begin, int64_t end, int worker)
{
    const product *step = job;
    int64_t width = step->x->width;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        const void *restrict x = block_row(step->x, i);
        void *restrict y = block_row(step->y, i);
        double own = step->diagonal[i];
        if (step->x->type == SPECTRAL_FLOAT32)
            for (int64_t c = 0; c < width; c++)
                ((float *)y)[c] -= (float)own * ((const float *)x)[c];
        else
            for (int64_t c = 0; c < width; c++)
                ((double *)y)[c] -= own * ((const double *)x)[c];
    }
}

static spectral_status multiply(spectral_context *ctx, const spectral_graph *graph, const block *x,
                                const block *y)
{
    SCOPED pool scratch = scratch_open(ctx);
    const factors *form = graph->storage;
    sparse_rows rows = sparse_rows_of(form->rows);
    sparse_rows terms = sparse_rows_of(form->terms);
    block by_term = {pool_array(&scratch, terms.rows, x->width * type_size(x->type)), terms.rows,
                     x->width, x->type};
    if (!by_term.values)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = sparse_multiply(ctx, &terms, x, &by_term);
    if (!status)
        status = sparse_multiply(ctx, &rows, &by_term, y);
    if (status)
        return status;
    return parallel_for(ctx, graph->n, 0.2 * (double)x->width, subtract_diagonal,
                        &(product){form->diagonal, x, y});
}

static void read_row(const spectral_graph *graph, int64_t row, double *weights)
{
    const factors *form = graph->storage;
    multiply_by_all_rows(form->rows, form->terms, row, weights);
    weights[row] = 0;
}

/* The sum of a term's values, with the largest kept apart, so that subtracting any one value causes
 * no cancellation. */
typedef struct term_sum {
    double largest;
    double rest;
    int32_t owner; /* the row of the largest */
} term_sum;

static term_sum sum_term(const spectral_matrix *terms, int64_t term)
{
    term_sum sum = {0};
    for (int64_t e = terms->start[term]; e < terms->start[term + 1]; e++) {
        double value = real_at(terms->values, terms->type, e);
        sum.rest += MIN(value, sum.largest);
        sum.owner = value > sum.largest ? terms->column[e] : sum.owner;
        sum.largest = MAX(value, sum.largest);
    }
    return sum;
}

typedef struct term_pass {
    const spectral_graph *graph;
    term_sum *sums;
    double *degree;
    double share;
    int32_t *parent;
} term_pass;

static void sum_terms(void *job, int64_t begin, int64_t end, int worker)
{
    const term_pass *pass = job;
    const factors *form = pass->graph->storage;
    (void)worker;
    for (int64_t term = begin; term < end; term++)
        pass->sums[term] = sum_term(form->terms, term);
}

static void sum_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const term_pass *pass = job;
    const spectral_matrix *rows = ((const factors *)pass->graph->storage)->rows;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        for (int64_t e = rows->start[i]; e < rows->start[i + 1]; e++) {
            const term_sum *sum = &pass->sums[rows->column[e]];
            double value = real_at(rows->values, rows->type, e);
            pass->degree[i] += value * (sum->rest + (sum->largest - value));
        }
}

static spectral_status sum_degrees(spectral_context *ctx, const spectral_graph *graph,
                                   double *degree)
{
    SCOPED pool scratch = scratch_open(ctx);
    const factors *form = graph->storage;
    term_pass pass = {graph, pool_array(&scratch, form->terms->rows, sizeof(term_sum)),
                      .degree = degree};
    if (!pass.sums)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(ctx, form->terms->rows, 5 + mean_row_length(form->terms), sum_terms, &pass);
    return status ? status
                  : parallel_for(ctx, graph->n, 5 + mean_row_length(form->rows), sum_rows, &pass);
}

/* Joins each row to the row with the term's largest value. One term's product is a lower bound of
 * their edge's weight. With `share` 0, this finds the components exactly. */
static void join_terms(void *job, int64_t begin, int64_t end, int worker)
{
    const term_pass *pass = job;
    const spectral_matrix *terms = ((const factors *)pass->graph->storage)->terms;
    (void)worker;
    for (int64_t term = begin; term < end; term++) {
        term_sum sum = sum_term(terms, term);
        for (int64_t e = terms->start[term]; e < terms->start[term + 1]; e++) {
            double weight = sum.largest * real_at(terms->values, terms->type, e);
            if (!is_weak(pass->graph, sum.owner, terms->column[e], weight, pass->share))
                sets_join(pass->parent, sum.owner, terms->column[e]);
        }
    }
}

static spectral_status join_some(spectral_context *ctx, const spectral_graph *graph, double share,
                                 int32_t *parent)
{
    const factors *form = graph->storage;
    return parallel_for(ctx, form->terms->rows, 5 + 4 * mean_row_length(form->terms), join_terms,
                        &(term_pass){graph, .share = share, .parent = parent});
}

typedef struct factor_job {
    const spectral_matrix *source;
    const int32_t *listed; /* the source's row for each vertex; NULL for the same */
    const double *mass;
    spectral_type type;
    int32_t *term; /* for each column: its uses, up to 2; then its term, or -1 */
    spectral_matrix *rows;
    double *diagonal;
} factor_job;

/* Products of values below this would underflow, and leave an edge without a weight. */
static const double LEAST_VALUE = 1e-150;

static inline double factor_value(const factor_job *work, int64_t vertex, const void *values,
                                  int64_t entry)
{
    double value =
        real_at(values, work->source->type, entry) * (work->mass ? work->mass[vertex] : 1);
    value = work->type == SPECTRAL_FLOAT32 ? (float)value : value;
    return value >= LEAST_VALUE ? value : 0;
}

typedef struct source_row {
    int64_t count;
    const void *values;
    const int32_t *column; /* NULL if dense */
} source_row;

static source_row row_of(const factor_job *work, int64_t vertex)
{
    const spectral_matrix *source = work->source;
    int64_t row = work->listed ? work->listed[vertex] : vertex;
    return (source_row){row_length(source, row), row_values(source, row),
                        source->start ? source->column + source->start[row] : NULL};
}

static void count_uses(void *job, int64_t begin, int64_t end, int worker)
{
    const factor_job work = *(factor_job *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        source_row row = row_of(&work, i);
        for (int64_t e = 0; e < row.count; e++) {
            int32_t *uses = &work.term[row.column ? row.column[e] : e];
            if (__atomic_load_n(uses, __ATOMIC_RELAXED) < 2 &&
                factor_value(&work, i, row.values, e) > 0)
                __atomic_fetch_add(uses, 1, __ATOMIC_RELAXED);
        }
    }
}

/* Runs twice: first it counts each row's entries, and once those are allocated it writes them. */
static void copy_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const factor_job work = *(factor_job *)job;
    const spectral_matrix *rows = work.rows;
    const row_writer all = {0, rows->column, rows->values, rows->type};
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        source_row row = row_of(&work, i);
        row_writer out = all.column ? writer_at(&all, rows->start[i]) : all;
        double own = 0;
        for (int64_t e = 0; e < row.count; e++) {
            int32_t term = work.term[row.column ? row.column[e] : e];
            double value = factor_value(&work, i, row.values, e);
            if (term >= 0 && value > 0) {
                edge_put(&out, term, value);
                own += value * value;
            }
        }
        work.diagonal[i] = own;
        if (!all.column)
            rows->start[i] = out.count;
    }
}

static const graph_form FACTORED_FORM;

static spectral_status factor(spectral_context *ctx, factor_job work, spectral_graph *graph)
{
    SCOPED pool scratch = scratch_open(ctx);
    factors *form = pool_array(&graph->handle.pool, 1, sizeof *form);
    work.type = graph->type;
    work.diagonal = pool_array(&graph->handle.pool, graph->n, sizeof *work.diagonal);
    work.term = pool_zeros(&scratch, work.source->columns, sizeof *work.term);
    if (!form || !work.diagonal || !work.term)
        return SPECTRAL_ERR_MEMORY;
    double row_nanos = 5 + 1.5 * mean_row_length(work.source);
    spectral_status status = parallel_for(ctx, graph->n, row_nanos, count_uses, &work);
    int32_t count = 0;
    for (int64_t column = 0; column < work.source->columns; column++)
        work.term[column] = work.term[column] > 1 ? count++ : -1;

    OWNED spectral_matrix *rows = NULL;
    OWNED spectral_matrix *terms = NULL;
    if (!status)
        status = matrix_allocate_sparse(ctx, graph->n, count, graph->type, &rows);
    if (status)
        return status;
    work.rows = rows;
    status = parallel_for(ctx, graph->n, row_nanos, copy_rows, &work);
    if (!status)
        status = matrix_allocate_entries(rows);
    if (!status)
        status = parallel_for(ctx, graph->n, row_nanos, copy_rows, &work);
    if (!status)
        status = matrix_transpose(ctx, rows, &terms);
    if (status)
        return status;
    *form = (factors){handle_hold(&graph->handle, rows), handle_hold(&graph->handle, terms),
                      work.diagonal};
    graph->form = &FACTORED_FORM;
    graph->storage = form;
    graph->row_nanos = row_product_nanos(terms);
    graph->product_nanos = 8 * (double)graph->n + 2 * (double)spectral_matrix_entries(rows);
    return SPECTRAL_OK;
}

static spectral_status select_vertices(spectral_context *ctx, const spectral_graph *graph,
                                       const int32_t *vertices, spectral_graph *part)
{
    const factors *form = graph->storage;
    return factor(ctx, (factor_job){.source = form->rows, .listed = vertices}, part);
}

static const graph_form FACTORED_FORM = {.id = SPECTRAL_FORM_FACTORED,
                                         .multiply = multiply,
                                         .read_row = read_row,
                                         .sum_degrees = sum_degrees,
                                         .join_some = join_some,
                                         .select = select_vertices};

spectral_status graph_set_factored(spectral_context *ctx, spectral_graph *graph,
                                   const spectral_matrix *rows)
{
    return factor(ctx, (factor_job){.source = rows, .mass = graph->mass}, graph);
}

typedef struct shuffle_job {
    const spectral_matrix *terms;
    int32_t *column;
    uint64_t seed;
} shuffle_job;

/* For a term with u uses, the rows are cut into u equal ranges, and each use goes to a random row
 * of its range. So no row gets a term twice. */
static void scatter_terms(void *job, int64_t begin, int64_t end, int worker)
{
    const shuffle_job *work = job;
    const spectral_matrix *terms = work->terms;
    (void)worker;
    for (int64_t term = begin; term < end; term++) {
        random_stream stream = random_open(work->seed, (uint64_t)term);
        int64_t uses = row_length(terms, term);
        for (int64_t use = 0; use < uses; use++) {
            int64_t first = use * terms->columns / uses;
            int64_t length = (use + 1) * terms->columns / uses - first;
            work->column[terms->start[term] + use] =
                (int32_t)(first + random_below(&stream, length));
        }
    }
}

spectral_status graph_shuffle_terms(spectral_context *ctx, const spectral_graph *graph,
                                    uint64_t seed, spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *terms = NULL;
    OWNED spectral_matrix *rows = NULL;
    OWNED spectral_matrix *unit = NULL;
    OWNED spectral_graph *made = NULL;
    const factors *form = graph->storage;
    shuffle_job work = {form->terms,
                        pool_array(&scratch, spectral_matrix_entries(form->terms), sizeof(int32_t)),
                        seed};
    spectral_status status =
        work.column ? matrix_alias(ctx, form->terms, &terms) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = parallel_uneven(ctx, terms->start, terms->rows, 2, scatter_terms, &work);
    if (status)
        return status;
    terms->column = work.column;
    status = matrix_transpose(ctx, terms, &rows);
    if (!status)
        status = matrix_unit_rows(ctx, rows, NULL, rows->rows, rows->type, &unit);
    if (!status)
        status = graph_create_like(ctx, graph, NULL, graph->n, &made);
    if (!status)
        status = graph_set_factored(ctx, made, unit);
    if (!status)
        status = graph_finish(ctx, made);
    if (!status)
        *out = handle_retain(made);
    return status;
}
