/* Exact search among sparse rows, through an inverted index: a query adds up its products with all
 * points, one of its columns at a time. */
#include "core/sort.h"
#include "neighbors/searches.h"

/* Columns that a quarter of the points use are kept dense, which vectors add faster. */
enum { COMMON_SHARE = 4, SCAN_SHARE = 32 };

typedef struct sparse_search {
    const metric_space *space;
    collector *into;
    int64_t points;
    const spectral_matrix *index; /* a row for each column, in double, times -2 and the factors */
    int32_t *common;              /* each column's place in `dense`, or -1 */
    double *dense;
    double *square;     /* each point's part of a key: its squared length, or 0 for dot products */
    int32_t *by_square; /* the points with the least of those, enough to fill any list */
    int64_t by_square_count;
    double *sums; /* for each worker; equal to `square` between queries */
} sparse_search;

static int64_t column_of(const spectral_matrix *matrix, int64_t row, int64_t entry)
{
    return matrix->start ? matrix->column[matrix->start[row] + entry] : entry;
}

static double scaled_value(const scaled_rows *rows, int64_t row, int64_t entry)
{
    return real_at(row_values(rows->matrix, row), rows->matrix->type, entry) *
           row_factor(rows, row);
}

static double square_of(const metric_space *space, const scaled_rows *rows, int64_t row)
{
    if (space->metric != SPECTRAL_METRIC_EUCLIDEAN)
        return space->metric == SPECTRAL_METRIC_COSINE;
    double sum = 0;
    for (int64_t e = 0; e < row_length(rows->matrix, row); e++)
        sum += scaled_value(rows, row, e) * scaled_value(rows, row, e);
    return sum;
}

static double key_by_differences(const metric_space *space, int64_t query, int64_t point)
{
    const spectral_matrix *queries = space->queries.matrix;
    const spectral_matrix *points = space->points.matrix;
    int64_t query_length = row_length(queries, query);
    int64_t point_length = row_length(points, point);
    double sum = 0;
    for (int64_t q = 0, p = 0; q < query_length || p < point_length;) {
        int64_t a = q < query_length ? column_of(queries, query, q) : INT64_MAX;
        int64_t b = p < point_length ? column_of(points, point, p) : INT64_MAX;
        double x = a <= b ? scaled_value(&space->queries, query, q++) : 0;
        double y = b <= a ? scaled_value(&space->points, point, p++) : 0;
        sum += (x - y) * (x - y);
    }
    return sum;
}

typedef struct sparse_query {
    const sparse_search *search;
    int64_t row;
    double square;
    double near; /* below this key, a sum of products has lost too many digits */
    double *sums;
} sparse_query;

/* The greatest sum that could belong to a point that the list takes. */
static double sum_limit(const sparse_query *query)
{
    double bound = list_bound(query->search->into, query->row);
    return MIN(bound - query->square + 1e-12 * query->square, DBL_MAX);
}

static void offer(const sparse_query *query, int64_t point, double sum)
{
    const metric_space *space = query->search->space;
    const collector *into = query->search->into;
    double key = sum + query->square;
    if (space->same_rows && point == query->row)
        return;
    if (query->near > 0 && key < query->near) {
        if (!list_takes(into, query->row, 0, point))
            return;
        key = key_by_differences(space, query->row, point);
    }
    list_offer(into, query->row,
               space->metric == SPECTRAL_METRIC_COSINE ? settle_cosine_key(key) : key, point);
}

/* Returns how many products that took. */
static int64_t add_products(const sparse_query *query)
{
    const sparse_search *search = query->search;
    const scaled_rows *queries = &search->space->queries;
    const int32_t *point = search->index->column;
    const double *value = search->index->values;
    double *sums = query->sums;
    int64_t products = 0;
    for (int64_t e = 0; e < row_length(queries->matrix, query->row); e++) {
        int64_t column = column_of(queries->matrix, query->row, e);
        double x = scaled_value(queries, query->row, e);
        int64_t end = search->index->start[column + 1];
        products += end - search->index->start[column];
        if (x != 0 && search->common[column] >= 0)
            search->space->kernels->add_scaled(
                sums, x, search->dense + search->common[column] * search->points, search->points);
        else if (x != 0)
            for (int64_t p = search->index->start[column]; p < end; p++)
                sums[point[p]] += x * value[p];
    }
    return products;
}

static void offer_all(const sparse_query *query)
{
    const sparse_search *search = query->search;
    for (int64_t point = 0; point < search->points; point++) {
        point = search->space->kernels->next_at_most(query->sums, point, search->points,
                                                     sum_limit(query));
        if (point < search->points)
            offer(query, point, query->sums[point]);
    }
    memcpy(query->sums, search->square, (size_t)search->points * sizeof *query->sums);
}

/* Offers the points that share a column with the query, and marks them with an infinite sum; or
 * takes the marks back. */
static void visit_related(const sparse_query *query, bool restore)
{
    const sparse_search *search = query->search;
    const spectral_matrix *queries = search->space->queries.matrix;
    double limit = sum_limit(query);
    for (int64_t e = 0; e < row_length(queries, query->row); e++) {
        const int64_t *start = &search->index->start[column_of(queries, query->row, e)];
        for (int64_t p = start[0]; p < start[1]; p++) {
            int32_t point = search->index->column[p];
            double sum = query->sums[point];
            query->sums[point] = restore ? search->square[point] : INFINITY;
            if (!restore && sum <= limit) {
                offer(query, point, sum);
                limit = sum_limit(query);
            }
        }
    }
}

/* Of the points that share no column, the shortest are the nearest. */
static void offer_few(const sparse_query *query)
{
    const sparse_search *search = query->search;
    visit_related(query, false);
    for (int64_t i = 0; i < search->by_square_count; i++) {
        int32_t point = search->by_square[i];
        if (!list_takes(search->into, query->row, search->square[point] + query->square, point))
            break;
        if (query->sums[point] < INFINITY)
            offer(query, point, search->square[point]);
    }
    visit_related(query, true);
}

static void search_queries(void *job, int64_t begin, int64_t end, int worker)
{
    const sparse_search *search = job;
    if (out_of_room(search->into))
        return;
    for (int64_t row = begin; row < end; row++) {
        double square = square_of(search->space, &search->space->queries, row);
        sparse_query query = {search, row, square, 1e-3 * square,
                              search->sums + worker * search->points};
        if (add_products(&query) * SCAN_SHARE > search->points)
            offer_all(&query);
        else
            offer_few(&query);
    }
    report_found(search->into, count_found(search->into, begin, end));
}

static spectral_status pass_over_queries(void *searcher, collector *into)
{
    const sparse_search *search = searcher;
    const spectral_matrix *index = search->index;
    double products = 0;
    for (int64_t column = 0; column < index->rows; column++)
        products += (double)row_length(index, column) * (double)row_length(index, column);
    return parallel_for(into->space->ctx, into->lists->rows,
                        300 + 2 * products / (double)search->points, search_queries, searcher);
}

static void scale_index(void *job, int64_t begin, int64_t end, int worker)
{
    const sparse_search *search = job;
    const spectral_matrix *index = search->index;
    double *value = index->values;
    (void)worker;
    for (int64_t column = begin; column < end; column++)
        for (int64_t p = index->start[column]; p < index->start[column + 1]; p++) {
            value[p] = value[p] * row_factor(&search->space->points, index->column[p]) * -2;
            if (search->common[column] >= 0)
                search->dense[search->common[column] * search->points + index->column[p]] =
                    value[p];
        }
}

static spectral_status build_index(sparse_search *search, pool *owner, spectral_matrix **index)
{
    const metric_space *space = search->space;
    OWNED spectral_matrix *wide = NULL;
    spectral_status status = matrix_select_rows(space->ctx, space->points.matrix, NULL,
                                                search->points, SPECTRAL_FLOAT64, &wide);
    if (status || (status = matrix_transpose(space->ctx, wide, index)))
        return status;
    search->index = *index;
    search->common = pool_array(owner, space->columns, sizeof *search->common);
    if (!search->common)
        return SPECTRAL_ERR_MEMORY;
    int32_t commons = 0;
    for (int64_t column = 0; column < space->columns; column++)
        search->common[column] =
            row_length(*index, column) * COMMON_SHARE > search->points ? commons++ : -1;
    search->dense = pool_zeros(owner, commons * search->points, sizeof *search->dense);
    if (!search->dense)
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(space->ctx, space->columns, 2 + 2 * mean_row_length(*index), scale_index,
                        search);
}

static void measure_points(void *job, int64_t begin, int64_t end, int worker)
{
    const sparse_search *search = job;
    (void)worker;
    for (int64_t point = begin; point < end; point++) {
        search->square[point] = square_of(search->space, &search->space->points, point);
        for (int w = 0; w < parallel_workers(search->space->ctx); w++)
            search->sums[w * search->points + point] = search->square[point];
    }
}

static spectral_status order_by_square(sparse_search *search, pool *owner)
{
    SCOPED pool scratch = scratch_open(search->space->ctx);
    ranked *items = pool_array(&scratch, search->points, sizeof *items);
    search->by_square = pool_array(owner, search->points, sizeof *search->by_square);
    if (!items || !search->by_square)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t point = 0; point < search->points; point++)
        items[point] = (ranked){search->square[point], point};
    int64_t needed = search->points / SCAN_SHARE + search->into->lists->count + 1;
    search->by_square_count = search->into->found ? search->points : MIN(needed, search->points);
    select_ranked(items, search->points, search->by_square_count - 1);
    sort_ranked(items, search->by_square_count);
    for (int64_t i = 0; i < search->by_square_count; i++)
        search->by_square[i] = (int32_t)items[i].index;
    return SPECTRAL_OK;
}

spectral_status search_sparse(collector *into)
{
    const metric_space *space = into->space;
    SCOPED pool scratch = scratch_open(space->ctx);
    OWNED spectral_matrix *index = NULL;
    int64_t points = space->points.matrix->rows;
    sparse_search search = {
        .space = space,
        .into = into,
        .points = points,
        .square = pool_array(&scratch, points, sizeof(double)),
        .sums = pool_array(&scratch, parallel_workers(space->ctx) * points, sizeof(double))};
    if (!search.square || !search.sums)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(
        space->ctx, points, 5 + mean_row_length(space->points.matrix), measure_points, &search);
    if (status || (status = order_by_square(&search, &scratch)) ||
        (status = build_index(&search, &scratch, &index)))
        return status;
    return collect(into, pass_over_queries, &search);
}
