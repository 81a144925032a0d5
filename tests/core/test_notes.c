#include "support/edge_list.h"

TEST(notes_list_choices_times_and_warnings_by_kind)
{
    edge_list torus = edges_of_torus(4);
    const spectral_operator *op = spectral_laplacian_operator(edges_to_laplacian(&torus));
    double values[2];
    set_options("solver=dense solver-iterations=5");
    assert_ok(spectral_eigenvalues(ctx, op, 2, options, values));

    const spectral_notes *notes = spectral_context_notes(ctx);
    const spectral_note_kind kinds[] = {SPECTRAL_NOTE_TEXT, SPECTRAL_NOTE_WARNING,
                                        SPECTRAL_NOTE_SECONDS, 0};
    const char *const names[] = {"solver", "warning", "eigenvalues", ""};
    assert_int_equal(spectral_notes_count(notes), 3);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(spectral_notes_kind(notes, i), kinds[i]);
        assert_string_equal(spectral_notes_name(notes, i), names[i]);
        assert_int_equal(isfinite(spectral_notes_number(notes, i)) != 0,
                         kinds[i] == SPECTRAL_NOTE_SECONDS);
    }
    assert_string_equal(spectral_notes_text(notes, 0), "dense");
    assert_non_null(strstr(spectral_notes_text(notes, 1), "solver-iterations"));
    assert_int_equal(spectral_notes_find(notes, "eigenvalues"), -1);
}

static void count_warning(void *count, const char *message)
{
    (void)message;
    ++*(int64_t *)count;
}

static int64_t warnings_among(const spectral_notes *notes)
{
    int64_t count = 0;
    for (int64_t i = 0; i < spectral_notes_count(notes); i++)
        count += spectral_notes_kind(notes, i) == SPECTRAL_NOTE_WARNING;
    return count;
}

/* Each chunk is too small to be matched by its spectra, which earns a warning. */
TEST(a_call_keeps_every_warning)
{
    set_options("method=chunked matching=clrl chunk-size=3");
    int64_t heard = 0;
    spectral_context_set_warning(ctx, count_warning, &heard);
    spectral_matrix *points = dense_matrix(600, 2, make_blobs(600, 2, 2, 10));
    spectral_clustering *result = NULL;
    assert_ok(spectral_cluster_points(ctx, points, 2, options, &result));
    keep(result, spectral_clustering_free);
    assert_at_least((double)heard, 200);
    assert_int_equal(warnings_among(spectral_context_notes(ctx)), heard);
    assert_int_equal(warnings_among(spectral_clustering_notes(result)), heard);
}

SUITE(CASE(notes_list_choices_times_and_warnings_by_kind), CASE(a_call_keeps_every_warning))
