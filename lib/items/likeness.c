/* Similarities between questions, and which questions are keyed in reverse. */
#include "graph/correlation.h"
#include "items/items.h"

/* A correlation from n students errs by about 1/√n, and true ones stray from a single factor by
 * about 0.1. So the factor's prediction is worth this many students. */
static const double PRIOR_STUDENTS = 100;
/* In standard errors: a question is reversed only if it is this clearly related to another. */
static const double CLEAR_RELATION = 4;
enum { FACTOR_SWEEPS = 20 };

static double trust(double overlap)
{
    return overlap > 2 ? (overlap - 2) / (overlap - 2 + PRIOR_STUDENTS) : 0;
}

/* Moves the usable questions' entries to the front of a matrix over all columns. */
static void keep_usable(const exam *paper, double *matrix)
{
    int64_t p = paper->questions;
    for (int64_t i = 0; i < p; i++)
        for (int64_t j = 0; j < p; j++)
            matrix[i * p + j] =
                i == j ? 0 : matrix[paper->column[i] * paper->answers->columns + paper->column[j]];
}

/* Shrinking towards zero would make the questions of a booklet look like a topic. A single factor
 * favours no grouping. It is fitted by least squares, a loading at a time. */
static spectral_status shrink(const exam *paper, const double *overlap, double *similarity,
                              double *loading)
{
    int64_t p = paper->questions;
    double total = 0;
    double weights = DBL_MIN;
    for (int64_t e = 0; e < p * p; e++) {
        total += trust(overlap[e]) * similarity[e];
        weights += trust(overlap[e]);
    }
    double mean = total / weights;
    for (int64_t i = 0; i < p; i++)
        loading[i] = sqrt(mean);
    spectral_status status = SPECTRAL_OK;
    for (int64_t step = 0; !status && mean > 0 && step < FACTOR_SWEEPS * p; step++) {
        /* Half a pair at the mean keeps the loading of a question with few partners in bounds. */
        int64_t i = step % p;
        double above = 0.5 * mean * sqrt(mean);
        double below = 0.5 * mean;
        for (int64_t j = 0; j < p; j++) {
            above += trust(overlap[i * p + j]) * similarity[i * p + j] * loading[j];
            below += trust(overlap[i * p + j]) * loading[j] * loading[j];
        }
        loading[i] = above / below;
        status = checkpoint(paper->ctx);
    }
    for (int64_t i = 0; i < p; i++)
        for (int64_t j = 0; j < p; j++) {
            double prior = i == j ? 0 : loading[i] * loading[j];
            similarity[i * p + j] =
                prior + trust(overlap[i * p + j]) * (similarity[i * p + j] - prior);
        }
    return status;
}

/* Squaring lets the few strong relations outweigh the many weak ones. */
static double agreement(const double *correlation, const double *overlap, int64_t entry)
{
    return trust(overlap[entry]) * correlation[entry] * fabs(correlation[entry]);
}

/* Reverses the question that disagrees most with the rest, for as long as one does. */
static void find_reversed(int64_t p, const double *correlation, const double *overlap,
                          double *support, uint8_t *reversed)
{
    for (int64_t i = 0; i < p; i++) {
        double clearest = 0;
        support[i] = 0;
        for (int64_t e = i * p; e < (i + 1) * p; e++) {
            support[i] += agreement(correlation, overlap, e);
            clearest = MAX(clearest, fabs(correlation[e]) * sqrt(overlap[e]));
        }
        support[i] = clearest < CLEAR_RELATION ? INFINITY : support[i];
    }
    for (int64_t step = 0; step < 4 * p; step++) {
        int64_t worst = 0;
        for (int64_t i = 1; i < p; i++)
            worst = support[i] < support[worst] ? i : worst;
        if (support[worst] >= 0)
            return;
        reversed[worst] ^= 1;
        support[worst] = -support[worst];
        for (int64_t i = 0; i < p; i++)
            support[i] += (reversed[i] == reversed[worst] ? 2 : -2) *
                          agreement(correlation, overlap, worst * p + i);
    }
}

static spectral_status ask_caller(const exam *paper, const int32_t *students, int64_t count,
                                  double *similarity)
{
    int64_t columns = paper->answers->columns;
    int64_t p = paper->questions;
    memset(similarity, 0, (size_t)(columns * columns) * sizeof *similarity);
    if (paper->similarity(paper->user, count, students, similarity))
        return fail(paper->ctx, SPECTRAL_ERR_CALLBACK, "the similarity callback failed");
    keep_usable(paper, similarity);
    for (int64_t e = 0; e < p * p; e++)
        if (!(fabs(similarity[e]) < 1e50))
            return fail(paper->ctx, SPECTRAL_ERR_CALLBACK,
                        "the callback gives questions %d and %d the similarity %g",
                        (int)paper->column[e / p], (int)paper->column[e % p], similarity[e]);
    return SPECTRAL_OK;
}

spectral_status measure_likeness(const exam *paper, const int32_t *students, int64_t count,
                                 pool *owner, likeness *out)
{
    SCOPED pool scratch = scratch_open(paper->ctx);
    int64_t columns = paper->answers->columns;
    int64_t p = paper->questions;
    double *similarity = pool_array(owner, columns * columns, sizeof *similarity);
    *out = (likeness){similarity, pool_zeros(owner, p, sizeof *out->reversed)};
    double *overlap = pool_array(&scratch, columns * columns, sizeof *overlap);
    double *work = pool_array(&scratch, p, sizeof *work);
    if (!similarity || !out->reversed || !overlap || !work)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        correlate_columns(paper->ctx, paper->answers, students, count, similarity, overlap);
    if (status)
        return status;
    keep_usable(paper, similarity);
    keep_usable(paper, overlap);
    find_reversed(p, similarity, overlap, work, out->reversed);
    if (paper->similarity && (status = ask_caller(paper, students, count, similarity)))
        return status;
    for (int64_t i = 0; i < p; i++)
        for (int64_t j = 0; j < i; j++)
            similarity[i * p + j] = similarity[j * p + i] =
                0.5 * (fabs(similarity[i * p + j]) + fabs(similarity[j * p + i]));
    return shrink(paper, overlap, similarity, work);
}
