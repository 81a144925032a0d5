/* A model's search for the nearest references, and the labelling of one row at a time. */
#include "support/clusterings.h"
#include "support/graphs.h"
#include "support/models.h"

static double *random_values(int64_t count)
{
    double *values = test_array(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)normal();
    return values;
}

static int64_t nearest_by_brute_force(const double *rows, int64_t count, int64_t columns,
                                      const double *query)
{
    int64_t nearest = 0;
    double least = INFINITY;
    for (int64_t row = 0; row < count; row++) {
        double square = 0;
        for (int64_t j = 0; j < columns; j++)
            square += (rows[row * columns + j] - query[j]) * (rows[row * columns + j] - query[j]);
        nearest = square < least ? row : nearest;
        least = fmin(least, square);
    }
    return nearest;
}

/* With a cluster for each row, the label names the row that the search found nearest. */
TEST(the_search_is_exact_in_few_dimensions_and_in_small_models)
{
    enum { QUERIES = 200 };
    static const int64_t shapes[][2] = {{3000, 1}, {3000, 2}, {3000, 3},
                                        {500, 17}, {500, 32}, {7, 5}};
    use_options("method=single keep-model=yes keep-training-rows=yes");
    for (int trial = 0; trial < 12; trial++) {
        int64_t rows = shapes[trial / 2][0];
        int64_t columns = shapes[trial / 2][1];
        const double *values = random_values(rows * columns);
        const double *queries = random_values(QUERIES * columns);
        const spectral_cluster_model *model = reloaded(
            cluster_rows((trial % 2 ? float_matrix : dense_matrix)(rows, columns, values), rows));
        for (spectral_vector_path path = SPECTRAL_VECTOR_PORTABLE; path <= SPECTRAL_VECTOR_AVX512;
             path++) {
            assert_ok(spectral_context_set_vector_path(ctx, path));
            const int32_t *labels = spectral_prediction_labels(
                predicted(model, dense_matrix(QUERIES, columns, queries)));
            for (int64_t i = 0; i < QUERIES; i++)
                assert_int_equal(labels[i], nearest_by_brute_force(values, rows, columns,
                                                                   queries + i * columns));
        }
    }
}

TEST(a_kept_row_finds_itself_in_many_dimensions)
{
    enum { ROWS = 2500, COLUMNS = 70 };
    const spectral_matrix *points = float_matrix(ROWS, COLUMNS, random_values(ROWS * COLUMNS));
    for (int cosine = 0; cosine < 2; cosine++) {
        use_options("method=single keep-model=yes keep-training-rows=yes");
        set_options(cosine ? "linkage-distance=cosine" : "");
        const spectral_prediction *answers =
            predicted(reloaded(cluster_rows(points, ROWS)), points);
        assert_memory_equal(spectral_prediction_labels(answers), cyclic_labels(ROWS, ROWS),
                            ROWS * sizeof(int32_t));
    }
}

static void assert_same_answer(const spectral_prediction *lone, const spectral_prediction *batch,
                               int64_t row)
{
    assert_int_equal(spectral_prediction_labels(lone)[0], spectral_prediction_labels(batch)[row]);
    assert_int_equal(spectral_prediction_outliers(lone)[0],
                     spectral_prediction_outliers(batch)[row]);
    assert_near(spectral_prediction_confidences(lone)[0],
                spectral_prediction_confidences(batch)[row], 1e-9);
    const spectral_matrix *place = spectral_prediction_embedding(lone);
    for (int64_t j = 0; place && j < spectral_matrix_columns(place); j++)
        assert_near(spectral_matrix_at(place, 0, j),
                    spectral_matrix_at(spectral_prediction_embedding(batch), row, j), 1e-9);
}

TEST(a_lone_row_gets_the_answer_that_it_has_in_a_batch)
{
    enum { ROWS = 2000, COLUMNS = 24, QUERIES = 40 };
    static const char *const settings[] = {
        "",      "keep-training-rows=yes", "method=kmeans", "method=kmeans spherical=yes",
        "svd=5", "similarity=cosine"};
    const double *values = make_blobs(ROWS + QUERIES, COLUMNS, 4, 4);
    const double *queries = values + ROWS * COLUMNS;
    for (int s = 0; s < 6; s++) {
        use_options("keep-model=yes");
        set_options(settings[s]);
        const spectral_clustering *result = cluster_array(ROWS, COLUMNS, values, 4);
        const spectral_prediction *batch =
            predicted(spectral_clustering_model(result), dense_matrix(QUERIES, COLUMNS, queries));
        const spectral_cluster_model *model = reloaded(result);
        for (int64_t row = 0; row < QUERIES; row++)
            assert_same_answer(predicted(model, dense_matrix(1, COLUMNS, queries + row * COLUMNS)),
                               batch, row);
    }
}

TEST(a_lone_text_gets_the_answer_that_it_has_in_a_batch)
{
    const spectral_texts *texts = topic_documents(300, 3);
    for (int kind = 0; kind < 2; kind++) {
        use_options(kind ? "keep-model=yes method=kmeans" : "keep-model=yes");
        const spectral_clustering *result = cluster_documents(texts, 3);
        const spectral_cluster_model *model = reloaded(result);
        spectral_prediction *batch = NULL;
        assert_ok(spectral_predict_texts(ctx, spectral_clustering_model(result), texts, &batch));
        keep(batch, spectral_prediction_free);
        for (int64_t row = 0; row < 30; row++) {
            spectral_prediction *lone = NULL;
            const char *text = spectral_texts_at(texts, row);
            assert_ok(spectral_predict_texts(ctx, model, texts_of(1, &text), &lone));
            assert_same_answer(keep(lone, spectral_prediction_free), batch, row);
        }
    }
}

SUITE(CASE(the_search_is_exact_in_few_dimensions_and_in_small_models),
      CASE(a_kept_row_finds_itself_in_many_dimensions),
      CASE(a_lone_row_gets_the_answer_that_it_has_in_a_batch),
      CASE(a_lone_text_gets_the_answer_that_it_has_in_a_batch))
