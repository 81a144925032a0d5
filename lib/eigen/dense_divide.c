/* All eigenpairs of the tridiagonal matrix by divide and conquer (Cuppen 1981), in at most
 * 4/3 n³ operations, nearly all in matrix products.
 *
 * T is its two halves plus a matrix of rank one. In the basis of the halves' eigenvectors that is
 * diag(d) + z zᵀ. A pair deflates, and stays as it is, if its z is negligible or can be made so by
 * a rotation. The others are mixed by the eigenvectors of the secular equation. */
#include "core/sort.h"
#include "eigen/dense_stages.h"
#include "kernels/gemm.h"
#include "kernels/secular.h"

/* A part of up to TASK_ROWS rows is one task. In a larger merge, a task has a batch of roots. */
enum { TASK_ROWS = 96, BATCH = 96 };

static const double DEFLATED = 2 * DBL_EPSILON;

/* The halves in which an eigenvector is not zero. */
enum { FIRST_HALF = 1, SECOND_HALF = 2, BOTH_HALVES = 3 };

/* Each part of the matrix uses its own stretch of the arrays of n items. */
typedef struct division {
    const reduction *job;
    int64_t wanted;
    double *basis; /* row j is the eigenvector of job->diagonal[j] */
    int64_t stride;
    double *sources; /* copies of the vectors that are being mixed */
    double *batches; /* batch_size() doubles for each worker */
    ranked *order;
    int32_t *rows;
    uint8_t *halves;
    double *numbers; /* NUMBER_ARRAYS arrays */
} division;

enum { NUMBER_ARRAYS = 7 };

typedef struct merge {
    const division *whole;
    const secular_kernels *kernels;
    int64_t first;
    int64_t size;
    int64_t split; /* the first half's size */
    int worker;    /* that runs all of it, or -1 */
    double *z;     /* by row of the part */
    uint8_t *halves;
    int32_t *rows; /* of the poles */
    secular_equation equation;

    /* The poles again, by their halves: first, both, second. */
    double *grouped_poles;
    double *grouped_z;
    int64_t first_only;
    int64_t second_only;
    double *sources[2]; /* each half of the vectors that are not zero there */
} merge;

static int64_t batch_size(int64_t n)
{
    return 2 * MIN(BATCH, n) * round_up(n, 8);
}

/* No more vectors reach into a half than it has rows. */
static int64_t sources_size(int64_t n)
{
    return MAX(n * n / 2 + 1, n * MIN(n, TASK_ROWS));
}

double tridiagonal_divide_bytes(int64_t n)
{
    return 8 * ((double)n * (double)(n + 16 + NUMBER_ARRAYS + 3) + (double)sources_size(n) +
                (double)batch_size(n));
}

static double *vector_of(const merge *part, int64_t row)
{
    return part->whole->basis + (part->first + row) * part->whole->stride + part->first;
}

static double *values_of(const merge *part)
{
    return part->whole->job->diagonal + part->first;
}

/* Sets z, and returns its length. */
static double read_couplings(const merge *part)
{
    double link = part->whole->job->subdiagonal[part->first + part->split - 1];
    double root = sqrt(fabs(link));
    for (int64_t row = 0; row < part->size; row++) {
        bool in_first = row < part->split;
        part->z[row] = in_first ? root * vector_of(part, row)[part->split - 1]
                                : copysign(root, link) * vector_of(part, row)[part->split];
        part->halves[row] = in_first ? FIRST_HALF : SECOND_HALF;
        part->whole->order[part->first + row] = (ranked){values_of(part)[row], row};
    }
    return M_SQRT2 * root;
}

/* Turns two vectors so that the first has no z, unless that would leave them coupled. */
static bool rotate_away(const merge *part, int64_t low, int64_t high)
{
    double *values = values_of(part);
    double *z = part->z;
    double square = z[low] * z[low] + z[high] * z[high];
    double gap = values[high] - values[low];
    if (fabs(gap * z[low] * z[high]) > DEFLATED * square)
        return false;
    double length = sqrt(square);
    double cosine = z[high] / length;
    double sine = -z[low] / length;
    double *restrict a = vector_of(part, low);
    double *restrict b = vector_of(part, high);
    for (int64_t i = 0; i < part->size; i++) {
        double turned = cosine * a[i] + sine * b[i];
        b[i] = cosine * b[i] - sine * a[i];
        a[i] = turned;
    }
    double moved = sine * sine * gap;
    values[high] = MAX(values[high] - moved, values[low]);
    values[low] += moved;
    z[high] = length;
    part->halves[high] |= part->halves[low];
    return true;
}

/* Sets up the equation of the pairs that do not deflate. */
static void deflate(merge *part)
{
    secular_equation *equation = &part->equation;
    ranked *order = part->whole->order + part->first;
    double length = read_couplings(part);
    sort_ranked(order, part->size);
    for (int64_t i = 0; i < part->size; i++) {
        int64_t row = order[i].index;
        if (fabs(part->z[row]) * length <= DEFLATED)
            continue;
        if (equation->count && rotate_away(part, part->rows[equation->count - 1], row))
            equation->count--;
        part->rows[equation->count] = (int32_t)row;
        equation->poles[equation->count] = values_of(part)[row];
        equation->weights[equation->count++] = part->z[row] * part->z[row];
    }
}

/* Grouping the vectors by their halves keeps their zeros out of the products. */
static void group_sources(merge *part)
{
    const int64_t count = part->equation.count;
    const int64_t widths[] = {part->split, part->size - part->split};
    for (int64_t i = 0; i < count; i++) {
        part->first_only += part->halves[part->rows[i]] == FIRST_HALF;
        part->second_only += part->halves[part->rows[i]] == SECOND_HALF;
    }
    part->sources[0] = part->whole->sources +
                       (part->worker < 0 ? 0 : part->first * MIN(part->whole->job->n, TASK_ROWS));
    part->sources[1] = part->sources[0] + (count - part->second_only) * widths[0];
    int64_t next[] = {[FIRST_HALF] = 0,
                      [BOTH_HALVES] = part->first_only,
                      [SECOND_HALF] = count - part->second_only};
    for (int64_t i = 0; i < count; i++) {
        int64_t row = part->rows[i];
        int64_t place = next[part->halves[row]]++;
        part->grouped_poles[place] = part->equation.poles[i];
        part->grouped_z[place] = part->z[row];
        if (part->halves[row] & FIRST_HALF)
            memcpy(part->sources[0] + place * widths[0], vector_of(part, row),
                   (size_t)widths[0] * sizeof(double));
        if (part->halves[row] & SECOND_HALF)
            memcpy(part->sources[1] + (place - part->first_only) * widths[1],
                   vector_of(part, row) + widths[0], (size_t)widths[1] * sizeof(double));
    }
}

static void find_roots(void *state, int64_t begin, int64_t end, int worker)
{
    const merge *part = state;
    (void)worker;
    part->kernels->find_roots(&part->equation, begin, end);
}

static void fit_couplings(void *state, int64_t begin, int64_t end, int worker)
{
    const merge *part = state;
    (void)worker;
    part->kernels->fit_couplings(&part->equation, part->grouped_poles + begin, end - begin,
                                 part->grouped_z + begin);
}

/* The vector of root j takes the place of that of pole j. */
static void mix_vectors(void *state, int64_t begin, int64_t end, int worker)
{
    const merge *part = state;
    const reduction *job = part->whole->job;
    const int64_t count = part->equation.count;
    const int64_t stride = round_up(part->size, 8);
    const int64_t rest = part->size - part->split;
    double *shares = part->whole->batches + worker * batch_size(job->n);
    double *mixed = shares + (end - begin) * stride;
    for (int64_t j = begin; j < end; j++)
        part->kernels->make_vector(&part->equation, j, part->grouped_poles, part->grouped_z,
                                   shares + (j - begin) * stride);
    gemm_serial(job->ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_NN, end - begin, part->split,
                                  count - part->second_only, 1, shares, stride, part->sources[0],
                                  part->split, 0, mixed, stride});
    gemm_serial(job->ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_NN, end - begin, rest,
                                  count - part->first_only, 1, shares + part->first_only, stride,
                                  part->sources[1], rest, 0, mixed + part->split, stride});
    for (int64_t j = begin; j < end; j++)
        job->kernels->copy_scaled(vector_of(part, part->rows[j]), mixed + (j - begin) * stride,
                                  part->size, 1);
}

static spectral_status for_batches(merge *part, int64_t count, double item_nanos, range_task *task)
{
    if (part->worker < 0)
        return parallel_ranges(part->whole->job->caller, count, BATCH, item_nanos, task, part);
    task(part, 0, count, part->worker);
    return SPECTRAL_OK;
}

static merge open_merge(const division *whole, int64_t first, int64_t size, int worker)
{
    const int64_t n = whole->job->n;
    double *numbers = whole->numbers + first;
    return (merge){.whole = whole,
                   .kernels = secular_kernels_for(whole->job->ctx),
                   .first = first,
                   .size = size,
                   .split = size / 2,
                   .worker = worker,
                   .z = numbers,
                   .halves = whole->halves + first,
                   .rows = whole->rows + first,
                   .equation = {0, numbers + n, numbers + 2 * n, numbers + 3 * n, numbers + 4 * n},
                   .grouped_poles = numbers + 5 * n,
                   .grouped_z = numbers + 6 * n};
}

/* It cannot fail inside a task. */
static spectral_status merge_halves(const division *whole, int64_t first, int64_t size, int worker)
{
    merge part = open_merge(whole, first, size, worker);
    deflate(&part);
    const secular_equation *equation = &part.equation;
    const int64_t count = equation->count;
    if (count == 0)
        return SPECTRAL_OK;
    group_sources(&part);
    int64_t needed = size == whole->job->n ? MIN(count, whole->wanted) : count;
    spectral_status status = for_batches(&part, count, 2 * (double)count, find_roots);
    if (!status)
        status = for_batches(&part, count, 0.3 * (double)count, fit_couplings);
    if (!status)
        status = for_batches(&part, needed, 0.012 * (double)(count * size), mix_vectors);
    for (int64_t j = 0; !status && j < count; j++)
        values_of(&part)[part.rows[j]] =
            j < needed ? equation->origin[j] + equation->offset[j] : INFINITY;
    return status;
}

static void solve_small(const division *whole, int64_t first, int64_t size, int worker)
{
    if (size > 1) {
        solve_small(whole, first, size / 2, worker);
        solve_small(whole, first + size / 2, size - size / 2, worker);
        (void)merge_halves(whole, first, size, worker);
        return;
    }
    const reduction *job = whole->job;
    whole->basis[first * whole->stride + first] = 1;
    job->diagonal[first] -=
        fabs(job->subdiagonal[first]) + (first ? fabs(job->subdiagonal[first - 1]) : 0);
}

/* Halving `depth` times makes parts whose sizes differ by at most 1. */
typedef struct parts {
    const division *whole;
    int depth;
} parts;

static void locate(const parts *level, int64_t index, int64_t *first, int64_t *size)
{
    *first = 0;
    *size = level->whole->job->n;
    for (int bit = level->depth - 1; bit >= 0; bit--) {
        bool is_second = index >> bit & 1;
        *first += is_second ? *size / 2 : 0;
        *size = is_second ? *size - *size / 2 : *size / 2;
    }
}

static void solve_parts(void *state, int64_t begin, int64_t end, int worker)
{
    const parts *level = state;
    for (int64_t index = begin, first, size; index < end; index++) {
        locate(level, index, &first, &size);
        solve_small(level->whole, first, size, worker);
    }
}

static spectral_status solve_all(const division *whole)
{
    parts level = {whole, 0};
    while (whole->job->n > (int64_t)TASK_ROWS << level.depth)
        level.depth++;
    spectral_status status = parallel_for(whole->job->caller, (int64_t)1 << level.depth,
                                          1e3 * TASK_ROWS, solve_parts, &level);
    while (level.depth-- > 0)
        for (int64_t index = 0, first, size; !status && index < (int64_t)1 << level.depth;
             index++) {
            locate(&level, index, &first, &size);
            status = merge_halves(whole, first, size, -1);
        }
    return status;
}

typedef struct selection {
    const division *whole;
    const strips *vectors;
} selection;

static void pick_vectors(void *state, int64_t begin, int64_t end, int worker)
{
    const division *whole = ((const selection *)state)->whole;
    const strips *vectors = ((const selection *)state)->vectors;
    const int64_t n = whole->job->n;
    (void)worker;
    for (int64_t strip = begin; strip < end; strip++) {
        const double *from[STRIP];
        int64_t width = MIN(STRIP, whole->wanted - strip * STRIP);
        for (int64_t j = 0; j < width; j++)
            from[j] = whole->basis + whole->order[strip * STRIP + j].index * whole->stride;
        double *to = strip_at(vectors, strip);
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < width; j++)
                to[i * STRIP + j] = from[j][i];
    }
}

spectral_status tridiagonal_divide(const reduction *job, int64_t count, double *values,
                                   const strips *vectors)
{
    SCOPED pool scratch = scratch_open(job->caller);
    const int64_t n = job->n;
    /* An odd number of cache lines spreads a column over the cache's sets. */
    division whole = {.job = job, .wanted = count, .stride = round_up(n, 8) | 8};
    whole.basis = pool_zeros(&scratch, n * whole.stride, sizeof(double));
    whole.sources = pool_array(&scratch, sources_size(n), sizeof(double));
    whole.batches =
        pool_array(&scratch, parallel_workers(job->caller) * batch_size(n), sizeof(double));
    whole.order = pool_array(&scratch, n, sizeof *whole.order);
    whole.rows = pool_array(&scratch, n, sizeof *whole.rows);
    whole.halves = pool_array(&scratch, n, sizeof *whole.halves);
    whole.numbers = pool_array(&scratch, NUMBER_ARRAYS * n, sizeof(double));
    if (!whole.basis || !whole.sources || !whole.batches || !whole.order || !whole.rows ||
        !whole.halves || !whole.numbers)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = solve_all(&whole);
    if (status)
        return status;

    for (int64_t i = 0; i < n; i++)
        whole.order[i] = (ranked){job->diagonal[i], i};
    sort_ranked(whole.order, n);
    for (int64_t j = 0; j < count; j++)
        values[j] = whole.order[j].key;
    return parallel_for(job->caller, vectors->count, (double)(STRIP * n), pick_vectors,
                        &(selection){&whole, vectors});
}
