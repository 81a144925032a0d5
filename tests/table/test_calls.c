/* Clustering, labelling, describing and classifying a table's rows. */
#include "support/tables.h"

#include <stdio.h>

enum { ROWS = 600, SEGMENTS = 3 };

/* Row i is of the segment i % SEGMENTS, which shows in the plan, the date and the income. */
typedef struct customers {
    int64_t id[ROWS];
    double income[ROWS];
    int32_t joined[ROWS];
    const char *plan[ROWS];
} customers;

static customers *make_customers(void)
{
    static const char *const plans[] = {"basic", "plus", "pro"};
    customers *all = test_array(1, sizeof *all);
    seed_random(1);
    for (int i = 0; i < ROWS; i++) {
        int segment = i % SEGMENTS;
        all->id[i] = 7919 * i % 100003;
        all->income[i] = i % 50 == 9 ? NAN : 30000 + 9000 * segment + 1500 * normal();
        all->joined[i] = (int32_t)(18000 + 400 * segment + 60 * normal());
        all->plan[i] = plans[segment];
    }
    return all;
}

static spectral_table *rows_of(const customers *all, int64_t first, int64_t count)
{
    spectral_table *table = new_table(count);
    assert_ok(
        spectral_table_add_column(ctx, table, "ID", SPECTRAL_INT64, all->id + first, 1, NULL));
    add_numbers(table, "income", all->income + first);
    assert_ok(spectral_table_add_column(ctx, table, "joined", SPECTRAL_COLUMN_DATE,
                                        all->joined + first, 1, NULL));
    add_strings(table, "plan", all->plan + first);
    return table;
}

static const spectral_clustering *clustered(const spectral_table *table, int64_t k)
{
    spectral_clustering *result = NULL;
    assert_ok(spectral_cluster_table(ctx, table, k, options, &result));
    return keep(result, spectral_clustering_free);
}

static const spectral_cluster_model *reloaded(const spectral_clustering *result)
{
    spectral_bytes *bytes = NULL;
    spectral_cluster_model *model = NULL;
    assert_ok(spectral_cluster_model_save(ctx, spectral_clustering_model(result), &bytes));
    assert_ok(spectral_cluster_model_load(ctx, keep(bytes, spectral_bytes_free), &model));
    return keep(model, spectral_cluster_model_free);
}

static const int32_t *predicted(const spectral_cluster_model *model, const spectral_table *table)
{
    spectral_prediction *answers = NULL;
    assert_ok(spectral_predict_table(ctx, model, table, &answers));
    return spectral_prediction_labels(keep(answers, spectral_prediction_free));
}

static double agreement(const int32_t *labels, int64_t groups)
{
    return adjusted_rand(ROWS, labels, cyclic_labels(ROWS, groups));
}

TEST(a_saved_model_labels_row_after_row)
{
    customers *all = make_customers();
    set_options("keep-model=yes");
    const spectral_clustering *result = clustered(rows_of(all, 0, ROWS), SEGMENTS);
    assert_near(agreement(spectral_clustering_labels(result), SEGMENTS), 1, 1e-12);
    const spectral_notes *notes = spectral_clustering_notes(result);
    assert_string_equal(spectral_notes_text(notes, spectral_notes_find(notes, "left_out_columns")),
                        "ID");
    const spectral_cluster_model *model = reloaded(result);
    customers *next = test_array(1, sizeof *next);
    const spectral_table *one = rows_of(next, 0, 1);
    for (int i = 0; i < 30; i++) {
        next->income[0] = all->income[i];
        next->joined[0] = all->joined[i];
        next->plan[0] = all->plan[i];
        assert_int_equal(*predicted(model, one), i % SEGMENTS);
    }
    assert_false(warned("has not seen"));
    assert_int_equal(*predicted(model, table_of("plan,joined,income;gold,2020-05-18,39000")), 1);
    assert_true(warned("has not seen, such as \"gold\""));
}

TEST(chunks_and_other_methods_keep_the_rules)
{
    const spectral_table *table = rows_of(make_customers(), 0, ROWS);
    const char *settings[] = {"method=kmeans scaling=standard", "method=chunked chunk-size=200"};
    for (int i = 0; i < 2; i++) {
        set_options("keep-model=yes");
        set_options(settings[i]);
        const spectral_cluster_model *model = reloaded(clustered(table, SEGMENTS));
        assert_at_least(agreement(predicted(model, table), SEGMENTS), 0.98);
        assert_fails(spectral_predict_table(ctx, model, table_of("plan,joined,income;pro,7,1"),
                                            &(spectral_prediction *){0}),
                     SPECTRAL_ERR_DATA, "\"7\" is not a date");
    }
}

TEST(a_model_of_a_matrix_takes_a_table)
{
    double *values = make_blobs(ROWS, 2, SEGMENTS, 12);
    spectral_clustering *result = NULL;
    set_options("keep-model=yes");
    assert_ok(
        spectral_cluster_points(ctx, dense_matrix(ROWS, 2, values), SEGMENTS, options, &result));
    spectral_table *table = new_table(ROWS);
    for (int j = 0; j < 2; j++)
        assert_ok(spectral_table_add_column(ctx, table, j ? "b" : "label", SPECTRAL_FLOAT64,
                                            values + j, 2, NULL));
    const spectral_cluster_model *model = reloaded(keep(result, spectral_clustering_free));
    assert_near(agreement(predicted(model, table), SEGMENTS), 1, 1e-12);
}

TEST(a_profile_is_in_the_columns_own_units)
{
    const customers *all = make_customers();
    spectral_profile *profile = NULL;
    assert_ok(spectral_profile_table(ctx, rows_of(all, 0, ROWS), cyclic_labels(ROWS, SEGMENTS),
                                     SEGMENTS, NULL, &profile));
    const spectral_matrix *centers = spectral_profile_centers(keep(profile, spectral_profile_free));
    double days = 0;
    for (int i = 1; i < ROWS; i += SEGMENTS)
        days += all->joined[i];
    assert_near(spectral_matrix_at(centers, 1, 1), days * SEGMENTS / ROWS, 1e-6);
    assert_string_equal(spectral_texts_at(spectral_matrix_column_names(centers), 3), "plan=plus");
    assert_near(spectral_matrix_at(centers, 1, 3), 1, 1e-12);
}

TEST(embedding_and_layout_are_those_of_the_points)
{
    const spectral_table *table = rows_of(make_customers(), 0, 150);
    const spectral_matrix *points = spectral_encoding_points(encoded(table, NULL, 0));
    spectral_eigenpairs *pairs[2] = {0};
    spectral_matrix *pictures[2] = {0};
    assert_ok(spectral_embed_table(ctx, table, 3, NULL, &pairs[0]));
    assert_ok(spectral_embed_points(ctx, points, 3, NULL, &pairs[1]));
    assert_ok(spectral_layout_table(ctx, table, NULL, &pictures[0]));
    assert_ok(spectral_layout_points(ctx, points, NULL, &pictures[1]));
    for (int i = 0; i < 2; i++) {
        keep(pairs[i], spectral_eigenpairs_free);
        keep(pictures[i], spectral_matrix_free);
    }
    assert_memory_equal(spectral_eigenpairs_values(pairs[0]), spectral_eigenpairs_values(pairs[1]),
                        3 * sizeof(double));
    assert_near(spectral_matrix_at(pictures[0], 9, 1), spectral_matrix_at(pictures[1], 9, 1), 0);
}

/* Row i has five words on the topic i % 3, and three on none. */
static const char *const *make_reviews(void)
{
    char(*written)[100] = test_array(ROWS, sizeof *written);
    const char **reviews = test_array(ROWS, sizeof *reviews);
    for (int i = 0; i < ROWS; i++) {
        for (int word = 0, length = 0; word < 8; word++)
            length += snprintf(written[i] + length, 12, "%c%d ", word < 5 ? 'a' + i % 3 : 'z',
                               (int)(30 * uniform()));
        reviews[i] = written[i];
    }
    return reviews;
}

TEST(text_and_numbers_both_count)
{
    seed_random(2);
    double *prices = test_array(ROWS, sizeof *prices);
    for (int i = 0; i < ROWS; i++)
        prices[i] = 5000 * (i % 2) + 400 * normal();
    spectral_table *table = new_table(ROWS);
    add_numbers(table, "price", prices);
    add_strings(table, "review", make_reviews());
    assert_non_null(strstr(spectral_encoding_report(encoded(table, NULL, 0), 1), "free text"));
    assert_ok(spectral_table_set_role(ctx, table, 1, SPECTRAL_ROLE_TEXT));
    set_options("keep-model=yes");
    const spectral_clustering *result = clustered(table, 6);
    assert_at_least(agreement(spectral_clustering_labels(result), 6), 0.95);
    const spectral_cluster_model *model = reloaded(result);
    assert_at_least(agreement(predicted(model, table), 6), 0.95);
    assert_int_equal(*predicted(model, table_of("review,price;b1 b2 b7 b9 new,5000")), 1);

    assert_ok(spectral_table_set_role(ctx, table, 0, SPECTRAL_ROLE_IGNORED));
    model = reloaded(clustered(table, 3));
    assert_int_equal(spectral_cluster_model_columns(model), 0);
    assert_at_least(agreement(predicted(model, table), 3), 0.95);
}

TEST(many_categories_do_not_make_a_table_into_counts)
{
    enum { COLUMNS = 4, VALUES = 40 };
    seed_random(3);
    spectral_table *table = new_table(ROWS);
    add_numbers(table, "income", make_customers()->income);
    for (int j = 0; j < COLUMNS; j++) {
        double *codes = test_array(ROWS, sizeof *codes);
        for (int i = 0; i < ROWS; i++)
            codes[i] = floor(VALUES * uniform());
        add_numbers(table, NULL, codes);
        assert_ok(spectral_table_set_role(ctx, table, j + 1, SPECTRAL_ROLE_CATEGORIES));
    }
    clustered(table, SEGMENTS);
    assert_string_equal(noted("scaling"), "units");
}

static const spectral_groups *grouped(const spectral_table *table, const spectral_classifier *model,
                                      const int32_t *membership)
{
    spectral_groups *groups = NULL;
    assert_ok(spectral_groups_from_table(ctx, table, model, membership, NULL, &groups));
    return keep(groups, spectral_groups_free);
}

TEST(a_saved_classifier_keeps_the_rules)
{
    const spectral_groups *classes =
        grouped(rows_of(make_customers(), 0, 150), NULL, cyclic_labels(150, SEGMENTS));
    spectral_classifier *trained = NULL, *model = NULL;
    spectral_bytes *bytes = NULL;
    set_options("draws=2");
    assert_ok(spectral_classifier_train(ctx, classes, options, &trained));
    assert_ok(spectral_classifier_save(ctx, keep(trained, spectral_classifier_free), &bytes));
    assert_ok(spectral_classifier_load(ctx, keep(bytes, spectral_bytes_free), &model));
    keep(model, spectral_classifier_free);
    const spectral_table *table = table_of("plan,joined,income;pro,,48000;basic,2019-04-14,30100");
    spectral_verdicts *verdicts = NULL;
    assert_ok(
        spectral_classify(ctx, model, grouped(table, model, (int32_t[]){0, 1}), NULL, &verdicts));
    assert_memory_equal(spectral_verdicts_nearest(keep(verdicts, spectral_verdicts_free)),
                        ((int32_t[]){2, 0}), 2 * sizeof(int32_t));
    grouped(table_of("other;1;2;4"), model, NULL);
    assert_true(warned("no column \"income\", which the model needs, so only spectra"));
}

static const char *classes_of(const spectral_table *table)
{
    const spectral_groups *groups = grouped(table, NULL, NULL);
    spectral_classifier *model = NULL;
    set_options("classifier=centroid draws=0 min-class-size=2");
    assert_ok(spectral_classifier_train(ctx, groups, options, &model));
    const spectral_texts *names =
        spectral_classifier_class_names(keep(model, spectral_classifier_free));
    char *text = test_array(100, 1);
    for (int c = 0, length = 0; c < spectral_texts_count(names); c++)
        length += snprintf(text + length, 20, "%s:%d ", spectral_texts_at(names, c),
                           (int)spectral_groups_size(groups, c));
    return text;
}

TEST(a_column_of_labels_names_the_classes)
{
    spectral_table *table = table_of("x,kind;1,b;2,NA;7,a;3, b;9,a;4,;2.5,b");
    assert_int_equal(spectral_groups_count(grouped(table, NULL, NULL)), 1);
    assert_ok(spectral_table_set_role(ctx, table, 1, SPECTRAL_ROLE_LABEL));
    assert_string_equal(classes_of(table), "b:3 a:2 ");

    table = table_of("x;1;2;7;9;4");
    double kinds[] = {7, 7, 0.5, 0.5, NAN};
    add_numbers(table, "kind", kinds);
    assert_ok(spectral_table_set_role(ctx, table, 1, SPECTRAL_ROLE_LABEL));
    assert_string_equal(classes_of(table), "7:2 0.5:2 ");
    kinds[0] = kinds[1] = kinds[2] = kinds[3] = NAN;
    assert_fails(spectral_groups_from_table(ctx, table, NULL, NULL, NULL, &(spectral_groups *){0}),
                 SPECTRAL_ERR_DATA, "column 1 (\"kind\") names no class");
}

SUITE(CASE(a_saved_model_labels_row_after_row), CASE(chunks_and_other_methods_keep_the_rules),
      CASE(a_model_of_a_matrix_takes_a_table), CASE(a_profile_is_in_the_columns_own_units),
      CASE(embedding_and_layout_are_those_of_the_points), CASE(text_and_numbers_both_count),
      CASE(many_categories_do_not_make_a_table_into_counts),
      CASE(a_saved_classifier_keeps_the_rules), CASE(a_column_of_labels_names_the_classes))
