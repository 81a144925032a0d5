/* Both clusters are projected onto Fisher's discriminant, as in ISO-SPLIT (Magland and Barnett
 * 2015). The emptiest window between their means is then compared with the fullest on each side, as
 * counts of a Poisson process, and the weaker side decides.
 *
 * A curved shape also shows a valley in projection. So each side must be convex: its Gaussian's
 * entropy may exceed that of its own density by little more than a uniform disc's does. */
#include "hierarchy/valley.h"

#include "core/sort.h"
#include "eigen/dense.h"

static const double MOST_EXCESS_ENTROPY = 0.4;

typedef struct moments {
    double mean[MOST_GAUSSIAN_COLUMNS];
    double scatter[MOST_GAUSSIAN_COLUMNS * MOST_GAUSSIAN_COLUMNS];
} moments;

int64_t valley_workspace(const cell_graph *cells)
{
    int64_t d = cells->traits.columns;
    return MOST_VALLEY_POINTS + (suits_gaussians(cells) ? MOST_VALLEY_POINTS * d : 3 * d);
}

static void measure_side(const cell_graph *cells, const valley_side *side, double *rows,
                         moments *out)
{
    int64_t d = cells->traits.columns;
    memset(out->mean, 0, sizeof out->mean);
    memset(out->scatter, 0, (size_t)(d * d) * sizeof(double));
    for (int64_t i = 0; i < side->count; i++) {
        read_centered(cells, cells->sample->points, side->points[i], rows + i * d);
        for (int64_t j = 0; j < d; j++)
            out->mean[j] += rows[i * d + j];
    }
    for (int64_t j = 0; j < d; j++)
        out->mean[j] /= (double)side->count;
    for (int64_t i = 0; i < side->count; i++)
        add_scatter(out->scatter, rows + i * d, out->mean, 1, d);
}

static bool is_convex(const spectral_context *ctx, const cell_graph *cells, const valley_side *side,
                      const moments *sums)
{
    int64_t d = cells->traits.columns;
    double covariance[COUNT_OF(sums->scatter)];
    for (int64_t i = 0; i < d * d; i++)
        covariance[i] = sums->scatter[i] / (double)(side->count - 1);
    double spacing = 0;
    for (int64_t i = 0; i < side->count; i++)
        spacing += cells->sample->near_spacing[side->points[i]] / (double)side->count;
    double entropy =
        factor_covariance(ctx, covariance, d, 1e-12) + (double)d * 0.5 * log(2 * M_PI * M_E);
    entropy += unresolved_entropy(covariance, d, spacing);
    return !(entropy - neighbor_entropy(spacing, side->vertices, d) > MOST_EXCESS_ENTROPY);
}

/* `inside` points in the length `wide`, against `peak` points in `narrow`. */
static double poisson_ratio(double inside, double wide, double peak, double narrow)
{
    if (inside * narrow >= peak * wide)
        return 0;
    double rate = (inside + peak) / (wide + narrow);
    return inside * log(inside / (wide * rate)) +
           peak * log(peak / (MAX(narrow, 1e-6 * wide) * rate));
}

/* The shortest window of `span` steps among the positions `first` to `last`. */
static double fullest_window(const double *sorted, int64_t first, int64_t last, int64_t span)
{
    double shortest = INFINITY;
    for (int64_t i = first; i + span <= last; i++)
        shortest = MIN(shortest, sorted[i + span] - sorted[i]);
    return shortest;
}

/* The first side's mean is at 0, and the second's at `end`. */
static double deepest_valley(const cell_graph *cells, const double *sorted,
                             const valley_side sides[2], double end)
{
    int64_t count = sides[0].count + sides[1].count;
    int64_t first = 0;
    int64_t last = count - 1;
    while (first < last && sorted[first] < 0)
        first++;
    while (last > first && sorted[last - 1] >= end)
        last--;
    double best = 0;
    for (int64_t span = 1; 2 * span <= MIN(sides[0].count, sides[1].count); span += 1 + span / 2) {
        int64_t at = first;
        for (int64_t i = first; i + span <= last; i++)
            at = sorted[i + span] - sorted[i] > sorted[at + span] - sorted[at] ? i : at;
        if (at + span > last)
            break;
        double ratio = INFINITY;
        for (int side = 0; side < 2; side++) {
            int64_t peak = MAX(2, sides[side].count / 2);
            double narrow = side ? fullest_window(sorted, at + span, count - 1, peak)
                                 : fullest_window(sorted, 0, at, peak);
            double own = poisson_ratio((double)span - 0.5, sorted[at + span] - sorted[at],
                                       (double)peak, narrow);
            ratio = MIN(ratio, own);
        }
        /* Chance has more windows to try the shorter they are, and more directions with each
         * column. */
        double windows = cells->traits.vertices * (double)count /
                         (sides[0].vertices + sides[1].vertices) / (double)span;
        double chance = 2.5 + 0.8 * log(windows) +
                        (suits_gaussians(cells) ? 0.4 * (double)cells->traits.columns : -2);
        best = MAX(best, ratio / (chance * chance_share(&cells->traits, 0.5)));
    }
    return best;
}

/* Each projection writes the points' positions, and returns that of the second side's mean, or NaN
 * if it does not apply. */
static double project_on_discriminant(const spectral_context *ctx, const cell_graph *cells,
                                      const valley_side sides[2], double *workspace)
{
    int64_t d = cells->traits.columns;
    int64_t count = sides[0].count + sides[1].count;
    double *rows = workspace + MOST_VALLEY_POINTS;
    moments sums[2];
    for (int side = 0; side < 2; side++) {
        measure_side(cells, &sides[side], rows + side * sides[0].count * d, &sums[side]);
        if (!is_convex(ctx, cells, &sides[side], &sums[side]))
            return NAN;
    }

    /* The fewer points there are for each column, the more the direction is that of the means. */
    double *pooled = sums[0].scatter;
    double direction[MOST_GAUSSIAN_COLUMNS];
    for (int64_t i = 0; i < d * d; i++)
        pooled[i] += sums[1].scatter[i];
    for (int64_t j = 0; j < d; j++)
        direction[j] = sums[1].mean[j] - sums[0].mean[j];
    if (isnan(factor_covariance(ctx, pooled, d, (double)d / (double)count)))
        return NAN;
    dense_cholesky_solve(ctx, pooled, d, d, direction);

    double end = 0;
    for (int64_t j = 0; j < d; j++)
        end += direction[j] * (sums[1].mean[j] - sums[0].mean[j]);
    for (int64_t i = 0; i < count; i++) {
        workspace[i] = 0;
        for (int64_t j = 0; j < d; j++)
            workspace[i] += direction[j] * (rows[i * d + j] - sums[0].mean[j]);
    }
    return end;
}

/* In many columns a point would pull the line through the means towards itself, so each is
 * projected onto the line of the others. */
static double project_on_means(const cell_graph *cells, const valley_side sides[2],
                               double *workspace)
{
    int64_t d = cells->traits.columns;
    double *restrict x = workspace + MOST_VALLEY_POINTS;
    double *restrict means = x + d;
    memset(means, 0, (size_t)(2 * d) * sizeof *means);
    for (int side = 0; side < 2; side++)
        for (int64_t i = 0; i < sides[side].count; i++) {
            read_centered(cells, cells->sample->points, sides[side].points[i], x);
            for (int64_t j = 0; j < d; j++)
                means[side * d + j] += x[j] * (1 / (double)sides[side].count);
        }
    double centers[2] = {0, 0};
    double *position = workspace;
    for (int side = 0; side < 2; side++) {
        double count = (double)sides[side].count;
        double stretch = count / (count - 1);
        for (int64_t i = 0; i < sides[side].count; i++) {
            read_centered(cells, cells->sample->points, sides[side].points[i], x);
            /* The difference of the squared distances to the two means, each less its sampling
             * error. */
            double own = 0;
            double other = 0;
            for (int64_t j = 0; j < d; j++) {
                own += (x[j] - means[side * d + j]) * (x[j] - means[side * d + j]);
                other += (x[j] - means[!side * d + j]) * (x[j] - means[!side * d + j]);
            }
            double far = (double)sides[!side].count;
            *position = (own * stretch - other * far / (far + 1)) * (side ? -1 : 1);
            centers[side] += *position++ / count;
        }
    }
    for (double *each = workspace; each < position; each++)
        *each -= centers[0];
    return centers[1] - centers[0];
}

double valley_evidence(const spectral_context *ctx, const cell_graph *cells,
                       const valley_side sides[2], double *workspace)
{
    if (sides[0].count < 3 || sides[1].count < 3)
        return 0;
    double end = suits_gaussians(cells) ? project_on_discriminant(ctx, cells, sides, workspace)
                                        : project_on_means(cells, sides, workspace);
    if (!(isfinite(end) && end > 0))
        return 0;
    sort_double(workspace, sides[0].count + sides[1].count);
    return deepest_valley(cells, workspace, sides, end);
}
