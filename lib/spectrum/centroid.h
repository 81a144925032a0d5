/* The centroid method. For term counts its distance is 1 less the cosine between the means of the
 * unit rows, each term weighted by its rarity. For points it is the root mean square gap between
 * the means, each column in units of its spread within the classes. */
#ifndef SPECTRUM_CENTROID_H
#define SPECTRUM_CENTROID_H

#include "spectrum/verdicts.h"

/* How a class's own rows behave, each judged without itself. A row's fit is its similarity to its
 * nearest centroid. */
typedef struct class_habit {
    double fit;
    double fit_deviation;
    double stray;    /* the share that is nearest to another class */
    double rival;    /* and the greatest share that is nearest to one other class */
    double affinity; /* of term counts: the mean product with the class's own centroid */
} class_habit;
enum { HABIT_NUMBERS = sizeof(class_habit) / sizeof(double) };

/* A column of points, over all training rows. */
typedef struct column_summary {
    double squares; /* of the gaps to the classes' means */
    double least;
    double most;
} column_summary;
enum { SUMMARY_NUMBERS = sizeof(column_summary) / sizeof(double) };

typedef struct centroids {
    int64_t class_count;
    int64_t rows; /* that training saw */
    /* One row a term or a column, and one column a class: sparse for terms, and dense otherwise. */
    const spectral_matrix *means;
    const spectral_texts *names; /* of the terms, or NULL */
    int32_t *users;              /* of each term */
    column_summary *summary;     /* of each column of points */
    class_habit *habit;

    /* Derived by centroids_prepare(). */
    double *weight;        /* of each term's or column's square */
    double *familiarity;   /* ln(1 + users) of each term */
    double unknown_weight; /* of a term that training never saw */
    double *length;        /* of each class's weighted centroid of terms */
    /* The mean ln(1 + users) of the terms in a training row, and of terms drawn at random. */
    double usual_familiarity;
    double chance_familiarity;

    /* The columns that training saw last, and their rows of the means; NULL in a loaded model. */
    const spectral_texts *last_names;
    int32_t *last_place;
} centroids;

/* The centroids of the old classes, of which there may be none, and then of these. */
spectral_status centroids_extend(spectral_context *ctx, handle *owner, const centroids *old,
                                 const group_source *source, sample_list classes, centroids *out);
void centroids_put(archive_writer *to, const centroids *model);
centroids centroids_get(archive_reader *from, handle *owner, const recipe *rules,
                        int64_t class_count);

/* Whether the source's columns can be the training data's. */
bool centroids_fit_source(const centroids *model, const group_source *source);

/* Each source column's row of the means; -1 for an unknown term. */
spectral_status centroids_match(pool *owner, const centroids *model, const group_source *source,
                                int32_t **place);

/* A row of points as doubles; of length 1 if the recipe compares directions. */
void read_point(const group_source *source, int64_t row, double *point);

/* Measures the habits of the classes from `first` on, whose rows these are. */
spectral_status centroids_observe(spectral_context *ctx, const centroids *model, int64_t first,
                                  const group_source *source, sample_list classes);

spectral_status centroids_compare(spectral_context *ctx, const centroids *model,
                                  const inquiry *asked);

#endif
