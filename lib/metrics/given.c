#include "metrics/given.h"

#include "metrics/mirror.h"

/* Two entries of a pair may differ by this share of their sum: rounding noise, also in float. */
static const double ASYMMETRY = 1e-5;

enum { PREFETCH_AHEAD = 32 };

static bool is_square(const spectral_matrix *distances)
{
    return distances->rows == distances->columns;
}

/* The greatest n whose pairs fit. */
static int64_t condensed_items(const spectral_matrix *distances)
{
    return (int64_t)((1 + sqrt(1 + 8 * (double)(distances->rows * distances->columns))) / 2);
}

/* Where the pair's value is, for two different items of the `items`. */
static int64_t condensed_place(const spectral_matrix *distances, int64_t items, int64_t a,
                               int64_t b)
{
    int64_t low = MIN(a, b);
    int64_t place = low * (2 * items - low - 3) / 2 + MAX(a, b) - 1;
    return distances->rows == 1 ? place : place * distances->stride;
}

void given_read(const spectral_matrix *distances, int64_t item, const int32_t *others,
                int64_t count, double *out)
{
    spectral_type type = distances->type;
    if (is_square(distances)) {
        const void *row = row_values(distances, item);
        for (int64_t i = 0; i < count; i++)
            out[i] = others[i] == item ? 0 : real_at(row, type, others[i]);
        return;
    }
    int64_t items = condensed_items(distances);
    const char *values = distances->values;
    for (int64_t i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count && others[i + PREFETCH_AHEAD] < item)
            __builtin_prefetch(
                values + type_size(type) *
                             condensed_place(distances, items, item, others[i + PREFETCH_AHEAD]));
        out[i] = others[i] == item
                     ? 0
                     : real_at(values, type, condensed_place(distances, items, item, others[i]));
    }
}

static double entry(const spectral_matrix *distances, int64_t row, int64_t column)
{
    return real_at(distances->values, distances->type, row * distances->stride + column);
}

static spectral_status check_square(spectral_context *ctx, const spectral_matrix *distances)
{
    if (distances->rows == 1 && entry(distances, 0, 0) != 0)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "a 1 by 1 matrix holds one item's distance to itself: give the distance of two "
                    "items as a 2 by 2 matrix");
    int64_t pair[2];
    spectral_status status = find_asymmetry(ctx, distances, 0, ASYMMETRY, pair);
    if (status || pair[0] < 0)
        return status;
    double upper = entry(distances, pair[0], pair[1]);
    double lower = entry(distances, pair[1], pair[0]);
    return fail(ctx, SPECTRAL_ERR_DATA,
                "the distances are %s: row %" PRId64 ", column %" PRId64
                " is %g, and its mirror image is %g",
                upper < 0 || lower < 0 ? "negative" : "not symmetric", pair[0], pair[1], upper,
                lower);
}

static double condensed_entry(const spectral_matrix *distances, int64_t place)
{
    return distances->rows == 1 ? entry(distances, 0, place) : entry(distances, place, 0);
}

static int64_t find_negative(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    while (begin < end && condensed_entry(job, begin) >= 0)
        begin++;
    return begin;
}

spectral_status given_check(spectral_context *ctx, const spectral_matrix *distances, int64_t *items)
{
    if (distances->start)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "given distances must be dense: a sparse matrix leaves most of them out");
    *items = is_square(distances) ? distances->rows : condensed_items(distances);
    if (is_square(distances))
        return check_square(ctx, distances);
    int64_t pairs = distances->rows * distances->columns;
    if (MIN(distances->rows, distances->columns) != 1 || *items * (*items - 1) / 2 != pairs)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the distances are %" PRId64 " by %" PRId64
                    ": neither square, nor one row or column of n(n - 1)/2 pairs",
                    distances->rows, distances->columns);
    int64_t place = 0;
    spectral_status status = parallel_find(ctx, pairs, 1, find_negative, (void *)distances, &place);
    if (status || place == pairs)
        return status;
    return fail(ctx, SPECTRAL_ERR_DATA, "the distances are negative: pair %" PRId64 " is %g", place,
                condensed_entry(distances, place));
}
