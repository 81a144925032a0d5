/* Clusterings made with the fixture's options, and checks of them. All are freed after the test. */
#ifndef TESTS_SUPPORT_CLUSTERINGS_H
#define TESTS_SUPPORT_CLUSTERINGS_H

#include "support/support.h"

/* Each also checks that sizes and numbering are as every result promises. */
spectral_clustering *cluster_rows(const spectral_matrix *points, int64_t k);
spectral_clustering *cluster_array(int64_t rows, int64_t columns, const double *values, int64_t k);
spectral_clustering *cluster_documents(const spectral_texts *texts, int64_t k);
spectral_clustering *cluster_network(const spectral_graph *graph, int64_t k);

/* The adjusted Rand index of the first `rows` labels against i % groups. */
double cyclic_agreement(const int32_t *labels, int64_t rows, int64_t groups);
/* The first `rows` rows have just the labels i % groups. */
#define assert_cyclic(clustering, rows, groups)                                              \
    assert_memory_equal(spectral_clustering_labels(clustering), cyclic_labels(rows, groups), \
                        (size_t)(rows) * sizeof(int32_t))

int64_t count_flags(const uint8_t *flags, int64_t count);

/* Document i has words of topic i % topics, such as "t2w7", among words that all share. */
spectral_texts *topic_documents(int64_t count, int64_t topics);
spectral_texts *texts_of(int64_t count, const char *const *strings);

#endif
