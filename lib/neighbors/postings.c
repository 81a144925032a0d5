/* Exact search among sparse rows: a query adds up its products with all points, one of its columns
 * at a time. */
#include "neighbors/inverted.h"

typedef struct posting_search {
    const inverted_index *index;
    collector *into;
    double *sums; /* for each worker; equal to the points' squares between queries */
} posting_search;

/* The greatest sum that could belong to a point that the list takes. */
static double sum_limit(const sparse_query *query)
{
    double bound = list_bound(query->into, query->list);
    return MIN(bound - query->square + 1e-12 * query->square, DBL_MAX);
}

/* Returns how many products that took. */
static int64_t add_products(const inverted_index *index, scaled_row query, double *sums)
{
    const int32_t *point = index->postings->column;
    const double *value = index->postings->values;
    int64_t products = 0;
    for (int64_t e = 0; e < row_length(query.matrix, query.row); e++) {
        int64_t column = entry_column(query.matrix, query.row, e);
        double x = scaled_value(query, e);
        int64_t end = index->postings->start[column + 1];
        products += end - index->postings->start[column];
        if (x != 0 && index->common[column] >= 0)
            index->space->kernels->add_scaled(
                sums, x, index->dense + index->common[column] * index->points, index->points);
        else if (x != 0)
            for (int64_t p = index->postings->start[column]; p < end; p++)
                sums[point[p]] += x * value[p];
    }
    return products;
}

static void offer_all(const inverted_index *index, const sparse_query *query, double *sums)
{
    for (int64_t point = 0; point < index->points; point++) {
        point = index->space->kernels->next_at_most(sums, point, index->points, sum_limit(query));
        if (point < index->points)
            sparse_query_offer(query, point, sums[point]);
    }
    memcpy(sums, index->square, (size_t)index->points * sizeof *sums);
}

/* Offers the points that share a column with the query, and marks them with an infinite sum; or
 * takes the marks back. */
static void visit_related(const inverted_index *index, const sparse_query *query, double *sums,
                          bool restore)
{
    scaled_row x = query->x;
    double limit = sum_limit(query);
    for (int64_t e = 0; e < row_length(x.matrix, x.row); e++) {
        const int64_t *start = &index->postings->start[entry_column(x.matrix, x.row, e)];
        for (int64_t p = start[0]; p < start[1]; p++) {
            int32_t point = index->postings->column[p];
            double sum = sums[point];
            sums[point] = restore ? index->square[point] : INFINITY;
            if (!restore && sum <= limit) {
                sparse_query_offer(query, point, sum);
                limit = sum_limit(query);
            }
        }
    }
}

/* Of the points that share no column, the shortest are the nearest. */
static void offer_few(const inverted_index *index, const sparse_query *query, double *sums)
{
    visit_related(index, query, sums, false);
    for (int64_t i = 0; i < index->by_square_count; i++) {
        int32_t point = index->by_square[i];
        if (!list_takes(query->into, query->list, index->square[point] + query->square, point))
            break;
        if (sums[point] < INFINITY)
            sparse_query_offer(query, point, index->square[point]);
    }
    visit_related(index, query, sums, true);
}

static void search_queries(void *job, int64_t begin, int64_t end, int worker)
{
    const posting_search *search = job;
    const inverted_index *index = search->index;
    double *sums = search->sums + worker * index->points;
    if (out_of_room(search->into))
        return;
    for (int64_t list = begin; list < end; list++) {
        sparse_query query = sparse_query_open(search->into, list);
        bool many = add_products(index, query.x, sums) * SCAN_SHARE > index->points;
        (many ? offer_all : offer_few)(index, &query, sums);
    }
    report_found(search->into, count_found(search->into, begin, end));
}

/* For queries that are like the points. */
double postings_nanos(const inverted_index *index)
{
    double points = (double)index->points;
    double products = 0;
    double adding = 0;
    for (int64_t column = 0; column < index->postings->rows; column++) {
        double length = (double)row_length(index->postings, column);
        products += length / points * length;
        adding += length / points * (index->common[column] >= 0 ? 0.15 * points : 0.7 * length);
    }
    return 300 + adding + MIN(3 * products, 0.25 * points);
}

static spectral_status pass_over_queries(void *searcher, collector *into)
{
    const posting_search *search = searcher;
    return parallel_for(into->space->ctx, into->lists->rows, 2 * postings_nanos(search->index),
                        search_queries, searcher);
}

spectral_status search_postings(const inverted_index *index, collector *into)
{
    spectral_context *ctx = index->space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t bytes = index->points * (int64_t)sizeof(double);
    posting_search search = {index, into, pool_array(&scratch, parallel_workers(ctx), bytes)};
    spectral_status status = search.sums ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int worker = 0; !status && worker < parallel_workers(ctx); worker++)
        status = parallel_copy(ctx, search.sums + worker * index->points, index->square, bytes);
    return status ? status : collect(into, pass_over_queries, &search);
}
