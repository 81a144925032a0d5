#include "spectrum/spectrum.h"

#include "laplacian/laplacian.h"
#include "spectrum/small.h"

enum { ALWAYS_SOLVED = 384, USUALLY_SOLVED = 1024, TOO_SMALL_TO_ESTIMATE = 64 };
/* The Σ n³ of a call's larger solves: a second or two. */
static const double SOLVE_BUDGET = 3e10;
/* The nanoseconds that a call's estimates share, by their sizes. */
static const double ESTIMATE_BUDGET = 2e9;

spectral_status spectrum_allocate(pool *owner, int64_t size, int64_t count, spectrum *out)
{
    double *position = pool_array(owner, 2 * count, sizeof *position);
    if (!position)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        position[i] = (double)i / (double)(count - 1);
    *out = (spectrum){.size = size, .count = count, .position = position};
    out->value = position + count;
    return SPECTRAL_OK;
}

spectral_status spectrum_copy(pool *owner, const spectrum *from, spectrum *out)
{
    *out = *from;
    if (!from->value)
        return SPECTRAL_OK;
    out->position = pool_copy(owner, from->position, from->count, sizeof *from->position);
    out->value = pool_copy(owner, from->value, from->count, sizeof *from->value);
    return out->position && out->value ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

void spectrum_finish_exact(spectrum *solved)
{
    double *value = solved->value;
    for (int64_t low = 0, high = solved->count - 1; low <= high; low++, high--) {
        double least = value[low];
        value[low] = MAX(value[high], 0); /* rounding can take a zero below 0 */
        value[high] = MAX(least, 0);
    }
    solved->exact = true;
}

static int64_t largest_solved(const group_source *source, sample_list samples)
{
    if (source->curves)
        return source->curves == SPECTRAL_CURVES_EXACT ? INT64_MAX : TOO_SMALL_TO_ESTIMATE;
    double work = 0;
    for (int64_t i = 0; i < samples.count; i++) {
        double n = (double)samples.items[i].count;
        work += n > ALWAYS_SOLVED && n <= USUALLY_SOLVED ? n * n * n : 0;
    }
    return work <= SOLVE_BUDGET ? USUALLY_SOLVED : ALWAYS_SOLVED;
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

static void solve_small(void *job, const small_group *group)
{
    spectrum_pair *spectra = ((spectrum_pair **)job)[group->index];
    for (int kind = COMBINATORIAL; kind <= NORMALIZED; kind++)
        if (spectra->of[kind].value) {
            small_eigenvalues(group, kind == NORMALIZED, spectra->of[kind].value);
            spectrum_finish_exact(&spectra->of[kind]);
        }
}

spectral_status spectra_find(pool *owner, const group_source *source, sample_list samples,
                             unsigned methods, spectrum_pair *spectra)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    sample_list small = sample_list_open(&scratch, samples.count);
    spectrum_pair **small_spectra = pool_array(&scratch, samples.count, sizeof(void *));
    if (!small.items || !small_spectra)
        return SPECTRAL_ERR_MEMORY;

    int64_t limit = largest_solved(source, samples);
    double estimated_rows = 0;
    for (int64_t i = 0; i < samples.count; i++)
        estimated_rows += samples.items[i].count > limit ? (double)samples.items[i].count : 0;
    spectral_status status = SPECTRAL_OK;
    for (int64_t i = 0; i < samples.count && !status; i++) {
        const sample *part = &samples.items[i];
        spectra[i] = (spectrum_pair){0};
        if (part->count > limit) {
            double budget = ESTIMATE_BUDGET * (double)part->count / estimated_rows;
            status = spectra_estimate(owner, source, part, methods, budget, &spectra[i]);
            continue;
        }
        status = checkpoint(ctx);
        for (int kind = COMBINATORIAL; kind <= NORMALIZED && !status; kind++)
            if (needs_spectrum(methods, kind))
                status = spectrum_allocate(owner, part->count, part->count, &spectra[i].of[kind]);
        if (part->count <= LARGEST_SMALL_GROUP) {
            small_spectra[small.count] = &spectra[i];
            small.items[small.count++] = *part;
        } else if (!status) {
            status = solve_alone(ctx, source, part, &spectra[i]);
        }
    }
    return status ? status : visit_small_groups(ctx, source, small, solve_small, small_spectra);
}

spectral_status check_has_spectrum(spectral_context *ctx, const spectral_groups *groups,
                                   const sample *part)
{
    if (part->count >= 2)
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_DATA,
                "the group %s has one %s, and a spectrum needs at least 2; only the centroid "
                "method classifies single rows",
                group_name(groups, part->group).text, member_noun(groups, 1));
}
