/* How well a model of implicit feedback ranks the pairs that were held out. */
#include "ratings/ratings.h"

enum { LIST_LENGTH = 100 };

/* The gain of a hit at this place of a list, from 0. */
static double discount(int64_t place)
{
    return 1 / log2((double)place + 2);
}

/* Of one user, whose held-out pairs are those from `first` to `end`. */
static double list_ndcg(const spectral_completion *model, const holdout *held, int64_t first,
                        int64_t end, const int32_t *list)
{
    double gain = 0, best = 0;
    for (int64_t i = first, wanted = 0; i < end; i++) {
        if (held->values[i] == 0 && model->ratings->least != model->ratings->most)
            continue;
        best += wanted < LIST_LENGTH ? discount(wanted++) : 0;
        for (int64_t place = 0; place < LIST_LENGTH; place++)
            gain += list[place] == held->items[i] ? discount(place) : 0;
    }
    return best > 0 ? gain / best : 0;
}

spectral_status ranking_score(spectral_context *ctx, const spectral_completion *model,
                              const holdout *held, double *ndcg)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *users = pool_array(&scratch, held->count, sizeof *users);
    int64_t *starts = pool_array(&scratch, held->count + 1, sizeof *starts);
    if (!users || !starts)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = 0;
    for (int64_t i = 0; i < held->count; i++)
        if (i == 0 || held->users[i] != held->users[i - 1]) {
            starts[count] = i;
            users[count++] = held->users[i];
        }
    starts[count] = held->count;

    int32_t *lists = pool_array(&scratch, count * LIST_LENGTH, sizeof *lists);
    double *scores = pool_array(&scratch, count * LIST_LENGTH, sizeof *scores);
    if (!lists || !scores)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        spectral_completion_recommend(ctx, model, count, users, LIST_LENGTH, lists, scores);
    *ndcg = 0;
    for (int64_t i = 0; !status && i < count; i++)
        *ndcg += list_ndcg(model, held, starts[i], starts[i + 1], lists + i * LIST_LENGTH) /
                 (double)count;
    return status;
}
