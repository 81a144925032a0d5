/* The table of known ratings. */
#include "ratings/ratings.h"

#include "core/sort.h"
#include "data/dictionary.h"
#include "metrics/labels.h"

static const char *const side_names[SIDES] = {"user", "item"};

typedef struct triples {
    const int32_t *numbers[SIDES];
    const double *values;
    int64_t sizes[SIDES];
    int64_t *start; /* of each user's ratings in `order` */
    int32_t *order; /* the ratings' places in the input, by user */
    uint64_t *keys; /* item, then place; each user's distinct ones come first */
    spectral_matrix *table;
} triples;

static spectral_status check_triples(spectral_context *ctx, triples *given, int64_t count,
                                     const spectral_texts *const ids[SIDES])
{
    for (int side = 0; side < SIDES; side++) {
        const int64_t bound = ids[side] ? ids[side]->count : INT32_MAX;
        int64_t size = ids[side] ? bound : 0;
        for (int64_t i = 0; i < count; i++) {
            int64_t number = given->numbers[side][i];
            if (number < 0 || number >= bound)
                return fail(ctx, SPECTRAL_ERR_DATA,
                            "rating %" PRId64 " names %s %" PRId64 ", outside 0 to %" PRId64, i,
                            side_names[side], number, bound - 1);
            size = MAX(size, number + 1);
            if (checkpoint_at(ctx, i))
                return SPECTRAL_ERR_CANCELLED;
        }
        given->sizes[side] = size;
    }
    for (int64_t i = 0; i < count; i++) {
        if (!(fabs(given->values[i]) <= LARGEST_RATING))
            return fail(ctx, SPECTRAL_ERR_DATA,
                        "rating %" PRId64 " is %g, not a number of magnitude 1e100 or less", i,
                        given->values[i]);
        if (checkpoint_at(ctx, i))
            return SPECTRAL_ERR_CANCELLED;
    }
    double numbers = (double)(given->sizes[0] + given->sizes[1]);
    return memory_require(ctx, 36 * (double)count + 16 * numbers,
                          "a table of %" PRId64 " users and %" PRId64 " items", given->sizes[0],
                          given->sizes[1]);
}

static void sort_users(void *job, int64_t begin, int64_t end, int worker)
{
    const triples *given = job;
    (void)worker;
    for (int64_t user = begin; user < end; user++) {
        const int64_t length = given->start[user + 1] - given->start[user];
        const int32_t *order = given->order + given->start[user];
        uint64_t *keys = given->keys + given->start[user];
        for (int64_t i = 0; i < length; i++)
            keys[i] =
                (uint64_t)given->numbers[SPECTRAL_SIDE_ITEMS][order[i]] << 32 | (uint32_t)order[i];
        sort_uint64(keys, length);
        int64_t distinct = 0;
        for (int64_t i = 0; i < length; i++)
            if (i + 1 == length || keys[i] >> 32 != keys[i + 1] >> 32)
                keys[distinct++] = keys[i];
        given->table->start[user] = distinct;
    }
}

static void fill_users(void *job, int64_t begin, int64_t end, int worker)
{
    const triples *given = job;
    const spectral_matrix *table = given->table;
    (void)worker;
    for (int64_t user = begin; user < end; user++) {
        const uint64_t *key = given->keys + given->start[user];
        for (int64_t e = table->start[user]; e < table->start[user + 1]; e++, key++) {
            table->column[e] = (int32_t)(*key >> 32);
            ((double *)table->values)[e] = given->values[(uint32_t)*key];
        }
    }
}

static spectral_status tabulate(spectral_context *ctx, triples given, int64_t count,
                                spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t users = given.sizes[SPECTRAL_SIDE_USERS];
    given.start = pool_array(&scratch, users + 1, sizeof *given.start);
    given.order = pool_array(&scratch, count, sizeof *given.order);
    given.keys = pool_array(&scratch, count, sizeof *given.keys);
    if (!given.start || !given.order || !given.keys)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        matrix_allocate_sparse(ctx, users, given.sizes[SPECTRAL_SIDE_ITEMS], SPECTRAL_FLOAT64, out);
    if (status)
        return status;
    given.table = *out;
    labels_group(given.numbers[SPECTRAL_SIDE_USERS], count, users, given.start, given.order);
    const double length = 1 + (double)count / (double)users;
    status = parallel_for(ctx, users, 40 * length, sort_users, &given);
    if (!status)
        status = matrix_allocate_entries(given.table);
    if (status)
        return status;
    return parallel_for(ctx, users, 5 * length, fill_users, &given);
}

spectral_status ratings_finish(spectral_context *ctx, spectral_ratings *ratings)
{
    const spectral_matrix *table = ratings->by[SPECTRAL_SIDE_USERS];
    const double *values = table->values;
    const int64_t count = spectral_matrix_entries(table);
    double least = values[0], most = values[0], sum = 0, squares = 0;
    for (int64_t e = 0; e < count; e++) {
        least = MIN(least, values[e]);
        most = MAX(most, values[e]);
        sum += values[e] - values[0];
        squares += (values[e] - values[0]) * (values[e] - values[0]);
        if (checkpoint_at(ctx, e))
            return SPECTRAL_ERR_CANCELLED;
    }
    const double shift = sum / (double)count;
    const double variance = squares / (double)count - shift * shift;
    ratings->least = least;
    ratings->most = most;
    ratings->mean = values[0] + shift;
    ratings->spread = variance > 0 ? sqrt(variance) : MAX(fabs(most), 1 / LARGEST_RATING);

    OWNED spectral_matrix *turned = NULL;
    spectral_status status = matrix_transpose(ctx, table, &turned);
    ratings->by[SPECTRAL_SIDE_ITEMS] = handle_hold(&ratings->handle, turned);
    return status;
}

static spectral_status ratings_of_table(spectral_context *ctx, const spectral_matrix *table,
                                        const spectral_texts *const ids[SIDES],
                                        spectral_ratings **out)
{
    OWNED spectral_ratings *ratings = handle_create(ctx, sizeof *ratings);
    if (!ratings)
        return SPECTRAL_ERR_MEMORY;
    ratings->by[SPECTRAL_SIDE_USERS] = handle_hold(&ratings->handle, table);
    for (int side = 0; side < SIDES; side++)
        ratings->ids[side] = handle_hold(&ratings->handle, ids[side]);
    spectral_status status = ratings_finish(ctx, ratings);
    if (!status)
        *out = handle_retain(ratings);
    return status;
}

spectral_status spectral_ratings_create(spectral_context *ctx, int64_t count, const int32_t *users,
                                        const int32_t *items, const double *values,
                                        const spectral_texts *user_ids,
                                        const spectral_texts *item_ids, spectral_ratings **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, users, items, values);
    if (status)
        return status;
    if (count < 1 || count > INT32_MAX)
        return fail(ctx, count < 1 ? SPECTRAL_ERR_ARGUMENT : SPECTRAL_ERR_LIMIT,
                    "there are %" PRId64 " ratings; from 1 to 2147483647 are needed", count);
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_texts *const ids[SIDES] = {user_ids, item_ids};
    triples given = {.numbers = {users, items}, .values = values};
    OWNED spectral_matrix *table = NULL;
    status = check_triples(ctx, &given, count, ids);
    if (!status)
        status = tabulate(ctx, given, count, &table);
    if (status)
        return status;
    const int64_t repeats = count - spectral_matrix_entries(table);
    if (repeats > 0)
        warn(ctx, "%" PRId64 " of the ratings gave way to a later one of the same user and item",
             repeats);
    return ratings_of_table(ctx, table, ids, out);
}

void spectral_ratings_free(spectral_ratings *ratings)
{
    handle_release(ratings);
}

int64_t spectral_ratings_size(const spectral_ratings *ratings, spectral_side side)
{
    return is_side(side) ? ratings->by[side]->rows : 0;
}

const spectral_texts *spectral_ratings_ids(const spectral_ratings *ratings, spectral_side side)
{
    return is_side(side) ? ratings->ids[side] : NULL;
}

spectral_status spectral_ratings_find(spectral_context *ctx, const spectral_ratings *ratings,
                                      spectral_side side, const spectral_texts *ids,
                                      int32_t *numbers)
{
    spectral_status status = CHECK_POINTERS(ctx, ratings, ids, numbers);
    if (status)
        return status;
    if (!is_side(side))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "%d is neither the users nor the items", side);
    if (!ratings->ids[side])
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the ratings were made without %s ids",
                    side_names[side]);
    SCOPED pool scratch = scratch_open(ctx);
    return texts_match(ctx, ratings->ids[side], ids, numbers);
}

typedef struct split {
    const spectral_matrix *table;
    uint64_t seed;
    double from;
    double to;
    spectral_matrix *rest;
    holdout *held;
} split;

static bool is_held(const split *cut, int64_t entry)
{
    random_stream stream = {cut->seed + (uint64_t)entry};
    double lot = random_uniform(&stream);
    return entry > 0 && lot >= cut->from && lot < cut->to;
}

static void count_rest(void *job, int64_t begin, int64_t end, int worker)
{
    const split *cut = job;
    (void)worker;
    for (int64_t user = begin; user < end; user++) {
        int64_t kept = 0;
        for (int64_t e = cut->table->start[user]; e < cut->table->start[user + 1]; e++)
            kept += !is_held(cut, e);
        cut->rest->start[user] = kept;
    }
}

static void deal_out(void *job, int64_t begin, int64_t end, int worker)
{
    const split *cut = job;
    const double *values = cut->table->values;
    int64_t kept = cut->rest->start[begin];
    (void)worker;
    for (int64_t user = begin; user < end; user++) {
        for (int64_t e = cut->table->start[user]; e < cut->table->start[user + 1]; e++) {
            if (is_held(cut, e)) {
                cut->held->users[e - kept] = (int32_t)user;
                cut->held->items[e - kept] = cut->table->column[e];
                cut->held->values[e - kept] = values[e];
            } else {
                cut->rest->column[kept] = cut->table->column[e];
                ((double *)cut->rest->values)[kept++] = values[e];
            }
        }
    }
}

spectral_status ratings_split(pool *owner, const spectral_ratings *ratings, double share, int fold,
                              uint64_t seed, holdout *held, spectral_ratings **rest)
{
    spectral_context *ctx = owner->ctx;
    const spectral_matrix *table = ratings->by[SPECTRAL_SIDE_USERS];
    const double nanos = 3 * (1 + mean_row_length(table));
    OWNED spectral_matrix *kept = NULL;
    spectral_status status =
        matrix_allocate_sparse(ctx, table->rows, table->columns, SPECTRAL_FLOAT64, &kept);
    split cut = {table, random_open(seed, 0).state, fold * share, (fold + 1) * share, kept, held};
    if (!status)
        status = parallel_for(ctx, table->rows, nanos, count_rest, &cut);
    if (!status)
        status = matrix_allocate_entries(kept);
    if (status)
        return status;
    held->count = spectral_matrix_entries(table) - spectral_matrix_entries(kept);
    held->users = pool_array(owner, held->count, sizeof *held->users);
    held->items = pool_array(owner, held->count, sizeof *held->items);
    held->values = pool_array(owner, held->count, sizeof *held->values);
    held->predictions = pool_array(owner, held->count, sizeof *held->predictions);
    if (!held->users || !held->items || !held->values || !held->predictions)
        return SPECTRAL_ERR_MEMORY;
    status = parallel_for(ctx, table->rows, nanos, deal_out, &cut);
    return status ? status : ratings_of_table(ctx, kept, ratings->ids, rest);
}
