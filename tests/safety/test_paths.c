/* Vector paths round differently, but every job gives much the same answer on each. */
#include "support/stress.h"

static void narrow_the_path(const trial *t)
{
    for (spectral_vector_path path = 0; path < spectral_context_vector_path(ctx); path++) {
        spectral_context *context = context_with_threads(1);
        assert_ok(spectral_context_set_vector_path(context, path));
        work run = job_run(t->job, &t->inputs, context);
        double agreement = answers_agreement(run.answer, t->expected, 1e-3);
        if (run.status || agreement < 1)
            complain(t, "path %d agrees in %.4f. %s", path, agreement,
                     spectral_context_error(context));
        free(run.answer.numbers);
        spectral_context_free(context);
    }
}

TEST(narrower_paths_agree_with_the_widest)
{
    try_each_job(SMALL, narrow_the_path);
    try_each_job(MEDIUM, narrow_the_path);
}

SUITE(CASE(narrower_paths_agree_with_the_widest))
