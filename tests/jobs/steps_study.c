/* The calls of spectral/baselines.h and spectral/chunked.h. */
#include "jobs/steps.h"

void baselines(work *w)
{
    const spectral_baselines *scores =
        MAKE(w, baselines, spectral_baselines_evaluate, w->has.groups, w->options);
    for (spectral_baseline baseline = 1; scores && spectral_baseline_name(baseline); baseline++)
        record(w, spectral_baselines_error(scores, SPECTRAL_PRESET_NSC_URSVDDP, baseline));
}

void masses(work *w)
{
    int64_t count = spectral_matrix_columns(w->has.matrix);
    double *reals = work_array(w, 2 * count, sizeof *reals);
    int64_t *half_count = work_array(w, count, sizeof *half_count);
    if (CALL(w, spectral_eigenvectors_mass, w->has.matrix, reals, half_count, reals + count))
        record_reals(w, reals, 2 * count);
}

static void feed_rows(work *w, spectral_chunked *stream)
{
    int32_t *labels = work_array(w, w->has.rows, sizeof *labels);
    if (w->has.texts ? CALL(w, spectral_chunked_feed_texts, stream, w->has.texts, labels, NULL)
                     : CALL(w, spectral_chunked_feed_points, stream, w->has.matrix, labels, NULL))
        record_labels(w, labels, w->has.rows);
}

/* The run's rows, twice over. */
void feed_stream(work *w)
{
    spectral_chunked *stream = MAKE(w, chunked, spectral_chunked_create, GROUPS, w->options);
    feed_rows(w, stream);
    feed_rows(w, stream);
    if (CALL(w, spectral_chunked_flush, stream))
        record_labels(w, (int32_t[]){spectral_chunked_is_stale(stream)}, 1);
}

void save_stream(work *w)
{
    spectral_chunked *stream = MAKE(w, chunked, spectral_chunked_create, GROUPS, w->options);
    feed_rows(w, stream);
    w->has.bytes = MAKE(w, bytes, spectral_chunked_save, stream);
}

void resume_stream(work *w)
{
    feed_rows(w, MAKE(w, chunked, spectral_chunked_load, w->has.bytes));
}
