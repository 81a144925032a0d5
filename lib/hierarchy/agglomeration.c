/* A merge moves the shorter list of pairs into the longer one, and a hash table finds the pairs
 * that then coincide. Their entries in the heap are renewed at once. Any other pair's linkage can
 * only fall, so it is corrected when it comes up. */
#include "hierarchy/agglomeration.h"

#include "hierarchy/evidence.h"
#include "hierarchy/valley.h"
#include "metrics/labels.h"

/* Lets a tiny cluster merge early even where its edges weigh next to nothing. */
static const double SMALLNESS_SHARE = 0.03;

static int32_t *bucket_of(const agglomeration *work, int32_t a, int32_t b)
{
    uint64_t key = (uint64_t)MIN(a, b) << 32 | (uint64_t)MAX(a, b);
    return &work->buckets[(key * 0x9E3779B97F4A7C15U) >> work->shift];
}

/* The link that points to the pair of `a` and `b`, or that ends their bucket. */
static int32_t *find_pair(const agglomeration *work, int32_t a, int32_t b)
{
    int32_t *link = bucket_of(work, a, b);
    for (; *link >= 0; link = &work->pairs[*link].chain) {
        const int32_t *end = work->pairs[*link].end;
        if ((end[0] == a && end[1] == b) || (end[0] == b && end[1] == a))
            break;
    }
    return link;
}

static void enlist(agglomeration *work, int32_t index, int side)
{
    cluster_pair *pair = &work->pairs[index];
    pair->next[side] = work->first_pair[pair->end[side]];
    work->first_pair[pair->end[side]] = 2 * index + side;
    work->listed[pair->end[side]]++;
}

static void border_add(border *sum, border part)
{
    *sum =
        (border){sum->weight + part.weight, sum->edges + part.edges, sum->spacing + part.spacing};
}

void agglomeration_link(agglomeration *work, int32_t a, int32_t b, border between)
{
    int32_t *link = find_pair(work, a, b);
    if (*link < 0) {
        *link = (int32_t)work->pair_count++;
        work->pairs[*link] = (cluster_pair){.end = {a, b}, .chain = -1};
        enlist(work, *link, 0);
        enlist(work, *link, 1);
    }
    /* A link without edges only stands in where there is no border. */
    if (between.edges > 0 || work->pairs[*link].between.edges == 0)
        border_add(&work->pairs[*link].between, between);
}

spectral_status agglomeration_reserve(agglomeration *work, int64_t more)
{
    int64_t room = work->pair_count + more;
    if (room > INT32_MAX / 2)
        return fail(work->owner->ctx, SPECTRAL_ERR_LIMIT,
                    "the cells have too many borders, %" PRId64, room);
    cluster_pair *pairs = pool_resize(work->owner, work->pairs, room, sizeof *pairs);
    if (!pairs)
        return SPECTRAL_ERR_MEMORY;
    work->pairs = pairs;
    pool_drop(work->heap);
    pool_drop(work->heap_place);
    work->heap = pool_array(work->owner, room, sizeof *work->heap);
    work->heap_place = pool_array(work->owner, room, sizeof *work->heap_place);
    return work->heap && work->heap_place ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static spectral_status open_valley_test(agglomeration *work)
{
    const cell_graph *cells = work->cells;
    int64_t sampled = cells->sample->points->rows;
    work->point_start = pool_array(work->owner, cells->count + 1, sizeof(int64_t));
    work->points = pool_array(work->owner, sampled, sizeof(int32_t));
    work->chosen = pool_array(work->owner, MOST_VALLEY_POINTS, sizeof(int32_t));
    work->workspace = pool_array(work->owner, valley_workspace(cells), sizeof(double));
    if (!work->point_start || !work->points || !work->chosen || !work->workspace)
        return SPECTRAL_ERR_MEMORY;
    labels_group(cells->sample_cell, sampled, cells->count, work->point_start, work->points);
    return SPECTRAL_OK;
}

spectral_status agglomeration_open(pool *owner, const cell_graph *cells, agglomeration *out)
{
    int64_t count = cells->count;
    int bits = 64 - __builtin_clzll((uint64_t)(link_count(cells) / 2 + count) | 1);
    *out = (agglomeration){owner, cells, count, .shift = 64 - bits};
    out->cluster = pool_array(owner, count, sizeof(cell_sums));
    out->parent = pool_array(owner, count, sizeof(int32_t));
    out->next_cell = pool_array(owner, count, sizeof(int32_t));
    out->first_pair = pool_array(owner, count, sizeof(int32_t));
    out->listed = pool_zeros(owner, count, sizeof(int32_t));
    out->buckets = pool_array(owner, (int64_t)1 << bits, sizeof(int32_t));
    if (!out->cluster || !out->parent || !out->next_cell || !out->first_pair || !out->listed ||
        !out->buckets)
        return SPECTRAL_ERR_MEMORY;
    memset(out->first_pair, -1, (size_t)count * sizeof(int32_t));
    memset(out->buckets, -1, sizeof(int32_t) << bits);
    /* Rounding in a product may leave a border that only one of its cells lists. */
    spectral_status status = agglomeration_reserve(
        out, link_count(cells) / (cells->traits.kind == KIND_DOCUMENTS ? 1 : 2));
    for (int32_t a = 0; !status && a < count; a++) {
        out->cluster[a] = cell_at(cells, a);
        out->parent[a] = out->next_cell[a] = a;
        for (int64_t e = cells->links.start[a]; e < cells->links.start[a + 1]; e++) {
            border side = border_at(cells, a, e);
            agglomeration_link(out, a, cells->links.column[e],
                               (border){side.weight / 2, side.edges / 2, side.spacing});
        }
        status = checkpoint_at(owner->ctx, 16 * (int64_t)a + 15);
    }
    return !status && cells->sample ? open_valley_test(out) : status;
}

static double linkage_of(const agglomeration *work, const cluster_pair *pair)
{
    const cell_sums *a = &work->cluster[pair->end[0]];
    const cell_sums *b = &work->cluster[pair->end[1]];
    double cut = pair->between.weight;
    double smallness = work->cells->traits.mean_mass * (1 / a->mass + 1 / b->mass);
    double share = cut / MAX(a->volume, cut) + cut / MAX(b->volume, cut);
    double linkage = share + (pair->between.edges > 0 ? SMALLNESS_SHARE : 0) * smallness;
    for (int factor = 0; factor < work->power; factor++)
        linkage *= smallness;
    return linkage;
}

static bool goes_first(ranked a, ranked b)
{
    return a.key > b.key || (a.key == b.key && a.index < b.index);
}

static void heap_put(const agglomeration *work, int64_t place, ranked entry)
{
    work->heap[place] = entry;
    work->heap_place[entry.index] = (int32_t)place;
}

static void sift_down(const agglomeration *work, int64_t place, ranked entry)
{
    const ranked *entries = work->heap;
    for (int64_t child = 2 * place + 1; child < work->waiting; child = 2 * place + 1) {
        child += child + 1 < work->waiting && goes_first(entries[child + 1], entries[child]);
        if (!goes_first(entries[child], entry))
            break;
        heap_put(work, place, entries[child]);
        place = child;
    }
    heap_put(work, place, entry);
}

/* Replaces the entry at `place`, and restores the heap's order. */
static void heap_replace(const agglomeration *work, int64_t place, ranked entry)
{
    for (; place > 0 && goes_first(entry, work->heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap_put(work, place, work->heap[(place - 1) / 2]);
    sift_down(work, place, entry);
}

static void withdraw(agglomeration *work, int64_t index)
{
    int64_t place = work->heap_place[index];
    work->heap_place[index] = -1;
    if (place >= 0 && place < --work->waiting)
        heap_replace(work, place, work->heap[work->waiting]);
}

static double joint_size(const agglomeration *work, const cluster_pair *pair)
{
    return work->cluster[pair->end[0]].size + work->cluster[pair->end[1]].size;
}

void agglomeration_accept(const agglomeration *work, cluster_pair *pair)
{
    pair->judged = joint_size(work, pair);
}

static bool is_offered(const agglomeration *work, const cluster_pair *pair)
{
    const int32_t *end = pair->end;
    return end[0] >= 0 && (!work->group || work->group[end[0]] == work->group[end[1]]) &&
           pair->judged != joint_size(work, pair);
}

static void offer(agglomeration *work, int64_t index)
{
    if (!is_offered(work, &work->pairs[index]))
        return;
    int64_t place = work->heap_place[index] >= 0 ? work->heap_place[index] : work->waiting++;
    heap_replace(work, place, (ranked){linkage_of(work, &work->pairs[index]), index});
}

void agglomeration_queue(agglomeration *work, int power, const int32_t *group)
{
    work->power = power;
    work->group = group;
    work->waiting = 0;
    for (int64_t index = 0; index < work->pair_count; index++) {
        work->heap_place[index] = -1;
        offer(work, index);
    }
}

cluster_pair *agglomeration_next(agglomeration *work, double *linkage)
{
    while (work->waiting > 0) {
        ranked top = work->heap[0];
        cluster_pair *pair = &work->pairs[top.index];
        *linkage = linkage_of(work, pair);
        if (*linkage >= top.key) {
            withdraw(work, top.index);
            return pair;
        }
        sift_down(work, 0, (ranked){*linkage, top.index});
    }
    return NULL;
}

/* Lists every `step`th sampled point of a cluster, up to `room`, and returns their number. */
static int64_t list_points(const agglomeration *work, int32_t cluster, int64_t step, int64_t room,
                           int32_t *out)
{
    int64_t count = 0;
    int64_t skip = 0;
    int32_t member = cluster;
    do {
        int64_t i = work->point_start[member] + skip;
        for (; i < work->point_start[member + 1] && count < room; i += step)
            out[count++] = work->points[i];
        skip = MAX(i - work->point_start[member + 1], 0);
        member = work->next_cell[member];
    } while (member != cluster);
    return count;
}

double agglomeration_evidence(const agglomeration *work, const cluster_pair *pair)
{
    const graph_traits *traits = &work->cells->traits;
    const cell_sums *a = &work->cluster[pair->end[0]];
    const cell_sums *b = &work->cluster[pair->end[1]];
    double evidence = border_evidence(traits, a, b, pair->between);
    double limit = size_limit(traits, a, b, pair->between);
    if (evidence >= MIN(limit, 1) || !work->points || !may_hide_valley(a, b, pair->between))
        return evidence;
    double sampled =
        (a->size + b->size) * (double)work->cells->sample->points->rows / traits->vertices;
    int64_t step = 1 + (int64_t)(1.1 * sampled / MOST_VALLEY_POINTS);
    int64_t first = list_points(work, pair->end[0], step, MOST_VALLEY_POINTS, work->chosen);
    int64_t second =
        list_points(work, pair->end[1], step, MOST_VALLEY_POINTS - first, work->chosen + first);
    valley_side sides[2] = {{work->chosen, first, a->size},
                            {work->chosen + first, second, b->size}};
    double valley = valley_evidence(work->owner->ctx, work->cells, sides, work->workspace);
    return CLAMP(valley, evidence, limit);
}

/* Hands one pair of a cluster that has merged, its end `side`, to the cluster `kept`. */
static void move_pair(agglomeration *work, int32_t index, int side, int32_t kept)
{
    cluster_pair *pair = &work->pairs[index];
    int32_t other = pair->end[!side];
    *find_pair(work, pair->end[side], other) = pair->chain;
    int32_t *twin = other == kept ? NULL : find_pair(work, kept, other);
    if (twin && *twin < 0) {
        *twin = index;
        pair->chain = -1;
        pair->end[side] = kept;
        enlist(work, index, side);
        return;
    }
    pair->end[0] = pair->end[1] = -1;
    withdraw(work, index);
    if (twin) {
        border_add(&work->pairs[*twin].between, pair->between);
        offer(work, *twin);
    }
}

void agglomeration_merge(agglomeration *work, cluster_pair *pair)
{
    int side = work->listed[pair->end[1]] > work->listed[pair->end[0]];
    int32_t kept = pair->end[side];
    int32_t gone = pair->end[!side];
    cell_sums crossing = {.inner = 2 * pair->between.weight, .width = pair->between.weight};
    cell_add(&work->cluster[kept], &work->cluster[gone]);
    cell_add(&work->cluster[kept], &crossing);
    work->parent[gone] = kept;
    SWAP(work->next_cell[kept], work->next_cell[gone]);
    work->count--;
    for (int32_t entry = work->first_pair[gone]; entry >= 0;) {
        int32_t next = work->pairs[entry / 2].next[entry % 2];
        if (work->pairs[entry / 2].end[0] >= 0)
            move_pair(work, entry / 2, entry % 2, kept);
        entry = next;
    }
}
