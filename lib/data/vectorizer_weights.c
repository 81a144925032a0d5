/* Operations on a matrix of counts: document frequencies, dropping rare terms, and weights. */
#include "data/uneven.h"
#include "data/vectorizer.h"

/* Logarithms and powers of whole numbers below this are looked up. */
enum { TABLED = 64 };

typedef struct tallying {
    const spectral_matrix *counts;
    int32_t *tallies; /* `columns` for each part */
    int64_t grain;
    int64_t parts;
    int32_t *total;
} tallying;

static void tally_entries(void *job, int64_t begin, int64_t end, int worker)
{
    const tallying *tally = job;
    int32_t *mine = tally->tallies + begin / tally->grain * tally->counts->columns;
    (void)worker;
    for (int64_t e = begin; e < end; e++)
        mine[tally->counts->column[e]]++;
}

static void add_tallies(void *job, int64_t begin, int64_t end, int worker)
{
    const tallying *tally = job;
    (void)worker;
    for (int64_t part = 0; part < tally->parts; part++)
        for (int64_t column = begin; column < end; column++)
            tally->total[column] += tally->tallies[part * tally->counts->columns + column];
}

spectral_status count_documents(pool *owner, const spectral_matrix *counts, int32_t **out)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t entries = counts->start[counts->rows];
    /* A part is long enough to be worth its own tallies. */
    tallying job = {.counts = counts, .grain = MAX(4 * counts->columns, 1 << 18)};
    job.parts = divide_up(entries, job.grain);
    job.tallies = pool_zeros(&scratch, job.parts * counts->columns, sizeof *job.tallies);
    *out = job.total = pool_zeros(owner, counts->columns, sizeof *job.total);
    if (!job.tallies || !job.total)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_ranges(ctx, entries, job.grain, 1, tally_entries, &job);
    return status ? status
                  : parallel_for(ctx, counts->columns, 0.2 * (double)(job.parts + 1), add_tallies,
                                 &job);
}

typedef struct dropping {
    const spectral_matrix *from;
    const int32_t *new_column; /* -1 for a term that goes */
    spectral_matrix *to;
} dropping;

/* Before the entries exist, it only counts them. */
static void keep_entries(void *job, int64_t begin, int64_t end, int worker)
{
    const dropping *drop = job;
    const spectral_matrix *from = drop->from;
    const spectral_matrix *to = drop->to;
    (void)worker;
    if (!to->column) {
        for (int64_t row = begin; row < end; row++)
            for (int64_t e = from->start[row]; e < from->start[row + 1]; e++)
                to->start[row] += drop->new_column[from->column[e]] >= 0;
        return;
    }
    for (int64_t e = from->start[begin], kept = to->start[begin]; kept < to->start[end]; e++) {
        to->column[kept] = drop->new_column[from->column[e]];
        ((float *)to->values)[kept] = ((const float *)from->values)[e];
        kept += to->column[kept] >= 0;
    }
}

spectral_status drop_rare_terms(spectral_context *ctx, const spectral_matrix *counts,
                                int64_t min_documents, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *new_column = NULL;
    spectral_status status = count_documents(&scratch, counts, &new_column);
    if (status)
        return status;
    int32_t *kept = pool_array(&scratch, counts->columns, sizeof *kept);
    if (!kept)
        return SPECTRAL_ERR_MEMORY;
    int32_t columns = 0;
    for (int32_t column = 0; column < counts->columns; column++) {
        bool common = new_column[column] >= min_documents;
        kept[columns] = column;
        new_column[column] = common ? columns : -1;
        columns += common;
    }

    OWNED spectral_texts *terms = NULL;
    OWNED spectral_matrix *result = NULL;
    status = texts_select(ctx, counts->names, kept, columns, &terms);
    if (!status)
        status = matrix_allocate_sparse(ctx, counts->rows, columns, SPECTRAL_FLOAT32, &result);
    if (status)
        return status;
    result->names = handle_hold(&result->handle, terms);
    dropping job = {counts, new_column, result};
    status = parallel_uneven(ctx, counts->start, counts->rows, 1.5, keep_entries, &job);
    if (!status)
        status = matrix_allocate_entries(result);
    if (!status)
        status = parallel_uneven(ctx, counts->start, counts->rows, 1.5, keep_entries, &job);
    if (status)
        return status;
    *out = handle_retain(result);
    return SPECTRAL_OK;
}

static bool uses_idf(int32_t scheme)
{
    return scheme == SPECTRAL_WEIGHTING_TFIDF || scheme == SPECTRAL_WEIGHTING_SUBLINEAR;
}

static bool uses_document_counts(int32_t scheme)
{
    return uses_idf(scheme) || scheme == SPECTRAL_WEIGHTING_INVERSE_ROOT;
}

double sublinear_count(double count)
{
    return count > 1 ? 1 + log(count) : count;
}

/* Under 1 / √df each term adds about as much to the graph's spectrum as any other. The 3 damps the
 * rarest terms, and the first factor does the work of a stop list. */
double inverse_root_frequency(int64_t users, int64_t documents)
{
    return MAX(1 - (double)users / (double)MAX(documents, 1), 0) / sqrt((double)users + 3);
}

term_weighting term_weighting_from_options(spectral_context *ctx, const spectral_options *options,
                                           int32_t scheme)
{
    int32_t named = (int32_t)option_int(ctx, options, SPECTRAL_OPT_WEIGHTING);
    term_weighting weighting = {.scheme = named ? named : scheme,
                                .unit_rows = option_int(ctx, options, SPECTRAL_OPT_UNIT_DOCUMENTS)};
    if (uses_idf(weighting.scheme)) {
        weighting.idf_power = option_real(ctx, options, SPECTRAL_OPT_IDF_POWER);
        if (isnan(weighting.idf_power))
            weighting.idf_power = weighting.scheme == SPECTRAL_WEIGHTING_TFIDF ? 1 : 1.5;
    }
    return weighting;
}

typedef struct weighing {
    const spectral_matrix *counts;
    const term_weighting *weighting;
    const int32_t *document_counts; /* NULL where the scheme has no use for them */
    int64_t documents;
    double *idf; /* each column's; NULL where there are too few entries for that to pay */
    int tabled;  /* how much of each table is filled */
    double idf_of[TABLED];
    double tf_of[TABLED];
    spectral_matrix *to;
} weighing;

static double weigh_count(int32_t scheme, double count)
{
    if (scheme == SPECTRAL_WEIGHTING_BINARY)
        return count != 0;
    if (scheme == SPECTRAL_WEIGHTING_SUBLINEAR || scheme == SPECTRAL_WEIGHTING_INVERSE_ROOT)
        return sublinear_count(count);
    return count;
}

static double weigh_rarity(const weighing *job, int64_t users)
{
    if (job->weighting->scheme == SPECTRAL_WEIGHTING_INVERSE_ROOT)
        return inverse_root_frequency(users, job->documents);
    double idf = log((double)(1 + job->documents) / (double)(1 + users));
    idf = job->weighting->scheme == SPECTRAL_WEIGHTING_TFIDF ? 1 + idf : MAX(idf, 0);
    return pow(idf, job->weighting->idf_power);
}

static double column_rarity(const weighing *job, int64_t column)
{
    int32_t users = job->document_counts[column];
    return users < job->tabled ? job->idf_of[users] : weigh_rarity(job, users);
}

static void weigh_columns(void *job, int64_t begin, int64_t end, int worker)
{
    const weighing *weigh = job;
    (void)worker;
    for (int64_t column = begin; column < end; column++)
        weigh->idf[column] = column_rarity(weigh, column);
}

static inline double entry_weight(const weighing *job, int64_t entry)
{
    double count = real_at(job->counts->values, job->counts->type, entry);
    double weight = count >= 0 && count < job->tabled && count == (int)count
                        ? job->tf_of[(int)count]
                        : weigh_count(job->weighting->scheme, count);
    int32_t column = job->counts->column[entry];
    if (job->idf)
        return weight * job->idf[column];
    return uses_document_counts(job->weighting->scheme) ? weight * column_rarity(job, column)
                                                        : weight;
}

static void weigh_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const weighing *weigh = job;
    const spectral_matrix *to = weigh->to;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        double squares = 0;
        for (int64_t e = to->start[row]; weigh->weighting->unit_rows && e < to->start[row + 1];
             e++) {
            double weight = entry_weight(weigh, e);
            squares += weight * weight;
        }
        double scale = squares > 0 ? 1 / sqrt(squares) : 1;
        for (int64_t e = to->start[row]; e < to->start[row + 1]; e++)
            real_put(to->values, to->type, e, entry_weight(weigh, e) * scale);
    }
}

static spectral_status weigh(spectral_context *ctx, weighing *job, spectral_type type,
                             spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *counts = job->counts;
    OWNED spectral_matrix *result = NULL;
    spectral_status status = matrix_alias(ctx, counts, &result);
    if (status)
        return status;
    job->to = result;
    result->type = type;
    result->values = pool_array(&result->handle.pool, counts->start[counts->rows], type_size(type));
    if (!result->values)
        return SPECTRAL_ERR_MEMORY;
    int64_t entries = counts->start[counts->rows];
    job->tabled = entries > TABLED ? TABLED : 0;
    for (int i = 0; i < job->tabled; i++) {
        job->tf_of[i] = weigh_count(job->weighting->scheme, i);
        job->idf_of[i] = weigh_rarity(job, i);
    }
    if (uses_document_counts(job->weighting->scheme) && 2 * entries >= counts->columns) {
        job->idf = pool_array(&scratch, counts->columns, sizeof *job->idf);
        status = job->idf ? parallel_for(ctx, counts->columns, 3, weigh_columns, job)
                          : SPECTRAL_ERR_MEMORY;
    }
    if (!status)
        status = parallel_uneven(ctx, counts->start, counts->rows, 4, weigh_rows, job);
    if (!status)
        status = matrix_inspect(ctx, result, false);
    if (status)
        return status;
    *out = handle_retain(result);
    return SPECTRAL_OK;
}

spectral_status weigh_counts(spectral_context *ctx, const spectral_matrix *counts,
                             const term_weighting *weighting, spectral_type type,
                             spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *document_counts = NULL;
    spectral_status status = uses_document_counts(weighting->scheme)
                                 ? count_documents(&scratch, counts, &document_counts)
                                 : SPECTRAL_OK;
    weighing job = {.counts = counts,
                    .weighting = weighting,
                    .document_counts = document_counts,
                    .documents = counts->rows};
    return status ? status : weigh(ctx, &job, type, out);
}

spectral_status vectorizer_weigh(spectral_context *ctx, const spectral_vectorizer *vectorizer,
                                 const spectral_matrix *counts, spectral_type type,
                                 spectral_matrix **out)
{
    weighing job = {.counts = counts,
                    .weighting = &vectorizer->weighting,
                    .document_counts = vectorizer->document_counts,
                    .documents = vectorizer->documents};
    return weigh(ctx, &job, type, out);
}
