/* From a band to tridiagonal form. Sweep s clears column s, and in its steps k = 0, 1, ... chases
 * the bulge that this makes down the band; step k changes BAND columns from s + 1 + k BAND on.
 *
 * With the time t = s + k, a step waits only for (s, t - 1) and (s - 1, t). So the plane of s and t
 * is cut into squares, those of one antidiagonal run at once, and each stays in cache. The order of
 * the steps that touch any one entry is that of the plain loop. */
#include "eigen/dense_stages.h"

enum { SIDE = 8, SWEEPS_A_LOOP = 8 * BAND };
static const double STEP_NANOS = 320;

static int64_t steps_of(int64_t n, int64_t sweep)
{
    return divide_up(n - 2 - sweep, BAND);
}

/* The sum of ceil(i / BAND) for i = 1 .. length. */
static int64_t steps_up_to(int64_t length)
{
    int64_t whole = length / BAND;
    return whole * (whole + 1) / 2 * BAND + length % BAND * (whole + 1);
}

int64_t chase_band_size(int64_t n)
{
    return (n + 2 * BAND) * (BAND_STRIDE + 1);
}

/* Each step's reflector is kept for eigenvectors, with room for the one that the last step makes.
 * Otherwise a sweep needs only its latest. */
int64_t chase_reflectors_size(int64_t n, bool for_vectors)
{
    return (n + (for_vectors ? steps_up_to(n - 2) : 0)) * BAND;
}

static double *reflectors_of(const reduction *job, int64_t sweep)
{
    int64_t earlier = steps_up_to(job->n - 2) - steps_up_to(job->n - 2 - sweep);
    return job->chase_reflectors + (sweep + (job->for_vectors ? earlier : 0)) * BAND;
}

typedef struct wave {
    const reduction *job;
    int64_t number; /* a square's two coordinates add up to this */
    int64_t first;  /* the first group of sweeps that has steps left */
} wave;

static void chase_squares(void *state, int64_t begin, int64_t end, int worker)
{
    const wave *front = state;
    const reduction *job = front->job;
    const int64_t spacing = job->for_vectors ? BAND : 0;
    (void)worker;
    for (int64_t group = front->first + begin; group < front->first + end; group++) {
        const int64_t time = (front->number - group) * SIDE;
        for (int64_t sweep = group * SIDE; sweep < MIN((group + 1) * SIDE, job->n - 2); sweep++) {
            double *reflectors = reflectors_of(job, sweep);
            int64_t last = MIN(time + SIDE - sweep, steps_of(job->n, sweep));
            for (int64_t k = MAX(time - sweep, 0); k < last; k++) {
                double *corner = job->band + (sweep + 1 + k * BAND) * (BAND_STRIDE + 1);
                if (k == 0)
                    job->kernels->clear_column(corner - BAND_STRIDE, reflectors);
                job->kernels->chase_bulge(corner, reflectors + k * spacing,
                                          reflectors + (k + 1) * spacing);
            }
        }
    }
}

spectral_status chase_reduce(const reduction *job)
{
    const int64_t groups = divide_up(job->n - 2, SIDE);
    for (wave front = {.job = job}; front.first < groups; front.number++) {
        int64_t count = MIN(front.number / 2 + 1, groups) - front.first;
        spectral_status status =
            reduction_loop(job, count, SIDE * SIDE * STEP_NANOS, chase_squares, &front);
        if (status)
            return status;
        int64_t fewest_steps_done = (front.number - 2 * front.first) * SIDE + 1;
        front.first += fewest_steps_done >= steps_of(job->n, front.first * SIDE);
    }
    for (int64_t i = 0; i < job->n; i++) {
        job->diagonal[i] = job->band[i * (BAND_STRIDE + 1)];
        job->subdiagonal[i] = job->band[i * (BAND_STRIDE + 1) + 1];
    }
    return SPECTRAL_OK;
}

typedef struct sweep_run {
    const reduction *job;
    const strips *vectors;
    int64_t begin;
    int64_t end;
} sweep_run;

/* Like steps of BAND sweeps overlap, so they are undone together while their rows are in cache. */
static void reflect_by_sweeps(void *state, int64_t begin, int64_t end, int worker)
{
    const sweep_run *run = state;
    const reduction *job = run->job;
    (void)worker;
    for (int64_t strip = begin; strip < end; strip++) {
        double *z = strip_at(run->vectors, strip);
        for (int64_t past = run->end; past > run->begin; past -= BAND) {
            const int64_t first = MAX(past - BAND, run->begin);
            const double *reflectors[BAND];
            for (int64_t sweep = first; sweep < past; sweep++)
                reflectors[sweep - first] = reflectors_of(job, sweep);
            for (int64_t k = 0; k < steps_of(job->n, first); k++) {
                for (int64_t sweep = MIN(past, job->n - 2 - k * BAND) - 1; sweep >= first;
                     sweep--) {
                    const double *reflector = reflectors[sweep - first] + k * BAND;
                    for (int line = 0; line < BAND; line += 8)
                        __builtin_prefetch(reflector + BAND + line);
                    job->kernels->reflect_strip(z + (sweep + 1 + k * BAND) * STRIP, reflector,
                                                BAND);
                }
            }
        }
    }
}

spectral_status chase_transform_back(const reduction *job, const strips *vectors)
{
    spectral_status status = SPECTRAL_OK;
    for (int64_t past = job->n - 2; !status && past > 0; past -= SWEEPS_A_LOOP) {
        sweep_run run = {job, vectors, MAX(past - SWEEPS_A_LOOP, 0), past};
        double nanos = (double)((run.end - run.begin) * (job->n - run.begin));
        status = parallel_for(job->caller, vectors->count, nanos, reflect_by_sweeps, &run);
    }
    return status;
}
