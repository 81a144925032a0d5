#include "core/sort.h"
#include "kernels/gemm.h"
#include "metrics/labels.h"
#include "ratings/ratings.h"

enum { USERS_AT_ONCE = 24, ITEMS_AT_ONCE = 1024 };

typedef struct query {
    const spectral_context *ctx;
    const spectral_completion *model;
    const int32_t *users;
    double *predictions;
    neighborhood *views; /* NULL unless the model uses neighbours */

    const int32_t *items;
    const int32_t *order; /* of the pairs, by user; NULL if that does not matter */

    int64_t top;
    int32_t *best_items;
    int64_t list_room;
    ranked *lists;    /* for each worker, USERS_AT_ONCE lists */
    double *products; /* for each worker, their factors and their products with some items' */
} query;

/* The prediction, given the product of the two rows of factors. */
static double estimate(const query *ask, int64_t user, int64_t item, double product, int worker)
{
    const spectral_completion *model = ask->model;
    const double base = completion_without_tastes(model, user, item);
    if (!is_known(model->ratings, SPECTRAL_SIDE_USERS, user) ||
        !is_known(model->ratings, SPECTRAL_SIDE_ITEMS, item))
        return base;
    return base +
           (ask->views ? neighborhood_offset(&ask->views[worker], model, user, item) : product);
}

static void predict_pairs(void *job, int64_t begin, int64_t end, int worker)
{
    const query *ask = job;
    const spectral_completion *model = ask->model;
    for (int64_t place = begin; place < end; place++) {
        const int64_t i = ask->order ? ask->order[place] : place;
        const int64_t user = ask->users[i];
        const int64_t item = ask->items[i];
        double product = 0;
        if (is_known(model->ratings, SPECTRAL_SIDE_USERS, user) &&
            is_known(model->ratings, SPECTRAL_SIDE_ITEMS, item))
            for (int64_t k = 0; k < model->settings.rank; k++)
                product += factors_of(model, SPECTRAL_SIDE_USERS, user)[k] *
                           factors_of(model, SPECTRAL_SIDE_ITEMS, item)[k];
        ask->predictions[i] = within_range(model, estimate(ask, user, item, product, worker));
    }
}

/* Puts each user's pairs together, and estimates the time for one. */
static spectral_status group_pairs(pool *scratch, query *ask, int64_t count, double *nanos)
{
    const spectral_completion *model = ask->model;
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    int32_t *labels = pool_array(scratch, count, sizeof *labels);
    int32_t *order = pool_array(scratch, count, sizeof *order);
    int64_t *starts = pool_array(scratch, rows->rows + 1, sizeof *starts);
    ask->views = neighborhoods_open(scratch, model);
    if (!labels || !order || !starts || !ask->views)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        labels[i] =
            is_known(model->ratings, SPECTRAL_SIDE_USERS, ask->users[i]) ? ask->users[i] : 0;
    labels_group(labels, count, rows->rows, starts, order);
    ask->order = order;
    double shared_items = 0;
    for (int64_t user = 0; user < rows->rows; user++)
        shared_items += starts[user + 1] > starts[user] ? (double)row_length(rows, user) : 0;
    *nanos = neighborhood_nanos(model, shared_items / (double)MAX(count, 1));
    return SPECTRAL_OK;
}

static spectral_status check_count(spectral_context *ctx, int64_t count, int64_t least,
                                   const char *name)
{
    if (count >= least && count <= INT32_MAX)
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_ARGUMENT, "%s is %" PRId64 ", outside %" PRId64 " to 2147483647",
                name, count, least);
}

spectral_status spectral_completion_predict(spectral_context *ctx, const spectral_completion *model,
                                            int64_t count, const int32_t *users,
                                            const int32_t *items, double *predictions)
{
    spectral_status status = CHECK_POINTERS(ctx, model, users, items, predictions);
    if (!status)
        status = check_count(ctx, count, 0, "count");
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    query ask = {ctx, model, users, predictions, .items = items};
    double nanos = 20 + (double)model->settings.rank;
    if (uses_neighbors(&model->settings) && (status = group_pairs(&scratch, &ask, count, &nanos)))
        return status;
    return parallel_for(ctx, count, nanos, predict_pairs, &ask);
}

/* The best items so far for one user, keyed by their negated predictions. */
typedef struct shortlist {
    int64_t user;
    ranked *entries;
    int64_t count;
    double bar;           /* what an item must beat */
    const int32_t *rated; /* the user's items that are still to come */
    const int32_t *rated_end;
} shortlist;

static void shortlist_items(const query *ask, shortlist *list, int64_t first, int64_t count,
                            const double *products, int worker)
{
    const spectral_completion *model = ask->model;
    /* An item without ratings has no bias and no factors, so one sum serves for all items. */
    const bool plain = !ask->views &&
                       (!isinf(model->settings.bias_penalty) || is_implicit(&model->settings)) &&
                       is_known(model->ratings, SPECTRAL_SIDE_USERS, list->user);
    const double own = plain ? model->intercept + model->bias[SPECTRAL_SIDE_USERS][list->user] : 0;
    const double *bias = model->bias[SPECTRAL_SIDE_ITEMS];
    for (int64_t item = first; item < first + count; item++) {
        if (plain && own + bias[item] + products[item - first] <= list->bar)
            continue;
        while (list->rated < list->rated_end && *list->rated < item)
            list->rated++;
        if (list->rated < list->rated_end && *list->rated == item)
            continue;
        double prediction = estimate(ask, list->user, item, products[item - first], worker);
        if (!(prediction > list->bar))
            continue;
        list->entries[list->count++] = (ranked){-prediction, item};
        if (list->count == ask->list_room && list->count > ask->top) {
            select_ranked(list->entries, list->count, ask->top - 1);
            list->count = ask->top;
            list->bar = -list->entries[ask->top - 1].key;
        }
    }
}

static void recommend_together(const query *ask, int64_t first, int64_t count, int worker)
{
    const spectral_completion *model = ask->model;
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    const int64_t rank = model->settings.rank;
    double *products = ask->products + (int64_t)worker * USERS_AT_ONCE * (ITEMS_AT_ONCE + rank);
    double *factors = products + USERS_AT_ONCE * ITEMS_AT_ONCE;
    shortlist lists[USERS_AT_ONCE];
    for (int64_t i = 0; i < count; i++) {
        const int64_t user = ask->users[first + i];
        lists[i] = (shortlist){user, ask->lists + (worker * USERS_AT_ONCE + i) * ask->list_room,
                               .bar = -INFINITY, .rated = rows->column, .rated_end = rows->column};
        if (!is_known(model->ratings, SPECTRAL_SIDE_USERS, user))
            continue;
        lists[i].rated += rows->start[user];
        lists[i].rated_end += rows->start[user + 1];
        for (int64_t k = 0; k < rank; k++)
            factors[i * rank + k] = factors_of(model, SPECTRAL_SIDE_USERS, user)[k];
    }
    for (int64_t item = 0; item < rows->columns; item += ITEMS_AT_ONCE) {
        const int64_t items = MIN(rows->columns - item, ITEMS_AT_ONCE);
        if (rank > 0)
            gemm_serial(ask->ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_NT, count, items, rank, 1, factors,
                                          rank, factors_of(model, SPECTRAL_SIDE_ITEMS, item),
                                          model->factors[SPECTRAL_SIDE_ITEMS]->stride, 0, products,
                                          ITEMS_AT_ONCE});
        for (int64_t i = 0; i < count; i++)
            shortlist_items(ask, &lists[i], item, items, products + i * ITEMS_AT_ONCE, worker);
    }
    for (int64_t i = 0; i < count; i++) {
        sort_ranked(lists[i].entries, lists[i].count);
        for (int64_t place = 0; place < ask->top; place++) {
            const ranked *entry = place < lists[i].count ? &lists[i].entries[place] : NULL;
            const int64_t to = (first + i) * ask->top + place;
            ask->best_items[to] = entry ? (int32_t)entry->index : -1;
            ask->predictions[to] = entry ? within_range(model, -entry->key) : NAN;
        }
    }
}

static void recommend_users(void *job, int64_t begin, int64_t end, int worker)
{
    recommend_together(job, begin, end - begin, worker);
}

spectral_status spectral_completion_recommend(spectral_context *ctx,
                                              const spectral_completion *model, int64_t count,
                                              const int32_t *users, int64_t top, int32_t *items,
                                              double *predictions)
{
    spectral_status status = CHECK_POINTERS(ctx, model, users, items, predictions);
    if (!status)
        status = check_count(ctx, count, 0, "count");
    if (!status)
        status = check_count(ctx, top, 1, "top");
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    const int64_t slots = (int64_t)parallel_workers(ctx) * USERS_AT_ONCE;
    const bool by_neighbors = uses_neighbors(&model->settings);
    query ask = {ctx, model, users, predictions, .top = top, .best_items = items};
    ask.list_room = MIN(2 * top + 32, rows->columns);
    ask.lists = pool_array(&scratch, slots * ask.list_room, sizeof *ask.lists);
    ask.products =
        pool_zeros(&scratch, slots * (ITEMS_AT_ONCE + model->settings.rank), sizeof(double));
    ask.views = by_neighbors ? neighborhoods_open(&scratch, model) : NULL;
    if (!ask.lists || !ask.products || (by_neighbors && !ask.views))
        return SPECTRAL_ERR_MEMORY;
    /* A worker's view serves one user at a time. */
    const int64_t grain = by_neighbors ? 1 : USERS_AT_ONCE;
    const int64_t steps = rows->columns + (by_neighbors ? spectral_matrix_entries(rows) : 0);
    return parallel_ranges(ctx, count, grain, 3 * (double)steps, recommend_users, &ask);
}
