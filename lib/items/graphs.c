/* The graphs of questions that are tried, and their clusters. */
#include "core/sort.h"
#include "eigen/dense.h"
#include "items/items.h"

/* A sparse graph keeps a third or a sixth of the pairs. */
enum { DENSER_SHARE = 3, SPARSER_SHARE = 6, LEAST_NEIGHBORS = 3 };

static void add_graph(candidates *list, graph_choice graph)
{
    const graph_choice *last = &list->graph[MAX(list->graphs - 1, 0)];
    if (!list->graphs || last->kind != graph.kind || last->neighbors != graph.neighbors ||
        last->epsilon != graph.epsilon)
        list->graph[list->graphs++] = graph;
}

spectral_status list_graphs(const exam *paper, const likeness *whole,
                            const spectral_options *options, candidates *list)
{
    spectral_context *ctx = paper->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t p = paper->questions;
    double *sorted = pool_copy(&scratch, whole->similarity, p * p, sizeof *sorted);
    if (!sorted)
        return SPECTRAL_ERR_MEMORY;
    int32_t kind = (int32_t)option_int(ctx, options, SPECTRAL_OPT_GRAPH);
    if (!kind && option_is_set(options, SPECTRAL_OPT_NEIGHBORS))
        kind = SPECTRAL_GRAPH_KNN;
    if (!kind && option_is_set(options, SPECTRAL_OPT_EPSILON))
        kind = SPECTRAL_GRAPH_EPSILON;

    if (!kind || kind == SPECTRAL_GRAPH_FULL)
        add_graph(list, (graph_choice){.kind = SPECTRAL_GRAPH_FULL});
    bool by_count = !kind || kind == SPECTRAL_GRAPH_KNN || kind == SPECTRAL_GRAPH_MUTUAL;
    for (int share = DENSER_SHARE; by_count && share <= SPARSER_SHARE; share *= 2) {
        int64_t given = option_int(ctx, options, SPECTRAL_OPT_NEIGHBORS);
        add_graph(list,
                  (graph_choice){kind ? kind : SPECTRAL_GRAPH_KNN,
                                 .neighbors = given ? given : MAX(p / share, LEAST_NEIGHBORS)});
    }
    bool by_threshold = !kind || kind == SPECTRAL_GRAPH_EPSILON;
    for (int share = DENSER_SHARE; by_threshold && share <= SPARSER_SHARE; share *= 2) {
        double given = option_real(ctx, options, SPECTRAL_OPT_EPSILON);
        int64_t nth = p * p - p * (p - 1) / share;
        select_double(sorted, p * p, nth);
        add_graph(list, (graph_choice){SPECTRAL_GRAPH_EPSILON,
                                       .epsilon = isnan(given) ? sorted[nth] : given});
    }
    return SPECTRAL_OK;
}

/* The held-out error favours few clusters, as a mean over few questions is noisy. But each clear
 * topic lifts one eigenvalue of the normalized similarities, so their count shows as a gap that is
 * wider by far than any other, and than sampling could make it. */
spectral_status find_clear_count(const exam *paper, const likeness *whole, candidates *list)
{
    static const double CLEAR_RATIO = 2.5;
    int64_t p = paper->questions;
    int64_t most = MIN(list->least_count + list->counts - 1, p - 1);
    if (list->counts == 1)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(paper->ctx);
    double *matrix = pool_array(&scratch, p * p, sizeof *matrix);
    double *degree = pool_zeros(&scratch, p, sizeof *degree);
    double *values = pool_array(&scratch, p, sizeof *values);
    if (!matrix || !degree || !values)
        return SPECTRAL_ERR_MEMORY;
    double total = 0;
    for (int64_t e = 0; e < p * p; e++) {
        degree[e / p] += whole->similarity[e];
        total += whole->similarity[e];
    }
    for (int64_t e = 0; e < p * p; e++)
        matrix[e] = -whole->similarity[e] / MAX(sqrt(degree[e / p]) * sqrt(degree[e % p]), DBL_MIN);
    spectral_status status = dense_eigenvalues(paper->ctx, matrix, p, p, most + 1, values);
    if (status)
        return status;

    int64_t count = 0;
    double widest = 0;
    double next = 0;
    for (int64_t k = 2; k <= most; k++) {
        double gap = values[k] - values[k - 1];
        next = MAX(next, MIN(gap, widest));
        count = gap > widest ? k : count;
        widest = MAX(widest, gap);
    }
    /* The spectral radius of the correlations' errors, over the mean degree. */
    double overlap = (double)paper->students * paper->answered * paper->answered;
    double noise = 2 * sqrt((double)p / overlap) * (double)p / MAX(total, DBL_MIN);
    if (count >= list->least_count && widest > MAX(CLEAR_RATIO * next, noise))
        list->clear_count = count;
    return SPECTRAL_OK;
}

static spectral_status build_graph(const exam *paper, const likeness *among,
                                   const int32_t *questions, int64_t count, graph_choice choice,
                                   spectral_graph **out)
{
    spectral_context *ctx = paper->ctx;
    OWNED spectral_matrix *weights = NULL;
    OWNED spectral_graph *full = NULL;
    spectral_status status = matrix_allocate(ctx, count, count, SPECTRAL_FLOAT64, &weights);
    if (status)
        return status;
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < count; j++)
            ((double *)weights->values)[i * count + j] =
                among->similarity[questions[i] * paper->questions + questions[j]];
    if ((status = matrix_inspect(ctx, weights, false)))
        return status;
    if (choice.kind == SPECTRAL_GRAPH_FULL)
        return spectral_graph_from_matrix(ctx, weights, NULL, out);
    spectral_options sparse = options_derive(NULL);
    option_force(&sparse, SPECTRAL_OPT_GRAPH, choice.kind);
    option_force(&sparse, SPECTRAL_OPT_CONNECT, 1);
    if (choice.neighbors)
        option_force(&sparse, SPECTRAL_OPT_NEIGHBORS, (double)choice.neighbors);
    else
        option_force(&sparse, SPECTRAL_OPT_EPSILON, choice.epsilon);
    status = spectral_graph_from_matrix(ctx, weights, NULL, &full);
    return status ? status : spectral_graph_sparsify(ctx, full, &sparse, out);
}

spectral_status cluster_questions(const exam *paper, const likeness *among,
                                  const int32_t *questions, int64_t count, graph_choice graph,
                                  int64_t least, int64_t most, const spectral_options *options,
                                  int32_t *labels)
{
    spectral_context *ctx = paper->ctx;
    OWNED spectral_graph *built = NULL;
    spectral_options plain = options_derive(NULL);
    option_force(&plain, SPECTRAL_OPT_SEED, (double)option_int(ctx, options, SPECTRAL_OPT_SEED));
    /* Every question has many partners, so there is nothing for regularization to mend. */
    option_force(&plain, SPECTRAL_OPT_LAPLACIAN, SPECTRAL_LAPLACIAN_NORMALIZED);
    mute_begin(ctx);
    spectral_status status = build_graph(paper, among, questions, count, graph, &built);
    /* Each count gets a fit of its own, as the chosen one will. Cuts of one fit are nested, and
     * predict worse. */
    for (int64_t k = least; !status && k <= most; k++, labels += paper->questions) {
        OWNED spectral_clustering *clustering = NULL;
        status = spectral_cluster_graph(ctx, built, MIN(k, count), &plain, &clustering);
        for (int64_t i = 0; !status && i < count; i++)
            labels[questions[i]] = spectral_clustering_labels(clustering)[i];
    }
    mute_end(ctx);
    return status;
}
