/* The rules of group_network(). */
#ifndef HIERARCHY_COMMUNITIES_H
#define HIERARCHY_COMMUNITIES_H

#include "eigen/eigen.h"
#include "hierarchy/evidence.h"
#include "hierarchy/moves.h"

/* Large communities are looked for among so many eigenvectors. */
enum { LARGE_COMMUNITIES = 10 };

/* The moves that make the cells. */
move_request network_cell_moves(const cell_graph *level, uint64_t seed);

/* The Louvain method runs first at the resolution 1, and then at the one that suits the graph of
 * its last communities. Sets that one after a round, and returns whether it is worth another. */
bool refit_resolution(const cell_graph *groups, int round, double *resolution);

/* Whether the Louvain method's groups are weak enough to try large communities, and their count. */
bool saves_little(const graph_traits *traits, description_length length);
int64_t count_before_gap(const spectral_eigenpairs *pairs);

/* Between the Louvain method's groups, the large communities, and the components, in this order. */
typedef enum grouping_choice { KEEP_LOUVAIN, TAKE_LARGE, TAKE_COMPONENTS } grouping_choice;
grouping_choice choose_grouping(description_length best, description_length other,
                                description_length parts);

#endif
