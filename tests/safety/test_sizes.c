/* Sizes at the ends of their ranges give an answer or a refusal. Under UBSan, this also shows that
 * no arithmetic on them overflows. */
#include "jobs/steps.h"
#include "support/stress.h"

enum { MEMORY_LIMIT = 16000000, MOST_POLLS = 300 };

static int32_t run_out_of_polls(void *polls)
{
    return ++*(int64_t *)polls > MOST_POLLS;
}

/* Bounded in memory and in work. */
static work run_bounded(const job *j, const work *inputs)
{
    int64_t polls = 0;
    spectral_context *context = context_with_threads(1);
    assert_ok(spectral_context_set_memory_limit(context, MEMORY_LIMIT));
    spectral_context_set_cancel(context, run_out_of_polls, &polls);
    leap_clock(true);
    work run = job_run(j, inputs, context);
    leap_clock(false);
    if (run.status && !spectral_context_error(context)[0])
        fail_msg("%s: %s failed without a message", j->name, run.call);
    free(run.answer.numbers);
    spectral_context_free(context);
    return run;
}

static void set_to(spectral_options *changed, spectral_option key, double value)
{
    if (spectral_option_type(key) == SPECTRAL_OPTION_REAL)
        assert_ok(spectral_options_set_real(ctx, changed, key, fmin(value, 1e308)));
    else
        assert_ok(spectral_options_set_int(ctx, changed, key,
                                           value < 0x1p63 ? (int64_t)value : INT64_MAX));
}

static void try_each_end(const trial *t)
{
    for (int64_t i = 0; spectral_option_at(i / 2); i++) {
        spectral_option key = spectral_option_at(i / 2);
        if (spectral_option_type(key) != SPECTRAL_OPTION_INT &&
            spectral_option_type(key) != SPECTRAL_OPTION_REAL)
            continue;
        work inputs = work_open(&t->inputs, ctx);
        spectral_options *changed = work_options(&inputs, t->job->options);
        set_to(changed, key, i % 2 ? spectral_option_most(key) : spectral_option_least(key));
        inputs.options = changed;
        run_bounded(t->job, &inputs);
        work_close(&inputs, 0);
    }
}

TEST(each_number_among_the_options_may_be_its_least_or_its_most)
{
    try_each_job(SMALL, try_each_end);
}

static void widest_rows(work *w)
{
    int64_t n = w->has.rows;
    int32_t *starts = work_array(w, n + 1, sizeof *starts);
    int32_t *columns = work_array(w, 2 * n, sizeof *columns);
    double *values = work_array(w, 2 * n, sizeof *values);
    for (int32_t i = 0; i < 2 * n; i++) {
        columns[i] = i % 2 ? INT32_MAX - 1 - w->has.labels[i / 2] : i;
        values[i] = 1;
        starts[i / 2 + 1] = i + 1;
    }
    w->has.matrix = MAKE(w, matrix, spectral_matrix_view_csr, n, INT32_MAX, SPECTRAL_INT32, starts,
                         columns, SPECTRAL_FLOAT64, values);
}

static void greatest_labels(work *w)
{
    int32_t *labels = work_array(w, w->has.rows, sizeof *labels);
    for (int64_t i = 0; i < w->has.rows; i++)
        labels[i] = INT32_MAX - w->has.labels[i];
    w->has.labels = labels;
}

static void greatest_ids(work *w)
{
    (void)MAKE(w, ratings, spectral_ratings_create, w->has.rows, w->has.labels, w->has.labels,
               work_array(w, w->has.rows, sizeof(double)), NULL, NULL);
}

static void most_clusters(work *w)
{
    (void)MAKE(w, profile, spectral_profile_points, w->has.matrix, w->has.labels, INT64_MAX, NULL);
}

static void most_dimensions(work *w)
{
    (void)MAKE(w, eigenpairs, spectral_embed_points, w->has.matrix, INT64_MAX, NULL);
}

static void most_pairs(work *w)
{
    w->has.rows = INT32_MAX;
    own_operator(w);
    (void)MAKE(w, eigenpairs, spectral_eigenpairs_solve, w->has.op, INT32_MAX, w->options);
}

static void most_points(work *w)
{
    (void)MAKE(w, matrix, spectral_generate_points, SPECTRAL_SHAPE_BLOBS, INT32_MAX, INT32_MAX,
               INT32_MAX, NULL);
}

static void most_texts(work *w)
{
    (void)MAKE(w, texts, spectral_generate_texts, INT32_MAX, INT32_MAX, NULL);
}

#define FEW           \
    (const int64_t[]) \
    {                 \
        [SMALL] = 30  \
    }

/* clang-format off */
static const job extremes[] = {
    {"neighbours", FEW, {widest_rows}, {list_neighbors}, ""},
    {"graph", FEW, {widest_rows}, {graph_from_points}, ""},
    {"centred graph", FEW, {widest_rows}, {graph_from_points}, "center=yes"},
    {"correlations", FEW, {widest_rows}, {graph_from_points}, "similarity=correlation"},
    {"k-means", FEW, {widest_rows}, {fit_kmeans}, ""},
    {"linkage", FEW, {widest_rows}, {link_rows}, ""},
    {"silhouette", FEW, {widest_rows}, {silhouette}, ""},
    {"cluster", FEW, {widest_rows}, {cluster_data}, "keep-model=yes"},
    {"svd", FEW, {widest_rows}, {cluster_data}, "svd=4"},
    {"profile", FEW, {widest_rows}, {profile}, ""},
    {"stream", FEW, {widest_rows}, {feed_stream}, ""},
    {"train", FEW, {widest_rows}, {group_rows, train}, ""},
    {"questions", FEW, {widest_rows}, {group_questions}, ""},
    {"scores", FEW, {greatest_labels}, {score_labels}, ""},
    {"labelled silhouette", FEW, {cloud, greatest_labels}, {silhouette}, ""},
    {"groups", FEW, {cloud, greatest_labels}, {group_rows}, ""},
    {"cuts", FEW, {edges, graph_from_edges, greatest_labels}, {inspect_graph}, ""},
    {"ratings", FEW, {greatest_labels}, {greatest_ids}, ""},
    {"clusters", FEW, {cloud}, {most_clusters}, ""},
    {"dimensions", FEW, {cloud}, {most_dimensions}, ""},
    {"pairs", FEW, {0}, {most_pairs}, ""},
    {"pairs by LAPACK", FEW, {0}, {most_pairs}, "solver=lapack"},
    {"points", FEW, {0}, {most_points}, ""},
    {"texts", FEW, {0}, {most_texts}, ""},
    {0},
};
/* clang-format on */

TEST(sizes_and_labels_may_be_the_greatest_of_their_types)
{
    for (const job *j = extremes; j->name; j++) {
        work inputs = job_prepare(j, SMALL, ctx);
        assert_ok(inputs.status);
        spectral_status status = run_bounded(j, &inputs).status;
        if (status == SPECTRAL_ERR_CANCELLED)
            fail_msg("%s: the work grew with a size that held no data", j->name);
        work_close(&inputs, 0);
    }
}

SUITE(CASE(sizes_and_labels_may_be_the_greatest_of_their_types),
      CASE(each_number_among_the_options_may_be_its_least_or_its_most))
