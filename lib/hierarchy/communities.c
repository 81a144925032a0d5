/* The groups of a network: the Louvain method, at the resolution at which modularity is the
 * likelihood of a planted partition (Newman 2016). Modularity finds groups in noise too, so those
 * whose border is not real are merged again. */
#include "hierarchy/communities.h"

#include "embed/labels.h"
#include "hierarchy/cells.h"
#include "hierarchy/evidence.h"
#include "hierarchy/louvain.h"
#include "hierarchy/refine.h"
#include "hierarchy/tree.h"
#include "metrics/labels.h"

enum { PASSES = 10, MOST_ROUNDS = 5 };
/* The tree is built over cells that keep at most a quarter of the links, within these bounds. */
enum { FEW_LINKS = 1 << 16, MOST_LINKS = 1 << 20 };
/* What a nat of naming communities counts for. Groups are real if they pay at the first price,
 * which noise does not reach. Between two real groupings the second favours the coarser one. */
static const double REAL_PRICE = 0.85;
static const double CHOICE_PRICE = 1.4;
/* Groups that save this many times their cost have no rival worth trying. */
static const double CLEAR_SAVING = 3;
/* A resolution that rose by this factor was fitted to communities that were still too large. */
static const double STILL_RISING = 1.5;
/* Cells are found at this resolution, which is finer than communities usually are. */
static const double CELL_RESOLUTION = 8;

move_request network_cell_moves(const cell_graph *level, uint64_t seed)
{
    return at_resolution(level, CELL_RESOLUTION, seed);
}

static double fit_resolution(const cell_graph *groups)
{
    planted_rates rates = describe_communities(groups).rates;
    return rates.within > rates.between
               ? (rates.within - rates.between) / log(rates.within / rates.between)
               : 1;
}

static double net_saving(description_length length, double price)
{
    return length.saved - price * length.cost;
}

bool refit_resolution(const cell_graph *groups, int round, double *resolution)
{
    double before = *resolution;
    *resolution = fit_resolution(groups);
    /* A resolution that is fitted to chance groups finds only other such. */
    bool real = net_saving(describe_communities(groups), REAL_PRICE) > 0;
    return groups->traits.kind != KIND_MESH && real && round + 1 < MOST_ROUNDS &&
           (round == 0 || *resolution > MAX(STILL_RISING * before, CELL_RESOLUTION));
}

/* Runs the Louvain method on the cells, again while its result asks for another resolution. Gives
 * each item its community, and `out` their graph. */
static spectral_status find_communities(spectral_context *ctx, const cell_graph *level,
                                        const grouping *fine, uint64_t seed, int32_t *community,
                                        cell_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *joined = pool_array(&scratch, fine->cells->count, sizeof *joined);
    if (!joined)
        return SPECTRAL_ERR_MEMORY;
    double resolution = 1;
    for (int round = 0;; round++) {
        OWNED cell_graph *found = NULL;
        move_request request = at_resolution(level, resolution, seed);
        int64_t count = 0;
        spectral_status status = louvain(ctx, fine->cells, &request, joined, &count);
        if (!status)
            status = contract_cells(ctx, fine->cells, joined, count, &found);
        if (status)
            return status;
        if (refit_resolution(found, round, &resolution))
            continue;
        memcpy(community, fine->cell, (size_t)level->count * sizeof *community);
        status = join_groups(ctx, level, joined, &request, community, &count);
        return status ? status : contract_cells(ctx, level, community, count, out);
    }
}

/* The count before the widest gap, allowing for the narrowing of gaps as counts grow. */
int64_t count_before_gap(const spectral_eigenpairs *pairs)
{
    int64_t best = 1;
    double widest = 0;
    for (int64_t k = 2; k < pairs->count; k++) {
        double gap = sqrt((double)k) * (pairs->values[k] - pairs->values[k - 1]);
        best = gap > widest ? k : best;
        widest = MAX(widest, gap);
    }
    return best;
}

/* A few large communities, from the lowest eigenvectors. */
static spectral_status find_large_communities(spectral_context *ctx, const spectral_graph *graph,
                                              uint64_t seed, int32_t *community, int64_t *count)
{
    OWNED solution *solved = NULL;
    OWNED spectral_matrix *embedding = NULL;
    embedding_plan plan = plan_trial(KIND_NETWORK, seed);
    spectral_status status = solve_for_labels(ctx, graph, &plan, LARGE_COMMUNITIES, &solved);
    if (status)
        return status;
    *count = count_before_gap(solved->pairs);
    status = embed_for_labels(ctx, solved, &plan, *count, &embedding);
    if (!status)
        status = label_embedding(ctx, embedding, &plan, *count, community, &(double){0});
    return status ? status
                  : refine_softly(ctx, graph, KIND_NETWORK, *count, PASSES, community, NULL);
}

/* Replaces the groups of the largest component by such communities. */
static spectral_status regroup_largest(spectral_context *ctx, const spectral_graph *graph,
                                       uint64_t seed, int32_t *group, int64_t *groups)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *largest = NULL;
    int64_t *starts = pool_array(&scratch, graph->component_count + 1, sizeof *starts);
    int32_t *members = pool_array(&scratch, graph->n, sizeof *members);
    int32_t *community = pool_array(&scratch, graph->n, sizeof *community);
    if (!starts || !members || !community)
        return SPECTRAL_ERR_MEMORY;
    labels_group(graph->component, graph->n, graph->component_count, starts, members);
    int64_t best = 0;
    for (int64_t c = 1; c < graph->component_count; c++)
        best = starts[c + 1] - starts[c] > starts[best + 1] - starts[best] ? c : best;
    members += starts[best];
    int64_t count = 0;
    spectral_status status =
        graph_subgraph(ctx, graph, members, starts[best + 1] - starts[best], &largest);
    if (!status)
        status = find_large_communities(ctx, largest, seed, community, &count);
    if (status)
        return status;
    for (int64_t i = 0; i < largest->n; i++)
        group[members[i]] = (int32_t)*groups + community[i];
    *groups += count;
    return labels_close_gaps(ctx, group, graph->n, groups);
}

static spectral_status describe_labels(spectral_context *ctx, const cell_graph *level,
                                       const int32_t *group, int64_t count, description_length *out)
{
    OWNED cell_graph *groups = NULL;
    spectral_status status = contract_cells(ctx, level, group, count, &groups);
    if (!status)
        *out = describe_communities(groups);
    return status;
}

bool saves_little(const graph_traits *traits, description_length length)
{
    return traits->kind != KIND_MESH && traits->volume > 0 &&
           length.saved <= CLEAR_SAVING * length.cost;
}

grouping_choice choose_grouping(description_length best, description_length other,
                                description_length parts)
{
    bool real = net_saving(best, REAL_PRICE) > net_saving(parts, REAL_PRICE);
    bool other_real = net_saving(other, REAL_PRICE) > net_saving(parts, REAL_PRICE);
    if (real && (!other_real || net_saving(best, CHOICE_PRICE) >= net_saving(other, CHOICE_PRICE)))
        return KEEP_LOUVAIN;
    return other_real ? TAKE_LARGE : TAKE_COMPONENTS;
}

/* In a sparse network without triangles, local moving ends in small groups that chance has made.
 * Where its groups save little, those of the eigenvectors and the mere components are tried too,
 * and the shortest description wins. */
static spectral_status try_coarser(spectral_context *ctx, const cell_graph *level,
                                   description_length best, uint64_t seed, int32_t *group,
                                   int64_t *groups)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = level->graph;
    if (!graph || !saves_little(&level->traits, best))
        return SPECTRAL_OK;
    int32_t *large = pool_copy(&scratch, group, graph->n, sizeof *large);
    int64_t count = *groups;
    description_length other = {0};
    OWNED cell_graph *components = NULL;
    mute_begin(ctx);
    spectral_status status =
        large ? regroup_largest(ctx, graph, seed, large, &count) : SPECTRAL_ERR_MEMORY;
    mute_end(ctx);
    if (!status)
        status = describe_labels(ctx, level, large, count, &other);
    if (!status)
        status = contract_components(ctx, level, &components);
    if (status)
        return status;
    grouping_choice choice = choose_grouping(best, other, describe_communities(components));
    if (choice == KEEP_LOUVAIN)
        return SPECTRAL_OK;
    bool other_real = choice == TAKE_LARGE;
    *groups = other_real ? count : graph->component_count;
    memcpy(group, other_real ? large : graph->component, (size_t)graph->n * sizeof *group);
    return SPECTRAL_OK;
}

/* The cells, cut along the groups' borders, or the groups alone where those are enough and the
 * cells have too many links for a tree. */
static spectral_status choose_cells(spectral_context *ctx, const cell_graph *level,
                                    const grouping *fine, int64_t fewest, const int32_t *group,
                                    int64_t groups, grouping **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED grouping *made = NULL;
    int32_t *cell = pool_array(&scratch, level->count, sizeof *cell);
    if (!cell)
        return SPECTRAL_ERR_MEMORY;
    int64_t affordable = CLAMP(link_count(level) / 4, FEW_LINKS, MOST_LINKS);
    bool whole = link_count(fine->cells) > affordable && groups >= fewest;
    bool single = !whole && fine->cells->count < fewest;
    int64_t count = whole ? 1 : single ? level->count : fine->cells->count;
    for (int32_t item = 0; item < level->count; item++)
        cell[item] = whole ? 0 : single ? item : fine->cell[item];
    spectral_status status = labels_intersect(ctx, cell, level->count, &count, group, groups);
    if (!status)
        status = grouping_create(ctx, level, cell, count, &made);
    if (status)
        return status;
    for (int64_t item = 0; item < level->count; item++)
        made->group[cell[item]] = group[item];
    made->groups = groups;
    *out = handle_retain(made);
    return SPECTRAL_OK;
}

spectral_status group_network(spectral_context *ctx, const cell_graph *level, int64_t fewest,
                              uint64_t seed, grouping **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED grouping *fine = NULL;
    OWNED cell_graph *communities = NULL;
    int32_t *group = pool_array(&scratch, level->count, sizeof *group);
    int32_t *merged = pool_array(&scratch, level->count, sizeof *merged);
    if (!group || !merged)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = 0;
    move_request request = network_cell_moves(level, seed);
    spectral_status status = gather_cells(ctx, level, &request, group, &count);
    if (!status)
        status = grouping_create(ctx, level, group, count, &fine);
    if (!status)
        status = find_communities(ctx, level, fine, seed, group, &communities);
    if (!status)
        status = merge_weak_borders(ctx, communities, merged, &count);
    if (status)
        return status;
    labels_compose(group, level->count, merged);
    description_length length = {0};
    status = describe_labels(ctx, communities, merged, count, &length);
    if (!status)
        status = try_coarser(ctx, level, length, seed, group, &count);
    return status ? status : choose_cells(ctx, level, fine, fewest, group, count, out);
}
