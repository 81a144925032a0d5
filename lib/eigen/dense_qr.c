/* Implicit QR iteration with Wilkinson's shift. The rotations of many sweeps are gathered, and
 * then applied to the eigenvectors strip by strip, in cache and in parallel. */
#include "core/sort.h"
#include "eigen/dense_stages.h"
#include "kernels/tridiagonal.h"

enum { MOST_GATHERED = 64, SWEEPS_A_VALUE = 30 };

typedef struct qr_sweep {
    int64_t first;
    int64_t count;
} qr_sweep;

typedef struct qr_iteration {
    const reduction *job;
    strips basis; /* row j, across the strips, is eigenvector j */
    rotation *rotations;
    int64_t rotation_count;
    qr_sweep sweeps[MOST_GATHERED];
    int sweep_count;

    const strips *vectors;
    const ranked *order;
    int64_t count;
} qr_iteration;

double tridiagonal_qr_bytes(int64_t n)
{
    return (double)n * (double)((n + STRIP) * sizeof(double) + MOST_GATHERED * sizeof(rotation) +
                                sizeof(ranked));
}

/* The identity, with a trace in place of each zero: the tails of localized eigenvectors would
 * otherwise sink into slow subnormal numbers. */
static void start_basis(void *state, int64_t begin, int64_t end, int worker)
{
    const qr_iteration *qr = state;
    (void)worker;
    for (double *entry = strip_at(&qr->basis, begin); entry < strip_at(&qr->basis, end); entry++)
        *entry = 0x1p-20 * NEGLIGIBLE;
    for (int64_t i = begin * STRIP; i < MIN(end * STRIP, qr->job->n); i++)
        *strips_entry(&qr->basis, i, i) = 1;
}

static void rotate_strips(void *state, int64_t begin, int64_t end, int worker)
{
    const qr_iteration *qr = state;
    const tridiagonal_kernels *kernels = tridiagonal_kernels_for(qr->job->ctx);
    (void)worker;
    for (int64_t strip = begin; strip < end; strip++) {
        const rotation *rotations = qr->rotations;
        for (int i = 0; i < qr->sweep_count; i++) {
            kernels->rotate_strip(strip_at(&qr->basis, strip) + qr->sweeps[i].first * STRIP,
                                  rotations, qr->sweeps[i].count);
            rotations += qr->sweeps[i].count;
        }
    }
}

static spectral_status apply_gathered(qr_iteration *qr)
{
    spectral_status status =
        parallel_for(qr->job->caller, qr->basis.count, 1.5 * (double)(qr->rotation_count + 1),
                     rotate_strips, qr);
    qr->sweep_count = 0;
    qr->rotation_count = 0;
    return status;
}

/* One step on the unreduced block of rows first .. last. */
static void sweep(qr_iteration *qr, int64_t first, int64_t last)
{
    double *d = qr->job->diagonal;
    double *e = qr->job->subdiagonal;
    rotation *rotations = qr->rotations + qr->rotation_count;
    qr->sweeps[qr->sweep_count++] = (qr_sweep){first, last - first};
    qr->rotation_count += last - first;

    double half = (d[last - 1] - d[last]) / 2;
    double square = e[last - 1] * e[last - 1];
    double x = d[first] - d[last] + square / (half + copysign(sqrt(half * half + square), half));
    double bulge = e[first];
    for (int64_t k = first; k < last; k++) {
        double length = sqrt(x * x + bulge * bulge);
        rotation turn = {1, 0};
        if (length > NEGLIGIBLE * NEGLIGIBLE)
            turn = (rotation){x / length, bulge / length};
        if (k > first)
            e[k - 1] = length;
        double q = turn.sine * (d[k + 1] - d[k]) + 2 * turn.cosine * e[k];
        d[k] += turn.sine * q;
        d[k + 1] -= turn.sine * q;
        x = turn.cosine * q - e[k];
        bulge = turn.sine * e[k + 1];
        e[k + 1] *= turn.cosine;
        rotations[k - first] = turn;
    }
    e[last - 1] = x;
}

static spectral_status diagonalize(qr_iteration *qr)
{
    const double *e = qr->job->subdiagonal;
    int64_t sweeps_left = SWEEPS_A_VALUE * qr->job->n;
    for (int64_t last = qr->job->n - 1; last > 0;) {
        int64_t first = last;
        while (first > 0 && fabs(e[first - 1]) > DBL_EPSILON / 8)
            first--;
        if (first == last) {
            last--;
            continue;
        }
        if (sweeps_left-- == 0)
            return fail(qr->job->caller, SPECTRAL_ERR_CONVERGENCE,
                        "QR iteration did not converge on a matrix of %" PRId64 " rows",
                        qr->job->n);
        sweep(qr, first, last);
        spectral_status status =
            qr->sweep_count == MOST_GATHERED ? apply_gathered(qr) : SPECTRAL_OK;
        if (status)
            return status;
    }
    return apply_gathered(qr);
}

static void pick_vectors(void *state, int64_t begin, int64_t end, int worker)
{
    const qr_iteration *qr = state;
    (void)worker;
    for (int64_t strip = begin; strip < end; strip++) {
        const int64_t height = MIN(qr->job->n - strip * STRIP, STRIP);
        for (int64_t j = 0; j < qr->count; j++) {
            const double *from = strip_at(&qr->basis, strip) + qr->order[j].index * STRIP;
            double *to = strips_entry(qr->vectors, strip * STRIP, j);
            for (int64_t i = 0; i < height; i++)
                to[i * STRIP] = fabs(from[i]) < NEGLIGIBLE ? 0 : from[i];
        }
    }
}

spectral_status tridiagonal_qr(const reduction *job, int64_t count, double *values,
                               const strips *vectors)
{
    SCOPED pool scratch = scratch_open(job->caller);
    const int64_t n = job->n;
    ranked *order = pool_array(&scratch, n, sizeof *order);
    qr_iteration qr = {.job = job, .vectors = vectors, .order = order, .count = count};
    qr.basis = (strips){.count = divide_up(n, STRIP), .rows = n};
    qr.basis.values = pool_array(&scratch, qr.basis.count * n, STRIP * sizeof(double));
    qr.rotations = pool_array(&scratch, MOST_GATHERED * n, sizeof *qr.rotations);
    if (!order || !qr.basis.values || !qr.rotations)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(job->caller, qr.basis.count, 4 * (double)n, start_basis, &qr);
    if (status || (status = diagonalize(&qr)))
        return status;

    for (int64_t i = 0; i < n; i++)
        order[i] = (ranked){job->diagonal[i], i};
    sort_ranked(order, n);
    for (int64_t j = 0; j < count; j++)
        values[j] = order[j].key;
    return parallel_for(job->caller, qr.basis.count, (double)(STRIP * count), pick_vectors, &qr);
}
