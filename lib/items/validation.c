/* Cross-validation over folds of students and sets of held-out questions. */
#include "core/random.h"
#include "core/sort.h"
#include "items/items.h"

enum { HELD_ANSWERS = 6, MOST_TRIALS = 60, LEAST_TRIALS = 20, TRIALS_TIMES_QUESTIONS = 4000 };

int64_t held_questions(const exam *paper, const spectral_options *options)
{
    int64_t given = option_int(paper->ctx, options, SPECTRAL_OPT_HELD_QUESTIONS);
    return given ? given : MIN(llround(HELD_ANSWERS / paper->answered), 3 * paper->questions / 8);
}

typedef struct validation {
    const exam *paper;
    const candidates *list;
    const spectral_options *options;
    int64_t folds;
    int64_t trials;
    int64_t held;
    int64_t width;
    int32_t *order;
    int32_t *labels;
    ranked *affinity; /* for each cluster, a sum of similarities and how many there are */
} validation;

/* A held-out question joins the cluster that it is most like on average. */
static void place_held(const validation *run, const likeness *trained, int32_t *labels)
{
    int64_t p = run->paper->questions;
    int64_t clusters = MIN(run->list->least_count + run->list->counts - 1, p);
    ranked *affinity = run->affinity;
    for (int64_t h = 0; h < run->held; h++) {
        const double *similarity = trained->similarity + run->order[h] * p;
        memset(affinity, 0, (size_t)clusters * sizeof *affinity);
        for (int64_t i = run->held; i < p; i++) {
            affinity[labels[run->order[i]]].key += similarity[run->order[i]];
            affinity[labels[run->order[i]]].index++;
        }
        int32_t best = 0;
        for (int32_t c = 1; c < clusters; c++)
            if (affinity[c].key * (double)affinity[best].index >
                affinity[best].key * (double)affinity[c].index)
                best = c;
        labels[run->order[h]] = best;
    }
}

static spectral_status run_trial(const validation *run, const likeness *trained,
                                 const test_fold *tested, random_stream *stream, double *sums)
{
    const exam *paper = run->paper;
    const candidates *list = run->list;
    int64_t p = paper->questions;
    random_shuffle(stream, run->order, p, run->held);
    sort_int32(run->order + run->held, p - run->held);
    for (int64_t g = 0; g < list->graphs; g++) {
        int32_t *labels = run->labels + g * list->counts * p;
        spectral_status status = cluster_questions(
            paper, trained, run->order + run->held, p - run->held, list->graph[g],
            list->least_count, list->least_count + list->counts - 1, run->options, labels);
        if (status)
            return status;
        for (int64_t c = 0; c < list->counts; c++)
            place_held(run, trained, labels + c * p);
    }
    return score_trial(paper, tested, &(trial){run->order, run->held, run->labels, run->width},
                       sums);
}

typedef struct averaging {
    const exam *paper;
    const int32_t *students;
} averaging;

static void add_answers(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const averaging *work = job;
    const exam *paper = work->paper;
    (void)worker;
    for (int64_t s = begin; s < end; s++)
        for (int64_t q = 0; q < paper->questions; q++) {
            double answer = spectral_matrix_at(paper->answers, work->students[s], paper->column[q]);
            sums[q] += isnan(answer) ? 0 : answer;
            sums[paper->questions + q] += !isnan(answer);
        }
}

static spectral_status find_difficulties(const exam *paper, const int32_t *students, int64_t count,
                                         pool *owner, double **out)
{
    int64_t p = paper->questions;
    double *mean = *out = pool_array(owner, 2 * p, sizeof *mean);
    if (!mean)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_sum(paper->ctx, count, 4 * (double)p, add_answers,
                                          &(averaging){paper, students}, 2 * p, mean);
    for (int64_t q = 0; !status && q < p; q++)
        mean[q] =
            mean[p + q] > 0 ? mean[q] / mean[p + q] : 0.5 * (paper->least[q] + paper->most[q]);
    return status;
}

static spectral_status run_fold(const validation *run, const int32_t *fold_of_row, int32_t fold,
                                double *sums)
{
    const exam *paper = run->paper;
    spectral_context *ctx = paper->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *students = pool_array(&scratch, paper->students, sizeof *students);
    if (!students)
        return SPECTRAL_ERR_MEMORY;
    int64_t training = 0;
    int64_t testing = 0;
    for (int32_t row = 0; row < paper->answers->rows; row++)
        if (fold_of_row[row] >= 0)
            students[fold_of_row[row] == fold ? paper->students - ++testing : training++] = row;

    likeness trained;
    test_fold tested;
    double *center = NULL;
    spectral_status status = measure_likeness(paper, students, training, &scratch, &trained);
    if (!status && option_int(ctx, run->options, SPECTRAL_OPT_ADJUST_DIFFICULTY))
        status = find_difficulties(paper, students, training, &scratch, &center);
    if (!status)
        status = pack_fold(paper, students + training, testing, trained.reversed, center, &scratch,
                           &tested);
    if (status)
        return status;
    random_stream stream = random_open(option_seed(ctx, run->options), (uint64_t)fold + 1);
    for (int64_t t = 0; !status && t < run->trials; t++)
        if (!(status = run_trial(run, &trained, &tested, &stream, sums)))
            status = stage_progress(ctx, (double)(fold * run->trials + t + 1) /
                                             (double)(run->folds * run->trials));
    return status;
}

static validation plan_validation(const exam *paper, const candidates *list,
                                  const spectral_options *options)
{
    spectral_context *ctx = paper->ctx;
    int64_t folds = option_int(ctx, options, SPECTRAL_OPT_STUDENT_FOLDS);
    folds = folds ? folds : paper->similarity ? 5 : 10;
    folds = MIN(folds, paper->students / 2);
    /* On a long exam each trial costs more, and one question matters less. */
    int64_t total = CLAMP(TRIALS_TIMES_QUESTIONS / paper->questions, LEAST_TRIALS, MOST_TRIALS);
    int64_t trials = option_int(ctx, options, SPECTRAL_OPT_TRIALS);
    validation run = {paper,
                      list,
                      options,
                      folds,
                      trials ? trials : divide_up(total, folds),
                      held_questions(paper, options),
                      .width = list->graphs * list->counts + 2};
    note_text(ctx, "cross_validation",
              "%" PRId64 " folds of students, each with %" PRId64 " sets of %" PRId64
              " held-out questions",
              run.folds, run.trials, run.held);
    return run;
}

spectral_status cross_validate(const exam *paper, const candidates *list,
                               const spectral_options *options, pool *owner, fold_errors *out)
{
    SCOPED pool scratch = scratch_open(paper->ctx);
    int64_t p = paper->questions;
    validation run = plan_validation(paper, list, options);
    run.order = pool_array(&scratch, p, sizeof *run.order);
    run.labels = pool_zeros(&scratch, run.width * p, sizeof *run.labels);
    run.affinity = pool_array(&scratch, p, sizeof *run.affinity);
    int32_t *fold_of_row = pool_array(&scratch, paper->answers->rows, sizeof *fold_of_row);
    double *sums = pool_array(&scratch, run.width + 1, sizeof *sums);
    *out = (fold_errors){0, run.width, pool_array(owner, run.folds * run.width, sizeof(double))};
    if (!run.order || !run.labels || !run.affinity || !fold_of_row || !sums || !out->error)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t q = 0; q < p; q++) {
        run.order[q] = q;
        run.labels[(run.width - 1) * p + q] = paper->topic ? paper->topic[q] : 0;
    }
    memset(fold_of_row, -1, (size_t)paper->answers->rows * sizeof *fold_of_row);
    for (int64_t s = 0; s < paper->students; s++)
        fold_of_row[paper->student[s]] = (int32_t)(s % run.folds);

    for (int32_t fold = 0; fold < run.folds; fold++) {
        memset(sums, 0, (size_t)(run.width + 1) * sizeof *sums);
        spectral_status status = run_fold(&run, fold_of_row, fold, sums);
        if (status)
            return status;
        if (sums[run.width] == 0)
            continue;
        for (int64_t g = 0; g < run.width; g++)
            out->error[out->folds * run.width + g] = sums[g] / sums[run.width];
        out->folds++;
    }
    return SPECTRAL_OK;
}
