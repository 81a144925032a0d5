/* Models, prediction, renumbering and profiles. */
#include "support/clusterings.h"
#include "support/edge_list.h"
#include "support/graphs.h"
#include "support/models.h"

static spectral_matrix *named(const spectral_matrix *matrix, const char *const *names)
{
    spectral_matrix *made = NULL;
    assert_ok(spectral_matrix_with_column_names(
        ctx, matrix, texts_of(spectral_matrix_columns(matrix), names), &made));
    return keep(made, spectral_matrix_free);
}

TEST(new_moon_points_are_labelled_and_embedded)
{
    const spectral_matrix *moons = dense_matrix(1000, 2, make_moons(1000, 0.07));
    set_options("keep-model=yes keep-training-rows=yes keep-embedding=yes");
    const spectral_clustering *result = cluster_rows(moons, 2);
    const spectral_cluster_model *model = reloaded(result);
    assert_int_equal(spectral_cluster_model_count(model), 2);
    assert_int_equal(spectral_cluster_model_columns(model), 2);
    const spectral_prediction *again = predicted(model, moons);
    assert_memory_equal(spectral_prediction_labels(again), spectral_clustering_labels(result),
                        4000);
    for (int64_t i = 0; i < 1000; i++)
        assert_near(spectral_matrix_at(spectral_prediction_embedding(again), i, 1),
                    spectral_matrix_at(spectral_clustering_embedding(result), i, 1), 1e-6);

    const double *fresh = make_moons(1000, 0.07);
    for (int form = 0; form < 3; form++) {
        const spectral_prediction *answers =
            predicted(model, (form == 0   ? dense_matrix
                              : form == 1 ? float_matrix
                                          : sparse_matrix)(1000, 2, fresh));
        assert_at_least(cyclic_agreement(spectral_prediction_labels(answers), 1000, 2), 0.995);
        assert_at_most((double)count_flags(spectral_prediction_outliers(answers), 1000), 5);
    }
    const spectral_prediction *odd =
        predicted(model, dense_matrix(3, 2, (double[]){0, 1, 100, 100, 1e300, 0}));
    assert_memory_equal(spectral_prediction_outliers(odd), ((uint8_t[]){0, 1, 1}), 3);
    assert_near(spectral_prediction_confidences(odd)[0], 1, 1e-9);
    assert_true(isfinite(spectral_matrix_at(spectral_prediction_embedding(odd), 2, 0)));
    assert_int_equal(spectral_prediction_rows(predicted(model, dense_matrix(0, 2, fresh))), 0);
}

TEST(every_method_predicts_its_own_rows)
{
    const spectral_matrix *points = dense_matrix(600, 3, make_blobs(600, 3, 3, 5));
    const char *settings[] = {
        "method=kmeans", "method=kasp representatives=100", "method=nystrom representatives=200",
        "method=ward",   "svd=2 scaling=standard",          "similarity=cosine",
        "preset=csc.b",  "method=kmeans spherical=yes"};
    for (int s = 0; s < 8; s++) {
        use_options(settings[s]);
        set_options("keep-model=yes keep-training-rows=yes");
        const spectral_clustering *result = cluster_rows(points, 3);
        const spectral_cluster_model *model = reloaded(result);
        assert_null(spectral_clustering_embedding(result));
        assert_memory_equal(spectral_prediction_labels(predicted(model, points)),
                            spectral_clustering_labels(result), 2400);
        const spectral_prediction *odd =
            predicted(model, dense_matrix(2, 3, (double[]){5, 0, 0, -90, -50, 10}));
        assert_memory_equal(spectral_prediction_outliers(odd), ((uint8_t[]){0, 1}), 2);
        assert_at_least(spectral_prediction_confidences(odd)[0], 0.8);
    }
}

TEST(new_documents_are_labelled)
{
    set_options("keep-model=yes");
    const spectral_cluster_model *model = reloaded(cluster_documents(topic_documents(600, 3), 3));
    spectral_prediction *answers = NULL;
    assert_ok(spectral_predict_texts(ctx, model, topic_documents(300, 3), &answers));
    assert_memory_equal(spectral_prediction_labels(keep(answers, spectral_prediction_free)),
                        cyclic_labels(300, 3), 1200);
    const spectral_matrix *embedding = spectral_prediction_embedding(answers);
    double products[2] = {0};
    for (int64_t j = 0; j < spectral_matrix_columns(embedding); j++)
        for (int other = 0; other < 2; other++)
            products[other] +=
                spectral_matrix_at(embedding, 0, j) * spectral_matrix_at(embedding, 3 + other, j);
    assert_at_least(products[0], products[1] + 0.3);

    const char *strings[] = {"t1w0 t1w1 t1w2 t1w3 t1w4", "never seen",
                             "t0w0 t0w1 t0w2 t2w0 t2w1 t2w2"};
    assert_ok(spectral_predict_texts(ctx, model, texts_of(3, strings), &answers));
    const double *confidence =
        spectral_prediction_confidences(keep(answers, spectral_prediction_free));
    assert_true(confidence[0] > 0.9 && confidence[1] == 0 && confidence[2] < 0.3);
    assert_memory_equal(spectral_prediction_outliers(answers), ((uint8_t[]){0, 1}), 2);
    assert_fails(spectral_predict_points(ctx, model, dense_matrix(1, 1, confidence), &answers),
                 SPECTRAL_ERR_ARGUMENT, "fitted on texts");
}

TEST(columns_are_matched_by_name)
{
    double *table = test_array(800, sizeof *table);
    for (int64_t i = 0; i < 200; i++) {
        table[4 * i] = 30 + 30 * (double)(i % 2) + 2 * normal();
        table[4 * i + 1] = 50000 + 9000 * normal();
        table[4 * i + 2 + i % 2] = 1;
    }
    set_options("keep-model=yes");
    const char *names[] = {"age", "income", "town=a", "town=b"};
    const spectral_cluster_model *model =
        reloaded(cluster_rows(named(dense_matrix(200, 4, table), names), 2));
    assert_string_equal(spectral_texts_at(spectral_cluster_model_column_names(model), 1), "income");

    double rows[] = {7, 0, 52000, 31, 7, 1, 48000, 59};
    const char *reordered[] = {"extra", "town=b", "income", "age"};
    for (int sparse = 0; sparse < 2; sparse++) {
        const spectral_matrix *points =
            named((sparse ? sparse_matrix : dense_matrix)(2, 4, rows), reordered);
        assert_memory_equal(spectral_prediction_labels(predicted(model, points)),
                            cyclic_labels(2, 2), 8);
    }
    spectral_matrix *gappy = NULL;
    rows[6] = NAN;
    assert_ok(spectral_matrix_create_with_gaps(ctx, 2, 4, SPECTRAL_FLOAT64, rows, &gappy));
    const spectral_prediction *filled =
        predicted(model, named(keep(gappy, spectral_matrix_free), reordered));
    assert_true(spectral_prediction_labels(filled)[1] == 1 &&
                !spectral_prediction_outliers(filled)[1]);

    spectral_prediction *none = NULL;
    assert_fails(
        spectral_predict_points(ctx, model, named(dense_matrix(1, 3, rows), reordered), &none),
        SPECTRAL_ERR_DATA, "\"age\"");
    assert_fails(spectral_predict_points(ctx, model, named(dense_matrix(1, 2, rows), names), &none),
                 SPECTRAL_ERR_DATA, "\"town\"");
    assert_fails(spectral_predict_points(ctx, model, dense_matrix(1, 3, rows), &none),
                 SPECTRAL_ERR_DATA, "3 columns");
    assert_fails(spectral_predict_texts(ctx, model, texts_of(4, names), &none),
                 SPECTRAL_ERR_ARGUMENT, "fitted on points");
}

TEST(a_damaged_model_is_refused)
{
    set_options("keep-model=yes");
    const spectral_bytes *whole = saved(cluster_array(12, 2, make_blobs(12, 2, 2, 9), 2));
    int64_t size = spectral_bytes_size(whole);
    char *copy = memcpy(test_array(size, 1), spectral_bytes_data(whole), (size_t)size);
    for (int64_t trial = 0; trial < 2 * size; trial++) {
        spectral_bytes *bytes = NULL;
        spectral_cluster_model *model = NULL;
        char flip = (char)(trial % 2 << trial / 2 % 7);
        copy[trial / 2] ^= flip;
        assert_ok(spectral_bytes_view(ctx, copy, flip ? size : trial / 2, &bytes));
        assert_fails(spectral_cluster_model_load(ctx, bytes, &model), SPECTRAL_ERR_FORMAT, "");
        spectral_bytes_free(bytes);
        copy[trial / 2] ^= flip;
    }
}

TEST(a_rerun_takes_the_earlier_numbers)
{
    const spectral_matrix *points = dense_matrix(90, 3, make_blobs(90, 3, 3, 15));
    int32_t earlier[90];
    for (int i = 0; i < 90; i++)
        earlier[i] = i % 3 == 1 || i == 2 ? 0 : 2;
    earlier[5] = 0;
    set_options("keep-model=yes");
    const spectral_clustering *result = cluster_rows(points, 3);
    spectral_clustering *agreed = NULL;
    assert_ok(spectral_clustering_renumber(ctx, result, earlier, 3, &agreed));
    keep(agreed, spectral_clustering_free);
    assert_memory_equal(spectral_clustering_labels(agreed), ((int32_t[]){2, 0, 3}), 12);
    assert_memory_equal(spectral_clustering_sizes(agreed), ((int64_t[]){30, 0, 30, 30}), 32);
    assert_memory_equal(spectral_prediction_labels(predicted(reloaded(agreed), points)),
                        spectral_clustering_labels(agreed), 360);
    assert_memory_equal(spectral_prediction_labels(predicted(reloaded(result), points)),
                        cyclic_labels(90, 3), 360);
    assert_fails(spectral_clustering_renumber(ctx, result, earlier, 2, &agreed),
                 SPECTRAL_ERR_ARGUMENT, "row 0 has the label 2");
}

TEST(profiles_name_what_sets_clusters_apart)
{
    /* Over all rows the second column has the mean 5 and the deviation 5. */
    const double table[] = {100, 0, 7, 400, 10, 7, 300, 0, 7, 0, 10, 7, 200, 0, 7, 200, 10, 7};
    spectral_profile *profile = NULL;
    for (int sparse = 0; sparse < 2; sparse++) {
        assert_ok(spectral_profile_points(ctx, (sparse ? sparse_matrix : dense_matrix)(6, 3, table),
                                          cyclic_labels(6, 2), 3, NULL, &profile));
        keep(profile, spectral_profile_free);
        assert_true(spectral_profile_size(profile, 1) == 3 &&
                    spectral_profile_size(profile, 2) == 0);
        assert_near(spectral_matrix_at(spectral_profile_centers(profile), 1, 0), 200, 1e-9);
        assert_int_equal(spectral_profile_column(profile, 0, 0), 1);
        assert_near(spectral_profile_contrast(profile, 0, 0), -1, 1e-12);
        assert_int_equal(spectral_profile_column(profile, 0, 2), -1);
        assert_true(spectral_profile_row(profile, 0, 0) == 4 &&
                    spectral_profile_row(profile, 1, 0) == 5);
        assert_int_equal(spectral_profile_row(profile, 0, 3), -1);
    }
    const char *strings[] = {"red apple", "fast car", "green apple", "old car", "apple pie", "car"};
    assert_ok(
        spectral_profile_texts(ctx, texts_of(6, strings), cyclic_labels(6, 2), 2, NULL, &profile));
    const spectral_texts *terms = spectral_matrix_column_names(
        spectral_profile_centers(keep(profile, spectral_profile_free)));
    assert_string_equal(spectral_texts_at(terms, spectral_profile_column(profile, 0, 0)), "apple");
    assert_int_equal(spectral_profile_row(profile, 1, 0), 5);

    edge_list paths = edges_open(30, 30);
    int32_t labels[30];
    edges_add_path(&paths, 0, 30);
    for (int32_t i = 0; i < 30; i++)
        labels[i] = i / 3;
    assert_ok(spectral_profile_graph(ctx, edges_to_graph(&paths), labels, 10, NULL, &profile));
    for (int64_t cluster = 0; cluster < 10; cluster++)
        assert_int_equal(spectral_profile_row(profile, cluster, 0), 3 * cluster + 1);
    spectral_profile_free(profile);
}

typedef struct fitted {
    const spectral_clustering *result;
    const spectral_matrix *points;
    const spectral_texts *texts;
} fitted;

static spectral_status use_model(void *user)
{
    const fitted *in = user;
    const int32_t *labels = spectral_clustering_labels(in->result);
    spectral_clustering *agreed = NULL;
    spectral_bytes *bytes = NULL;
    spectral_cluster_model *model = NULL;
    spectral_prediction *answers = NULL;
    spectral_profile *profile = NULL;
    spectral_status status = spectral_clustering_renumber(ctx, in->result, labels, 2, &agreed);
    if (!status &&
        !(status = spectral_cluster_model_save(ctx, spectral_clustering_model(agreed), &bytes)) &&
        !(status = spectral_cluster_model_load(ctx, bytes, &model)))
        status = in->points ? spectral_predict_points(ctx, model, in->points, &answers)
                            : spectral_predict_texts(ctx, model, in->texts, &answers);
    if (!status)
        status = in->points ? spectral_profile_points(ctx, in->points, labels, 2, NULL, &profile)
                            : spectral_profile_texts(ctx, in->texts, labels, 2, NULL, &profile);
    spectral_clustering_free(agreed);
    spectral_bytes_free(bytes);
    spectral_cluster_model_free(model);
    spectral_prediction_free(answers);
    spectral_profile_free(profile);
    return status;
}

TEST(every_allocation_may_fail)
{
    const double *values = make_blobs(40, 2, 2, 9);
    const spectral_texts *texts = topic_documents(40, 2);
    set_options("keep-model=yes");
    fail_each_allocation(use_model, &(fitted){cluster_documents(texts, 2), NULL, texts});
    set_options("scaling=standard svd=2");
    const spectral_clustering *result =
        cluster_rows(named(dense_matrix(40, 2, values), (const char *[]){"x", "y"}), 2);
    for (int sparse = 0; sparse < 2; sparse++) {
        const spectral_matrix *points = (sparse ? sparse_matrix : dense_matrix)(40, 2, values);
        fail_each_allocation(use_model,
                             &(fitted){result, named(points, (const char *[]){"y", "x"}), NULL});
    }
}

SUITE(CASE(new_moon_points_are_labelled_and_embedded), CASE(every_method_predicts_its_own_rows),
      CASE(new_documents_are_labelled), CASE(columns_are_matched_by_name),
      CASE(a_damaged_model_is_refused), CASE(a_rerun_takes_the_earlier_numbers),
      CASE(profiles_name_what_sets_clusters_apart), CASE(every_allocation_may_fail))
