#include "verbs/dataset.h"
#include "verbs/study.h"

void write_masses(command *cmd, const spectral_laplacian *laplacian, int64_t count,
                  const char *file)
{
    spectral_eigenpairs *pairs = NULL;
    must_for(cmd, file,
             spectral_eigenpairs_solve(cmd->ctx, spectral_laplacian_operator(laplacian), count,
                                       cmd->options, &pairs));
    OWN(pairs, spectral_eigenpairs_free);
    report_notes(cmd);
    double *largest = allocate(count, sizeof *largest);
    int64_t *half_count = allocate(count, sizeof *half_count);
    double *half_spread = allocate(count, sizeof *half_spread);
    must(cmd, spectral_eigenvectors_mass(cmd->ctx, spectral_eigenpairs_vectors(pairs), largest,
                                         half_count, half_spread));

    const double *values = spectral_eigenpairs_values(pairs);
    table rows = {.rows = count};
    table_add(&rows, (table_column){"eigenvalue", .reals = values, .in_npy = true});
    table_add(&rows, (table_column){"largest_mass", .reals = largest, .in_npy = true});
    table_add(&rows, (table_column){"half_mass_count", .int64s = half_count, .in_npy = true});
    table_add(&rows, (table_column){"half_mass_spread", .reals = half_spread, .in_npy = true});
    write_table(cmd, cmd->output, &rows);
    report_eigenvalues(cmd, count, values, NULL, 0);
    report_lines(cmd, (plot_titles){"Largest mass", "rank", "mass"}, 1,
                 &(plot_line){"largest mass", count, .y = largest}, NAN);
}
