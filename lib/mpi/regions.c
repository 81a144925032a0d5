#include "mpi/regions.h"

#include "core/random.h"
#include "mpi/samples.h"

/* The sample has this many values, within these bounds on its rows for each rank. */
enum { SAMPLE_VALUES = 1 << 21, FEWEST_ROWS = 64, MOST_ROWS = 4096 };

static double coordinate(const spectral_matrix *points, int64_t row, int64_t axis)
{
    return real_at(row_values(points, row), points->type, axis);
}

static int64_t hash_row(const spectral_matrix *points, int64_t row)
{
    uint64_t hash = 0;
    for (int64_t axis = 0; axis < points->columns; axis++) {
        double value = coordinate(points, row, axis) + 0.0; /* -0 is 0 */
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        hash = mix_bits(hash + bits + 1);
    }
    return (int64_t)(hash >> 1);
}

static bool is_below(const plane *cut, const spectral_matrix *points, int64_t row)
{
    double value = coordinate(points, row, cut->axis);
    return value != cut->threshold.key ? value < cut->threshold.key
                                       : hash_row(points, row) < cut->threshold.index;
}

typedef struct cutting {
    const spectral_matrix *sample;
    ranked *keys;
    plane *planes;
} cutting;

/* The axis with the widest range between its 10th and 90th percentiles, which outliers cannot
 * stretch. */
static int64_t widest_axis(const cutting *work, const int32_t *rows, int64_t count)
{
    enum { ENOUGH = 256 };
    int64_t used = MIN(count, ENOUGH);
    ranked widest = {0, 0};
    for (int64_t axis = 0; axis < work->sample->columns; axis++) {
        double values[ENOUGH];
        for (int64_t i = 0; i < used; i++)
            values[i] = coordinate(work->sample, rows[i * count / used], axis);
        sort_double(values, used);
        double width = values[used - 1 - used / 10] - values[used / 10];
        widest = width > widest.key ? (ranked){width, axis} : widest;
    }
    return widest.index;
}

static void cut_range(const cutting *work, int32_t low, int32_t high, int32_t *rows, int64_t count)
{
    if (high - low < 2 || count == 0)
        return;
    int32_t middle = low + (high - low) / 2;
    plane *cut = &work->planes[middle];
    cut->axis = widest_axis(work, rows, count);
    for (int64_t i = 0; i < count; i++)
        work->keys[i] =
            (ranked){coordinate(work->sample, rows[i], cut->axis), hash_row(work->sample, rows[i])};
    int64_t nth = count * (middle - low) / (high - low);
    select_ranked(work->keys, count, nth);
    cut->threshold = work->keys[nth];
    int64_t below = 0;
    for (int64_t i = 0; i < count; i++)
        if (is_below(cut, work->sample, rows[i])) {
            SWAP(rows[i], rows[below]);
            below++;
        }
    cut_range(work, low, middle, rows, below);
    cut_range(work, middle, high, rows + below, count - below);
}

spectral_status regions_fit(pool *owner, const halo *rows, const spectral_matrix *points,
                            uint64_t seed, regions *out)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    int32_t ranks = rows->all->size;
    OWNED spectral_matrix *sample = NULL;
    int64_t each = CLAMP(SAMPLE_VALUES / points->columns / ranks, FEWEST_ROWS, MOST_ROWS);
    spectral_status status = allgather_sample(rows, points, each * ranks, seed, &sample);
    if (status)
        return status;
    *out = (regions){ranks, pool_zeros(owner, ranks, sizeof(plane))};
    cutting work = {sample, pool_array(&scratch, sample->rows, sizeof(ranked)), out->planes};
    int32_t *listed = pool_array(&scratch, sample->rows, sizeof *listed);
    if (!out->planes || !work.keys || !listed)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t row = 0; row < sample->rows; row++)
        listed[row] = row;
    cut_range(&work, 0, ranks, listed, sample->rows);
    return SPECTRAL_OK;
}

int32_t region_of(const regions *space, const spectral_matrix *points, int64_t row)
{
    int32_t low = 0;
    for (int32_t high = space->ranks; high - low > 1;) {
        int32_t middle = low + (high - low) / 2;
        if (is_below(&space->planes[middle], points, row))
            high = middle;
        else
            low = middle;
    }
    return low;
}

int32_t regions_near(const regions *space, const spectral_matrix *points, int64_t row,
                     double radius, int32_t *ranks)
{
    enum { DEEPEST = 33 };
    int32_t pending[DEEPEST][2] = {{0, space->ranks}};
    int32_t count = 0;
    for (int depth = 1; depth > 0;) {
        depth--;
        int32_t low = pending[depth][0];
        int32_t high = pending[depth][1];
        if (high - low == 1) {
            ranks[count++] = low;
            continue;
        }
        int32_t middle = low + (high - low) / 2;
        const plane *cut = &space->planes[middle];
        double above = coordinate(points, row, cut->axis) - cut->threshold.key;
        if (above <= radius)
            memcpy(pending[depth++], (int32_t[]){low, middle}, sizeof *pending);
        if (-above <= radius)
            memcpy(pending[depth++], (int32_t[]){middle, high}, sizeof *pending);
    }
    return count;
}
