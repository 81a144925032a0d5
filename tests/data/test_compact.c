/* A compact matrix gives exactly what a float copy of it gives, without such a copy. */
#include "support/support.h"

static const spectral_type TYPES[] = {SPECTRAL_FLOAT16, SPECTRAL_BFLOAT16, SPECTRAL_INT8,
                                      SPECTRAL_UINT8};
enum { TYPE_COUNT = sizeof TYPES / sizeof *TYPES, GROUPS = 4 };

/* By the formats' definitions. */
static double decode(spectral_type type, unsigned bits)
{
    if (type == SPECTRAL_INT8 || type == SPECTRAL_UINT8)
        return type == SPECTRAL_INT8 && bits > 127 ? (double)bits - 256 : bits;
    int digits = type == SPECTRAL_FLOAT16 ? 10 : 7;
    int top = (1 << (15 - digits)) - 1;
    int exponent = (int)(bits >> digits) & top;
    double fraction = ldexp(bits & ((1U << digits) - 1), -digits);
    double size = exponent == top ? (fraction > 0 ? NAN : INFINITY)
                  : exponent      ? ldexp(1 + fraction, exponent - top / 2)
                                  : ldexp(fraction, 1 - top / 2);
    return bits >> 15 ? -size : size;
}

/* Rounds towards zero. The value is from 2^-14 to 100 in size, or else counts as 0. */
static unsigned encode(spectral_type type, double value)
{
    if (type == SPECTRAL_INT8 || type == SPECTRAL_UINT8)
        return (uint8_t)(int)(value + (type == SPECTRAL_UINT8 ? 128 : 0));
    int digits = type == SPECTRAL_FLOAT16 ? 10 : 7;
    int exponent = 0;
    double fraction = 2 * frexp(fabs(value), &exponent) - 1;
    if (exponent < -13 || value == 0)
        return 0;
    return (unsigned)(value < 0) << 15 | (unsigned)(exponent + (1 << (14 - digits)) - 2) << digits |
           (unsigned)ldexp(fraction, digits);
}

static bool is_byte(spectral_type type)
{
    return type == SPECTRAL_INT8 || type == SPECTRAL_UINT8;
}

typedef struct twins {
    spectral_matrix *matrix[2]; /* compact, and float */
    int64_t rows;
} twins;

static twins make_twins(spectral_type type, int64_t rows, int64_t columns, const double *values)
{
    void *compact = test_array(rows * columns, is_byte(type) ? 1 : 2);
    float *floats = test_array(rows * columns, sizeof *floats);
    for (int64_t i = 0; i < rows * columns; i++) {
        unsigned bits = encode(type, fmax(-100, fmin(values[i], 100)));
        floats[i] = (float)decode(type, bits);
        if (is_byte(type))
            ((uint8_t *)compact)[i] = (uint8_t)bits;
        else
            ((uint16_t *)compact)[i] = (uint16_t)bits;
    }
    twins made = {.rows = rows};
    assert_ok(spectral_matrix_view(ctx, rows, columns, type, compact, columns, 1, &made.matrix[0]));
    assert_ok(spectral_matrix_view(ctx, rows, columns, SPECTRAL_FLOAT32, floats, columns, 1,
                                   &made.matrix[1]));
    keep(made.matrix[0], spectral_matrix_free);
    keep(made.matrix[1], spectral_matrix_free);
    return made;
}

/* Groups that overlap, so that labels show small differences. The last row repeats the first. */
static twins twin_blobs(spectral_type type, int64_t rows, int64_t columns)
{
    double *values = test_array(rows * columns, sizeof *values);
    for (int64_t i = 0; i < rows * columns; i++)
        values[i] = 10 * normal() + 20 * (i % columns % GROUPS == i / columns % GROUPS);
    memcpy(values + (rows - 1) * columns, values, (size_t)columns * sizeof *values);
    return make_twins(type, rows, columns, values);
}

static void reset_options(const char *settings)
{
    for (int64_t i = 0; spectral_option_at(i); i++)
        assert_ok(spectral_options_parse(ctx, options, spectral_option_name(spectral_option_at(i)),
                                         "auto"));
    set_options(settings);
}

TEST(every_value_of_every_type_is_read_exactly)
{
    for (int t = 0; t < TYPE_COUNT; t++) {
        int64_t count = is_byte(TYPES[t]) ? 1 << 8 : 1 << 16;
        uint16_t *words = test_array(count, sizeof *words);
        uint8_t *bytes = test_array(count, sizeof *bytes);
        double *read = test_array(count, sizeof *read);
        for (unsigned bits = 0; bits < count; bits++) {
            words[bits] = isinf(decode(TYPES[t], bits)) ? 0 : (uint16_t)bits;
            bytes[bits] = (uint8_t)bits;
        }
        spectral_matrix *matrix = NULL;
        assert_ok(spectral_matrix_view_with_gaps(
            ctx, 8, count / 8, TYPES[t], is_byte(TYPES[t]) ? (void *)bytes : words, 1, 8, &matrix));
        assert_int_equal(spectral_matrix_type(keep(matrix, spectral_matrix_free)), TYPES[t]);
        assert_ok(spectral_matrix_read(ctx, matrix, SPECTRAL_FLOAT64, read));
        for (int64_t i = 0; i < count; i++) {
            double wanted = decode(TYPES[t], words[i]);
            double found = read[i % 8 * (count / 8) + i / 8];
            assert_true(isnan(wanted) ? isnan(found)
                                      : found == wanted &&
                                            spectral_matrix_at(matrix, i % 8, i / 8) == wanted);
        }
    }
}

TEST(what_cannot_be_held_is_refused)
{
    spectral_matrix *matrix = NULL;
    for (int path = 0; path <= SPECTRAL_VECTOR_AVX512; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        uint16_t words[2 * 19] = {[3] = 0x7C00};
        assert_fails(spectral_matrix_view(ctx, 2, 19, SPECTRAL_FLOAT16, words, 19, 1, &matrix),
                     SPECTRAL_ERR_DATA, "row 0, column 3 is infinite");
        words[37] = 0xFFC0;
        assert_fails(spectral_matrix_create(ctx, 2, 19, SPECTRAL_BFLOAT16, words, &matrix),
                     SPECTRAL_ERR_DATA, "row 1, column 18 is NaN");
    }
    int8_t byte = 0;
    assert_fails(
        spectral_matrix_read(ctx, dense_matrix(1, 1, (double[]){0.5}), SPECTRAL_INT8, &byte),
        SPECTRAL_ERR_ARGUMENT, "its own type");
    assert_fails(spectral_matrix_create(ctx, 1, 1, SPECTRAL_UINT8 + 1, &byte, &matrix),
                 SPECTRAL_ERR_ARGUMENT, "not the type 9");
}

static void assert_same_kmeans(twins data, int64_t k)
{
    spectral_kmeans *fit[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(spectral_kmeans_fit(ctx, data.matrix[i], k, options, &fit[i]));
        keep(fit[i], spectral_kmeans_free);
    }
    assert_memory_equal(spectral_kmeans_labels(fit[0]), spectral_kmeans_labels(fit[1]),
                        (size_t)data.rows * sizeof(int32_t));
    assert_near(spectral_kmeans_inertia(fit[0]) / spectral_kmeans_inertia(fit[1]), 1, 1e-6);
}

static void assert_same_clusters(twins data, int64_t k)
{
    spectral_clustering *result[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(spectral_cluster_points(ctx, data.matrix[i], k, options, &result[i]));
        keep(result[i], spectral_clustering_free);
    }
    assert_memory_equal(spectral_clustering_labels(result[0]),
                        spectral_clustering_labels(result[1]), (size_t)data.rows * sizeof(int32_t));
}

TEST(kernels_agree_with_float_on_every_path)
{
    static const int64_t widths[] = {3, 37, 1030};
    for (int path = 0; path <= SPECTRAL_VECTOR_AVX512; path++)
        for (int i = 0; i < 3 * TYPE_COUNT; i++) {
            assert_ok(spectral_context_set_vector_path(ctx, path));
            twins data = twin_blobs(TYPES[i / 3], 100, widths[i % 3]);
            assert_same_kmeans(data, 7);
            assert_same_clusters(data, GROUPS);
        }
}

TEST(every_method_gives_the_labels_of_float)
{
    static const char *const settings[] = {"scores=yes keep-graph=yes keep-hierarchy=yes",
                                           "scaling=standard",
                                           "svd=5",
                                           "scaling=directions",
                                           "similarity=cosine",
                                           "similarity=cosine graph=full negatives=clamp",
                                           "similarity=dot center=yes negatives=clamp",
                                           "similarity=gaussian graph=full",
                                           "similarity=local graph=epsilon",
                                           "search=approximate recall=0.5",
                                           "method=kmeans spherical=yes",
                                           "method=kasp",
                                           "method=nystrom",
                                           "method=single",
                                           "method=ward",
                                           "method=average linkage-distance=cosine",
                                           "method=chunked chunk-size=120"};
    for (size_t i = 0; i < 2 * sizeof settings / sizeof *settings; i++) {
        reset_options(settings[i / 2]);
        assert_same_clusters(twin_blobs(i % 2 ? SPECTRAL_UINT8 : SPECTRAL_FLOAT16, 300, 20),
                             GROUPS);
    }
    reset_options("");
    assert_same_clusters(twin_blobs(SPECTRAL_BFLOAT16, 12000, 40), SPECTRAL_AUTO);
    assert_same_kmeans(twin_blobs(SPECTRAL_INT8, 12000, 20), 300);
}

TEST(a_saved_model_of_compact_rows_labels_either_type)
{
    twins data = twin_blobs(SPECTRAL_INT8, 300, 20);
    spectral_clustering *result = NULL;
    spectral_bytes *bytes = NULL;
    spectral_cluster_model *model = NULL;
    spectral_prediction *found[2];
    set_options("keep-model=yes");
    assert_ok(spectral_cluster_points(ctx, data.matrix[0], GROUPS, options, &result));
    assert_ok(spectral_cluster_model_save(
        ctx, spectral_clustering_model(keep(result, spectral_clustering_free)), &bytes));
    assert_ok(spectral_cluster_model_load(ctx, keep(bytes, spectral_bytes_free), &model));
    keep(model, spectral_cluster_model_free);
    for (int i = 0; i < 2; i++) {
        assert_ok(spectral_predict_points(ctx, model, data.matrix[i], &found[i]));
        keep(found[i], spectral_prediction_free);
    }
    const int32_t *labels = spectral_prediction_labels(found[0]);
    assert_memory_equal(labels, spectral_prediction_labels(found[1]), 300 * sizeof *labels);
    assert_at_least(adjusted_rand(300, labels, spectral_clustering_labels(result)), 0.9);
}

TEST(square_matrices_may_be_compact)
{
    enum { N = 150 };
    double *gaps = test_array(N * N, sizeof *gaps);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            gaps[i * N + j] = fabs(25.0 * (i % 3 - j % 3) + (i - j) / 15.0);
    twins data = make_twins(SPECTRAL_FLOAT16, N, N, gaps);
    set_options("linkage-distance=given");
    assert_same_clusters(data, 3);
    set_options("method=complete");
    assert_same_clusters(data, 3);

    spectral_eigenpairs *pairs[2];
    for (int i = 0; i < 2; i++) {
        spectral_operator *op = NULL;
        assert_ok(spectral_operator_from_matrix(ctx, data.matrix[i], &op));
        assert_ok(
            spectral_eigenpairs_solve(ctx, keep(op, spectral_operator_free), 2, NULL, &pairs[i]));
        keep(pairs[i], spectral_eigenpairs_free);
    }
    assert_memory_equal(spectral_eigenpairs_values(pairs[0]), spectral_eigenpairs_values(pairs[1]),
                        2 * sizeof(double));
}

TEST(no_float_copy_is_made)
{
    enum { ROWS = 30000, COLUMNS = 256 };
    int8_t *values = test_array(ROWS * COLUMNS, sizeof *values);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        values[i] = (int8_t)(40 * uniform() - 50 * (i % GROUPS == i / COLUMNS % GROUPS));
    spectral_matrix *matrix = NULL;
    spectral_kmeans *fit = NULL;
    assert_ok(spectral_context_set_threads(ctx, 2));
    assert_ok(spectral_context_set_memory_limit(ctx, ROWS * COLUMNS * sizeof(float)));
    assert_ok(spectral_matrix_view(ctx, ROWS, COLUMNS, SPECTRAL_INT8, values, COLUMNS, 1, &matrix));
    assert_ok(spectral_kmeans_fit(ctx, keep(matrix, spectral_matrix_free), GROUPS, NULL, &fit));
    assert_memory_equal(spectral_kmeans_labels(fit), cyclic_labels(ROWS, GROUPS),
                        ROWS * sizeof(int32_t));
    spectral_kmeans_free(fit);
}

SUITE(CASE(every_value_of_every_type_is_read_exactly), CASE(what_cannot_be_held_is_refused),
      CASE(kernels_agree_with_float_on_every_path), CASE(every_method_gives_the_labels_of_float),
      CASE(a_saved_model_of_compact_rows_labels_either_type), CASE(square_matrices_may_be_compact),
      CASE(no_float_copy_is_made))
