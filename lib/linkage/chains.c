/* The nearest-neighbour chain algorithm, which merges clusters that are each other's nearest. A
 * merge brings no cluster nearer to a third, so such pairs may merge in any order, and a cluster's
 * nearest stays its nearest until it merges.
 *
 * Several chains each go from a cluster to its nearest until they reach such a pair. They advance
 * in lockstep, so that a round's distances, searches and merges can be split among threads. */
#include "linkage/joins.h"

/* A cluster's number is its first slot or, if a merge made it, the next after all of those. */
typedef uint32_t cluster_number;

typedef struct cluster {
    int32_t slot;            /* -1 once it has merged */
    bool taken;              /* by a chain, or for good by a merge */
    cluster_number nearest;  /* this and the next are its own number until they are known */
    cluster_number previous; /* the cluster from which a chain last came here */
    double distance;         /* to the nearest */
} cluster;

typedef struct chain_state {
    line_store *store;
    cluster *clusters;
    cluster_number made;
    cluster_number *in_slot;
    double *heights; /* slot by slot */
    cluster_number tips[MOST_FETCHED / 2];
    int64_t chain_count;
    cluster_number
        guide; /* new chains start near it, so that one region is finished before the next */
    int32_t slots[MOST_FETCHED];
} chain_state;

static bool knows_nearest(const chain_state *state, cluster_number number)
{
    cluster_number nearest = state->clusters[number].nearest;
    return nearest != number && state->clusters[nearest].slot >= 0;
}

/* Finds the nearest cluster of each chain's tip. It first starts more chains if their lines fit
 * into the same batch. */
static spectral_status find_nearest_of_tips(chain_state *state)
{
    line_store *store = state->store;
    for (int64_t i = 0; i < state->chain_count; i++)
        state->slots[i] = state->clusters[state->tips[i]].slot;
    const double *hints = line_at(store, state->clusters[state->guide].slot);
    state->chain_count = lines_predict(store, hints, state->slots, state->chain_count);
    int64_t unknown = 0;
    for (int64_t i = 0; i < state->chain_count; i++) {
        state->tips[i] = state->in_slot[state->slots[i]];
        state->slots[unknown] = state->slots[i];
        unknown += !knows_nearest(state, state->tips[i]);
        state->clusters[state->tips[i]].taken = false;
    }
    ranked nearest[MOST_FETCHED / 2];
    spectral_status status = lines_nearest(store, state->slots, unknown, nearest);
    for (int64_t i = 0; !status && i < unknown; i++) {
        cluster *at = &state->clusters[state->in_slot[state->slots[i]]];
        at->nearest = state->in_slot[nearest[i].index];
        at->distance = nearest[i].key;
    }
    return status;
}

/* Extends a chain to a cluster whose nearest is unknown, or to one that can merge with its nearest.
 * Returns false if another chain has taken that. Distances fall strictly with each step, so ties
 * and rounding cannot cause a loop. */
static bool extend_chain(const chain_state *state, cluster_number *tip)
{
    cluster *at = &state->clusters[*tip];
    cluster *partner = at;
    for (; knows_nearest(state, *tip); *tip = at->nearest, at = partner) {
        partner = &state->clusters[at->nearest];
        if (knows_nearest(state, at->nearest) && at->distance <= partner->distance)
            break;
        partner->previous = *tip;
    }
    if (at->taken || partner->taken)
        return false;
    at->taken = partner->taken = true;
    return true;
}

/* Makes the union of a cluster and its nearest, in the lower of their slots, which it lists. */
static join record_merge(chain_state *state, cluster_number number, int32_t slots[2])
{
    cluster *a = &state->clusters[number];
    cluster *b = &state->clusters[a->nearest];
    int32_t kept = slots[0] = MIN(a->slot, b->slot);
    int32_t other = slots[1] = MAX(a->slot, b->slot);
    /* Rounding must not put a merge below its children. */
    double below = MAX(state->heights[kept], state->heights[other]);
    state->heights[kept] = MAX(lines_height(state->store, a->distance), below);
    state->clusters[state->made] = (cluster){kept, false, state->made, state->made, 0};
    if (state->guide == number || state->guide == a->nearest || number == state->tips[0])
        state->guide = state->made;
    state->in_slot[kept] = state->made++;
    a->slot = b->slot = -1;
    return (join){{state->store->leaves[kept], state->store->leaves[other]}, state->heights[kept]};
}

/* After a merge a chain continues from its previous cluster, which keeps few merged clusters pinned
 * at a time. */
static cluster_number step_back(const chain_state *state, cluster_number from)
{
    const cluster *at = &state->clusters[from];
    const cluster_number ways[] = {at->previous, state->clusters[at->nearest].previous};
    for (int i = 0; i < 2; i++)
        if (!state->clusters[ways[i]].taken) {
            state->clusters[ways[i]].taken = true;
            return ways[i];
        }
    return state->made - 1;
}

/* Extends the chains, and lists the reciprocal pairs that they reach. Returns how many. */
static int64_t advance(chain_state *state, join *joins)
{
    int64_t kept = 0;
    int64_t pairs = 0;
    for (int64_t i = 0; i < state->chain_count; i++) {
        state->tips[kept] = state->tips[i];
        kept += extend_chain(state, &state->tips[kept]);
    }
    state->chain_count = kept;
    for (int64_t i = 0; i < kept; i++)
        if (knows_nearest(state, state->tips[i])) {
            joins[pairs] = record_merge(state, state->tips[i], state->slots + 2 * pairs);
            state->tips[i] = step_back(state, state->tips[i]);
            pairs++;
        }
    return pairs;
}

static spectral_status merge_pairs(chain_state *state, int64_t pairs)
{
    line_store *store = state->store;
    int32_t freed[MOST_FETCHED / 2];
    int64_t count = store->source.count;
    spectral_status status = lines_merge(store, state->slots, pairs, freed);
    for (int64_t i = 0; !status && i < pairs; i++)
        if (freed[i] < --count) {
            state->in_slot[freed[i]] = state->in_slot[count];
            state->heights[freed[i]] = state->heights[count];
            state->clusters[state->in_slot[count]].slot = freed[i];
        }
    return status;
}

spectral_status joins_by_chains(line_store *store, join *joins)
{
    SCOPED pool scratch = scratch_open(store->source.ctx);
    int64_t leaves = store->source.count;
    chain_state state = {store,
                         pool_array(&scratch, 2 * leaves, sizeof(cluster)),
                         (cluster_number)leaves,
                         pool_array(&scratch, leaves, sizeof(cluster_number)),
                         pool_zeros(&scratch, leaves, sizeof(double)),
                         .chain_count = 1};
    if (!state.clusters || !state.in_slot || !state.heights)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t slot = 0; slot < leaves; slot++) {
        cluster_number number = state.in_slot[slot] = (cluster_number)slot;
        state.clusters[slot] = (cluster){slot, false, number, number, 0};
    }
    spectral_status status = SPECTRAL_OK;
    while (!status && store->source.count > 1) {
        status = find_nearest_of_tips(&state);
        if (status)
            return status;
        int64_t pairs = advance(&state, joins + state.made - leaves);
        if (pairs == 0)
            continue;
        status = merge_pairs(&state, pairs);
        if (!status)
            status = lines_report(store, leaves);
    }
    return status;
}
