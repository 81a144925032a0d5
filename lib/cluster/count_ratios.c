/* The count of a graph that follows a shape, where clusters show as a jump of the eigenvalues by a
 * large factor, and meet at necks. */
#include "cluster/count.h"

/* What a blob, a square or a cube shows without any clusters: a ratio of neighbouring eigenvalues
 * below the first figure, and a thinness near the second. Chance adds to that about the third
 * figure over the root of n. */
static const double CLEAR_RATIO = 2.5;
static const double SMOOTH_THINNESS = 3;
static const double CHANCE = 3.5;
/* A conductance below this over the root of n is as good as none. */
static const double THINNEST = 0.02;
/* A cut that is this much thinner than a smooth shape's is not arbitrary. */
static const double THIN = 2;
/* Fewer rows than this show no valley. */
enum { ROWS_IN_MODE = 30 };
enum { FINALISTS = 5, ROOM = 10, BULK_GROWTH = 100 };
/* Evidence past this leaves no doubt. */
static const double CERTAIN = 10;
/* The evidence of a count with a border that chance may have made. */
static const double DOUBTFUL = 0.5;
/* Eigenvalues below this, and below the second figure over n, all mean "as good as separate". */
static const double NEAR_ZERO = 1e-5;
static const double NEAR_ZERO_TIMES_ROWS = 0.01;

/* The kth eigenvalue and the next, or bounds on them. */
typedef struct jump {
    int64_t k;
    double from;
    double to;
} jump;

static jump jump_at(const solution *solved, int64_t k)
{
    const double *values = solved->pairs->values;
    return k < 2 || k >= solved->pairs->count ? (jump){0} : (jump){k, values[k - 1], values[k]};
}

/* The lowest eigenvalues of a shape without clusters grow like a power of k, so early jumps count
 * for less. */
static double ratio_evidence(const solution *solved, jump at)
{
    const spectral_laplacian *laplacian = solved->laplacian;
    if (!at.k)
        return 0;
    double unit = laplacian_is_normalized(laplacian) ? 1 : laplacian->op.upper_bound / 2;
    double rows = (double)graph_total(laplacian->graph);
    double zero = MAX(unit * MIN(NEAR_ZERO, NEAR_ZERO_TIMES_ROWS / rows), DBL_MIN);
    bool on_a_line = solved->of->points && solved->of->points->columns == 1;
    double growth = pow((double)at.k / (double)(at.k - 1), on_a_line ? 2 : 0.5);
    return (at.to + zero) / (at.from + zero) / (growth * CLEAR_RATIO);
}

static bool has_necks(const solution *solved)
{
    return solved->plan->mesh_like && solved->laplacian->graph->edges.start &&
           laplacian_is_normalized(solved->laplacian);
}

/* A smooth shape that is cut in pieces loses about the root of its eigenvalue at each border, as
 * in Cheeger's inequality. True clusters meet at necks, and lose far less. */
static double thinness_of(const solution *solved, jump at, double conductance)
{
    double root = sqrt((double)graph_total(solved->laplacian->graph));
    return sqrt(at.to) / (conductance + THINNEST / root) / SMOOTH_THINNESS;
}

static double neck_evidence(const solution *solved, jump at, double conductance)
{
    double root = sqrt((double)graph_total(solved->laplacian->graph));
    return ratio_evidence(solved, at) * sqrt(thinness_of(solved, at, conductance)) /
           (1 + CHANCE / root);
}

/* What a count can hope for before it has labels. Their conductance is below the kth eigenvalue
 * only if the vectors are all but constant on the clusters, and then the ratio alone is large. */
static double hoped_evidence(const solution *solved, jump at)
{
    return neck_evidence(solved, at, at.from);
}

spectral_status shape_evidence(spectral_context *ctx, const solution *solved, int64_t k,
                               const int32_t *labels, double *evidence)
{
    const spectral_graph *graph = solved->laplacian->graph;
    jump at = jump_at(solved, k);
    *evidence = has_necks(solved) ? neck_evidence(solved, at, 0) : ratio_evidence(solved, at);
    if (!has_necks(solved) || k <= graph->component_count || *evidence == 0)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *filled = pool_array(&scratch, graph->n, sizeof *filled);
    int32_t *made = labels ? NULL : pool_array(&scratch, graph->n, sizeof *made);
    if (!filled || !(labels = labels ? labels : made))
        return SPECTRAL_ERR_MEMORY;
    mute_begin(ctx);
    spectral_status status = made ? label_vertices(ctx, solved, k, made, NULL, NULL) : SPECTRAL_OK;
    mute_end(ctx);
    for (int64_t vertex = 0; !status && vertex < graph->n; vertex++)
        filled[vertex] = MAX(labels[vertex], 0);
    cut_scores scores;
    if (status || (status = graph_cut_scores(ctx, graph, filled, k, &scores)))
        return status;
    *evidence = neck_evidence(solved, at, scores.conductance);
    if (!made)
        *evidence = MAX(*evidence, thinness_of(solved, at, scores.conductance) / THIN);
    int64_t real = k;
    double before_chance = *evidence * (1 + CHANCE / sqrt((double)graph_total(graph)));
    if (*evidence > 1)
        status = count_beyond_chance(ctx, solved, labels, k, log(before_chance), &real);
    *evidence = real < k ? DOUBTFUL : *evidence;
    return status;
}

/* Where clusters lie within clusters, several counts are beyond doubt, and the finest is best. One
 * cluster, or one for each component, holds unless the evidence for another count is over 1. */
static ranked standing(const solution *solved, int64_t k, double evidence)
{
    bool fallback = k == 1 || k == solved->laplacian->graph->component_count;
    return (ranked){-MAX(evidence > CERTAIN ? CERTAIN + (double)k : evidence, fallback), k};
}

/* The most that a count past the window could show. The spare eigenvalues tell of the next ones,
 * and after those a jump can lead no higher than the spectrum's mean, which is 1. */
static double evidence_beyond(const solution *solved, int64_t most)
{
    const spectral_eigenpairs *pairs = solved->pairs;
    double best = 0;
    for (int64_t k = MIN(most + 1, pairs->count); k <= pairs->count; k++) {
        jump at = {MAX(k, 2), pairs->values[k - 1], k < pairs->count ? pairs->values[k] : 1};
        best = MAX(best, hoped_evidence(solved, at));
    }
    return best;
}

/* Eigenvalues that still climb by orders of magnitude after a count belong to further clusters.
 * And a small graph is cheap to solve again, so there only a sure count will do. */
static bool ends_the_search(const solution *solved, ranked best, int64_t most)
{
    const double *values = solved->pairs->values;
    if (!has_necks(solved))
        return best.key < -1;
    if (evidence_beyond(solved, most) < MIN(-best.key, CERTAIN))
        return true;
    if (best.key >= -1 || most >= solved->pairs->count ||
        values[most] > BULK_GROWTH * values[best.index])
        return false;
    return graph_total(solved->laplacian->graph) > SMALL_GRAPH ||
           (best.key < -CERTAIN && best.index + ROOM <= most);
}

static const ranked *find_count(const count_window *window, int64_t k)
{
    for (int64_t i = 0; i < window->candidates; i++)
        if (window->ranking[i].index == k)
            return window->ranking + i;
    return NULL;
}

/* Necks need labels, so they are weighed for the highest ratios alone, and only for a count that
 * could still win. */
spectral_status rank_by_ratio(spectral_context *ctx, const solution *solved,
                              const count_window *earlier, count_window *window)
{
    ranked *ranking = window->ranking;
    int64_t counts = window->most - window->least + 1;
    for (int64_t i = 0; i < counts; i++)
        ranking[i] = (ranked){-ratio_evidence(solved, jump_at(solved, window->least + i)),
                              window->least + i};
    sort_ranked(ranking, counts);
    ranked best = standing(solved, window->least, 0);
    for (int64_t i = 0; i < counts; i++) {
        int64_t k = ranking[i].index;
        const ranked *known = has_necks(solved) ? find_count(earlier, k) : NULL;
        double evidence = -ranking[i].key;
        if (has_necks(solved) && i >= FINALISTS && !known && standing(solved, k, 0).key == 0)
            continue;
        if (!known && has_necks(solved) && evidence > 0) {
            jump at = jump_at(solved, k);
            double most = hoped_evidence(solved, at);
            bool may_win = standing(solved, k, most).key < best.key;
            evidence = MIN(evidence, most);
            spectral_status status =
                may_win ? shape_evidence(ctx, solved, k, NULL, &evidence) : SPECTRAL_OK;
            if (status)
                return status;
        }
        ranked candidate = known ? *known : standing(solved, k, evidence);
        best = candidate.key < best.key ? candidate : best;
        ranking[window->candidates++] = candidate;
    }
    window->settled = ends_the_search(solved, best, window->most);
    note_text(ctx, "count_rule",
              has_necks(solved) ? "eigenvalue ratio and necks" : "eigenvalue ratio");
    return SPECTRAL_OK;
}

spectral_status rank_modes(spectral_context *ctx, const solution *solved, count_window *window)
{
    ranked *ranking = window->ranking;
    int64_t rows = graph_total(solved->laplacian->graph);
    int64_t cells = MIN(MIN(window->most, window->least + FIRST_WINDOW), rows / ROWS_IN_MODE);
    if (!has_necks(solved) || ranking[0].key < -CERTAIN || cells <= ranking[0].index)
        return SPECTRAL_OK;
    int64_t modes = 0;
    spectral_status status = count_modes(ctx, solved, cells, &modes);
    if (status || modes <= ranking[0].index)
        return status;
    int64_t place = 0;
    while (place < window->candidates && ranking[place].index != modes)
        place++;
    window->candidates += place == window->candidates;
    memmove(ranking + 1, ranking, (size_t)place * sizeof *ranking);
    ranking[0].index = modes;
    note_text(ctx, "count_rule", "valleys of density");
    return SPECTRAL_OK;
}
