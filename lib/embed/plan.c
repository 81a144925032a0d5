#include "embed/plan.h"

#include <spectral/cluster.h>
#include <spectral/kmeans.h>
#include <spectral/vectorizer.h>

enum { FEWEST_SPARE = 5 };

/* As multiples of the mean degree. */
static const double NETWORK_REGULARIZATION = 0.1;
static const double DOCUMENT_REGULARIZATION = 0.1;
enum { PRESET_RANK = 250, LEAST_SPARE = 3 };

typedef struct preset {
    int32_t laplacian;
    bool unit_rows;
    bool one_more;
    bool svd;
} preset;

static const preset presets[] = {
    [SPECTRAL_PRESET_CSC_B] = {SPECTRAL_LAPLACIAN_COMBINATORIAL, false, false, false},
    [SPECTRAL_PRESET_CSC_UR] = {SPECTRAL_LAPLACIAN_COMBINATORIAL, true, false, false},
    [SPECTRAL_PRESET_CSC_URDP] = {SPECTRAL_LAPLACIAN_COMBINATORIAL, true, true, false},
    [SPECTRAL_PRESET_CSC_KA] = {SPECTRAL_LAPLACIAN_KAMVAR, true, false, false},
    [SPECTRAL_PRESET_CSC_KADP] = {SPECTRAL_LAPLACIAN_KAMVAR, true, true, false},
    [SPECTRAL_PRESET_NSC_B] = {SPECTRAL_LAPLACIAN_NORMALIZED, false, false, false},
    [SPECTRAL_PRESET_NSC_UR] = {SPECTRAL_LAPLACIAN_NORMALIZED, true, false, false},
    [SPECTRAL_PRESET_NSC_URDP] = {SPECTRAL_LAPLACIAN_NORMALIZED, true, true, false},
    [SPECTRAL_PRESET_NSC_URSVD] = {SPECTRAL_LAPLACIAN_NORMALIZED, true, false, true},
    [SPECTRAL_PRESET_NSC_URSVDDP] = {SPECTRAL_LAPLACIAN_NORMALIZED, true, true, true}};

spectral_options options_under_preset(spectral_context *ctx, const spectral_options *options)
{
    spectral_options derived = options_derive(options);
    if (!option_is_set(options, SPECTRAL_OPT_PRESET))
        return derived;
    option_suggest(&derived, SPECTRAL_OPT_WEIGHTING, SPECTRAL_WEIGHTING_TF);
    option_suggest(&derived, SPECTRAL_OPT_SCALING, SPECTRAL_SCALING_NONE);
    if (presets[option_int(ctx, options, SPECTRAL_OPT_PRESET)].svd)
        option_suggest(&derived, SPECTRAL_OPT_SVD, PRESET_RANK);
    return derived;
}

static void follow_preset(spectral_context *ctx, int64_t index, embedding_plan *plan)
{
    note_text(ctx, "preset", "%s", spectral_option_choice(SPECTRAL_OPT_PRESET, index));
    option_suggest(&plan->options, SPECTRAL_OPT_LAPLACIAN, presets[index].laplacian);
    plan->unit_rows = presets[index].unit_rows;
    plan->extra = presets[index].one_more;
}

static void follow_kernel(spectral_context *ctx, int64_t kernel, embedding_plan *plan)
{
    note_text(ctx, "kernel", "%s", spectral_option_choice(SPECTRAL_OPT_KERNEL, kernel));
    plan->weighting = WEIGH_BY_KERNEL;
    plan->spare_share = 0;
    /* (D - αS)⁻¹ is the sum of u uᵀ / (1 - α + αλ) over the random-walk Laplacian's pairs. */
    bool pagerank = kernel == SPECTRAL_KERNEL_PAGERANK;
    plan->kernel_slope = option_real(ctx, &plan->options,
                                     pagerank ? SPECTRAL_OPT_DAMPING : SPECTRAL_OPT_KERNEL_TIME);
    plan->kernel_base = pagerank ? 1 - plan->kernel_slope : 1;
    option_force(&plan->options, SPECTRAL_OPT_LAPLACIAN,
                 pagerank ? SPECTRAL_LAPLACIAN_RANDOM_WALK : SPECTRAL_LAPLACIAN_COMBINATORIAL);
}

bool options_ask_eigenvectors(spectral_context *ctx, const spectral_options *options)
{
    static const spectral_option keys[] = {
        SPECTRAL_OPT_PRESET,       SPECTRAL_OPT_KERNEL,    SPECTRAL_OPT_VECTORS,
        SPECTRAL_OPT_UNIT_ROWS,    SPECTRAL_OPT_LAPLACIAN, SPECTRAL_OPT_REGULARIZATION,
        SPECTRAL_OPT_SOLVER,       SPECTRAL_OPT_TOLERANCE, SPECTRAL_OPT_SOLVER_ITERATIONS,
        SPECTRAL_OPT_START_VECTORS};
    for (int64_t i = 0; i < COUNT_OF(keys); i++)
        if (option_is_set(options, keys[i]))
            return true;
    return option_int(ctx, options, SPECTRAL_OPT_ASSIGN) == SPECTRAL_ASSIGN_QR;
}

/* Regularization (Zhang and Rohe 2018) keeps a network's dangling trees from taking the
 * eigenvectors, but on a mesh it hides the very clusters. */
static void follow_defaults(graph_kind kind, bool for_labels, embedding_plan *plan)
{
    bool documents = kind == KIND_DOCUMENTS;
    plan->unit_rows = true;
    plan->spare_share = documents ? 1 : 0.5;
    plan->weighting = documents ? WEIGH_BY_SIMILARITY : WEIGH_BY_HEAT;
    if (option_is_set(&plan->options, SPECTRAL_OPT_LAPLACIAN))
        return;
    if (documents || (kind == KIND_NETWORK && for_labels))
        option_suggest(&plan->options, SPECTRAL_OPT_REGULARIZATION,
                       documents ? DOCUMENT_REGULARIZATION : NETWORK_REGULARIZATION);
}

static void follow_options(spectral_context *ctx, embedding_plan *plan)
{
    const spectral_options *options = &plan->options;
    plan->vectors = option_int(ctx, options, SPECTRAL_OPT_VECTORS);
    plan->by_pivots = option_int(ctx, options, SPECTRAL_OPT_ASSIGN) == SPECTRAL_ASSIGN_QR;
    if (option_is_set(options, SPECTRAL_OPT_UNIT_ROWS))
        plan->unit_rows = option_int(ctx, options, SPECTRAL_OPT_UNIT_ROWS);
    plan->unit_rows &= !plan->by_pivots;
}

spectral_status plan_embedding(spectral_context *ctx, graph_kind kind, bool for_labels,
                               const spectral_options *options, embedding_plan *out)
{
    *out = (embedding_plan){.options = options_derive(options)};
    int64_t preset_index = option_int(ctx, options, SPECTRAL_OPT_PRESET);
    int64_t kernel = option_int(ctx, options, SPECTRAL_OPT_KERNEL);
    if (kernel && (option_is_set(options, SPECTRAL_OPT_LAPLACIAN) || preset_index))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the option \"kernel\" names its own Laplacian, so it cannot go with the "
                    "option \"%s\"",
                    preset_index ? "preset" : "laplacian");
    if (preset_index)
        follow_preset(ctx, preset_index, out);
    else
        follow_defaults(kind, for_labels, out);
    if (for_labels)
        follow_options(ctx, out);
    if (!for_labels || out->vectors)
        out->weighting = WEIGH_EQUALLY;
    if (kernel)
        follow_kernel(ctx, kernel, out);
    return SPECTRAL_OK;
}

embedding_plan plan_trial(graph_kind kind, uint64_t seed)
{
    embedding_plan plan = {.options = options_derive(NULL)};
    option_force(&plan.options, SPECTRAL_OPT_SEED, (double)seed);
    option_force(&plan.options, SPECTRAL_OPT_RESTARTS, 1);
    follow_defaults(kind, true, &plan);
    return plan;
}

embedding_plan plan_normalized_cut(uint64_t seed, int64_t k)
{
    embedding_plan plan = {.options = options_derive(NULL), .vectors = k};
    option_force(&plan.options, SPECTRAL_OPT_SEED, (double)seed);
    option_force(&plan.options, SPECTRAL_OPT_LAPLACIAN, SPECTRAL_LAPLACIAN_RANDOM_WALK);
    return plan;
}

int64_t needed_vectors(const embedding_plan *plan, int64_t k)
{
    if (!plan->vectors)
        return k + plan->extra;
    return plan->rough ? divide_up(plan->vectors, 3) + 1 : plan->vectors;
}

int64_t used_vectors(const embedding_plan *plan, int64_t k)
{
    if (plan->vectors)
        return plan->vectors;
    int64_t spare = MAX((int64_t)(plan->spare_share * (double)k), FEWEST_SPARE);
    return k + plan->extra + (plan->spare_share > 0 && !plan->by_pivots ? spare : 0);
}

double heat_weight(const double *eigenvalues, int64_t count, int64_t k, int64_t index)
{
    double span = eigenvalues[MIN(k, count - 1)] - eigenvalues[0];
    return exp(-(eigenvalues[index] - eigenvalues[0]) / MAX(span, 1e-14));
}

double vector_weight(const embedding_plan *plan, const double *eigenvalues, int64_t count,
                     int64_t k, int64_t index)
{
    double value = eigenvalues[index];
    double kth = eigenvalues[MIN(k, count) - 1];
    double last = eigenvalues[count - 1];
    switch (plan->weighting) {
    case WEIGH_BY_HEAT:
        /* Those past the kth fade to 0 at the last, where the noise begins. */
        return heat_weight(eigenvalues, count, k, index) *
               (value > kth && last > value ? (last - value) / (last - kth) : index < k);
    case WEIGH_BY_SIMILARITY:
        /* The needed ones count even where they are all but noise. */
        return MAX(1 - value, index < k ? 0.01 : 0);
    case WEIGH_BY_KERNEL:
        return 1 / sqrt(plan->kernel_base + plan->kernel_slope * value);
    default:
        return 1;
    }
}
