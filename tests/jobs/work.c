#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jobs/steps.h"

static void insist(bool holds, const work *w, const char *fault)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s: %s\n", w->call, fault);
    abort();
}

bool call_begins(work *w, const char *name)
{
    if (w->status)
        return false;
    w->call = name;
    if (w->watch)
        w->watch(name);
    return true;
}

bool call_ends(work *w, spectral_status status)
{
    if (w->watch)
        w->watch(NULL);
    w->status = status;
    return !status;
}

static void *hold(work *w, void *handle, void (*release)(void *))
{
    insist(w->held_count < MOST_HELD, w, "the run holds too much");
    w->held[w->held_count++] = (held){handle, release};
    return handle;
}

void *hold_made(work *w, void *handle, void (*release)(void))
{
    insist(w->status ? !handle : handle && handle != w, w, "the handle belies the status");
    return handle ? hold(w, handle, (void (*)(void *))release) : NULL;
}

void *work_array(work *w, int64_t count, size_t size)
{
    void *array = calloc((size_t)count + 1, size);
    insist(array, w, "the test is out of memory");
    return hold(w, array, free);
}

void record(work *w, double number)
{
    int64_t count = w->answer.count++;
    if (!(count & (count - 1))) {
        double *grown = realloc(w->answer.numbers, (2 * (size_t)count + 1) * sizeof number);
        insist(grown, w, "the test is out of memory");
        w->answer.numbers = grown;
    }
    w->answer.numbers[count] = number;
}

void record_reals(work *w, const double *numbers, int64_t count)
{
    for (int64_t i = 0; numbers && i < count; i++)
        record(w, numbers[i]);
}

void record_labels(work *w, const int32_t *labels, int64_t count)
{
    for (int64_t i = 0; labels && i < count; i++)
        record(w, labels[i]);
}

void record_flags(work *w, const uint8_t *flags, int64_t count)
{
    for (int64_t i = 0; flags && i < count; i++)
        record(w, flags[i]);
}

void record_matrix(work *w, const spectral_matrix *matrix)
{
    if (!matrix)
        return;
    int64_t rows = spectral_matrix_rows(matrix);
    int64_t columns = spectral_matrix_columns(matrix);
    for (int64_t i = 0; i < rows; i += 1 + rows / 200)
        for (int64_t j = 0; j < columns; j += 1 + columns / 20)
            record(w, spectral_matrix_at(matrix, i, j));
}

bool job_is_chosen(const job *j)
{
    const char *words = getenv("SPECTRAL_TEST_JOB");
    return !words || strstr(j->name, words);
}

spectral_options *work_options(work *w, const char *settings)
{
    spectral_options *options = NULL;
    if (!CALL(w, spectral_options_create, &options))
        return NULL;
    char name[64];
    char value[64];
    for (int used = 0; sscanf(settings, " %63[^=]=%63s%n", name, value, &used) == 2;
         settings += used)
        (void)CALL(w, spectral_options_parse, options, name, value);
    return hold(w, options, (void (*)(void *))spectral_options_free);
}

work job_prepare(const job *j, job_size size, spectral_context *ctx)
{
    work w = {.ctx = ctx, .call = j->name, .has.rows = j->rows[size]};
    int32_t *labels = work_array(&w, w.has.rows, sizeof *labels);
    for (int64_t i = 0; i < w.has.rows; i++)
        labels[i] = (int32_t)(i % GROUPS);
    w.has.labels = labels;
    w.options = work_options(&w, j->options);
    work_run(&w, j->given);
    return w;
}

work work_open(const work *inputs, spectral_context *ctx)
{
    return (work){.ctx = ctx, .options = inputs->options, .has = inputs->has};
}

void work_run(work *w, step *const steps[MOST_STEPS])
{
    for (int i = 0; i < MOST_STEPS && steps[i] && !w->status; i++)
        steps[i](w);
}

void work_close(work *w, uint64_t seed)
{
    while (w->held_count > 0) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        held *next = &w->held[(seed >> 33) % (uint64_t)w->held_count];
        next->release(next->handle);
        *next = w->held[--w->held_count];
    }
    free(w->answer.numbers);
}

work job_run(const job *j, const work *inputs, spectral_context *ctx)
{
    work w = work_open(inputs, ctx);
    work_run(&w, j->steps);
    work outcome = {.ctx = ctx, .status = w.status, .call = w.call, .answer = w.answer};
    w.answer.numbers = NULL;
    work_close(&w, (uint64_t)spectral_context_peak_memory(ctx));
    return outcome;
}

bool answers_equal(answer a, answer b)
{
    return answers_agreement(a, b, 0) == 1;
}

double answers_agreement(answer a, answer b, double tolerance)
{
    if (a.count != b.count || a.count == 0)
        return 0;
    int64_t agreeing = 0;
    for (int64_t i = 0; i < a.count; i++) {
        double x = a.numbers[i];
        double y = b.numbers[i];
        agreeing += x == y || (isnan(x) && isnan(y)) || fabs(x - y) < tolerance * (1 + fabs(x));
    }
    return (double)agreeing / (double)a.count;
}
