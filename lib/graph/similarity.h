/* Turning distances into weights. */
#ifndef GRAPH_SIMILARITY_H
#define GRAPH_SIMILARITY_H

#include "graph/form.h"

static inline bool is_gaussian(int32_t kind)
{
    return kind == SPECTRAL_SIMILARITY_GAUSSIAN || kind == SPECTRAL_SIMILARITY_LOCAL;
}

static inline bool is_product(int32_t kind)
{
    return kind == SPECTRAL_SIMILARITY_COSINE || kind == SPECTRAL_SIMILARITY_DOT;
}

/* A cosine distance stands for the chord between the two unit vectors. */
static inline double chord(spectral_metric metric, double distance)
{
    return metric == SPECTRAL_METRIC_COSINE ? sqrt(2 * MAX(distance, 0)) : distance;
}

static inline double sigma_of(const similarity *rule, int64_t vertex)
{
    return rule->scale ? rule->scale[vertex] : rule->sigma;
}

/* Sets the graph's similarity from the options, with `kind` if they name none and set no sigma. The
 * adaptive one is made elsewhere, and so is refused. */
spectral_status read_similarity(spectral_context *ctx, const spectral_options *options,
                                int32_t kind, spectral_graph *graph);

/* Whether the similarity still lacks its sigma or its local scales. */
static inline bool needs_widths(const similarity *rule)
{
    return is_gaussian(rule->kind) && !rule->scale && !(rule->sigma > 0);
}

/* Sets those from the lists of nearest neighbours. */
spectral_status choose_widths(spectral_context *ctx, const spectral_neighbors *lists,
                              spectral_graph *graph);

/* The median distance to the last neighbour, or `fallback` if there is none. With `positive`,
 * distances of 0 are left out. */
spectral_status median_last_distance(spectral_context *ctx, const spectral_neighbors *lists,
                                     bool positive, double fallback, double *radius);

/* The similarity of two vertices at a distance in this metric, without their masses. */
double similarity_at(const similarity *rule, spectral_metric metric, int64_t a, int64_t b,
                     double distance);

/* Gives the graph the edges of lists, weighed by its similarity and its masses. */
spectral_status weigh_lists(spectral_context *ctx, const spectral_neighbors *lists, bool mutual,
                            spectral_graph *graph);

spectral_status refuse_negative_pair(spectral_context *ctx, int64_t a, int64_t b);

/* The unfinished dense graph with the similarity of `like`, for every pair in `distances`. */
spectral_status weigh_all_pairs(spectral_context *ctx, const spectral_graph *distances,
                                const spectral_graph *like, spectral_graph **out);

/* Fails if a finished graph had pairs to weigh, but its Gaussian left none of them an edge. */
spectral_status check_underflow(spectral_context *ctx, const spectral_graph *graph);

#endif
