#include "hierarchy/evidence.h"

static const double MOST_EVIDENCE = 100;

static double x_log_x(double x)
{
    return x > 0 ? x * log(x) : 0;
}

/* A small cluster has more places to arise by chance: the logarithm of their number. */
static double log_places(const graph_traits *traits, const cell_sums *a, const cell_sums *b)
{
    return log(MAX(traits->vertices / (2 * MIN(a->size, b->size)), 1));
}

static double log_ratio(double numerator, double denominator)
{
    return log(MAX(numerator, DBL_MIN)) - log(MAX(denominator, DBL_MIN));
}

/* How much farther apart points lie along the border than in the sparser cluster, as a logarithm.
 */
static double border_spacing(const cell_sums *a, const cell_sums *b, border between)
{
    double inside = MAX(a->spacing / a->size, b->spacing / b->size);
    return between.edges > 0 ? between.spacing / (2 * between.weight) - inside : 0;
}

/* The two measures of Chameleon (Karypis, Han and Kumar 1999), in units of chance.
 *
 * The neck is ln(width / cut), for the narrower cluster. Chance
 * leaves deep necks in a thin shape, and hardly any in many dimensions.
 *
 * The drop is ln(density inside / density on the border). It shows long borders, whose cut is wide,
 * and its error falls as the root of the points that it rests on. */
static double mesh_evidence(const graph_traits *traits, const cell_sums *a, const cell_sums *b,
                            border between)
{
    double size = MIN(a->size, b->size);
    double places = log_places(traits, a, b);
    double dimension = 2;
    if (traits->dimension > 0) {
        dimension = (a->size + b->size) / MAX(a->inverse_dimension + b->inverse_dimension, DBL_MIN);
        dimension = CLAMP(dimension, 1, (double)traits->columns);
    }
    double drop = dimension * border_spacing(a, b, between);
    double neck = log_ratio(MIN(a->width, b->width), between.weight);
    neck += 0.4 * MAX(1 - 2 / dimension, 0);

    /* The coefficients are fitted to labelled sets and to samples without clusters. */
    double chance_neck =
        (10.5 / (dimension * dimension) + 0.54 * places) * chance_share(traits, 0.7);
    double error = sqrt(30 / MAX(between.edges, 1) + 12 / size) * pow(dimension / 2, 0.1);
    double chance_drop = 0.14 + (0.38 * error + 0.09 * places) * chance_share(traits, 0.6);
    return MAX(neck / chance_neck, drop / chance_drop);
}

/* The models below let a pair have many edges. Real pairs have one at most, so their variance is
 * lower by this share, and a difference says more. */
static double density_of(double volume, double vertices)
{
    return MIN(volume / MAX(vertices * (vertices - 1), 1), 0.9);
}

/* Minimum description length: what two blocks of a degree-corrected block model (Karrer and Newman
 * 2011) save in describing the edges within both clusters, over the cost of naming each vertex's
 * block. */
static double network_evidence(const cell_sums *a, const cell_sums *b, double cut)
{
    if (a->inner * b->inner <= cut * cut)
        return 0;
    double saved =
        (x_log_x(a->inner) + x_log_x(b->inner) + x_log_x(a->inner + b->inner + 2 * cut)) / 2 +
        x_log_x(cut) - x_log_x(a->inner + cut) - x_log_x(b->inner + cut);
    double size = a->size + b->size;
    double density = density_of(a->inner + b->inner + 2 * cut, size);
    double cost = x_log_x(size) - x_log_x(a->size) - x_log_x(b->size);
    return saved / (1 - density) / cost;
}

description_length describe_communities(const cell_graph *groups)
{
    double volume = groups->traits.volume;
    double inner = 0;
    double expected = 0;
    double cost = x_log_x(groups->traits.vertices);
    for (int64_t g = 0; g < groups->count; g++) {
        inner += groups->cells[g].inner / volume;
        expected += pow(groups->cells[g].volume / volume, 2);
        cost -= x_log_x(groups->cells[g].size);
    }
    if (!(inner > expected))
        return (description_length){.cost = cost, .rates = {1, 1}};
    planted_rates rates = fit_planted_rates(inner, expected);
    double saved = volume / 2 * (inner * log(rates.within) + (1 - inner) * log(rates.between));
    return (description_length){saved / (1 - density_of(volume, groups->traits.vertices)), cost,
                                rates};
}

/* Modularity: the similarity that the clusters' volumes predict, over that which they have. */
static double topic_evidence(const graph_traits *traits, const cell_sums *a, const cell_sums *b,
                             double cut)
{
    return TOPIC_RESOLUTION * (a->volume / traits->volume) * b->volume / MAX(cut, DBL_MIN);
}

double size_limit(const graph_traits *traits, const cell_sums *a, const cell_sums *b,
                  border between)
{
    double size = MIN(a->size, b->size);
    if (traits->kind != KIND_MESH)
        return traits->kind == KIND_DOCUMENTS ? size / sqrt(traits->vertices) : MOST_EVIDENCE;
    double neck = MAX(log_ratio(MIN(a->width, b->width), between.weight), 0);
    double chance = 7.5 + 5.5 * log_places(traits, a, b);
    return MIN((size - 1) * MAX(traits->dimension, 2) * log(2 + neck) / chance, MOST_EVIDENCE);
}

double border_evidence(const graph_traits *traits, const cell_sums *a, const cell_sums *b,
                       border between)
{
    double evidence = traits->kind == KIND_MESH      ? mesh_evidence(traits, a, b, between)
                      : traits->kind == KIND_NETWORK ? network_evidence(a, b, between.weight)
                                                     : topic_evidence(traits, a, b, between.weight);
    double limit = size_limit(traits, a, b, between);
    return CLAMP(evidence, 0, MIN(limit, MOST_EVIDENCE));
}

bool may_hide_valley(const cell_sums *a, const cell_sums *b, border between)
{
    return between.weight < 5 * MIN(a->width, b->width) && border_spacing(a, b, between) > -1;
}
