/* The sorted degrees as a combinatorial spectrum, and how far they can be trusted. */
#include "core/sort.h"
#include "spectrum/estimate.h"
#include "spectrum/quadrature.h"
#include "spectrum/term_table.h"

/* A task on a sample with this many entries takes about a hundredth of a second. */
enum { MOST_ENTRIES = 1 << 18 };

/* In general Hoffman and Wielandt give ‖λ - d‖ ≤ ‖S‖F. A kernel has S ≥ -I, so no eigenvalue is
 * more than 1 above its degree; as both have the same sum, Σ |λ - d| ≤ 2n. */
void take_degrees(spectrum *full, double frobenius_square, bool is_kernel)
{
    for (int64_t i = 0; i < full->count / 2; i++)
        SWAP(full->value[i], full->value[full->count - 1 - i]);
    const double n = (double)full->count;
    const double frobenius = sqrt(frobenius_square);
    const double rounding = 1e-5 * full->value[0];
    const double area = MIN(frobenius / sqrt(n), is_kernel ? 2 : INFINITY) * n / (n - 1) + rounding;
    const double top = MIN(frobenius, is_kernel ? 1 : full->value[0]) + rounding;
    full->area = (deviation){area, area};
    full->top = (deviation){top, top};
}

bool area_is_unsure(const spectrum *full)
{
    return full->area.bound > curve_tolerance(full->value, full->count, false) / 8;
}

bool top_is_unsure(const spectrum *full, unsigned methods)
{
    return methods & (METHOD(CLRL) | METHOD(CLMXL)) && full->top.bound > 1e-3 * full->value[0];
}

/* The eigenvalues that a vertex takes part in lie around its degree, with variance Σj Sij². How far
 * the curve of the degrees moves when each is pushed both ways by that much tells its error. Half
 * of that is nearer the truth, since much of the variance comes from a few far eigenvalues. */
double degree_error(degree_probe *probe)
{
    const int64_t count = probe->count;
    double moved[2 * PROBED_VERTICES];
    for (int64_t i = 0; i < 2 * count; i++)
        moved[i] = probe->degree[i / 2] + (i % 2 ? 1 : -1) * sqrt(probe->variance[i / 2]);
    sort_double(probe->degree, count);
    sort_double(moved, 2 * count);
    double sum = 0;
    for (int64_t i = 0; i < 2 * count; i++)
        sum += fabs(moved[i] - probe->degree[i / 2]);
    return 0.5 * sum / (double)(2 * count);
}

typedef struct degree_job {
    const group_source *source;
    sample_list samples;
    unsigned methods;
    term_table *tables;
    spectrum *full; /* of each sample; its count becomes 0 if the degrees will not do */
} degree_job;

/* Sums over a term's users. */
typedef struct term_sums {
    double value;
    float signed_value[PROBES];
} term_sums;

static void read_signs(uint64_t seed, int64_t row, float signs[PROBES])
{
    const uint32_t bits = sign_bits(seed, row);
    for (int probe = 0; probe < PROBES; probe++)
        signs[probe] = (float)((int)(bits >> probe & 1) * 2 - 1);
}

static void sum_terms(const term_table *table, uint64_t seed)
{
    term_sums *sums = table->extra;
    for (int64_t row = 0; row < table->rows; row++) {
        float signs[PROBES];
        read_signs(seed, row, signs);
        for (int64_t i = table->start[row]; i < table->start[row + 1]; i++) {
            const term_use use = table->uses[i];
            sums[use.term].value += use.count;
            for (int probe = 0; probe < PROBES; probe++)
                sums[use.term].signed_value[probe] += (float)use.count * signs[probe];
        }
    }
}

static double probe_variance(const term_table *table, uint64_t seed, int64_t row)
{
    const term_sums *sums = table->extra;
    float signs[PROBES], product[PROBES] = {0};
    read_signs(seed, row, signs);
    for (int64_t i = table->start[row]; i < table->start[row + 1]; i++) {
        const float value = (float)table->uses[i].count;
        for (int probe = 0; probe < PROBES; probe++)
            product[probe] +=
                value * (sums[table->uses[i].term].signed_value[probe] - value * signs[probe]);
    }
    double sum = 0;
    for (int probe = 0; probe < PROBES; probe++)
        sum += product[probe] * product[probe];
    return sum / PROBES;
}

static bool degrees_suffice(const degree_job *work, term_table *table, spectrum *full)
{
    const term_sums *sums = table->extra;
    const int64_t n = full->count;
    term_table_normalize(table);
    sum_terms(table, work->source->seed);
    double volume = 0;
    for (int64_t row = 0; row < n; row++) {
        double degree = 0;
        for (int64_t i = table->start[row]; i < table->start[row + 1]; i++)
            degree +=
                table->uses[i].count * (sums[table->uses[i].term].value - table->uses[i].count);
        volume += full->value[row] = degree;
    }
    degree_probe probe = {.count = MIN(n, PROBED_VERTICES)};
    for (int64_t i = 0; i < probe.count; i++) {
        probe.degree[i] = full->value[i * n / probe.count];
        probe.variance[i] = probe_variance(table, work->source->seed, i * n / probe.count);
    }
    sort_double(full->value, n);
    take_degrees(full, volume, true);
    if (area_is_unsure(full)) {
        const double error = degree_error(&probe);
        full->area.likely = MIN(error, full->area.bound);
    }
    const bool close = full->area.likely <= curve_tolerance(full->value, n, false);
    full->value[n - 1] = 0;
    return volume > 0 && close && !top_is_unsure(full, work->methods);
}

static void try_degrees(void *job, int64_t begin, int64_t end, int worker)
{
    const degree_job *work = job;
    for (int64_t i = begin; i < end; i++) {
        term_table_fill(&work->tables[worker], work->source->rows, &work->samples.items[i]);
        if (!degrees_suffice(work, &work->tables[worker], &work->full[i]))
            work->full[i].count = 0;
    }
}

spectral_status spectra_by_degrees(pool *owner, const group_source *source, sample_list samples,
                                   unsigned methods, spectrum_pair *spectra)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    degree_job work = {source, sample_list_open(&scratch, samples.count), methods,
                       .full = pool_array(&scratch, samples.count, sizeof(spectrum))};
    int64_t *places = pool_array(&scratch, samples.count, sizeof *places);
    spectral_status status =
        work.samples.items && work.full && places ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < samples.count && !status; i++) {
        const sample *part = &samples.items[i];
        if (spectra[i].of[COMBINATORIAL].value || part->count > MOST_ENTRIES ||
            sample_entries(source->rows, part) > MOST_ENTRIES)
            continue;
        status =
            spectrum_allocate(&scratch, part->count, part->count, &work.full[work.samples.count]);
        places[work.samples.count] = i;
        work.samples.items[work.samples.count++] = *part;
    }
    if (status)
        return status;
    work.tables = term_tables_allocate(&scratch, source->rows, work.samples, sizeof(term_sums));
    if (!work.tables)
        return SPECTRAL_ERR_MEMORY;
    status = parallel_for(owner->ctx, work.samples.count, 1e5 + 40 * (double)work.tables->capacity,
                          try_degrees, &work);
    for (int64_t i = 0; i < work.samples.count && !status; i++)
        if (work.full[i].count > 0)
            status = spectrum_thin(owner, &work.full[i], &spectra[places[i]].of[COMBINATORIAL]);
    return status;
}
