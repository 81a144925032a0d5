#include "neighbors/inverted.h"

#include "core/sort.h"

/* Columns that a quarter of the points use are kept dense too, which vectors add faster. */
enum { COMMON_SHARE = 4 };

/* Below this share of the query's square, a sum of products has lost too many digits. */
static const double CANCELLED = 1e-3;

static scaled_row row_of(const scaled_rows *rows, int64_t row)
{
    return (scaled_row){rows->matrix, row, row_factor(rows, row)};
}

static double square_of(const metric_space *space, scaled_row x)
{
    if (space->metric != SPECTRAL_METRIC_EUCLIDEAN)
        return space->metric == SPECTRAL_METRIC_COSINE;
    double sum = 0;
    for (int64_t e = 0; e < row_length(x.matrix, x.row); e++)
        sum += scaled_value(x, e) * scaled_value(x, e);
    return sum;
}

sparse_query sparse_query_open(const collector *into, int64_t list)
{
    scaled_row x = row_of(&into->space->queries, query_of(into, list));
    return (sparse_query){into, list, x, square_of(into->space, x)};
}

void sparse_query_offer(const sparse_query *query, int64_t point, double sum)
{
    const metric_space *space = query->into->space;
    double key = sum + query->square;
    if (!is_candidate(query->into, query->x.row, point))
        return;
    if (query->square > 0 && key < CANCELLED * query->square) {
        if (!list_takes(query->into, query->list, 0, point))
            return;
        key = rows_gap(query->x, row_of(&space->points, point));
    }
    list_offer(query->into, query->list,
               space->metric == SPECTRAL_METRIC_COSINE ? settle_cosine_key(key) : key, point);
}

static void scale_postings(void *job, int64_t begin, int64_t end, int worker)
{
    const inverted_index *index = job;
    const spectral_matrix *postings = index->postings;
    double *value = postings->values;
    (void)worker;
    for (int64_t column = begin; column < end; column++)
        for (int64_t p = postings->start[column]; p < postings->start[column + 1]; p++) {
            value[p] = value[p] * row_factor(&index->space->points, postings->column[p]) * -2;
            if (index->common[column] >= 0)
                index->dense[index->common[column] * index->points + postings->column[p]] =
                    value[p];
        }
}

static spectral_status invert(handle *owner, inverted_index *index)
{
    const metric_space *space = index->space;
    OWNED spectral_matrix *wide = NULL;
    OWNED spectral_matrix *postings = NULL;
    const spectral_matrix *points = space->points.matrix;
    spectral_status status = SPECTRAL_OK;
    if (points->type != SPECTRAL_FLOAT64)
        status =
            matrix_select_rows(space->ctx, points, NULL, points->rows, SPECTRAL_FLOAT64, &wide);
    if (!status)
        status = matrix_transpose(space->ctx, wide ? wide : points, &postings);
    if (status)
        return status;
    index->postings = handle_hold(owner, postings);
    if (!(index->common = pool_array(&owner->pool, space->columns, sizeof *index->common)))
        return SPECTRAL_ERR_MEMORY;
    int32_t commons = 0;
    for (int64_t column = 0; column < space->columns; column++)
        index->common[column] =
            row_length(postings, column) * COMMON_SHARE > index->points ? commons++ : -1;
    if (!(index->dense = pool_zeros(&owner->pool, commons * index->points, sizeof *index->dense)))
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(space->ctx, space->columns, 2 + 2 * mean_row_length(postings),
                        scale_postings, index);
}

typedef struct squaring {
    const inverted_index *index;
    ranked *items;
} squaring;

static void measure_points(void *job, int64_t begin, int64_t end, int worker)
{
    const squaring *work = job;
    const metric_space *space = work->index->space;
    (void)worker;
    for (int64_t point = begin; point < end; point++) {
        work->index->square[point] = square_of(space, row_of(&space->points, point));
        work->items[point] = (ranked){work->index->square[point], point};
    }
}

static spectral_status order_by_square(pool *owner, const collector *into, inverted_index *index)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    int64_t needed = index->points / SCAN_SHARE + into->lists->count + 1;
    int64_t count = index->by_square_count =
        into->found ? index->points : MIN(needed, index->points);
    squaring work = {index, pool_array(&scratch, index->points, sizeof(ranked))};
    index->square = pool_array(owner, index->points, sizeof *index->square);
    index->by_square = pool_array(owner, count, sizeof *index->by_square);
    if (!work.items || !index->square || !index->by_square)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(owner->ctx, index->points, 5 + mean_row_length(index->space->points.matrix),
                     measure_points, &work);
    if (status)
        return status;
    select_ranked(work.items, index->points, count - 1);
    status = parallel_sort_ranked(owner->ctx, work.items, count);
    for (int64_t i = 0; !status && i < count; i++)
        index->by_square[i] = (int32_t)work.items[i].index;
    return status;
}

spectral_status inverted_index_build(handle *owner, const collector *into, inverted_index *index)
{
    *index = (inverted_index){into->space, .points = into->space->points.matrix->rows};
    spectral_status status = order_by_square(&owner->pool, into, index);
    return status ? status : invert(owner, index);
}
