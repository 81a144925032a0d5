/* A weighted sample that stands in for all the rows. Each row is kept by itself, with a chance that
 * follows its importance, and then counts for the inverse of that chance. */
#include "kmeans/steps.h"

enum { BLOCK_ROWS = 1 << 14 };

typedef struct sampling {
    const spectral_matrix *points;
    uint64_t seed;
    double size;
    /* From the pilot centres; NULL without them. */
    const int32_t *labels;
    const double *distances;
    /* A row's chance is its weight times (its cluster's base + slope times its squared distance).
     */
    double *bases;
    double slope;
    uint16_t *kept;  /* at each block's start, the places in it of its rows that are kept */
    int64_t *starts; /* of the blocks in the sample */
} sampling;

static double chance_of(const sampling *sample, int64_t row)
{
    double density = sample->bases[0];
    if (sample->labels)
        density = sample->bases[sample->labels[row]] +
                  sample->slope * sample->distances[row] * sample->distances[row];
    return MIN(density * row_weight(sample->points, row), 1);
}

/* Two sums for each cluster: its mass and its inertia. */
static void weigh_rows(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const sampling *sample = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        double weight = row_weight(sample->points, row);
        int64_t cluster = sample->labels ? sample->labels[row] : 0;
        sums[2 * cluster] += weight;
        if (sample->labels)
            sums[2 * cluster + 1] += weight * sample->distances[row] * sample->distances[row];
    }
}

/* A quarter of the sample each goes by weight, evenly to the clusters, by a row's distance, and by
 * its cluster's mean distance. The last keeps a small group that has a pilot centre, but shares it
 * with far rows. */
static spectral_status set_chances(pool *scratch, sampling *sample, int64_t clusters)
{
    double *sums = pool_array(scratch, 2 * clusters, sizeof *sums);
    sample->bases = pool_array(scratch, clusters, sizeof *sample->bases);
    if (!sums || !sample->bases)
        return SPECTRAL_ERR_MEMORY;
    if (!sample->labels && !sample->points->weights) {
        sample->bases[0] = sample->size / (double)sample->points->rows;
        return SPECTRAL_OK;
    }
    spectral_status status =
        parallel_sum(scratch->ctx, sample->points->rows, 1, weigh_rows, sample, 2 * clusters, sums);
    if (status)
        return status;
    double mass = 0;
    double inertia = 0;
    for (int64_t c = 0; c < clusters; c++) {
        mass += sums[2 * c];
        inertia += sums[2 * c + 1];
    }
    double share = sample->size / (inertia > 0 ? 4 : 2);
    sample->slope = inertia > 0 ? share / MAX(inertia, 1e-290) : 0;
    for (int64_t c = 0; c < clusters; c++) {
        double expected = share / (double)clusters + sample->slope * sums[2 * c + 1];
        sample->bases[c] = share / mass + (sums[2 * c] > 0 ? expected / sums[2 * c] : 0);
    }
    return SPECTRAL_OK;
}

static void keep_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const sampling sample = *(const sampling *)job;
    int64_t count = 0;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        random_stream random = {sample.seed + (uint64_t)row * 0x9E3779B97F4A7C15U};
        if (random_uniform(&random) < chance_of(&sample, row))
            sample.kept[begin + count++] = (uint16_t)(row - begin);
    }
    sample.starts[begin / BLOCK_ROWS] = count;
}

static spectral_status copy_kept(pool *scratch, const sampling *sample, spectral_matrix **out)
{
    const spectral_matrix *points = sample->points;
    int64_t blocks = divide_up(points->rows, BLOCK_ROWS);
    int64_t count = counts_to_starts(sample->starts, blocks);
    int32_t *rows = pool_array(scratch, count + 1, sizeof *rows);
    double *weights = pool_array(scratch, count + 1, sizeof *weights);
    if (!rows || !weights)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t block = 0, i = 0; block < blocks; block++)
        for (int64_t first = block * BLOCK_ROWS; i < sample->starts[block + 1]; i++) {
            rows[i] = (int32_t)(first + sample->kept[first + i - sample->starts[block]]);
            weights[i] = row_weight(points, rows[i]) / chance_of(sample, rows[i]);
        }
    /* Should chance keep no row, the first stands in. */
    if (count == 0) {
        rows[count] = 0;
        weights[count++] = 1;
    }
    spectral_status status = matrix_copy_rows(scratch->ctx, points, rows, count, out);
    if (!status)
        (*out)->weights = pool_adopt(&(*out)->handle.pool, weights);
    return status;
}

spectral_status sample_rows(const row_space *space, const center_set *pilot, int64_t size,
                            random_stream *random, int32_t *labels, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(space->ctx);
    int64_t rows = space->points->rows;
    sampling sample = {.points = space->points, .seed = random_bits(random), .size = (double)size};
    sample.kept = pool_array(&scratch, rows, sizeof *sample.kept);
    sample.starts = pool_array(&scratch, rows / BLOCK_ROWS + 2, sizeof *sample.starts);
    if (!sample.kept || !sample.starts)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    if (pilot) {
        double *distances = pool_array(&scratch, rows, sizeof *distances);
        if (!distances)
            return SPECTRAL_ERR_MEMORY;
        status = space_assign(space, pilot, 1, labels, distances, NULL);
        sample.labels = labels;
        sample.distances = distances;
    }
    if (!status)
        status = set_chances(&scratch, &sample, pilot ? pilot->count : 1);
    if (!status)
        status = parallel_ranges(space->ctx, rows, BLOCK_ROWS, 2, keep_rows, &sample);
    if (status)
        return status;
    return copy_kept(&scratch, &sample, out);
}
