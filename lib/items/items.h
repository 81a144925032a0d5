#ifndef ITEMS_ITEMS_H
#define ITEMS_ITEMS_H

#include "data/matrix.h"

#include <spectral/items.h>

/* The part of the answers that can be used. Questions are numbered among the usable ones. */
typedef struct exam {
    spectral_context *ctx;
    const spectral_matrix *answers;
    int64_t questions;
    int32_t *column; /* of each question */
    double *least;   /* each question's lowest answer, */
    double *most;    /* and its highest */
    int32_t *topic;  /* of each question, or NULL */
    int64_t students;
    int32_t *student; /* their rows, in random order */
    double answered;  /* the share of the questions that a student answers */
    spectral_item_similarity_fn *similarity;
    void *user;
} exam;

/* Fills in all but the callback, and warns of questions that are set aside. */
spectral_status exam_open(spectral_context *ctx, const spectral_matrix *answers,
                          const int32_t *topics, uint64_t seed, pool *owner, exam *out);

/* What some of the students' answers tell of the questions. */
typedef struct likeness {
    double *similarity; /* questions x questions, symmetric, with a zero diagonal */
    uint8_t *reversed;
} likeness;

/* `students` are rows in rising order. */
spectral_status measure_likeness(const exam *paper, const int32_t *students, int64_t count,
                                 pool *owner, likeness *out);

typedef struct graph_choice {
    int32_t kind;
    int64_t neighbors;
    double epsilon;
} graph_choice;

enum { MOST_GRAPHS = 5 };

/* Candidate c is graph c / counts with least_count + c % counts clusters. */
typedef struct candidates {
    graph_choice graph[MOST_GRAPHS];
    int64_t graphs;
    int64_t least_count;
    int64_t counts;
    int64_t clear_count; /* that the eigenvalues show beyond doubt, or 0 */
} candidates;

spectral_status list_graphs(const exam *paper, const likeness *whole,
                            const spectral_options *options, candidates *list);

spectral_status find_clear_count(const exam *paper, const likeness *whole, candidates *list);

/* Clusters `count` of the questions into each number of clusters from `least` to `most`, or as
 * many as there are questions. Each labeling takes a row of `labels`, with an entry for each of
 * the exam's questions; those of the others are not written. */
spectral_status cluster_questions(const exam *paper, const likeness *among,
                                  const int32_t *questions, int64_t count, graph_choice graph,
                                  int64_t least, int64_t most, const spectral_options *options,
                                  int32_t *labels);

/* A fold's answers in tiles of students, a row for each question. */
enum { TILE_STUDENTS = 32 };
typedef struct answer_row {
    float value[TILE_STUDENTS]; /* 0 in a gap */
    float seen[TILE_STUDENTS];
} answer_row;

typedef struct test_fold {
    int64_t tiles;
    answer_row *rows;
    double unit; /* of the values */
} test_fold;

/* `center` is NULL, or is subtracted from each question's answers. */
spectral_status pack_fold(const exam *paper, const int32_t *students, int64_t count,
                          const uint8_t *reversed, const double *center, pool *owner,
                          test_fold *out);

typedef struct trial {
    const int32_t *order; /* the questions, with those that are held out first */
    int64_t held;
    const int32_t *labels; /* a row for each grouping; -1 is in no group */
    int64_t groupings;
} trial;

/* Adds each grouping's squared errors to `sums`, and then the number of students scored. */
spectral_status score_trial(const exam *paper, const test_fold *fold, const trial *setting,
                            double *sums);

/* Mean squared errors: a row for each fold that could be scored, with the candidates', then that
 * of one cluster, then that of the topics. */
typedef struct fold_errors {
    int64_t folds;
    int64_t width;
    double *error;
} fold_errors;

int64_t held_questions(const exam *paper, const spectral_options *options);

spectral_status cross_validate(const exam *paper, const candidates *list,
                               const spectral_options *options, pool *owner, fold_errors *out);

typedef struct estimate {
    double mean;
    double margin; /* half the width of the 95% interval */
} estimate;

/* Of column `a`, less column `b` unless that is -1, over all folds but `without`, or -1. */
estimate estimate_error(const fold_errors *errors, int64_t a, int64_t b, int64_t without);

/* The best candidate over all folds but `without`, or -1. */
int64_t choose_candidate(const candidates *list, const fold_errors *errors, int64_t without);

#endif
