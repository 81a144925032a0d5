#include "spectrum/descriptor_kernel.h"

#include "kernels/gemm.h"

/* A number that varies less than the first is constant but for rounding. One that varies less than
 * the second is not magnified any further. */
static const double ROUNDING = 1e-5;
static const double LEAST_DEVIATION = 2e-3;
/* The part of the weight that goes to the numbers by how well each separates the classes. The rest
 * is spread evenly, since numbers that do not separate alone may do so together. */
static const double RELEVANCE_SHARE = 0.7;
/* Kernel values this close to 1 are equal to it. */
static const double FARTHEST = 36;
enum { TASK_ROWS = 16 };

typedef struct variances {
    double total[DESCRIPTOR_LENGTH];
    double between[DESCRIPTOR_LENGTH]; /* of the classes' means */
} variances;

static spectral_status measure_variances(spectral_context *ctx, const examples *known, double *mean,
                                         variances *out)
{
    SCOPED pool scratch = scratch_open(ctx);
    double(*gaps)[DESCRIPTOR_LENGTH] = pool_zeros(&scratch, known->class_count, sizeof *gaps);
    double *sizes = pool_zeros(&scratch, known->class_count, sizeof *sizes);
    if (!gaps || !sizes)
        return SPECTRAL_ERR_MEMORY;
    const double share = 1 / (double)known->count;
    for (int64_t i = 0; i < known->count; i++)
        for (int j = 0; j < DESCRIPTOR_LENGTH; j++)
            mean[j] += share * known->descriptors[i * DESCRIPTOR_LENGTH + j];
    for (int64_t i = 0; i < known->count; i++) {
        sizes[known->labels[i]]++;
        for (int j = 0; j < DESCRIPTOR_LENGTH; j++) {
            const double gap = known->descriptors[i * DESCRIPTOR_LENGTH + j] - mean[j];
            gaps[known->labels[i]][j] += gap;
            out->total[j] += share * gap * gap;
        }
    }
    for (int64_t c = 0; c < known->class_count; c++)
        for (int j = 0; j < DESCRIPTOR_LENGTH; j++)
            out->between[j] += share * gaps[c][j] * gaps[c][j] / MAX(sizes[c], 1);
    return checkpoint(ctx);
}

/* Takes the square roots of some weights, scaled so that two examples are 1 apart. */
static void weights_to_scales(double *weights, const double *variance, int count)
{
    double square = 0;
    for (int j = 0; j < count; j++) {
        weights[j] = variance[j] > ROUNDING * ROUNDING ? weights[j] : 0;
        square += 2 * weights[j] * variance[j];
    }
    for (int j = 0; j < count; j++)
        weights[j] = square > 0 ? sqrt(weights[j] / square) : 0;
}

spectral_status scales_find(spectral_context *ctx, const examples *known, descriptor_scales *out)
{
    variances spread = {0};
    *out = (descriptor_scales){0};
    spectral_status status = measure_variances(ctx, known, out->origin, &spread);
    if (status)
        return status;
    double variance[DESCRIPTOR_SUBTREES];
    double mean_relevance = 1e-12;
    for (int j = 0; j < DESCRIPTOR_SUBTREES; j++) {
        variance[j] = MAX(spread.total[j], LEAST_DEVIATION * LEAST_DEVIATION);
        mean_relevance += spread.between[j] / variance[j] / DESCRIPTOR_SUBTREES;
    }
    for (int j = 0; j < DESCRIPTOR_SUBTREES; j++) {
        const double relevance = spread.between[j] / variance[j] / mean_relevance;
        out->scale[j] = (1 - RELEVANCE_SHARE + RELEVANCE_SHARE * relevance) / variance[j];
    }
    for (int j = DESCRIPTOR_SUBTREES; j < DESCRIPTOR_LENGTH; j++)
        out->scale[j] = 1;
    weights_to_scales(out->scale, spread.total, DESCRIPTOR_SUBTREES);
    weights_to_scales(out->scale + DESCRIPTOR_SUBTREES, spread.total + DESCRIPTOR_SUBTREES,
                      SUBTREE_BUCKETS);
    return SPECTRAL_OK;
}

/* Writes a descriptor's coordinates `stride` apart, and returns their squared length. */
static double locate(const kernel_centers *centers, const float *descriptor, double *point,
                     int64_t stride)
{
    double square = 0;
    for (int64_t j = 0; j < centers->width; j++) {
        const double coordinate =
            (descriptor[j] - centers->scales.origin[j]) * centers->scales.scale[j];
        point[j * stride] = coordinate;
        square += coordinate * coordinate;
    }
    return square;
}

spectral_status kernel_centers_prepare(pool *owner, const descriptor_scales *scales,
                                       double subtree_share, const float *descriptors,
                                       int64_t count, kernel_centers *out)
{
    *out = (kernel_centers){
        *scales, count, subtree_share > 0 ? DESCRIPTOR_LENGTH : DESCRIPTOR_SUBTREES, NULL, NULL};
    for (int j = 0; j < DESCRIPTOR_LENGTH; j++)
        out->scales.scale[j] *= sqrt(j < DESCRIPTOR_SUBTREES ? 1 - subtree_share : subtree_share);
    out->coordinates = pool_array(owner, (out->width + 1) * count, sizeof *out->coordinates);
    if (!out->coordinates)
        return SPECTRAL_ERR_MEMORY;
    out->squares = out->coordinates + out->width * count;
    spectral_status status = SPECTRAL_OK;
    for (int64_t i = 0; i < count && !status; i++) {
        out->squares[i] =
            locate(out, descriptors + i * DESCRIPTOR_LENGTH, out->coordinates + i, count);
        status = checkpoint_at(owner->ctx, i);
    }
    return status;
}

typedef struct kernel_job {
    const spectral_context *ctx;
    const kernel_centers *centers;
    const float *descriptors;
    double *kernel;
    int64_t stride;
    double *points; /* TASK_ROWS for each worker */
} kernel_job;

static void fill_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const kernel_job *work = job;
    const kernel_centers *centers = work->centers;
    const int64_t width = centers->width;
    double *points = work->points + worker * width * TASK_ROWS;
    double *row = work->kernel + begin * work->stride;
    double squares[TASK_ROWS];
    for (int64_t i = 0; i < end - begin; i++)
        squares[i] = locate(centers, work->descriptors + (begin + i) * DESCRIPTOR_LENGTH,
                            points + i * width, 1);
    gemm_serial(work->ctx,
                &(gemm){SPECTRAL_FLOAT64, GEMM_NN, end - begin, centers->count, width, -2, points,
                        width, centers->coordinates, centers->count, 0, row, work->stride});
    for (int64_t i = 0; i < end - begin; i++, row += work->stride) {
        for (int64_t j = 0; j < centers->count; j++)
            row[j] = sqrt(fabs(row[j] + squares[i] + centers->squares[j]));
        for (int64_t j = 0; j < centers->count; j++)
            row[j] = 1 + exp(-MIN(row[j], FARTHEST));
    }
}

spectral_status kernel_fill(spectral_context *ctx, const kernel_centers *centers,
                            const float *descriptors, int64_t count, double *kernel, int64_t stride)
{
    SCOPED pool scratch = scratch_open(ctx);
    double *points =
        pool_array(&scratch, parallel_workers(ctx) * centers->width * TASK_ROWS, sizeof *points);
    if (!points)
        return SPECTRAL_ERR_MEMORY;
    return parallel_ranges(ctx, count, TASK_ROWS, 300 + 15 * (double)centers->count, fill_rows,
                           &(kernel_job){ctx, centers, descriptors, kernel, stride, points});
}

double nearest_center_distance(const double *row, int64_t count, int64_t skipped)
{
    double greatest = 1;
    for (int64_t j = 0; j < count; j++)
        greatest = j != skipped && row[j] > greatest ? row[j] : greatest;
    return greatest > 1 ? -log(greatest - 1) : FARTHEST;
}
