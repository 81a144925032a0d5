/* A job that is far past the memory limit is refused before it has done more than read its input.
 * The estimate that refuses it never exceeds the job's real peak. */
#include <stdio.h>

#include "jobs/steps.h"
#include "support/stress.h"

/* Under leap_clock(), each poll stands for about 20 µs of work. A pass over these inputs takes tens
 * of polls, and a neighbour search many hundreds. */
enum { READING_POLLS = 200 };

static void count_poll(void *polls, const char *stage, double fraction)
{
    (void)fraction;
    *(int64_t *)polls += strcmp(stage, "terms") != 0;
}

static void cluster_finely(work *w)
{
    enum { CLUSTERS = 400 };
    if (w->has.texts)
        (void)MAKE(w, clustering, spectral_cluster_texts, w->has.texts, CLUSTERS, w->options);
    else
        (void)MAKE(w, clustering, spectral_cluster_points, w->has.matrix, CLUSTERS, w->options);
}

static void embed_widely(work *w)
{
    (void)MAKE(w, eigenpairs, spectral_embed_points, w->has.matrix, 200, w->options);
}

#define ROWS(count)        \
    (const int64_t[])      \
    {                      \
        [MEDIUM] = (count) \
    }

/* Labels from the cells need little memory, whatever the count. */
#define SOLVED "laplacian=normalized"

/* clang-format off */
static const job past_the_limit[] = {
    {"many rows", ROWS(120000), {plane}, {cluster_data}, ""},
    {"many clusters by eigenvectors", ROWS(30000), {cloud}, {cluster_finely}, SOLVED},
    {"many clusters of texts", ROWS(10000), {documents}, {cluster_finely}, ""},
    {"many clusters on a described graph", ROWS(30000), {cloud}, {cluster_finely}, SOLVED " graph=mutual"},
    {"a count to choose", ROWS(120000), {plane}, {choose_count}, ""},
    {"many vectors", ROWS(30000), {cloud}, {cluster_data}, "vectors=400"},
    {"many neighbours", ROWS(30000), {cloud}, {cluster_data}, "neighbors=100"},
    {"many dimensions", ROWS(30000), {cloud}, {embed_widely}, ""},
    {"a dense solve", ROWS(30000), {cloud}, {cluster_data}, "solver=dense"},
    {"a dense graph", ROWS(30000), {cloud}, {graph_from_points}, "graph=full graph-form=dense"},
    {"a dense graph to cluster", ROWS(30000), {cloud}, {cluster_data}, "graph=full graph-form=dense"},
    {"a graph of long lists", ROWS(30000), {cloud}, {graph_from_points}, "neighbors=100"},
    {"a wide SVD", ROWS(10000), {documents}, {cluster_data}, "svd=400 block-words=300"},
    {"landmarks", ROWS(30000), {cloud}, {cluster_finely}, SOLVED " method=nystrom"},
    {"centres", ROWS(30000), {cloud}, {cluster_finely}, SOLVED " method=kasp"},
    {"chunks", ROWS(30000), {cloud}, {cluster_finely}, SOLVED " method=chunked"},
    {"a linkage", ROWS(30000), {cloud}, {choose_count}, "method=average"},
    {"all eigenvalues", ROWS(30000), {edges, graph_from_edges, make_laplacian}, {all_eigenvalues}, ""},
    {"a high rank", ROWS(10000), {stars, make_ratings}, {complete}, "rank=1000"},
    {0},
};
/* clang-format on */

TEST(a_job_past_the_limit_is_refused_before_its_work)
{
    enum { LIMIT = 24000000 };
    int late = 0;
    for (const job *j = past_the_limit; j->name; j++) {
        work inputs = job_prepare(j, MEDIUM, ctx);
        spectral_context *context = context_with_threads(1);
        int64_t polls = 0;
        assert_ok(inputs.status || spectral_context_set_memory_limit(context, LIMIT));
        spectral_context_set_progress(context, count_poll, &polls);
        leap_clock(true);
        work run = job_run(j, &inputs, context);
        leap_clock(false);
        const char *message = spectral_context_error(context);
        if (run.status != SPECTRAL_ERR_MEMORY || !strstr(message, " bytes") ||
            polls > READING_POLLS) {
            (void)fprintf(stderr, "%s: after %ld polls: %s\n", j->name, (long)polls, message);
            late++;
        }
        free(run.answer.numbers);
        spectral_context_free(context);
        work_close(&inputs, 0);
    }
    assert_int_equal(late, 0);
}

static void run_at_its_peak(const trial *t)
{
    spectral_context *context = context_with_threads(1);
    assert_ok(spectral_context_set_memory_limit(context, 500000000)); /* so no array is padded */
    expect_answer(t, context);
    int64_t peak = spectral_context_peak_memory(context);
    assert_ok(spectral_context_set_memory_limit(context, peak));
    work run = job_run(t->job, &t->inputs, context);
    if (run.status)
        complain(t, "within its peak of %ld bytes: %s", (long)peak,
                 spectral_context_error(context));
    free(run.answer.numbers);
    spectral_context_free(context);
}

TEST(a_job_runs_within_its_own_peak)
{
    try_each_job(MEDIUM, run_at_its_peak);
}

SUITE(CASE(a_job_past_the_limit_is_refused_before_its_work), CASE(a_job_runs_within_its_own_peak))
