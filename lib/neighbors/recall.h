/* A sample of the queries, searched exactly, by which an approximate search measures itself. */
#ifndef NEIGHBORS_RECALL_H
#define NEIGHBORS_RECALL_H

#include "neighbors/collector.h"

/* What the options allow of a search that would take `exact_nanos` a query. */
typedef struct leeway {
    double recall; /* 1 if the search must be exact */
    uint64_t seed;
    double most_nanos; /* a query may take, for the search to be worth its errors */
    bool forced;
    bool for_clustering; /* near rows will do in place of the nearest, whatever the recall */
} leeway;

/* `least_nanos` is what the approximate search costs on data that suits it. */
leeway read_leeway(const collector *into, const spectral_options *options, double exact_nanos,
                   double least_nanos);

typedef struct recall_sample {
    collector truth;
    collector trial;
    double goal;
} recall_sample;

int64_t recall_sample_size(const collector *into);

/* Chooses `size` queries. The caller fills the lists of both collectors, which `owner` holds. */
spectral_status recall_sample_open(handle *owner, const collector *into, int64_t size,
                                   const leeway *allowed, recall_sample *sample);

/* The share of the true neighbours that the trial found. */
double recall_of_trial(const recall_sample *sample);

/* The share of the trial's entries that are within 1 + `excess` times the last true distance. */
double share_nearly_found(const recall_sample *sample, double excess);

#endif
