/* Merging neighbouring clusters of cells, the most tightly linked first. With s = 1/mass(A) +
 * 1/mass(B), the linkage of A and B is
 *
 *     (cut(A, B) (1/vol(A) + 1/vol(B)) + ε s) s^power.
 *
 * The first term is the normalized cut of the pair. The floor ε and the power let small clusters
 * merge early, however weakly they are attached. */
#ifndef HIERARCHY_AGGLOMERATION_H
#define HIERARCHY_AGGLOMERATION_H

#include "core/sort.h"
#include "hierarchy/cell_graph.h"

/* Two clusters that have a border. A cluster is named by one of its cells. */
typedef struct cluster_pair {
    int32_t end[2];  /* both -1 once the pair is gone */
    int32_t next[2]; /* in each end's list */
    int32_t chain;   /* in the hash table's bucket */
    double judged;   /* the two sizes' sum when the border was last found real */
    border between;
} cluster_pair;

typedef struct agglomeration {
    pool *owner;
    const cell_graph *cells;
    int64_t count; /* of the clusters that are left */
    cell_sums *cluster;
    int32_t *parent;    /* the cell itself where it names a cluster */
    int32_t *next_cell; /* a cluster's cells form a ring */

    cluster_pair *pairs;
    int64_t pair_count;
    int32_t *first_pair;
    int32_t *listed; /* the length of each cluster's list */
    int32_t *buckets;
    int shift;

    int power;
    const int32_t *group; /* NULL, or only clusters of one group are offered */
    ranked *heap;
    int64_t waiting;
    int32_t *heap_place; /* each pair's, or -1 */

    /* For the valley test: the sampled points of each cell, and scratch memory. */
    int64_t *point_start;
    int32_t *points;
    int32_t *chosen;
    double *workspace;
} agglomeration;

spectral_status agglomeration_open(pool *owner, const cell_graph *cells, agglomeration *out);

/* Makes room for so many more pairs, and agglomeration_link() adds each, or adds to it. */
spectral_status agglomeration_reserve(agglomeration *work, int64_t more);
void agglomeration_link(agglomeration *work, int32_t a, int32_t b, border between);

/* Marks a pair's border as real, until one of its clusters grows. */
void agglomeration_accept(const agglomeration *work, cluster_pair *pair);

/* Queues every pair that is allowed, but those whose border is so marked. */
void agglomeration_queue(agglomeration *work, int power, const int32_t *group);

/* Takes the most tightly linked pair from the queue, or NULL. */
cluster_pair *agglomeration_next(agglomeration *work, double *linkage);

double agglomeration_evidence(const agglomeration *work, const cluster_pair *pair);

void agglomeration_merge(agglomeration *work, cluster_pair *pair);

#endif
