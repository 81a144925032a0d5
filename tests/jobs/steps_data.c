/* Made-up data of each kind, and the calls that copy it, vectorize it and store it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "jobs/steps.h"

static const spectral_matrix *generate(work *w, spectral_shape shape, int64_t columns)
{
    return MAKE(w, matrix, spectral_generate_points, shape, w->has.rows, columns, GROUPS, NULL);
}

void plane(work *w)
{
    w->has.matrix = generate(w, SPECTRAL_SHAPE_MOONS, 2);
    record_matrix(w, w->has.matrix);
}

void cloud(work *w)
{
    w->has.matrix = generate(w, SPECTRAL_SHAPE_BLOBS, 6);
}

/* In float, and with more columns than a tree can search. */
void wide_cloud(work *w)
{
    enum { COLUMNS = 70 };
    const spectral_matrix *points = generate(w, SPECTRAL_SHAPE_BLOBS, COLUMNS);
    float *values = work_array(w, w->has.rows * COLUMNS, sizeof *values);
    (void)CALL(w, spectral_matrix_read, points, SPECTRAL_FLOAT32, values);
    w->has.matrix =
        MAKE(w, matrix, spectral_matrix_create, w->has.rows, COLUMNS, SPECTRAL_FLOAT32, values);
}

/* In [0, 1), and the same in every run. */
static double scatter(int64_t index)
{
    double large = fabs(sin((double)index + 1)) * 1e5;
    return large - floor(large);
}

void byte_cloud(work *w)
{
    enum { COLUMNS = 21 };
    int8_t *values = work_array(w, w->has.rows * COLUMNS, sizeof *values);
    for (int64_t i = 0; i < w->has.rows * COLUMNS; i++)
        values[i] =
            (int8_t)(40 * scatter(i) - 60 * (i % COLUMNS % GROUPS == w->has.labels[i / COLUMNS]));
    w->has.matrix = MAKE(w, matrix, spectral_matrix_view, w->has.rows, COLUMNS, SPECTRAL_INT8,
                         values, COLUMNS, 1);
}

/* A quarter of the rows weigh 0. */
void weigh_some_zero(work *w)
{
    double *weights = work_array(w, w->has.rows, sizeof *weights);
    for (int64_t i = 0; i < w->has.rows; i++)
        weights[i] = (double)(i % 4);
    w->has.matrix = MAKE(w, matrix, spectral_matrix_with_weights, w->has.matrix, weights);
}

/* Columns in different units, one of them of few values, with gaps and with equal rows. */
void ragged_table(work *w)
{
    enum { COLUMNS = 4 };
    double *values = work_array(w, w->has.rows * COLUMNS, sizeof *values);
    for (int64_t i = 0; i < w->has.rows; i++) {
        int64_t first = (i % 20 == 19 ? i - GROUPS : i) * COLUMNS;
        double *row = values + i * COLUMNS;
        row[0] = 1000 * (4 * w->has.labels[i] + scatter(first));
        row[1] = 8 * w->has.labels[i] + floor(3 * scatter(first + 1));
        row[2] = i % 11 ? scatter(first + 2) - 4 * w->has.labels[i] : NAN;
        row[3] = scatter(first + 3);
    }
    w->has.matrix = MAKE(w, matrix, spectral_matrix_create_with_gaps, w->has.rows, COLUMNS,
                         SPECTRAL_FLOAT64, values);
}

/* Dense rows of whole numbers, in which `share` of the row's group's columns are not zero. */
static void group_counts(work *w, int64_t columns, double share)
{
    float *values = work_array(w, w->has.rows * columns, sizeof *values);
    for (int64_t i = 0; i < w->has.rows * columns; i++)
        if (i % columns % GROUPS == w->has.labels[i / columns] && scatter(2 * i) < share)
            values[i] = (float)floor(1 + 4 * scatter(2 * i + 1));
    w->has.matrix =
        MAKE(w, matrix, spectral_matrix_create, w->has.rows, columns, SPECTRAL_FLOAT32, values);
}

void gene_counts(work *w)
{
    group_counts(w, 18, 0.8);
}

void term_counts(work *w)
{
    group_counts(w, 150, 0.12);
}

void documents(work *w)
{
    w->has.texts = MAKE(w, texts, spectral_generate_texts, w->has.rows, GROUPS, w->options);
    if (w->has.texts)
        record(w, (double)spectral_texts_length(w->has.texts, w->has.rows - 1));
}

void term_rows(work *w)
{
    documents(w);
    fit_vectorizer(w);
    w->has.texts = NULL;
}

void edges(work *w)
{
    int64_t count = EDGES_A_VERTEX * w->has.rows;
    int32_t *ends = work_array(w, 2 * count, sizeof *ends);
    if (CALL(w, spectral_generate_edges, w->has.rows, count, GROUPS, NULL, ends))
        record_labels(w, ends, w->has.rows);
    w->has.sources = ends;
    w->has.targets = ends + 1;
}

/* The distances between points of three stretches of a line, or weights that fall with them. */
static void square(work *w, bool as_weights)
{
    int64_t n = w->has.rows;
    double *places = work_array(w, n, sizeof *places);
    double *values = work_array(w, n * n, sizeof *values);
    for (int64_t i = 0; i < n; i++)
        places[i] = 8.0 * w->has.labels[i] + sin((double)(i * i));
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++) {
            double gap = fabs(places[i] - places[j]);
            values[i * n + j] = as_weights ? 1 / (1 + gap * gap) : gap;
        }
    w->has.matrix = MAKE(w, matrix, spectral_matrix_view, n, n, SPECTRAL_FLOAT64, values, n, 1);
}

void distances(work *w)
{
    square(w, false);
}

void similarities(work *w)
{
    square(w, true);
}

void stars(work *w)
{
    int64_t count = RATINGS_A_USER * w->has.rows;
    int64_t stretch = 3 + w->has.rows / 200;
    int32_t *users = work_array(w, count, sizeof *users);
    int32_t *items = work_array(w, count, sizeof *items);
    double *values = work_array(w, count, sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        double chance = fabs(sin((double)i * (double)i));
        users[i] = (int32_t)(i / RATINGS_A_USER);
        items[i] = (int32_t)(i % RATINGS_A_USER * stretch + (int64_t)(chance * 1e6) % stretch);
        values[i] = 3 + 2 * sin(users[i]) * cos(items[i]) + chance / 4;
    }
    w->has.sources = users;
    w->has.targets = items;
    w->has.values = values;
}

static void copy_dense(work *w, int64_t n, int64_t d, double *values)
{
    const void **columns = work_array(w, d, sizeof *columns);
    for (int64_t j = 0; j < d; j++)
        columns[j] = values + j * n;
    record_matrix(w,
                  MAKE(w, matrix, spectral_matrix_from_columns, n, d, SPECTRAL_FLOAT64, columns));
    record_matrix(w, MAKE(w, matrix, spectral_matrix_view, n, d, SPECTRAL_FLOAT64, values, 1, n));
    record_matrix(w, MAKE(w, matrix, spectral_matrix_create, n, d, SPECTRAL_FLOAT64, values));
    values[1] = NAN;
    record_matrix(
        w, MAKE(w, matrix, spectral_matrix_view_with_gaps, n, d, SPECTRAL_FLOAT64, values, d, 1));
    record_matrix(
        w, MAKE(w, matrix, spectral_matrix_create_with_gaps, n, d, SPECTRAL_FLOAT64, values));
}

static void copy_sparse(work *w, int64_t n, int64_t d, const double *values)
{
    int32_t *starts = work_array(w, n + 1, sizeof *starts);
    int32_t *indices = work_array(w, n * d, sizeof *indices);
    for (int64_t i = 0; i < n * d; i++) {
        indices[i] = (int32_t)(i % d);
        starts[i / d + 1] = (int32_t)(i + 1);
    }
    record_matrix(w, MAKE(w, matrix, spectral_matrix_view_csr, n, d, SPECTRAL_INT32, starts,
                          indices, SPECTRAL_FLOAT64, values));
    for (int64_t i = 0; i < n * d; i++)
        indices[i] = (int32_t)(d - 1 - i % d);
    const spectral_matrix *sorted = MAKE(w, matrix, spectral_matrix_create_csr, n, d,
                                         SPECTRAL_INT32, starts, indices, SPECTRAL_FLOAT64, values);
    (void)MAKE(w, matrix, spectral_matrix_create_csc, d, n, SPECTRAL_INT32, starts, indices,
               SPECTRAL_FLOAT32, NULL);
    int64_t *long_starts = work_array(w, n + 1, sizeof *long_starts);
    double *entries = work_array(w, n * d, sizeof *entries);
    if (CALL(w, spectral_matrix_read_csr, sorted, long_starts, indices, entries))
        record_reals(w, entries, n);
}

void copy_matrices(work *w)
{
    static const char *const letters[] = {"a", "b", "c", "d", "e", "f"};
    int64_t n = w->has.rows;
    int64_t d = spectral_matrix_columns(w->has.matrix);
    double *values = work_array(w, n * d, sizeof *values);
    (void)CALL(w, spectral_matrix_read, w->has.matrix, SPECTRAL_FLOAT64, values);
    copy_sparse(w, n, d, values);
    copy_dense(w, n, d, values);
    for (int64_t i = 0; i < n; i++)
        values[i] = 1 + w->has.labels[i];
    const spectral_texts *names = MAKE(w, texts, spectral_texts_from_strings, d, letters);
    const spectral_matrix *named =
        MAKE(w, matrix, spectral_matrix_with_column_names, w->has.matrix, names);
    w->has.matrix = MAKE(w, matrix, spectral_matrix_with_weights, named, values);
}

void copy_texts(work *w)
{
    int64_t n = w->has.rows;
    const char **strings = work_array(w, n, sizeof *strings);
    int64_t *offsets = work_array(w, n + 1, sizeof *offsets);
    for (int64_t i = 0; i < n; i++) {
        strings[i] = spectral_texts_at(w->has.texts, i);
        offsets[i + 1] = offsets[i] + spectral_texts_length(w->has.texts, i);
    }
    char *bytes = work_array(w, offsets[n], 1);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = offsets[i]; j < offsets[i + 1]; j++)
            bytes[j] = strings[i][j - offsets[i]];
    (void)MAKE(w, texts, spectral_texts_from_strings, n, strings);
    w->has.texts = MAKE(w, texts, spectral_texts_create, n, bytes, offsets);
}

void fit_vectorizer(work *w)
{
    spectral_matrix *vectors = NULL;
    w->has.vectorizer =
        MAKE(w, vectorizer, spectral_vectorizer_fit, w->has.texts, w->options, &vectors);
    w->has.matrix = hold_made(w, vectors, (void (*)(void))spectral_matrix_free);
    record_matrix(w, vectors);
}

void save_vectorizer(work *w)
{
    w->has.bytes = MAKE(w, bytes, spectral_vectorizer_save, w->has.vectorizer);
}

void load_vectorizer(work *w)
{
    w->has.vectorizer = MAKE(w, vectorizer, spectral_vectorizer_load, w->has.bytes);
}

void vectorize(work *w)
{
    record_matrix(w,
                  MAKE(w, matrix, spectral_vectorizer_transform, w->has.vectorizer, w->has.texts));
}

void through_a_file(work *w)
{
    char path[] = P_tmpdir "/spectral-job-XXXXXX";
    if (close(mkstemp(path)))
        abort();
    const spectral_bytes *view =
        MAKE(w, bytes, spectral_bytes_view, spectral_bytes_data(w->has.bytes),
             spectral_bytes_size(w->has.bytes));
    (void)CALL(w, spectral_bytes_write, view, path);
    w->has.bytes = MAKE(w, bytes, spectral_bytes_read, path);
    unlink(path);
    spectral_model_kind kind = 0;
    if (CALL(w, spectral_model_identify, w->has.bytes, &kind))
        record(w, kind);
}
