/* Finds the spectra of many samples: by a dense solve up to a size limit, and else by estimate. */
#include "laplacian/laplacian.h"
#include "spectrum/estimate.h"
#include "spectrum/small.h"

enum { ALWAYS_SOLVED = 384, USUALLY_SOLVED = LARGEST_SMALL_GROUP, CHEAPER_SOLVED = 1536 };
/* The Σ n³ of a call's larger solves: a second or two. */
static const double SOLVE_BUDGET = 3e10;
/* The nanoseconds that a call's estimates share, by their sizes. */
static const double ESTIMATE_BUDGET = 2e9;

static int64_t largest_solved(const group_source *source, sample_list samples, unsigned methods)
{
    if (source->curves)
        return source->curves == SPECTRAL_CURVES_EXACT ? INT64_MAX : TOO_SMALL_TO_ESTIMATE;
    /* Quadrature takes a hundred products or so, and on a full Gaussian graph each costs n². */
    const int64_t usual = source->full_gaussian && needs_spectrum(methods, NORMALIZED)
                              ? CHEAPER_SOLVED
                              : USUALLY_SOLVED;
    double work = 0;
    for (int64_t i = 0; i < samples.count; i++) {
        double n = (double)samples.items[i].count;
        work += n > ALWAYS_SOLVED && n <= (double)usual ? n * n * n : 0;
    }
    return work <= SOLVE_BUDGET ? usual : ALWAYS_SOLVED;
}

static spectral_status solve_alone(spectral_context *ctx, const group_source *source,
                                   const sample *part, spectrum_pair *spectra)
{
    OWNED spectral_graph *graph = NULL;
    spectral_status status = source_graph(ctx, source, part, SPECTRAL_FLOAT64, &graph);
    mute_begin(ctx);
    for (int kind = COMBINATORIAL; kind <= NORMALIZED && !status; kind++) {
        spectrum *solved = &spectra->of[kind];
        if (!solved->value)
            continue;
        OWNED spectral_laplacian *laplacian = NULL;
        status =
            laplacian_create(ctx, graph, SPECTRAL_LAPLACIAN_COMBINATORIAL + kind, 0, &laplacian);
        if (!status)
            status = spectral_eigenvalues(ctx, &laplacian->op, graph->n, NULL, solved->value);
        if (!status)
            spectrum_finish_exact(solved);
    }
    mute_end(ctx);
    return status;
}

/* One task's spectra; one of them may be NULL. */
typedef struct small_order {
    spectrum *of[2];
} small_order;

static void solve_small(void *job, const small_group *group)
{
    const small_order *order = (const small_order *)job + group->index;
    for (int kind = COMBINATORIAL; kind <= NORMALIZED; kind++)
        if (order->of[kind]) {
            small_eigenvalues(group, kind == NORMALIZED, order->of[kind]->value);
            spectrum_finish_exact(order->of[kind]);
        }
}

/* Gives the spectra of up to `limit` rows their room, all in one array, and clears the others. */
static spectral_status lay_out_exact(pool *owner, sample_list samples, unsigned methods,
                                     int64_t limit, spectrum_pair *spectra)
{
    const int kinds = needs_spectrum(methods, COMBINATORIAL) + needs_spectrum(methods, NORMALIZED);
    int64_t total = 0;
    for (int64_t i = 0; i < samples.count; i++)
        total += samples.items[i].count <= limit ? (kinds + 1) * MAX(samples.items[i].count, 2) : 0;
    double *room = pool_array(owner, total, sizeof *room);
    if (!room)
        return SPECTRAL_ERR_MEMORY;
    spectrum shape = {0};
    for (int64_t i = 0; i < samples.count; i++) {
        const int64_t n = MAX(samples.items[i].count, 2);
        spectra[i] = (spectrum_pair){0};
        if (n <= limit && n != shape.size) {
            shape = (spectrum){.size = n, .count = n, .position = room};
            space_evenly(room, n);
            room += n;
        }
        for (int kind = COMBINATORIAL; n <= limit && kind <= NORMALIZED; kind++)
            if (needs_spectrum(methods, kind)) {
                spectra[i].of[kind] = shape;
                spectra[i].of[kind].value = room;
                room[1] = 0; /* for a single vertex, which has one eigenvalue */
                room += n;
            }
    }
    return SPECTRAL_OK;
}

static spectral_status solve_exactly(spectral_context *ctx, const group_source *source,
                                     sample_list samples, int64_t limit, spectrum_pair *spectra)
{
    SCOPED pool scratch = scratch_open(ctx);
    sample_list tasks = sample_list_open(&scratch, 2 * samples.count);
    small_order *orders = pool_zeros(&scratch, 2 * samples.count, sizeof *orders);
    spectral_status status = tasks.items && orders ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < samples.count && !status; i++) {
        const sample *part = &samples.items[i];
        if (part->count > LARGEST_SMALL_GROUP) {
            status = part->count <= limit ? solve_alone(ctx, source, part, &spectra[i]) : status;
            continue;
        }
        /* A task cannot be cancelled, so each of the longer solves has its own. */
        for (int kind = COMBINATORIAL, placed = 0; kind <= NORMALIZED; kind++)
            if (spectra[i].of[kind].value) {
                if (!placed++ || part->count > LARGEST_SMALL_GROUP / 2)
                    tasks.items[tasks.count++] = *part;
                orders[tasks.count - 1].of[kind] = &spectra[i].of[kind];
            }
    }
    return status ? status : visit_small_groups(ctx, source, tasks, solve_small, orders);
}

spectral_status spectra_find(pool *owner, const group_source *source, sample_list samples,
                             unsigned methods, spectrum_pair *spectra)
{
    const int64_t limit = largest_solved(source, samples, methods);
    spectral_status status = lay_out_exact(owner, samples, methods, limit, spectra);
    if (!status)
        status = solve_exactly(owner->ctx, source, samples, limit, spectra);
    if (status)
        return status;
    double estimated_rows = 0;
    for (int64_t i = 0; i < samples.count; i++)
        estimated_rows += samples.items[i].count > limit ? (double)samples.items[i].count : 0;
    if (estimated_rows > 0 && source->plain_cosine && !needs_spectrum(methods, NORMALIZED))
        status = spectra_by_degrees(owner, source, samples, methods, spectra);
    for (int64_t i = 0; i < samples.count && !status; i++) {
        const sample *part = &samples.items[i];
        if (part->count > limit && !spectra[i].of[COMBINATORIAL].value)
            status = spectra_estimate(owner, source, part, methods,
                                      ESTIMATE_BUDGET * (double)part->count / estimated_rows,
                                      &spectra[i]);
    }
    return status;
}
