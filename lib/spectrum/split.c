#include "neighbors/neighbors.h"
#include "spectrum/trial.h"

enum { UNDECIDED, TRAIN, TEST };

typedef struct splitter {
    duplicate_rows equal;
    uint8_t *side; /* of each set of equal rows; NULL if all rows differ */
} splitter;

/* Moves about `wanted` of the shuffled rows to the front, and returns how many. */
static int64_t pick_test_rows(const splitter *work, int32_t *rows, int64_t count, int64_t wanted)
{
    if (!work->side)
        return wanted;
    int64_t picked = 0;
    double promised = 0;
    for (int64_t i = 0; i < count; i++) {
        int32_t set = work->equal.group[rows[i]];
        if (work->side[set] == UNDECIDED) {
            bool fits = promised + work->equal.weight[set] <= (double)wanted;
            promised += fits ? work->equal.weight[set] : 0;
            work->side[set] = fits ? TEST : TRAIN;
        }
        if (work->side[set] == TEST) {
            SWAP(rows[picked], rows[i]);
            picked++;
        }
    }
    return count - picked >= 2 ? picked : 0;
}

spectral_status split_classes(pool *owner, const group_source *source, sample_list classes,
                              double test_share, sample_list *train, sample_list *test)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    splitter work = {0};
    spectral_status status = SPECTRAL_OK;
    if (source->rows)
        status = find_duplicate_rows(ctx, source->rows, &scratch, &work.equal);
    if (status)
        return status;
    if (work.equal.group)
        work.side = pool_zeros(&scratch, work.equal.distinct, 1);
    *train = sample_list_open(owner, classes.count);
    *test = sample_list_open(owner, classes.count);
    if (!train->items || !test->items || (work.equal.group && !work.side))
        return SPECTRAL_ERR_MEMORY;

    for (int64_t c = 0; c < classes.count && !status; c++) {
        const sample *whole = &classes.items[c];
        int32_t *rows = pool_copy(owner, whole->rows, whole->count, sizeof *rows);
        if (!rows)
            return SPECTRAL_ERR_MEMORY;
        random_stream stream = random_open(~source->seed, (uint64_t)c);
        random_shuffle(&stream, rows, whole->count, whole->count);
        int64_t wanted = MIN((int64_t)(test_share * (double)whole->count), whole->count - 2);
        int64_t held = pick_test_rows(&work, rows, whole->count, MAX(wanted, 0));
        test->items[test->count++] = (sample){rows, held, whole->group};
        train->items[train->count++] = (sample){rows + held, whole->count - held, whole->group};
        status = checkpoint(ctx);
    }
    return status;
}
