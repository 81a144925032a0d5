#include "support/corpus.h"

enum { MOST_ROWS = 4000 };

/* A stream, and each row's true group and label so far. */
typedef struct feeding {
    spectral_chunked *stream;
    int64_t rows;
    int32_t *truth;
    int32_t *labels;
    uint8_t *strays;
} feeding;

static feeding open_stream(int64_t k)
{
    feeding fed = {NULL, 0, test_array(MOST_ROWS, sizeof(int32_t)),
                   test_array(MOST_ROWS, sizeof(int32_t)), test_array(MOST_ROWS, 1)};
    assert_ok(spectral_chunked_create(ctx, k, options, &fed.stream));
    keep(fed.stream, spectral_chunked_free);
    return fed;
}

/* Rows of the groups whose digits are listed, in turn. Group g is a unit blob at (20 g, 0). */
static double *draw_blobs(feeding *fed, const char *groups, int64_t count)
{
    double *values = test_array(2 * count, sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        fed->truth[fed->rows + i] = groups[i % (int64_t)strlen(groups)] - '0';
        values[2 * i] = 20 * fed->truth[fed->rows + i] + normal();
        values[2 * i + 1] = normal();
    }
    return values;
}

static void feed_matrix(feeding *fed, const spectral_matrix *points)
{
    assert_ok(spectral_chunked_feed_points(ctx, fed->stream, points, fed->labels + fed->rows,
                                           fed->strays + fed->rows));
    fed->rows += spectral_matrix_rows(points);
}

static void feed_blobs(feeding *fed, const char *groups, int64_t count)
{
    feed_matrix(fed, dense_matrix(count, 2, draw_blobs(fed, groups, count)));
}

/* The same for generated documents of 4 groups, whose words start with `letter`. */
static void feed_documents(feeding *fed, const char *groups, int64_t count, char letter)
{
    spectral_texts *all = NULL;
    spectral_texts *chunk = NULL;
    assert_ok(spectral_generate_texts(ctx, 4 * (fed->rows + count), 4, NULL, &all));
    const char **documents = test_array(count, sizeof *documents);
    for (int64_t i = 0; i < count; i++) {
        int64_t row = fed->rows + i;
        fed->truth[row] = groups[i % (int64_t)strlen(groups)] - '0';
        const char *text = spectral_texts_at(all, 4 * row + fed->truth[row]);
        char *copy = memcpy(test_array((int64_t)strlen(text) + 1, 1), text, strlen(text) + 1);
        documents[i] = copy;
        for (; *copy; copy++)
            *copy = *copy == 'w' ? letter : *copy;
    }
    spectral_texts_free(all);
    assert_ok(spectral_texts_from_strings(ctx, count, documents, &chunk));
    assert_ok(spectral_chunked_feed_texts(ctx, fed->stream, keep(chunk, spectral_texts_free),
                                          fed->labels + fed->rows, NULL));
    fed->rows += count;
}

static double agreement(const feeding *fed)
{
    return adjusted_rand(fed->rows, fed->truth, fed->labels);
}

TEST(moons_keep_their_numbers_from_chunk_to_chunk)
{
    set_options("kept-rows=500");
    feeding fed = open_stream(2);
    fed.truth = cyclic_labels(MOST_ROWS, 2);
    while (fed.rows < MOST_ROWS)
        feed_matrix(&fed, dense_matrix(400, 2, make_moons(400, 0.05)));
    assert_at_least(agreement(&fed), 0.999);
    assert_int_equal(spectral_chunked_count(fed.stream), 2);
    assert_false(spectral_chunked_is_stale(fed.stream));
    assert_false(warned("no bearing"));
}

TEST(a_chunk_may_lack_clusters_or_be_tiny)
{
    static const struct {
        const char *groups;
        int64_t rows;
    } chunks[] = {{"0123", 400}, {"32", 200}, {"1", 900}, {"3", 1}, {"0", 0}, {"20", 2}, {"0", 40}};
    set_options("kept-rows=300");
    feeding points = open_stream(4);
    feeding texts = open_stream(4);
    for (size_t i = 0; i < sizeof chunks / sizeof *chunks; i++) {
        feed_blobs(&points, chunks[i].groups, chunks[i].rows);
        feed_documents(&texts, chunks[i].groups, chunks[i].rows, 'w');
    }
    assert_near(agreement(&points), 1, 1e-12);
    assert_at_least(agreement(&texts), 0.98); /* Noise words mislead a few documents. */
}

TEST(rows_may_come_one_by_one)
{
    set_options("kept-rows=100");
    feeding fed = open_stream(3);
    assert_null(spectral_chunked_model(fed.stream));
    for (int row = 0; row < 400; row++)
        feed_blobs(&fed, (const char[]){(char)('0' + row % 3), 0}, 1);
    assert_near(adjusted_rand(350, fed.truth + 50, fed.labels + 50), 1, 1e-12);
    feed_matrix(&fed, dense_matrix(1, 2, (double[]){500, 500}));
    assert_true(fed.strays[400]);
}

TEST(a_late_cluster_gets_a_new_number)
{
    feeding fed = open_stream(SPECTRAL_AUTO);
    feed_blobs(&fed, "01", 200);
    assert_int_equal(spectral_chunked_count(fed.stream), 2);
    feed_blobs(&fed, "2", 300);
    feed_blobs(&fed, "210", 150);
    assert_int_equal(spectral_chunked_count(fed.stream), 3);
    assert_memory_equal(fed.labels, fed.truth, (size_t)fed.rows * sizeof(int32_t));
}

TEST(a_flush_finds_a_cluster_among_the_waiting_rows)
{
    feeding fed = open_stream(3);
    assert_ok(spectral_chunked_flush(ctx, fed.stream));
    feed_blobs(&fed, "01", 3600);
    for (int chunk = 0; chunk < 6; chunk++)
        feed_blobs(&fed, "3", 10);
    assert_false(spectral_chunked_is_stale(fed.stream));
    assert_ok(spectral_chunked_flush(ctx, fed.stream));
    assert_true(spectral_chunked_is_stale(fed.stream));

    spectral_prediction *answers = NULL;
    const spectral_matrix *centers = dense_matrix(3, 2, (double[]){0, 0, 20, 0, 60, 0});
    assert_ok(spectral_predict_points(ctx, spectral_chunked_model(fed.stream), centers, &answers));
    const int32_t *labels = spectral_prediction_labels(keep(answers, spectral_prediction_free));
    assert_true(labels[0] != labels[1] && labels[1] != labels[2] && labels[2] != labels[0]);
}

/* A uniform sample would hold about 6 of its rows. */
TEST(a_rare_cluster_is_kept_wherever_it_comes)
{
    enum { ROWS = 40150, RARE = 150 };
    const int64_t starts[] = {0, 19990, ROWS - RARE};
    set_options("method=chunked chunk-size=2000 kept-rows=1600");
    for (int i = 0; i < 6; i++) {
        int32_t *truth = cyclic_labels(ROWS, 2);
        double *values = test_array(2 * ROWS, sizeof *values);
        for (int64_t row = 0; row < ROWS; row++) {
            if (row >= starts[i / 2] && row < starts[i / 2] + RARE)
                truth[row] = 2;
            values[2 * row] = 30 * truth[row] + normal();
            values[2 * row + 1] = normal();
        }
        spectral_clustering *result = NULL;
        assert_ok(spectral_cluster_points(ctx, dense_matrix(ROWS, 2, values),
                                          i % 2 ? SPECTRAL_AUTO : 3, options, &result));
        keep(result, spectral_clustering_free);
        assert_int_equal(spectral_clustering_count(result), 3);
        assert_at_least(adjusted_rand(ROWS, truth, spectral_clustering_labels(result)), 0.999);
    }
}

TEST(sorted_rows_are_mended_by_the_model)
{
    enum { EACH = 600, ROWS = 3 * EACH };
    set_options("kept-rows=300");
    feeding fed = open_stream(3);
    double *values = test_array(2 * ROWS, sizeof *values);
    for (int row = 0; row < ROWS; row += 200) {
        const double *chunk = draw_blobs(&fed, (const char[]){(char)('0' + row / EACH), 0}, 200);
        feed_matrix(&fed,
                    dense_matrix(200, 2, memcpy(values + 2 * row, chunk, 400 * sizeof *chunk)));
    }
    assert_true(spectral_chunked_is_stale(fed.stream));
    const spectral_matrix *all = dense_matrix(ROWS, 2, values);
    spectral_prediction *mended = NULL;
    assert_ok(spectral_predict_points(ctx, spectral_chunked_model(fed.stream), all, &mended));
    const int32_t *labels = spectral_prediction_labels(keep(mended, spectral_prediction_free));
    assert_near(adjusted_rand(ROWS, fed.truth, labels), 1, 1e-12);
    assert_int_equal(labels[ROWS - 1], fed.labels[ROWS - 1]);

    /* The method does that by itself. */
    spectral_clustering *result = NULL;
    set_options("method=chunked chunk-size=200 keep-model=yes");
    assert_ok(spectral_cluster_points(ctx, all, 3, options, &result));
    keep(result, spectral_clustering_free);
    assert_memory_equal(spectral_clustering_labels(result), fed.truth, ROWS * sizeof(int32_t));
    assert_false(warned("no bearing"));
    assert_ok(spectral_predict_points(ctx, spectral_clustering_model(result), all, &mended));
    assert_memory_equal(spectral_prediction_labels(keep(mended, spectral_prediction_free)),
                        fed.truth, ROWS * sizeof(int32_t));
}

TEST(spectra_match_chunks_that_share_no_words)
{
    static const char *const settings[] = {"matching=clssal", "matching=calibrated"};
    for (int i = 0; i < 2; i++) {
        set_options(settings[i]);
        feeding fed = open_stream(4);
        feed_documents(&fed, "0123", 200, 'a');
        feed_documents(&fed, "2031", 400, 'b');
        feed_documents(&fed, "31", 200, 'c');
        feed_documents(&fed, "2", 20, 'd');
        assert_true(warned("too small for the spectra of 4 clusters"));
        assert_near(agreement(&fed), 1, 1e-12);
        assert_null(spectral_chunked_model(fed.stream));
    }
}

TEST(spectra_learn_clusters_that_a_tiny_first_chunk_lacked)
{
    set_options("matching=clssal");
    feeding fed = open_stream(4);
    feed_documents(&fed, "0", 1, 'a');
    feed_documents(&fed, "2", 25, 'b');
    feed_documents(&fed, "0123", 200, 'c');
    feed_documents(&fed, "3210", 200, 'd');
    assert_near(adjusted_rand(fed.rows - 1, fed.truth + 1, fed.labels + 1), 1, 1e-12);
}

static spectral_matrix *named(const spectral_matrix *points, const char *first, const char *second)
{
    spectral_texts *names = NULL;
    spectral_matrix *made = NULL;
    assert_ok(spectral_texts_from_strings(ctx, 2, (const char *[]){first, second}, &names));
    assert_ok(
        spectral_matrix_with_column_names(ctx, points, keep(names, spectral_texts_free), &made));
    return keep(made, spectral_matrix_free);
}

TEST(chunks_may_differ_in_storage)
{
    enum { ROWS = 90 };
    for (int sparse_first = 0; sparse_first < 2; sparse_first++) {
        feeding fed = open_stream(3);
        const double *first = draw_blobs(&fed, "012", ROWS);
        feed_matrix(&fed,
                    named((sparse_first ? sparse_matrix : float_matrix)(ROWS, 2, first), "x", "y"));
        feed_matrix(&fed, sparse_matrix(ROWS, 2, draw_blobs(&fed, "210", ROWS)));

        double *values = draw_blobs(&fed, "12", ROWS);
        double *weights = test_array(ROWS, sizeof *weights);
        for (int i = 0; i < ROWS; i++) {
            values[2 * i + 1] = values[2 * i];
            values[2 * i] = normal();
            weights[i] = 1 + i % 2;
        }
        spectral_matrix *weighted = NULL;
        assert_ok(spectral_matrix_with_weights(ctx, named(dense_matrix(ROWS, 2, values), "y", "x"),
                                               weights, &weighted));
        feed_matrix(&fed, keep(weighted, spectral_matrix_free));
        assert_near(agreement(&fed), 1, 1e-12);
    }
}

TEST(a_late_gap_is_filled_with_a_warning)
{
    feeding fed = open_stream(2);
    feed_blobs(&fed, "01", 100);
    double *values = draw_blobs(&fed, "01", 100);
    values[1] = NAN;
    spectral_matrix *gappy = NULL;
    assert_ok(spectral_matrix_create_with_gaps(ctx, 100, 2, SPECTRAL_FLOAT64, values, &gappy));
    feed_matrix(&fed, keep(gappy, spectral_matrix_free));
    assert_true(warned("missing values"));
    assert_near(agreement(&fed), 1, 1e-12);
}

/* The peak of a context of its own. Five chunks repeat, since a chunk's need depends on its data.
 */
static double peak_memory(bool of_texts, int chunks)
{
    enum { ROWS = 200 };
    spectral_context *own = NULL;
    spectral_chunked *stream = NULL;
    spectral_options *drawing = NULL;
    int32_t labels[ROWS];
    assert_ok(spectral_context_create(&own));
    assert_ok(spectral_options_create(ctx, &drawing));
    assert_ok(spectral_chunked_create(own, 2, options, &stream));
    for (int chunk = 0; chunk < chunks; chunk++) {
        spectral_texts *texts = NULL;
        seed_random(1 + chunk % 5);
        assert_ok(spectral_options_set_int(ctx, drawing, SPECTRAL_OPT_SEED, chunk % 5));
        assert_ok(spectral_generate_texts(ctx, ROWS, 2, drawing, &texts));
        assert_ok(of_texts ? spectral_chunked_feed_texts(own, stream, texts, labels, NULL)
                           : spectral_chunked_feed_points(
                                 own, stream, dense_matrix(ROWS, 2, make_blobs(ROWS, 2, 2, 3)),
                                 labels, NULL));
        spectral_texts_free(texts);
    }
    double peak = (double)spectral_context_peak_memory(own);
    spectral_chunked_free(stream);
    spectral_options_free(drawing);
    spectral_context_free(own);
    return peak;
}

TEST(memory_does_not_grow_with_the_stream)
{
    static const char *const settings[] = {"kept-rows=200", "kept-rows=auto matching=clssal"};
    for (int i = 0; i < 4; i++) {
        set_options(settings[i / 2]);
        /* With one solver for all chunks, a label kept for each row would be past the bound. */
        set_options("solver=dense");
        assert_at_most(peak_memory(i % 2, 200), peak_memory(i % 2, 5) + 100000);
    }
}

TEST(labels_are_the_same_at_any_thread_count)
{
    enum { ROWS = 12000 };
    const spectral_matrix *points = dense_matrix(ROWS, 4, make_blobs(ROWS, 4, 4, 3));
    spectral_clustering *results[3] = {0};
    set_options("method=chunked chunk-size=4000 kept-rows=3000");
    for (int i = 0; i < 3; i++) {
        assert_ok(spectral_context_set_threads(ctx, 1 << i));
        assert_ok(spectral_cluster_points(ctx, points, 4, options, &results[i]));
        assert_memory_equal(spectral_clustering_labels(keep(results[i], spectral_clustering_free)),
                            spectral_clustering_labels(results[0]), ROWS * sizeof(int32_t));
    }
}

TEST(a_refused_chunk_leaves_the_stream_as_it_was)
{
    feeding fed = open_stream(2);
    feed_blobs(&fed, "01", 100);
    spectral_texts *texts = NULL;
    int32_t label = 0;
    assert_ok(spectral_texts_from_strings(ctx, 1, (const char *[]){"word"}, &texts));
    assert_fails(spectral_chunked_feed_texts(ctx, fed.stream, keep(texts, spectral_texts_free),
                                             &label, NULL),
                 SPECTRAL_ERR_ARGUMENT, "began with points");
    const spectral_matrix *wide = dense_matrix(1, 3, (double[]){1, 2, 3});
    assert_fails(spectral_chunked_feed_points(ctx, fed.stream, wide, &label, NULL),
                 SPECTRAL_ERR_DATA, "has 3 columns, but the model has 2; chunks that share no");
    assert_fails(spectral_chunked_feed_points(ctx, fed.stream, wide, NULL, NULL),
                 SPECTRAL_ERR_ARGUMENT, "labels");
    feed_blobs(&fed, "10", 100);
    assert_near(agreement(&fed), 1, 1e-12);
}

TEST(bad_streams_are_refused)
{
    spectral_chunked *stream = NULL;
    assert_fails(spectral_chunked_create(ctx, 0, NULL, &stream), SPECTRAL_ERR_ARGUMENT, "k must");
    set_options("kept-rows=4");
    assert_fails(spectral_chunked_create(ctx, 5, options, &stream), SPECTRAL_ERR_ARGUMENT,
                 "kept-rows");
    set_options("each-count=yes");
    assert_fails(spectral_chunked_create(ctx, 2, options, &stream), SPECTRAL_ERR_ARGUMENT,
                 "each-count");
    set_options("matching=nll keep-model=yes");
    assert_fails(spectral_chunked_create(ctx, 2, options, &stream), SPECTRAL_ERR_ARGUMENT,
                 "matching");
}

static spectral_chunked *resumed(const spectral_chunked *stream)
{
    spectral_bytes *bytes = NULL;
    spectral_chunked *copy = NULL;
    assert_ok(spectral_chunked_save(ctx, stream, &bytes));
    assert_ok(spectral_chunked_load(ctx, keep(bytes, spectral_bytes_free), &copy));
    return keep(copy, spectral_chunked_free);
}

/* Some chunks are so small that their rows wait. One of the points has a gap. */
static feeding feed_in_turns(bool of_texts, bool resumes)
{
    static const int64_t sizes[] = {200, 3, 150, 2, 300};
    feeding fed = open_stream(3);
    seed_random(5);
    for (int turn = 0; turn < 5; turn++) {
        fed.stream = resumes ? resumed(fed.stream) : fed.stream;
        assert_int_equal(spectral_chunked_rows(fed.stream), fed.rows);
        if (of_texts) {
            feed_documents(&fed, "012", sizes[turn], 'w');
            continue;
        }
        spectral_matrix *points = NULL;
        double *values = draw_blobs(&fed, "012", sizes[turn]);
        values[1] = turn == 1 ? NAN : values[1];
        assert_ok(spectral_matrix_create_with_gaps(ctx, sizes[turn], 2, SPECTRAL_FLOAT64, values,
                                                   &points));
        feed_matrix(&fed, keep(points, spectral_matrix_free));
    }
    return fed;
}

TEST(a_resumed_stream_goes_on_as_if_it_had_not_stopped)
{
    const char *stop_words[] = {"w1", "w2"};
    spectral_texts *stops = NULL;
    assert_ok(spectral_texts_from_strings(ctx, 2, stop_words, &stops));
    set_options("kept-rows=120 seed=7");
    for (int kind = 0; kind < 3; kind++) {
        if (kind == 1)
            assert_ok(spectral_options_set_texts(ctx, options, SPECTRAL_OPT_STOP_WORDS, stops));
        set_options(kind == 2 ? "matching=clssal" : "");
        feeding fed[2] = {feed_in_turns(kind > 0, false), feed_in_turns(kind > 0, true)};
        spectral_bytes *ends[2] = {NULL};
        for (int i = 0; i < 2; i++) {
            assert_ok(spectral_chunked_save(ctx, fed[i].stream, &ends[i]));
            keep(ends[i], spectral_bytes_free);
        }
        assert_memory_equal(fed[0].labels, fed[1].labels, (size_t)fed[0].rows * sizeof(int32_t));
        assert_int_equal(spectral_bytes_size(ends[0]), spectral_bytes_size(ends[1]));
        assert_memory_equal(spectral_bytes_data(ends[0]), spectral_bytes_data(ends[1]),
                            (size_t)spectral_bytes_size(ends[0]));
        assert_at_least(agreement(&fed[1]), kind == 2 ? 0.3 : 0.9);
    }
    spectral_texts_free(stops);
}

static spectral_status cluster_points(void *points)
{
    spectral_clustering *result = NULL;
    spectral_status status = spectral_cluster_points(ctx, points, 2, options, &result);
    spectral_clustering_free(result);
    return status;
}

static spectral_status cluster_texts(void *texts)
{
    spectral_clustering *result = NULL;
    spectral_status status = spectral_cluster_texts(ctx, texts, 2, options, &result);
    spectral_clustering_free(result);
    return status;
}

TEST(each_allocation_may_fail)
{
    feeding fed = open_stream(2);
    spectral_matrix *sorted = dense_matrix(
        61, 2,
        draw_blobs(&fed, "0000000000000000000000000000001111111111111111111111111111111", 61));
    spectral_texts *texts = NULL;
    assert_ok(spectral_generate_texts(ctx, 60, 2, NULL, &texts));
    keep(texts, spectral_texts_free);
    set_options("method=chunked chunk-size=30 kept-rows=24 restarts=1 keep-model=yes");
    fail_each_allocation(cluster_points, sorted);
    fail_each_allocation(cluster_texts, texts);
    set_options("matching=clssal keep-model=no");
    fail_each_allocation(cluster_points, sorted);
}

SUITE(CASE(moons_keep_their_numbers_from_chunk_to_chunk),
      CASE(a_chunk_may_lack_clusters_or_be_tiny), CASE(rows_may_come_one_by_one),
      CASE(a_late_cluster_gets_a_new_number), CASE(a_flush_finds_a_cluster_among_the_waiting_rows),
      CASE(a_rare_cluster_is_kept_wherever_it_comes), CASE(sorted_rows_are_mended_by_the_model),
      CASE(spectra_match_chunks_that_share_no_words),
      CASE(spectra_learn_clusters_that_a_tiny_first_chunk_lacked),
      CASE(chunks_may_differ_in_storage), CASE(a_late_gap_is_filled_with_a_warning),
      CASE(memory_does_not_grow_with_the_stream), CASE(labels_are_the_same_at_any_thread_count),
      CASE(a_refused_chunk_leaves_the_stream_as_it_was), CASE(bad_streams_are_refused),
      CASE(a_resumed_stream_goes_on_as_if_it_had_not_stopped), CASE(each_allocation_may_fail))
