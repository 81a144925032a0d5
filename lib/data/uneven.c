#include "data/uneven.h"

enum { ITEM_UNITS = 4 };

typedef struct uneven_loop {
    const int64_t *start;
    int64_t count;
    range_task *task;
    void *job;
} uneven_loop;

/* How many items start before `unit`, if each is `extra` units longer. */
static int64_t items_before(const int64_t *start, int64_t count, int64_t extra, int64_t unit)
{
    int64_t low = 0;
    while (low < count) {
        int64_t middle = low + (count - low) / 2;
        if (start[middle] + extra * middle < unit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

int64_t item_holding(const int64_t *start, int64_t count, int64_t unit)
{
    return items_before(start, count, 0, unit + 1) - 1;
}

static void run_items(void *job, int64_t begin, int64_t end, int worker)
{
    const uneven_loop *loop = job;
    int64_t first = items_before(loop->start, loop->count, ITEM_UNITS, begin);
    int64_t last = items_before(loop->start, loop->count, ITEM_UNITS, end);
    if (first < last)
        loop->task(loop->job, first, last, worker);
}

spectral_status parallel_uneven(spectral_context *ctx, const int64_t *start, int64_t count,
                                double unit_nanos, range_task *task, void *job)
{
    return parallel_for(ctx, start[count] + ITEM_UNITS * count, unit_nanos, run_items,
                        &(uneven_loop){start, count, task, job});
}
