#include "verbs/dataset.h"
#include "verbs/study.h"

static void run_spectrum(command *cmd)
{
    int64_t count = flag_int(cmd, "count", 1, INT32_MAX, 0);
    cmd->reading.fill_gaps = true; /* Points become a graph as they are, without features. */
    dataset data = read_dataset(cmd, false);
    const spectral_graph *graph = data.graph ? data.graph : graph_of(cmd, &data.in);
    spectral_laplacian *laplacian = NULL;
    must_for(cmd, data.in.name,
             spectral_laplacian_create(cmd->ctx, graph, cmd->options, &laplacian));
    OWN(laplacian, spectral_laplacian_free);
    report_notes(cmd);

    int64_t size = spectral_laplacian_size(laplacian);
    if (count > size)
        die("%s: --count is %" PRId64 ", but there are only %" PRId64 " eigenvalues", data.in.name,
            count, size);
    if (flag_on(cmd, "mass")) {
        write_masses(cmd, laplacian, count ? count : size, data.in.name);
        return;
    }
    table rows = {.rows = count ? count : size};
    double *values = allocate(rows.rows, sizeof *values);
    spectral_status status = spectral_eigenvalues(cmd->ctx, spectral_laplacian_operator(laplacian),
                                                  rows.rows, cmd->options, values);
    if (status == SPECTRAL_ERR_MEMORY && !count)
        die("%s; --count N finds only the lowest N", spectral_context_error(cmd->ctx));
    must_for(cmd, data.in.name, status);
    report_notes(cmd);
    report_number(cmd, "components", (double)spectral_graph_component_count(graph));

    table_add(&rows, (table_column){"eigenvalue", .reals = values, .in_npy = true});
    write_table(cmd, cmd->output, &rows);
    report_eigenvalues(cmd, rows.rows, values, NULL, 0);
}

const verb spectrum_verb = {
    .name = "spectrum",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "List the eigenvalues of a graph's Laplacian",
    .description = "Writes the eigenvalues of the Laplacian, ascending. All of them take cubic "
                   "time in the largest component; a few of the lowest are far cheaper. Points and "
                   "texts become a graph as they are, without the scaling and merging of cluster.",
    .examples = "spectral spectrum karate.edges --laplacian combinatorial\n"
                "spectral spectrum titles.txt --count 30 --report spectrum.html",
    .flags =
        (const flag[]){
            {"count", "N", .help = "Only so many of the lowest; all by default."},
            {"laplacian", .option = "laplacian"},
            {"mass", .help = "Add how far each eigenvector is concentrated in a few elements: "
                             "largest_mass, half_mass_count and half_mass_spread."},
            {0}},
    .topics = "text neighbors graph laplacian eigen",
    .input_kinds = READS_DATA,
    .without = "label group truth keep",
    .run = run_spectrum};
