/* Intervals for the errors, and the choice among the candidates. */
#include "items/items.h"

/* The 97.5% point of Student's t: tabled, and then by its expansion around the normal one. */
static double student_quantile(int64_t freedom)
{
    static const double few[] = {12.706, 4.303, 3.182, 2.776};
    double inverse = 1 / (double)freedom;
    return freedom <= COUNT_OF(few)
               ? few[freedom - 1]
               : 1.95996 + inverse * (2.37227 + inverse * (2.82250 + inverse * 2.55585));
}

/* Folds share neither students nor draws of questions, so their spread covers both. */
estimate estimate_error(const fold_errors *errors, int64_t a, int64_t b, int64_t without)
{
    int64_t count = 0;
    double mean = 0;
    double squares = 0;
    for (int64_t fold = 0; fold < errors->folds; fold++) {
        if (fold == without)
            continue;
        const double *error = errors->error + fold * errors->width;
        double step = error[a] - (b < 0 ? 0 : error[b]) - mean;
        mean += step / (double)++count;
        squares += step * step * (double)(count - 1) / (double)count;
    }
    if (count < 2)
        return (estimate){count ? mean : NAN, NAN};
    return (estimate){mean,
                      student_quantile(count - 1) * sqrt(squares / (double)(count * (count - 1)))};
}

/* Of the candidates up to an end, but for those with fewer clusters than there clearly are. */
static int64_t least_error(const candidates *list, const fold_errors *errors, int64_t end,
                           int64_t without)
{
    int64_t first = MAX(list->clear_count - list->least_count, 0);
    int64_t best = first;
    for (int64_t c = first + 1; c < end; c++)
        if (c % list->counts >= first && estimate_error(errors, c, best, without).mean < 0)
            best = c;
    return best;
}

/* Among several graphs one wins by luck, so the interval is widened: by Bonferroni's rule, for four
 * rivals and ten folds. */
static bool clearly_beats(const fold_errors *errors, int64_t a, int64_t b, int64_t without)
{
    estimate change = estimate_error(errors, a, b, without);
    return change.mean + 1.4 * change.margin < 0;
}

/* A clear count and the first graph stay unless another is clearly better. Another graph must also
 * beat one cluster, since a sparse graph can win merely by lumping nearly all questions together.
 */
int64_t choose_candidate(const candidates *list, const fold_errors *errors, int64_t without)
{
    int64_t single = list->graphs * list->counts;
    int64_t of_first = least_error(list, errors, list->counts, without);
    int64_t clear = list->clear_count - list->least_count;
    if (list->clear_count && !clearly_beats(errors, of_first, clear, without))
        of_first = clear;
    int64_t of_all = least_error(list, errors, single, without);
    return clearly_beats(errors, of_all, of_first, without) &&
                   clearly_beats(errors, of_all, single, without)
               ? of_all
               : of_first;
}
