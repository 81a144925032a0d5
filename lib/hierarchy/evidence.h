/* The evidence that two clusters are apart: a measure of their border, over the most that a cut
 * through one cluster shows by chance. From 1 on, the border is real. */
#ifndef HIERARCHY_EVIDENCE_H
#define HIERARCHY_EVIDENCE_H

#include "hierarchy/cell_graph.h"
#include "hierarchy/planted.h"

/* Topics are apart if they are less similar than this many times what their volumes predict. */
static const double TOPIC_RESOLUTION = 1.2;

/* The most evidence that the smaller cluster can give. A few points lie close together by chance,
 * the more easily the fewer dimensions there are, and a few documents that share a rare term are no
 * topic. */
double size_limit(const graph_traits *traits, const cell_sums *a, const cell_sums *b,
                  border between);

/* `between` has the spacings of both sides. The result is from 0 to 100. */
double border_evidence(const graph_traits *traits, const cell_sums *a, const cell_sums *b,
                       border between);

/* For all of a network's communities, under the planted partition model: the nats that they save in
 * describing the edges, and those that naming each vertex's community costs. */
typedef struct description_length {
    double saved;
    double cost;
    planted_rates rates;
} description_length;

description_length describe_communities(const cell_graph *groups);

/* Whether valley_evidence() may add to that. A border that is wide or dense has no valley. */
bool may_hide_valley(const cell_sums *a, const cell_sums *b, border between);

#endif
