/* The squared error with which groupings predict held-out questions. Students lie side by side, so
 * that the loops over them become vector code. */
#include "items/items.h"

typedef struct fold_packing {
    const exam *paper;
    const int32_t *students;
    int64_t count;
    const double *origin;
    const double *factor;
    answer_row *rows;
} fold_packing;

static void pack_tiles(void *job, int64_t begin, int64_t end, int worker)
{
    const fold_packing *work = job;
    const exam *paper = work->paper;
    (void)worker;
    for (int64_t s = begin * TILE_STUDENTS; s < MIN(end * TILE_STUDENTS, work->count); s++) {
        answer_row *rows = work->rows + s / TILE_STUDENTS * paper->questions;
        for (int64_t q = 0; q < paper->questions; q++) {
            double answer = spectral_matrix_at(paper->answers, work->students[s], paper->column[q]);
            rows[q].seen[s % TILE_STUDENTS] = !isnan(answer);
            rows[q].value[s % TILE_STUDENTS] =
                isnan(answer) ? 0 : (float)((answer - work->origin[q]) * work->factor[q]);
        }
    }
}

spectral_status pack_fold(const exam *paper, const int32_t *students, int64_t count,
                          const uint8_t *reversed, const double *center, pool *owner,
                          test_fold *out)
{
    SCOPED pool scratch = scratch_open(paper->ctx);
    int64_t p = paper->questions;
    int64_t tiles = divide_up(count, TILE_STUDENTS);
    answer_row *rows = pool_zeros(owner, tiles * p, sizeof *rows);
    double *origin = pool_array(&scratch, p, sizeof *origin);
    double *factor = pool_array(&scratch, p, sizeof *factor);
    if (!rows || !origin || !factor)
        return SPECTRAL_ERR_MEMORY;
    /* Floats hold the answers once they are brought into [-1, 1]. */
    double lowest = paper->least[0];
    double highest = paper->most[0];
    for (int64_t q = 1; q < p; q++) {
        lowest = MIN(lowest, paper->least[q]);
        highest = MAX(highest, paper->most[q]);
    }
    *out = (test_fold){tiles, rows, highest - lowest};
    for (int64_t q = 0; q < p; q++) {
        double mirrored = paper->most[q] + (paper->least[q] - lowest);
        origin[q] = center ? center[q] : reversed[q] ? mirrored : lowest;
        factor[q] = (reversed[q] ? -1 : 1) / out->unit;
    }
    fold_packing work = {paper, students, count, origin, factor, rows};
    return parallel_for(paper->ctx, tiles, 4.0 * TILE_STUDENTS * (double)p, pack_tiles, &work);
}

typedef struct scoring {
    const exam *paper;
    const test_fold *fold;
    const trial *setting;
    answer_row *totals; /* for each worker, one for each group */
} scoring;

static void add_row(answer_row *restrict total, const answer_row *restrict row)
{
    for (int s = 0; s < TILE_STUDENTS; s++) {
        total->value[s] += row->value[s];
        total->seen[s] += row->seen[s];
    }
}

static answer_row sum_rows(const answer_row *rows, const int32_t *questions, int64_t count)
{
    answer_row total = {{0}, {0}};
    for (int64_t i = 0; i < count; i++)
        add_row(&total, &rows[questions[i]]);
    return total;
}

/* A student who answered none of a group's questions is predicted by `overall`. Adds up
 * the predictions for the held-out questions that each student answered. */
static void predict(const scoring *work, const answer_row *rows, const int32_t *labels,
                    const float *restrict overall, answer_row *totals, float *restrict predicted)
{
    const trial *setting = work->setting;
    /* Group -1 has a total too, which stays empty. Other totals are read only if cleared here. */
    for (int64_t i = 0; i < setting->held; i++)
        totals[labels[setting->order[i]] + 1] = (answer_row){{0}, {0}};
    for (int64_t i = setting->held; i < work->paper->questions; i++)
        if (labels[setting->order[i]] >= 0)
            add_row(&totals[labels[setting->order[i]] + 1], &rows[setting->order[i]]);
    for (int64_t i = 0; i < setting->held; i++) {
        const answer_row *total = &totals[labels[setting->order[i]] + 1];
        const float *seen = rows[setting->order[i]].seen;
        for (int s = 0; s < TILE_STUDENTS; s++) {
            float empty = total->seen[s] == 0;
            predicted[s] +=
                seen[s] * (total->value[s] + empty * overall[s]) / (total->seen[s] + empty);
        }
    }
}

static void score_tiles(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const scoring *work = job;
    const trial *setting = work->setting;
    int64_t p = work->paper->questions;
    answer_row *totals = work->totals + worker * (work->paper->answers->columns + 1);
    for (int64_t tile = begin; tile < end; tile++) {
        const answer_row *rows = work->fold->rows + tile * p;
        answer_row held = sum_rows(rows, setting->order, setting->held);
        answer_row kept = sum_rows(rows, setting->order + setting->held, p - setting->held);
        float overall[TILE_STUDENTS];
        float share[TILE_STUDENTS];
        for (int s = 0; s < TILE_STUDENTS; s++) {
            bool scored = held.seen[s] > 0 && kept.seen[s] > 0;
            overall[s] = scored ? kept.value[s] / kept.seen[s] : 0;
            share[s] = scored ? 1 / held.seen[s] : 0;
            sums[setting->groupings] += scored;
        }
        for (int64_t g = 0; g < setting->groupings; g++) {
            float predicted[TILE_STUDENTS] = {0};
            predict(work, rows, setting->labels + g * p, overall, totals, predicted);
            double squares = 0;
            for (int s = 0; s < TILE_STUDENTS; s++) {
                double error = (predicted[s] - held.value[s]) * share[s];
                squares += error * error;
            }
            sums[g] += squares;
        }
    }
}

spectral_status score_trial(const exam *paper, const test_fold *fold, const trial *setting,
                            double *sums)
{
    spectral_context *ctx = paper->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t groupings = setting->groupings;
    scoring work = {paper, fold, setting,
                    pool_zeros(&scratch, parallel_workers(ctx) * (paper->answers->columns + 1),
                               sizeof(answer_row))};
    double *found = pool_array(&scratch, groupings + 1, sizeof *found);
    if (!work.totals || !found)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_sum(ctx, fold->tiles, 8.0 * (double)(groupings * paper->questions), score_tiles,
                     &work, groupings + 1, found);
    for (int64_t g = 0; !status && g <= groupings; g++)
        sums[g] += found[g] * (g < groupings ? fold->unit * fold->unit : 1);
    return status;
}
