/* The ways to store a graph, and the steps that every constructor shares.
 *
 * A constructor creates a graph, gives it a form, and finishes it, which adds the degrees and the
 * components. An unfinished graph can already be read row by row, as the source of another. */
#ifndef GRAPH_FORM_H
#define GRAPH_FORM_H

#include "graph/graph.h"
#include "kernels/strips.h"

typedef struct graph_form {
    int32_t id;
    spectral_status (*multiply)(spectral_context *ctx, const spectral_graph *graph, const block *x,
                                const block *y);
    /* Writes a row's n weights, from a task. The sparse form has none. */
    void (*read_row)(const spectral_graph *graph, int64_t row, double *weights);
    /* Adds to zeroed degrees. */
    spectral_status (*sum_degrees)(spectral_context *ctx, const spectral_graph *graph,
                                   double *degree);
    /* The first step of finding components: joins the ends of some edges that are cheap to find and
     * not weak. */
    spectral_status (*join_some)(spectral_context *ctx, const spectral_graph *graph, double share,
                                 int32_t *parent);
    /* Gives `part`, which has its masses and its similarity, the edges among `vertices`. */
    spectral_status (*select)(spectral_context *ctx, const spectral_graph *graph,
                              const int32_t *vertices, spectral_graph *part);
    /* For the forms in graph/tiles.h: writes a strip of weights as `type`, with that type's
     * kernels. */
    void (*read_strip)(const spectral_graph *graph, strip_place place,
                       const typed_strip_kernels *kernels, spectral_type type, void *strip);
} graph_form;

/* A graph with no form yet. If `mass` is not NULL, it copies the masses of `rows`, or with NULL the
 * first n. */
spectral_status graph_create(spectral_context *ctx, int64_t n, const double *mass,
                             const int32_t *rows, spectral_graph **out);

/* The same with the masses, the similarity and the type of `count` vertices of `source`. */
spectral_status graph_create_like(spectral_context *ctx, const spectral_graph *source,
                                  const int32_t *vertices, int64_t count, spectral_graph **out);

/* Gives a graph the ids, if there are any, of the listed vertices or of all. */
spectral_status graph_copy_ids(spectral_graph *graph, const int64_t *ids, const int32_t *vertices);

/* Sets the totals that follow from the degrees and the masses. */
void graph_summarize(spectral_graph *graph);

spectral_status graph_finish(spectral_context *ctx, spectral_graph *graph);

/* Ends a constructor: changes the form if the options ask, finishes, and takes notes. */
spectral_status graph_deliver(spectral_context *ctx, spectral_graph *graph,
                              const spectral_options *options, spectral_graph **out);

/* The type for weights from `least` to `greatest` that come from data of the type `source`. */
spectral_type choose_weight_type(spectral_context *ctx, const spectral_options *options,
                                 spectral_type source, double least, double greatest);

/* The same for a graph whose similarities are at most `greatest`, and which has its masses. */
spectral_type choose_similarity_type(spectral_context *ctx, const spectral_options *options,
                                     spectral_type source, const spectral_graph *graph,
                                     double greatest);

/* A choice that is left to the library has the value `fallback`. */
static inline int32_t choice_or(spectral_context *ctx, const spectral_options *options,
                                spectral_option key, int32_t fallback)
{
    int32_t value = (int32_t)option_int(ctx, options, key);
    return value ? value : fallback;
}

static inline double pair_mass(const spectral_graph *graph, int64_t a, int64_t b)
{
    return graph->mass ? graph->mass[a] * graph->mass[b] : 1;
}

static inline bool is_weak(const spectral_graph *graph, int64_t a, int64_t b, double weight,
                           double share)
{
    return share > 0 && weight < share * MIN(graph->degree[a], graph->degree[b]);
}

/* Applies the option "negatives". A rejected value stays negative. */
static inline double apply_negatives(double value, int32_t policy)
{
    if (value >= 0 || policy == SPECTRAL_NEGATIVES_REJECT)
        return value;
    return policy == SPECTRAL_NEGATIVES_ABSOLUTE ? -value : 0;
}

/* The mean, unless the policy asks for the max or the min. */
static inline double apply_asymmetry(double a, double b, int32_t policy)
{
    double lesser = MIN(a, b);
    double greater = MAX(a, b);
    return policy == SPECTRAL_ASYMMETRY_MAX   ? greater
           : policy == SPECTRAL_ASYMMETRY_MIN ? lesser
                                              : lesser + (greater - lesser) / 2;
}

#define NEGATIVES_ADVICE "set the option \"negatives\" to clamp or absolute"

/* The dense form. It shares a matrix that is exactly symmetric, and ignores its diagonal. */
void graph_set_dense(spectral_graph *graph, const spectral_matrix *weights);

/* The first checks that an n x n matrix fits in memory. The second also allocates it. */
spectral_status require_dense_weights(spectral_context *ctx, int64_t n, spectral_type type);
spectral_status allocate_dense_weights(spectral_context *ctx, int64_t n, spectral_type type,
                                       spectral_matrix **out);

/* The factored form, for the products of rows without negative values, times the masses. */
spectral_status graph_set_factored(spectral_context *ctx, spectral_graph *graph,
                                   const spectral_matrix *rows);

/* The implicit form, for the graph's similarity between dense points; a cosine needs unit rows. */
spectral_status graph_set_implicit(spectral_context *ctx, spectral_graph *graph,
                                   const spectral_matrix *points);

#endif
