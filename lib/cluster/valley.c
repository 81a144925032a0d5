/* How surely two groups of numbers have a valley of density between them. */
#include "cluster/count.h"

/* A density needs this many steps from one number to the next. */
enum { FEWEST_STEPS = 4 };

/* The shortest run of half of a group's sorted numbers. */
typedef struct peak {
    double steps;
    double width;
    double middle;
} peak;

static peak find_peak(const double *sorted, int64_t count)
{
    int64_t steps = MIN(MAX(count / 2, FEWEST_STEPS), count - 1);
    peak best = {(double)steps, INFINITY, 0};
    for (int64_t i = 0; i + steps < count; i++)
        if (sorted[i + steps] - sorted[i] < best.width)
            best = (peak){best.steps, sorted[i + steps] - sorted[i],
                          (sorted[i + steps] + sorted[i]) / 2};
    return best;
}

/* How much likelier two densities are than one, as a logarithm, for `few` points in a valley and
 * `many` on its flanks. `share` is the valley's part of their width. */
static double valley_likelihood(double few, double many, double share)
{
    double seen = few / (few + many);
    if (!(seen < share))
        return 0;
    return (few > 0 ? few * log(seen / share) : 0) + many * log((1 - seen) / (1 - share));
}

double deepest_valley(double *numbers, int64_t left, int64_t right)
{
    sort_double(numbers, left);
    sort_double(numbers + left, right);
    peak a = find_peak(numbers, left);
    peak b = find_peak(numbers + left, right);
    /* A valley must be lower than both peaks, so the flanks are as the lesser of them. */
    double many = 2 * MIN(a.steps, b.steps);
    double flanks = many * MAX(a.width / a.steps, b.width / b.steps);
    sort_double(numbers, left + right);
    int64_t first = left - 1;
    int64_t last = left;
    while (first > 0 && numbers[first - 1] >= a.middle)
        first--;
    while (last + 1 < left + right && numbers[last + 1] <= b.middle)
        last++;
    double deepest = 0;
    for (int64_t steps = 1; steps <= last - first; steps += MAX(steps / 2, 1)) {
        double width = 0;
        for (int64_t i = first; i + steps <= last; i++)
            width = MAX(width, numbers[i + steps] - numbers[i]);
        deepest =
            MAX(deepest, valley_likelihood((double)(steps - 1), many, width / (width + flanks)));
    }
    return deepest;
}
