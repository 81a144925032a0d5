/* A CART decision tree. It is grown only to be tested, so test rows go down each split as it is
 * made, and no tree is kept. */
#ifndef CLUSTER_TREE_H
#define CLUSTER_TREE_H

#include "data/matrix.h"

/* Rows of the matrix, in an order that the tree changes. */
typedef struct row_list {
    int32_t *rows;
    int64_t count;
} row_list;

typedef struct tree_request {
    const spectral_matrix *points; /* dense */
    const int32_t *truth;
    int64_t classes;
    double complexity;  /* each split that stays saves more than this share of the root's errors */
    int32_t *predicted; /* gets the test rows' classes, at their places */
} tree_request;

spectral_status tree_classify(spectral_context *ctx, const tree_request *request, row_list train,
                              row_list test);

#endif
