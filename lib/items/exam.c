/* Finding the questions and the students that can be used. */
#include "core/random.h"
#include "items/items.h"

enum { LEAST_QUESTIONS = 3, LEAST_STUDENTS = 4, NAMED_ONE_BY_ONE = 20 };

typedef struct survey {
    exam *paper;
    double *rows;   /* for each worker */
    double *bounds; /* for each worker, the least and the greatest of each column */
    int32_t *given; /* how many usable questions each row answers */
} survey;

static void find_ranges(void *job, int64_t begin, int64_t end, int worker)
{
    const survey *work = job;
    int64_t columns = work->paper->answers->columns;
    double *restrict row = work->rows + worker * columns;
    double *restrict least = work->bounds + 2 * columns * worker;
    double *restrict most = least + columns;
    for (int64_t i = begin; i < end; i++) {
        matrix_read_row(work->paper->answers, i, SPECTRAL_FLOAT64, row);
        for (int64_t c = 0; c < columns; c++) {
            least[c] = MIN(row[c], least[c]); /* false for a gap */
            most[c] = MAX(row[c], most[c]);
        }
    }
}

static void count_answers(void *job, int64_t begin, int64_t end, int worker)
{
    const survey *work = job;
    const exam *paper = work->paper;
    double *row = work->rows + worker * paper->answers->columns;
    for (int64_t i = begin; i < end; i++) {
        matrix_read_row(paper->answers, i, SPECTRAL_FLOAT64, row);
        for (int64_t q = 0; q < paper->questions; q++)
            work->given[i] += !isnan(row[paper->column[q]]);
    }
}

static void warn_of_question(const exam *paper, int64_t column, double least)
{
    char name[MESSAGE_SIZE];
    if (paper->answers->names)
        write_message(name, "\"%.200s\"", spectral_texts_at(paper->answers->names, column));
    else
        write_message(name, "%" PRId64, column);
    if (isinf(least))
        warn(paper->ctx, "question %s is set aside: nobody answered it", name);
    else
        warn(paper->ctx, "question %s is set aside: every answer is %g", name, least);
}

static spectral_status keep_questions(survey *work, const int32_t *topics)
{
    exam *paper = work->paper;
    int64_t columns = paper->answers->columns;
    int64_t workers = parallel_workers(paper->ctx);
    for (int64_t i = 0; i < 2 * columns * workers; i++)
        work->bounds[i] = i / columns % 2 ? -INFINITY : INFINITY;
    spectral_status status =
        parallel_for(paper->ctx, paper->answers->rows, (double)columns, find_ranges, work);
    if (status)
        return status;
    for (int32_t c = 0; c < columns; c++) {
        int64_t q = paper->questions;
        paper->column[q] = c;
        paper->least[q] = INFINITY;
        paper->most[q] = -INFINITY;
        for (int64_t w = 0; w < workers; w++) {
            paper->least[q] = MIN(paper->least[q], work->bounds[2 * columns * w + c]);
            paper->most[q] = MAX(paper->most[q], work->bounds[2 * columns * w + columns + c]);
        }
        if (topics && (topics[c] < -1 || topics[c] >= columns))
            return fail(paper->ctx, SPECTRAL_ERR_ARGUMENT,
                        "question %d has the topic %d, which is not from -1 to %" PRId64, (int)c,
                        (int)topics[c], columns - 1);
        if (topics)
            paper->topic[q] = topics[c];
        if (paper->least[q] < paper->most[q])
            paper->questions++;
        else if (c - q < NAMED_ONE_BY_ONE)
            warn_of_question(paper, c, paper->least[q]);
    }
    if (columns - paper->questions > NAMED_ONE_BY_ONE)
        warn(paper->ctx, "%" PRId64 " questions are set aside in all", columns - paper->questions);
    return SPECTRAL_OK;
}

spectral_status exam_open(spectral_context *ctx, const spectral_matrix *answers,
                          const int32_t *topics, uint64_t seed, pool *owner, exam *out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t columns = answers->columns;
    int32_t *topic = pool_array(owner, columns, sizeof *topic);
    *out = (exam){ctx,
                  answers,
                  .column = pool_array(owner, columns, sizeof *out->column),
                  .least = pool_array(owner, columns, sizeof *out->least),
                  .most = pool_array(owner, columns, sizeof *out->most),
                  .topic = topics ? topic : NULL,
                  .student = pool_array(owner, answers->rows, sizeof *out->student)};
    survey work = {out, pool_array(&scratch, parallel_workers(ctx) * columns, sizeof(double)),
                   pool_array(&scratch, parallel_workers(ctx) * columns, 2 * sizeof(double)),
                   pool_zeros(&scratch, answers->rows, sizeof(int32_t))};
    if (!topic || !out->column || !out->least || !out->most || !out->student || !work.rows ||
        !work.bounds || !work.given)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = keep_questions(&work, topics);
    if (!status)
        status = parallel_for(ctx, answers->rows, 1 + (double)columns, count_answers, &work);
    if (status)
        return status;

    /* One answer says nothing about any pair. */
    double given = 0;
    for (int32_t row = 0; row < answers->rows; row++)
        if (work.given[row] > 1) {
            out->student[out->students++] = row;
            given += work.given[row];
        }
    if (out->questions < LEAST_QUESTIONS || out->students < LEAST_STUDENTS)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "%" PRId64 " questions have answers that vary, and %" PRId64
                    " students answered two of them; it takes %d questions and %d students",
                    out->questions, out->students, LEAST_QUESTIONS, LEAST_STUDENTS);
    out->answered = given / (double)out->students / (double)out->questions;
    random_stream stream = random_open(seed, 0);
    random_shuffle(&stream, out->student, out->students, out->students);
    return SPECTRAL_OK;
}
