#include "core/parallel.h"

#include "core/call.h"
#include "core/numbers.h"
#include "core/openmp.h"
#include "core/platform.h"

#ifdef SPECTRAL_EAGER_THREADS /* for ThreadSanitizer: small jobs use threads too */
static const double RANGE_NANOS = 1e3;
static const double WAKE_NANOS = 0;
#else
static const double RANGE_NANOS = 20e3;
/* Threads start once a call has done this much work. After that, short loops use them too. */
static const double WAKE_NANOS = 4e6;
#endif
/* A host's executor may block the calling thread, which must poll. So it gets work in rounds of
 * this length. */
static const double ROUND_SECONDS = 0.03;
enum { MOST_RANGES = 512, MOST_SUMS = 512, SUM_BYTES = 64 << 20 };
enum { PAGE = 4096, HUGE_PAGE = 2 << 20, TOUCHED_FROM = 8 << 20 };

typedef struct loop {
    _Alignas(64) atomic_int_fast64_t next;
    spectral_context *ctx;
    range_task *task;
    void *job;
    int64_t count;
    int64_t grain;
    double deadline;
} loop;

int parallel_workers(const spectral_context *ctx)
{
    return ctx->threads;
}

static bool run_next_range(loop *work, int worker)
{
    int64_t begin = atomic_fetch_add_explicit(&work->next, work->grain, memory_order_relaxed);
    if (begin >= work->count)
        return false;
    work->task(work->job, begin, MIN(begin + work->grain, work->count), worker);
    return true;
}

/* Worker 0 is the calling thread, which alone may poll. */
static bool run_ranges(void *job, int worker)
{
    loop *work = job;
    bool worked = false;
    for (; run_next_range(work, worker); worked = true)
        if (worker == 0 && checkpoint(work->ctx))
            atomic_store(&work->next, work->count);
    return worked;
}

static void run_round(void *job, int32_t worker)
{
    loop *work = job;
    while (run_next_range(work, worker) && platform_seconds() < work->deadline)
        continue;
}

static void run_on_host(loop *work, int threads)
{
    spectral_context *ctx = work->ctx;
    while (atomic_load(&work->next) < work->count && !checkpoint(ctx)) {
        work->deadline =
            ctx->cancel || ctx->progress ? platform_seconds() + ROUND_SECONDS : INFINITY;
        ctx->executor(ctx->executor_user, threads, run_round, work);
    }
}

spectral_status parallel_ranges(spectral_context *ctx, int64_t count, int64_t grain,
                                double item_nanos, range_task *task, void *job)
{
    if (ctx->cancelled)
        return checkpoint(ctx);
    loop work = {.ctx = ctx, .task = task, .job = job, .count = count, .grain = MAX(grain, 1)};
    double nanos = (double)count * item_nanos;
    bool shared = ctx->threads > 1 && count > work.grain && nanos >= 2 * RANGE_NANOS;
    ctx->loop_nanos += shared ? nanos : 0;

    if (!shared || ctx->loop_nanos < WAKE_NANOS)
        run_ranges(&work, 0);
    else if (ctx->executor)
        run_on_host(&work, (int)MIN(ctx->threads, divide_up(count, work.grain)));
    else /* with one team size for all loops: libgomp ends the threads that a region leaves out */
        openmp_run(ctx->threads, nanos, run_ranges, &work);
    return checkpoint(ctx);
}

/* The items in a range that lasts about `range_nanos`. */
static int64_t grain_for(int64_t count, double item_nanos, double range_nanos)
{
    return (int64_t)CLAMP(range_nanos / item_nanos, 1, (double)count + 1);
}

spectral_status parallel_for(spectral_context *ctx, int64_t count, double item_nanos,
                             range_task *task, void *job)
{
    /* Long loops get longer ranges, up to a millisecond, which stream memory better. */
    double range_nanos = CLAMP((double)count * item_nanos / MOST_RANGES, RANGE_NANOS, 1e6);
    return parallel_ranges(ctx, count, grain_for(count, item_nanos, range_nanos), item_nanos, task,
                           job);
}

static void touch_pages(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    for (int64_t page = begin; page < end; page++)
        ((char *)job)[page * PAGE] = 0;
}

spectral_status parallel_touch(spectral_context *ctx, void *array, int64_t bytes)
{
    if (bytes < TOUCHED_FROM)
        return SPECTRAL_OK;
    return parallel_ranges(ctx, bytes / PAGE, HUGE_PAGE / PAGE, 200, touch_pages, array);
}

typedef struct copying {
    char *to;
    const char *from;
} copying;

static void copy_bytes(void *job, int64_t begin, int64_t end, int worker)
{
    const copying *copy = job;
    (void)worker;
    memcpy(copy->to + begin, copy->from + begin, (size_t)(end - begin));
}

spectral_status parallel_copy(spectral_context *ctx, void *to, const void *from, int64_t bytes)
{
    return parallel_ranges(ctx, bytes, HUGE_PAGE, 0.1, copy_bytes, &(copying){to, from});
}

typedef struct summation {
    sum_task *task;
    void *job;
    int64_t grain;
    int64_t parts;
    int64_t width;
    int64_t stride;
    double *sums;
    double *total;
    int64_t offset;
    bool cleared;
} summation;

static void clear_sums(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    memset((double *)job + begin, 0, (size_t)(end - begin) * sizeof(double));
}

static void sum_part(void *job, int64_t begin, int64_t end, int worker)
{
    const summation *sum = job;
    double *sums = sum->sums + begin / sum->grain * sum->stride;
    if (!sum->cleared)
        clear_sums(sums, 0, sum->width, worker);
    sum->task(sum->job, sum->offset + begin, sum->offset + end, worker, sums);
}

static void add_parts(void *job, int64_t begin, int64_t end, int worker)
{
    const summation *sum = job;
    clear_sums(sum->total, begin, end, worker);
    for (int64_t part = 0; part < sum->parts; part++)
        for (int64_t i = begin; i < end; i++)
            sum->total[i] += sum->sums[part * sum->stride + i];
}

spectral_status parallel_sum(spectral_context *ctx, int64_t count, double item_nanos,
                             sum_task *task, void *job, int64_t width, double *total)
{
    SCOPED pool scratch = scratch_open(ctx);
    summation sum = {.task = task, .job = job, .width = width, .total = total};
    /* A part is worth its own sums only if it takes far longer than clearing and adding them. */
    double part_nanos = MAX(RANGE_NANOS, 30.0 * (double)width);
    int64_t most_parts = CLAMP(SUM_BYTES / (8 * width + 1), 8, MOST_SUMS);
    int64_t longest = grain_for(count, item_nanos, 5e6);
    int64_t even = MIN(divide_up(count, most_parts), longest);
    int64_t share = MAX(grain_for(count, item_nanos, part_nanos), even);
    sum.parts = MIN(divide_up(count, share), most_parts);
    sum.grain = MIN(share, longest);
    sum.stride = round_up(width, 8);
    sum.sums = pool_array(&scratch, sum.parts * sum.stride, sizeof *sum.sums);
    if (!sum.sums)
        return SPECTRAL_ERR_MEMORY;

    /* Each range clears its own sums, which brings them into its cache. Very wide sums are cleared
     * beforehand, because that would delay the next poll. */
    sum.cleared = 8 * width > HUGE_PAGE;
    spectral_status status = sum.cleared ? parallel_ranges(ctx, sum.parts * sum.stride,
                                                           HUGE_PAGE / 8, 0.5, clear_sums, sum.sums)
                                         : SPECTRAL_OK;
    /* A very long loop passes over the parts several times, so that each range stays short. */
    for (; !status && sum.offset < count; sum.offset += sum.parts * sum.grain) {
        status = parallel_ranges(ctx, MIN(count - sum.offset, sum.parts * sum.grain), sum.grain,
                                 item_nanos, sum_part, &sum);
        sum.cleared = true;
    }
    return status ? status
                  : parallel_for(ctx, width, 0.3 * (double)(sum.parts + 1), add_parts, &sum);
}

typedef struct search {
    search_task *task;
    void *job;
    atomic_int_fast64_t first;
} search;

static void search_range(void *job, int64_t begin, int64_t end, int worker)
{
    search *state = job;
    int_fast64_t known = atomic_load_explicit(&state->first, memory_order_relaxed);
    if (begin >= known)
        return;
    int64_t found = state->task(state->job, begin, end, worker);
    while (found < end && found < known &&
           !atomic_compare_exchange_weak(&state->first, &known, found))
        continue;
}

spectral_status parallel_find(spectral_context *ctx, int64_t count, double item_nanos,
                              search_task *task, void *job, int64_t *first)
{
    search state = {.task = task, .job = job, .first = count};
    spectral_status status = parallel_for(ctx, count, item_nanos, search_range, &state);
    *first = atomic_load(&state.first);
    return status;
}

int64_t counts_to_starts(int64_t *counts, int64_t count)
{
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t length = counts[i];
        counts[i] = total;
        total += length;
    }
    counts[count] = total;
    return total;
}
