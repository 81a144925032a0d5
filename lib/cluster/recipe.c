#include "cluster/recipe.h"

#include <spectral/vectorizer.h>

/* As multiples of the mean degree. */
static const double NETWORK_REGULARIZATION = 0.25;
static const double DOCUMENT_REGULARIZATION = 0.1;
/* A vector whose eigenvalue is below the kth by this factor marks a sure border. It counts
 * double, lest k-means cross that border to split a large cluster once more. */
static const double SURE_RATIO = 20;
enum { PRESET_RANK = 250, LEAST_SPARE = 3, MOST_MESH_SPARE = 12 };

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

static void follow_preset(spectral_context *ctx, int64_t index, recipe *plan)
{
    note_text(ctx, "preset", "%s", spectral_option_choice(SPECTRAL_OPT_PRESET, index));
    option_suggest(&plan->options, SPECTRAL_OPT_LAPLACIAN, presets[index].laplacian);
    plan->textbook = true;
    plan->unit_rows = presets[index].unit_rows;
    plan->extra = presets[index].one_more;
}

static void follow_kernel(spectral_context *ctx, int64_t kernel, recipe *plan)
{
    note_text(ctx, "kernel", "%s", spectral_option_choice(SPECTRAL_OPT_KERNEL, kernel));
    plan->weighting = WEIGH_BY_KERNEL;
    plan->spare_share = 0;
    plan->refinement = REFINE_NOTHING;
    /* (D - αS)⁻¹ is the sum of u uᵀ / (1 - α + αλ) over the random-walk Laplacian's pairs. */
    bool pagerank = kernel == SPECTRAL_KERNEL_PAGERANK;
    plan->kernel_slope = option_real(ctx, &plan->options,
                                     pagerank ? SPECTRAL_OPT_DAMPING : SPECTRAL_OPT_KERNEL_TIME);
    plan->kernel_base = pagerank ? 1 - plan->kernel_slope : 1;
    option_force(&plan->options, SPECTRAL_OPT_LAPLACIAN,
                 pagerank ? SPECTRAL_LAPLACIAN_RANDOM_WALK : SPECTRAL_LAPLACIAN_COMBINATORIAL);
}

/* Regularization keeps a network's dangling trees from taking the eigenvectors, but on a mesh it
 * hides the very clusters. */
static void follow_defaults(subject_kind kind, const spectral_graph *core, bool for_labels,
                            recipe *plan)
{
    bool open = !option_is_set(&plan->options, SPECTRAL_OPT_LAPLACIAN) &&
                !option_is_set(&plan->options, SPECTRAL_OPT_REGULARIZATION);
    double regularization = 0;
    plan->unit_rows = true;
    plan->drops_specks = true;
    plan->spare_share = 0.5;
    plan->weighting = WEIGH_BY_RATIO;
    if (kind == SUBJECT_DOCUMENTS || spectral_graph_form(core) == SPECTRAL_FORM_FACTORED) {
        regularization = kind == SUBJECT_POINTS ? 0 : DOCUMENT_REGULARIZATION;
        plan->spare_share = 1;
        plan->drops_specks = false;
        plan->weighting = WEIGH_BY_SIMILARITY;
        plan->refinement = kind == SUBJECT_POINTS ? REFINE_NOTHING : REFINE_TOPICS;
    } else if (!plan->mesh_like) {
        regularization = for_labels && core->edges.start ? NETWORK_REGULARIZATION : 0;
        plan->weighting = WEIGH_BY_GAP;
        plan->refinement = core->edges.start ? REFINE_COMMUNITIES : REFINE_NOTHING;
    } else if (core->edges.start) {
        plan->refinement = REFINE_NECKS;
    } else {
        plan->weighting = WEIGH_BY_GAP;
    }
    if (open && regularization > 0)
        option_suggest(&plan->options, SPECTRAL_OPT_REGULARIZATION, regularization);
}

static void follow_options(spectral_context *ctx, recipe *plan)
{
    const spectral_options *options = &plan->options;
    plan->vectors = option_int(ctx, options, SPECTRAL_OPT_VECTORS);
    if (plan->vectors && plan->weighting != WEIGH_BY_KERNEL)
        plan->weighting = WEIGH_EQUALLY;
    if (option_int(ctx, options, SPECTRAL_OPT_ASSIGN) == SPECTRAL_ASSIGN_QR)
        plan->refinement = REFINE_NOTHING;
    if (option_is_set(options, SPECTRAL_OPT_UNIT_ROWS))
        plan->unit_rows = option_int(ctx, options, SPECTRAL_OPT_UNIT_ROWS);
    if (!option_int(ctx, options, SPECTRAL_OPT_REFINE))
        plan->refinement = REFINE_NOTHING;
}

spectral_status choose_recipe(spectral_context *ctx, const subject *of, const spectral_graph *core,
                              bool for_labels, const spectral_options *options, recipe *out)
{
    subject_kind kind = of->kind;
    *out = (recipe){.options = options_derive(options),
                    .mesh_like = kind == SUBJECT_NEIGHBORS || kind == SUBJECT_POINTS};
    if (kind == SUBJECT_NETWORK && core->edges.start) {
        spectral_status status = graph_is_mesh_like(ctx, core, &out->mesh_like);
        if (status)
            return status;
        note_text(ctx, "graph_shape", out->mesh_like ? "mesh-like" : "well-mixed");
    }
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
        follow_defaults(kind, core, for_labels, out);
    if (kernel)
        follow_kernel(ctx, kernel, out);
    if (for_labels)
        follow_options(ctx, out);
    return SPECTRAL_OK;
}

int64_t needed_vectors(const recipe *plan, int64_t k)
{
    return plan->vectors ? plan->vectors : k + plan->extra;
}

int64_t used_vectors(const recipe *plan, int64_t k)
{
    int64_t spare = (int64_t)(plan->spare_share * (double)k);
    /* On a mesh only the few vectors next to the kth mix with it, and cost grows as the square. */
    if (plan->mesh_like && plan->weighting == WEIGH_BY_RATIO)
        spare = MIN(spare, MOST_MESH_SPARE);
    return needed_vectors(plan, k) +
           (plan->vectors || plan->spare_share == 0 ? 0 : MAX(spare, LEAST_SPARE));
}

double vector_weight(const recipe *plan, const double *eigenvalues, int64_t count, int64_t k,
                     int64_t index)
{
    double value = eigenvalues[index];
    double kth = eigenvalues[MIN(k, count) - 1];
    double last = eigenvalues[count - 1];
    switch (plan->weighting) {
    case WEIGH_BY_RATIO:
        if (count > 1 && SURE_RATIO * MAX(value, eigenvalues[1]) < kth)
            return 2;
        return value > kth ? kth / value : index < k;
    case WEIGH_BY_GAP:
        return value > kth && last > value ? (last - value) / (last - kth) : index < k;
    case WEIGH_BY_SIMILARITY:
        /* The needed ones count even where they are all but noise. */
        return MAX(1 - value, index < k ? 0.01 : 0);
    case WEIGH_BY_KERNEL:
        return 1 / sqrt(plan->kernel_base + plan->kernel_slope * value);
    default:
        return 1;
    }
}
