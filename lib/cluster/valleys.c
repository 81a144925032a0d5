/* Telling a border between clusters from a gap that chance has left. A graph of neighbours cannot:
 * it hides the density, and where few points lie across a shape, as on a line or in a small sample,
 * some cut is always thin. So two clusters are projected onto the line through their centres, and
 * the points that are missing between them are counted. */
#include "cluster/count.h"
#include "core/disjoint_sets.h"
#include "metrics/labels.h"

enum { SAMPLE_VALUES = 1 << 19, FEWEST_ROWS = 256, MOST_ROWS = 1 << 14 };
/* Each cluster is set against this many of the nearest. A density needs this many steps. */
enum { NEAREST = 2, FEWEST_STEPS = 4 };
/* Among m points without clusters, the log-likelihood of the deepest valley is about ln m, and is
 * this much more in one draw of a hundred or two. */
static const double BEYOND_CHANCE = 5;
/* The halves of any one shape have their centres more than this many deviations apart. Clusters
 * that are closer interlock, and their projections tell nothing. */
static const double LEAST_DEVIATIONS = 2;

typedef struct tag {
    int32_t label;
    int32_t component;
} tag;

typedef struct cloud {
    spectral_matrix *points; /* doubles, no longer than the root of their number of columns */
    const tag *tags;
    double rows_each;   /* how many rows a point stands for */
    bool of_components; /* the clusters are just the components */
    double log_evidence;
    int64_t *starts;
    int32_t *members;
    double *centers;
    double *scatter; /* each cluster's sum of squared distances to its centre */
    double *shadow;  /* room for the projections */
    double *axis;
} cloud;

static double dot(const double *x, const double *y, int64_t count)
{
    double sum = 0;
    for (int64_t j = 0; j < count; j++)
        sum += x[j] * y[j];
    return sum;
}

static double squared_distance(const double *x, const double *y, int64_t count)
{
    double sum = 0;
    for (int64_t j = 0; j < count; j++)
        sum += (x[j] - y[j]) * (x[j] - y[j]);
    return sum;
}

/* Takes vertices at even steps of their mass, so that one with copies comes up as often. */
static spectral_status draw_points(pool *owner, const solution *solved, const int32_t *labels,
                                   cloud *sample)
{
    const subject *of = solved->of;
    const spectral_graph *core = solved->laplacian->graph;
    double rows = MAX(core->total_mass, (double)graph_total(core));
    int64_t most = CLAMP(SAMPLE_VALUES / of->points->columns, FEWEST_ROWS, MOST_ROWS);
    most = (int64_t)MIN((double)most, rows);
    sample->rows_each = rows / (double)most;
    double step = sample->rows_each * core->total_mass / rows;
    int32_t *chosen = pool_array(owner, most + 1, sizeof *chosen);
    tag *tags = pool_array(owner, most + 1, sizeof *tags);
    if (!chosen || !tags)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = 0;
    double passed = 0.5;
    for (int32_t vertex = 0; vertex < of->graph->n; vertex++) {
        int32_t inner = solved->place ? solved->place[vertex] : vertex;
        if (inner < 0 || labels[inner] < 0)
            continue;
        passed += vertex_mass(core, inner) / step;
        for (; (double)(count + 1) <= passed && count <= most; count++) {
            chosen[count] = of->point ? of->point[vertex] : vertex;
            tags[count] = (tag){labels[inner], core->component[inner]};
        }
    }
    spectral_status status = matrix_select_rows(owner->ctx, of->points, chosen, count,
                                                SPECTRAL_FLOAT64, &sample->points);
    if (status || (status = shard_join_rows(owner->ctx, core->shard, &sample->points)) ||
        (status = matrix_inspect(owner->ctx, sample->points, false)))
        return status;
    sample->tags = shard_join(owner, core->shard, tags, &count, sizeof *tags);
    return sample->tags ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static void scale_points(const spectral_matrix *points, spectral_metric metric)
{
    for (int64_t row = 0; row < points->rows; row++) {
        double *x = row_values(points, row);
        for (int64_t j = 0; j < points->columns; j++)
            x[j] /= MAX(points->largest, DBL_MIN);
        double length = metric == SPECTRAL_METRIC_COSINE ? sqrt(dot(x, x, points->columns)) : 0;
        for (int64_t j = 0; length > 0 && j < points->columns; j++)
            x[j] /= length;
    }
}

static spectral_status measure_clusters(pool *owner, int64_t k, cloud *sample)
{
    int64_t rows = sample->points->rows;
    int64_t columns = sample->points->columns;
    int32_t *labels = pool_array(owner, rows, sizeof *labels);
    sample->starts = pool_array(owner, k + 1, sizeof(int64_t));
    sample->members = pool_array(owner, rows, sizeof(int32_t));
    sample->centers = pool_zeros(owner, (k + 1) * columns + k + rows, sizeof(double));
    if (!labels || !sample->starts || !sample->members || !sample->centers)
        return SPECTRAL_ERR_MEMORY;
    sample->axis = sample->centers + k * columns;
    sample->scatter = sample->axis + columns;
    sample->shadow = sample->scatter + k;
    for (int64_t row = 0; row < rows; row++)
        labels[row] = sample->tags[row].label;
    labels_group(labels, rows, k, sample->starts, sample->members);
    for (int64_t row = 0; row < rows; row++) {
        const double *x = row_values(sample->points, row);
        double share = 1 / (double)(sample->starts[labels[row] + 1] - sample->starts[labels[row]]);
        for (int64_t j = 0; j < columns; j++)
            sample->centers[labels[row] * columns + j] += share * x[j];
    }
    for (int64_t row = 0; row < rows; row++)
        sample->scatter[labels[row]] += squared_distance(
            row_values(sample->points, row), sample->centers + labels[row] * columns, columns);
    return SPECTRAL_OK;
}

/* The shortest run of half of a cluster's sorted projections. */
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

/* Of the projections, the `left` first are one cluster's and the `right` next the other's. */
static double deepest_valley(double *shadow, int64_t left, int64_t right)
{
    sort_double(shadow, left);
    sort_double(shadow + left, right);
    peak a = find_peak(shadow, left);
    peak b = find_peak(shadow + left, right);
    /* A valley must be lower than both peaks, so the flanks are as the lesser of them. */
    double many = 2 * MIN(a.steps, b.steps);
    double flanks = many * MAX(a.width / a.steps, b.width / b.steps);
    sort_double(shadow, left + right);
    int64_t first = left - 1;
    int64_t last = left;
    while (first > 0 && shadow[first - 1] >= a.middle)
        first--;
    while (last + 1 < left + right && shadow[last + 1] <= b.middle)
        last++;
    double deepest = 0;
    for (int64_t steps = 1; steps <= last - first; steps += MAX(steps / 2, 1)) {
        double width = 0;
        for (int64_t i = first; i + steps <= last; i++)
            width = MAX(width, shadow[i + steps] - shadow[i]);
        deepest =
            MAX(deepest, valley_likelihood((double)(steps - 1), many, width / (width + flanks)));
    }
    return deepest;
}

/* Projects a cluster onto the axis, and returns its sum of squares along that. */
static double cast_shadow(const cloud *sample, int64_t cluster, double *shadow)
{
    int64_t columns = sample->points->columns;
    double center = dot(sample->centers + cluster * columns, sample->axis, columns);
    double squares = 0;
    for (int64_t i = sample->starts[cluster]; i < sample->starts[cluster + 1]; i++, shadow++) {
        *shadow = dot(row_values(sample->points, sample->members[i]), sample->axis, columns);
        squares += (*shadow - center) * (*shadow - center);
    }
    return squares;
}

static int32_t component_of(const cloud *sample, int64_t cluster)
{
    return sample->tags[sample->members[sample->starts[cluster]]].component;
}

static bool is_chance_border(const cloud *sample, int64_t a, int64_t b)
{
    int64_t columns = sample->points->columns;
    int64_t left = sample->starts[a + 1] - sample->starts[a];
    int64_t right = sample->starts[b + 1] - sample->starts[b];
    const double *from = sample->centers + a * columns;
    const double *to = sample->centers + b * columns;
    double apart = sqrt(squared_distance(from, to, columns));
    if (MIN(left, right) < 2 || apart == 0 ||
        (!sample->of_components && component_of(sample, a) != component_of(sample, b)))
        return false;
    for (int64_t j = 0; j < columns; j++)
        sample->axis[j] = (to[j] - from[j]) / apart;
    double along =
        cast_shadow(sample, a, sample->shadow) + cast_shadow(sample, b, sample->shadow + left);
    if (along == 0 || apart < LEAST_DEVIATIONS * sqrt(along / (double)(left + right)))
        return false;
    /* The graph's word counts once for each point that lies abreast along the border. */
    double across = MAX(sample->scatter[a] + sample->scatter[b] - along, 0);
    double abreast = sqrt(sample->rows_each * (double)MIN(left, right) * across / (2 * along));
    double missing = log((double)(left + right)) + BEYOND_CHANCE - abreast * sample->log_evidence;
    return missing > 0 && !(sample->of_components && abreast > 1) &&
           deepest_valley(sample->shadow, left, right) < missing;
}

static void join_by_chance(const cloud *sample, int32_t k, int32_t cluster, ranked *others,
                           int32_t *parent)
{
    int64_t columns = sample->points->columns;
    int64_t count = 0;
    for (int64_t other = 0; other < k; other++)
        if (other != cluster && sample->starts[other + 1] > sample->starts[other])
            others[count++] = (ranked){squared_distance(sample->centers + cluster * columns,
                                                        sample->centers + other * columns, columns),
                                       other};
    sort_ranked(others, count);
    for (int64_t i = 0; i < MIN(count, NEAREST); i++)
        if (is_chance_border(sample, cluster, others[i].index))
            sets_join(parent, cluster, (int32_t)others[i].index);
}

spectral_status count_beyond_chance(spectral_context *ctx, const solution *solved,
                                    const int32_t *labels, int64_t k, double log_evidence,
                                    int64_t *count)
{
    *count = k;
    if (!solved->of->points || solved->of->points->start)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    ranked *others = pool_array(&scratch, k, sizeof *others);
    int32_t *parent = pool_array(&scratch, k, sizeof *parent);
    if (!others || !parent)
        return SPECTRAL_ERR_MEMORY;
    cloud sample = {.of_components = k == solved->laplacian->graph->component_count,
                    .log_evidence = log_evidence};
    spectral_status status = draw_points(&scratch, solved, labels, &sample);
    OWNED spectral_matrix *points = sample.points;
    if (status)
        return status;
    scale_points(points, solved->of->metric);
    status = measure_clusters(&scratch, k, &sample);
    for (int32_t cluster = 0; cluster < k; cluster++)
        parent[cluster] = cluster;
    for (int32_t cluster = 0; !status && cluster < k && !(status = checkpoint(ctx)); cluster++)
        join_by_chance(&sample, (int32_t)k, cluster, others, parent);
    for (int32_t cluster = 0; cluster < k; cluster++)
        *count -= parent[cluster] != cluster;
    return status;
}
