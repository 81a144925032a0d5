/* One table of jobs that between them make every public call that computes. The suites of
 * tests/safety run all of it under each kind of stress, so a new call needs only a step and a row.
 */
#ifndef TESTS_JOBS_H
#define TESTS_JOBS_H

#include <spectral/spectral.h>
#include <stdbool.h>
#include <stddef.h>

enum { GROUPS = 3, MOST_STEPS = 4, MOST_HELD = 32 };

/* What one step leaves for the next. Row i of the data belongs to the group i % GROUPS. */
typedef struct parts {
    int64_t rows;
    const int32_t *labels;
    const int32_t *sources; /* of edges, or the users of ratings */
    const int32_t *targets;
    const double *values;
    const spectral_matrix *matrix;
    const spectral_texts *texts;
    const spectral_table *table;
    const spectral_neighbors *neighbors;
    const spectral_graph *graph;
    const spectral_laplacian *laplacian;
    const spectral_operator *op;
    const spectral_kmeans *kmeans;
    const spectral_clustering *clustering;
    const spectral_cluster_model *model;
    const spectral_vectorizer *vectorizer;
    const spectral_groups *groups;
    const spectral_classifier *classifier;
    const spectral_ratings *ratings;
    const spectral_completion *completion;
    const spectral_bytes *bytes;
} parts;

typedef struct held {
    void *handle;
    void (*release)(void *);
} held;

/* Every number that a job gave, in order. */
typedef struct answer {
    double *numbers;
    int64_t count;
} answer;

/* One run of a job. After a call has failed, no other is made. */
typedef struct work {
    spectral_context *ctx;
    const spectral_options *options;
    parts has;
    spectral_status status;
    const char *call; /* the last one */
    answer answer;
    held held[MOST_HELD];
    int held_count;
    void (*watch)(const char *call); /* if set, hears of each call's start, and NULL at its end */
} work;

typedef void step(work *w);

/* SMALL runs on one thread. MEDIUM starts threads. LARGE takes seconds. */
typedef enum job_size { SMALL, MEDIUM, LARGE } job_size;

typedef struct job {
    const char *name;
    const int64_t *rows;     /* by size */
    step *given[MOST_STEPS]; /* make the inputs, which many runs then share */
    step *steps[MOST_STEPS];
    const char *options; /* "name=value name=value" */
} job;

/* Each ends in a row without a name. The awkward ones come only in the size LARGE. */
extern const job jobs[];
extern const job awkward_jobs[];

/* Whether the name holds the words of the environment's SPECTRAL_TEST_JOB, if that is set. */
bool job_is_chosen(const job *j);

/* Makes a job's options and inputs. */
work job_prepare(const job *j, job_size size, spectral_context *ctx);
/* A run that borrows those. */
work work_open(const work *inputs, spectral_context *ctx);
void work_run(work *w, step *const steps[MOST_STEPS]);
/* Frees the answer and the handles, these in an order that the seed decides. */
void work_close(work *w, uint64_t seed);

/* A job's steps on prepared inputs. Only the status and the answer are left; free its numbers. */
work job_run(const job *j, const work *inputs, spectral_context *ctx);

bool answers_equal(answer a, answer b);
/* The share of the numbers that are within `tolerance` of each other, absolute and relative. */
double answers_agreement(answer a, answer b, double tolerance);

#endif
