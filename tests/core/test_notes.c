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

SUITE(CASE(notes_list_choices_times_and_warnings_by_kind))
