/* Made-up documents and groups for the classifiers. */
#ifndef TESTS_SUPPORT_CORPUS_H
#define TESTS_SUPPORT_CORPUS_H

#include "support/support.h"

/* A document has some words that all topics share and some of its topic's own, both by Zipf's law.
 * The higher a topic's number, the more concentrated its words and the longer its documents. */
typedef struct corpus {
    int64_t count;
    int32_t groups;
    const char **documents;
    int32_t *membership;
} corpus;

corpus corpus_open(int64_t most_documents);
/* Adds documents of a topic to a group, which may be the next new one. */
void corpus_add(corpus *texts, int32_t group, int topic, int64_t count);
/* Group i has `size` documents of topic i % topics. */
corpus corpus_of_topics(int topics, int32_t groups, int64_t size);
/* The same documents with the words' spellings permuted. */
corpus corpus_scrambled(const corpus *texts);

/* All of these are made with the test's options, and freed after it. Groups are named "g0", "g1",
 * ... */
spectral_groups *corpus_groups(const corpus *texts);
spectral_groups *graph_groups(int64_t count, const spectral_graph *const *graphs);
/* Group i has `size` rows, one group after another. */
spectral_groups *point_groups(const spectral_matrix *points, int64_t size);
spectral_curve *curve_of(const spectral_groups *groups, int64_t group, int32_t method);
spectral_classifier *trained_on(const spectral_groups *classes);
spectral_verdicts *verdicts_on(const spectral_classifier *classifier,
                               const spectral_groups *groups);

double distance_between(const spectral_curve *a, const spectral_curve *b);
/* The share of groups i that did not get the class i % classes. */
double cyclic_error(const spectral_verdicts *verdicts, int classes);
void assert_same_verdicts(const spectral_verdicts *a, const spectral_verdicts *b, int64_t classes);

#endif
