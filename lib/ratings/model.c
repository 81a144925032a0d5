/* A completion model's handle: making, reading, saving and loading it. */
#include "core/random.h"
#include "data/archive.h"
#include "data/texts.h"
#include "ratings/ratings.h"

/* The size of a new factor's entries, in roots of the ratings' spread. */
static const double NEW_FACTOR = 0.1;
/* No sum of products of such numbers overflows. */
static const double LARGEST_STORED = 1e150;

typedef struct seeding {
    const spectral_completion *model;
    const spectral_completion *start;
    uint64_t seed;
    int64_t shared; /* the factors that come from the start */
    double size;
} seeding;

static void sum_squares(void *job, int64_t begin, int64_t end, int worker, double *squares)
{
    const seeding *work = job;
    (void)worker;
    for (int64_t item = begin; item < end; item++)
        for (int64_t k = 0; k < work->shared; k++)
            squares[k] += pow(factors_of(work->start, SPECTRAL_SIDE_ITEMS, item)[k], 2);
}

static void seed_items(void *job, int64_t begin, int64_t end, int worker)
{
    const seeding *work = job;
    (void)worker;
    for (int64_t item = begin; item < end; item++) {
        random_stream stream = random_open(work->seed, (uint64_t)item + 1);
        for (int64_t k = 0; k < work->model->settings.rank; k++)
            factors_of(work->model, SPECTRAL_SIDE_ITEMS, item)[k] =
                k < work->shared ? factors_of(work->start, SPECTRAL_SIDE_ITEMS, item)[k]
                                 : work->size * sqrt(12) * (random_uniform(&stream) - 0.5);
    }
}

/* Copies the items' factors, and draws those afresh that are new or have all but died: a factor
 * of zeros would stay so. The first half sweep works out the users'. */
static spectral_status start_factors(spectral_context *ctx, const spectral_completion *model,
                                     const spectral_completion *start, uint64_t seed)
{
    const int64_t items = model->factors[SPECTRAL_SIDE_ITEMS]->rows, rank = model->settings.rank;
    seeding work = {model, start, seed, start ? MIN(start->settings.rank, rank) : 0,
                    NEW_FACTOR * sqrt(target_spread(model))};
    double squares[MOST_RANK];
    spectral_status status =
        parallel_sum(ctx, items, 1 + (double)work.shared, sum_squares, &work, rank, squares);
    if (status)
        return status;
    work.shared = 0;
    while (work.shared < rank && squares[work.shared] > work.size * work.size)
        work.shared++;
    return parallel_for(ctx, items, 5 + 2 * (double)rank, seed_items, &work);
}

spectral_status completion_create(spectral_context *ctx, const spectral_ratings *ratings,
                                  const completion_settings *settings,
                                  const spectral_completion *start, uint64_t seed,
                                  spectral_completion **out)
{
    OWNED spectral_completion *model = handle_create(ctx, sizeof *model);
    if (!model)
        return SPECTRAL_ERR_MEMORY;
    model->ratings = handle_hold(&model->handle, ratings);
    model->settings = *settings;
    if (!isinf(settings->bias_penalty))
        model->intercept = start ? start->intercept : ratings->mean;
    for (int side = 0; side < SIDES; side++) {
        const int64_t rows = ratings->by[side]->rows;
        model->trend[side] = start ? start->trend[side] : 0;
        model->bias[side] = start ? pool_copy(&model->handle.pool, start->bias[side], rows, 8)
                                  : pool_zeros(&model->handle.pool, rows, sizeof(double));
        if (!model->bias[side])
            return SPECTRAL_ERR_MEMORY;
        OWNED spectral_matrix *factors = NULL;
        if (settings->rank > 0) {
            spectral_status status =
                matrix_allocate(ctx, rows, settings->rank, SPECTRAL_FLOAT64, &factors);
            if (status)
                return status;
        }
        model->factors[side] = handle_hold(&model->handle, factors);
    }
    spectral_status status =
        settings->rank > 0 ? start_factors(ctx, model, start, seed) : SPECTRAL_OK;
    if (!status)
        *out = handle_retain(model);
    return status;
}

spectral_status completion_keep_notes(spectral_context *ctx, spectral_completion *model)
{
    const completion_settings *settings = &model->settings;
    note_text(ctx, "method", "%s",
              spectral_option_choice(SPECTRAL_OPT_COMPLETION, settings->method));
    if (settings->method == SPECTRAL_COMPLETION_FACTORIZATION || is_implicit(settings))
        note_number(ctx, "rank", (double)settings->rank);
    if (settings->rank > 0)
        note_number(ctx, "lambda", settings->lambda);
    if (settings->confidence > 0)
        note_number(ctx, "confidence", settings->confidence);
    if (uses_neighbors(settings))
        note_number(ctx, "neighbors", (double)settings->neighbors);
    if (!isinf(settings->bias_penalty))
        note_number(ctx, "bias_penalty", settings->bias_penalty);
    model->notes = notes_keep(&model->handle.pool);
    return model->notes ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

void spectral_completion_free(spectral_completion *model)
{
    handle_release(model);
}

const spectral_ratings *spectral_completion_ratings(const spectral_completion *model)
{
    return model->ratings;
}

double spectral_completion_intercept(const spectral_completion *model)
{
    return model->intercept;
}

const double *spectral_completion_biases(const spectral_completion *model, spectral_side side)
{
    return is_side(side) ? model->bias[side] : NULL;
}

const spectral_matrix *spectral_completion_factors(const spectral_completion *model,
                                                   spectral_side side)
{
    return is_side(side) ? model->factors[side] : NULL;
}

const spectral_notes *spectral_completion_notes(const spectral_completion *model)
{
    return model->notes;
}

static void put_ratings(archive_writer *to, const void *part)
{
    const spectral_ratings *ratings = part;
    archive_put_matrix(to, ratings->by[SPECTRAL_SIDE_USERS]);
    for (int side = 0; side < SIDES; side++)
        archive_put_texts(to, ratings->ids[side]);
}

static void get_ratings(archive_reader *from, void *part)
{
    spectral_ratings *ratings = part;
    const spectral_matrix *table = archive_get_matrix(from, &ratings->handle);
    ratings->by[SPECTRAL_SIDE_USERS] = table;
    if (!archive_expect(from,
                        table && table->start && table->type == SPECTRAL_FLOAT64 &&
                            spectral_matrix_entries(table) > 0 && table->largest <= LARGEST_RATING,
                        "it has no table of ratings"))
        return;
    for (int side = 0; side < SIDES; side++) {
        const spectral_texts *ids = ratings->ids[side] = archive_get_texts(from, &ratings->handle);
        (void)archive_expect(from, !ids || ids->count == (side ? table->columns : table->rows),
                             "its ids do not match its ratings");
    }
}

static void put_completion(archive_writer *to, const void *whole)
{
    const spectral_completion *model = whole;
    archive_put_handle(to, put_ratings, model->ratings);
    archive_put_int(to, model->settings.method);
    archive_put_int(to, model->settings.rank);
    archive_put_int(to, model->settings.neighbors);
    archive_put_real(to, model->settings.lambda);
    archive_put_real(to, model->settings.bias_penalty);
    archive_put_real(to, model->intercept);
    for (int side = 0; side < SIDES; side++) {
        archive_put_array(to, SPECTRAL_FLOAT64, model->bias[side], model->ratings->by[side]->rows);
        archive_put_matrix(to, model->factors[side]);
    }
}

static bool factors_fit(const spectral_matrix *factors, int64_t rows, int64_t rank)
{
    if (!factors)
        return rank == 0;
    return !factors->start && factors->type == SPECTRAL_FLOAT64 && factors->rows == rows &&
           factors->columns == rank && factors->largest <= LARGEST_STORED;
}

static void get_completion(archive_reader *from, void *whole)
{
    spectral_completion *model = whole;
    completion_settings *settings = &model->settings;
    spectral_ratings *ratings =
        (spectral_ratings *)archive_get_handle(from, &model->handle, get_ratings, sizeof *ratings);
    if (!archive_expect(from, ratings, "it has no ratings"))
        return;
    model->ratings = ratings;
    settings->method = (int32_t)archive_get_int(from, SPECTRAL_COMPLETION_FACTORIZATION,
                                                SPECTRAL_COMPLETION_IMPLICIT);
    settings->rank = archive_get_int(from, 0, MOST_RANK);
    settings->neighbors = archive_get_int(from, 0, INT32_MAX);
    settings->lambda = archive_get_real(from, 0, DBL_MAX);
    settings->bias_penalty = archive_get_real(from, 0, INFINITY);
    model->intercept = archive_get_real(from, -LARGEST_STORED, LARGEST_STORED);
    for (int side = 0; side < SIDES; side++) {
        const spectral_matrix *table = ratings->by[SPECTRAL_SIDE_USERS];
        const int64_t rows = side == SPECTRAL_SIDE_USERS ? table->rows : table->columns;
        model->bias[side] = archive_get_array(from, &model->handle, SPECTRAL_FLOAT64, rows,
                                              -LARGEST_STORED, LARGEST_STORED);
        model->factors[side] = archive_get_matrix(from, &model->handle);
        if (!archive_expect(from, factors_fit(model->factors[side], rows, settings->rank),
                            "its factors do not match its ratings"))
            return;
    }
    /* Only now are the table's sizes known to be backed by bytes. */
    from->status = ratings_finish(from->ctx, ratings);
    if (!from->status && uses_neighbors(settings))
        from->status = neighborhood_prepare(from->ctx, model);
    if (!from->status)
        from->status = completion_keep_notes(from->ctx, model);
}

spectral_status spectral_completion_save(spectral_context *ctx, const spectral_completion *model,
                                         spectral_bytes **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, model);
    return status ? status
                  : archive_save(ctx, SPECTRAL_MODEL_COMPLETION, put_completion, model, out);
}

spectral_status spectral_completion_load(spectral_context *ctx, const spectral_bytes *bytes,
                                         spectral_completion **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, bytes);
    return status ? status
                  : archive_load(ctx, SPECTRAL_MODEL_COMPLETION, get_completion, bytes,
                                 sizeof **out, out);
}
