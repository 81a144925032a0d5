/* spectral-mpi: the verb cluster, with each rank reading its own share of the file. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "share.h"
#include "verbs/dataset.h"

static const spectral_clustering *cluster_share(command *cmd, const input *in, int64_t k)
{
    const input_edges *edges = &in->edges;
    const char *ends = edges->ends;
    spectral_clustering *result = NULL;
    ranks_check();
    spectral_status status =
        in->kind == INPUT_POINTS
            ? spectral_mpi_cluster_points(cmd->ctx, MPI_COMM_WORLD, in->matrix, k, cmd->options,
                                          &result)
            : spectral_mpi_cluster_edges(
                  cmd->ctx, MPI_COMM_WORLD, in->rows, edges->count, edges->index_type, ends,
                  ends ? ends + (edges->index_type == SPECTRAL_INT32 ? 4 : 8) : NULL, 2,
                  edges->weights, k, cmd->options, &result);
    must_for(cmd, in->name, status);
    OWN(result, spectral_clustering_free);
    report_notes(cmd);
    return result;
}

static void add_levels(command *cmd, table *rows, const spectral_clustering *result)
{
    for (int64_t level = 0; spectral_clustering_level(result, level); level++) {
        int64_t count = spectral_clustering_level(result, level);
        int32_t *labels = allocate(rows->rows, sizeof *labels);
        must(cmd, spectral_clustering_cut(cmd->ctx, result, count, labels));
        table_add(rows,
                  (table_column){text_of("k%" PRId64, count), .int32s = labels, .in_npy = true});
    }
}

static void save_model(command *cmd, const spectral_clustering *result)
{
    spectral_bytes *bytes = NULL;
    must(cmd, spectral_cluster_model_save(cmd->ctx, spectral_clustering_model(result), &bytes));
    write_model(cmd, flag_text(cmd, "save"), bytes);
}

static void write_results(command *cmd, const input *in, const spectral_clustering *result)
{
    table rows = {.rows = in->rows};
    table_add(&rows, (table_column){"id", .ids = in});
    table_add(&rows, (table_column){"cluster", .int32s = spectral_clustering_labels(result),
                                    .in_npy = true});
    table_add(&rows, (table_column){"stray", .switches = spectral_clustering_strays(result)});
    if (spectral_clustering_confidences(result))
        table_add(&rows, (table_column){"confidence", .is_share = true,
                                        .reals = spectral_clustering_confidences(result)});
    add_levels(cmd, &rows, result);
    table_add_kept(&rows, in);
    write_shared_table(cmd, cmd->output, &rows);
    if (!flag_text(cmd, "save-embedding"))
        return;
    if (!spectral_clustering_embedding(result))
        die("--save-embedding: this job has no embedding");
    table coordinates = {.rows = in->rows};
    table_add(&coordinates, (table_column){"id", .ids = in});
    table_add_matrix(cmd, &coordinates, "e", spectral_clustering_embedding(result));
    write_shared_table(cmd, flag_text(cmd, "save-embedding"), &coordinates);
}

/* Scores need every row's two labels in one place: 8 bytes a row on rank 0. */
static void score_truth(command *cmd, const input *in, const spectral_clustering *result)
{
    int64_t size = in->rows * (int64_t)sizeof(int32_t);
    buffer labels = ranks_gather(spectral_clustering_labels(result), size, false);
    buffer codes = ranks_gather(in->truth.codes, size, false);
    input all = {.rows = codes.size / (int64_t)sizeof(int32_t),
                 .truth = {(int32_t *)codes.bytes, in->truth.names}};
    report_truth(cmd, &all, (const int32_t *)labels.bytes, spectral_clustering_count(result));
}

static void switch_on(command *cmd, spectral_option key)
{
    must(cmd, spectral_options_set_int(cmd->ctx, cmd->options, key, 1));
}

static void read_flags(command *cmd)
{
    if (flag_on(cmd, "distances"))
        die("--distances works on one machine only");
    if (flag_on(cmd, "levels") && flag_is(cmd, "method", "kmeans"))
        die_of_usage(cmd, "--levels needs --method spectral");
    if (flag_on(cmd, "levels"))
        switch_on(cmd, SPECTRAL_OPT_KEEP_HIERARCHY);
    if (flag_text(cmd, "save"))
        switch_on(cmd, SPECTRAL_OPT_KEEP_MODEL);
    if (flag_text(cmd, "save-embedding"))
        switch_on(cmd, SPECTRAL_OPT_KEEP_EMBEDDING);
}

static void run_cluster(command *cmd)
{
    int64_t k = flag_int(cmd, "clusters", 1, INT32_MAX, SPECTRAL_AUTO);
    read_flags(cmd);
    input in = read_share(cmd, cmd->operands[0]);
    if (flag_text(cmd, "save") && in.kind != INPUT_POINTS)
        die("--save needs points: a graph's model could not place a new row");
    const spectral_clustering *result = cluster_share(cmd, &in, k);
    write_results(cmd, &in, result);
    int64_t clusters = spectral_clustering_count(result);
    report_eigenvalues(cmd, spectral_clustering_eigenvalue_count(result),
                       spectral_clustering_eigenvalues(result),
                       spectral_clustering_residuals(result), clusters);
    report_counted_sizes(cmd, spectral_clustering_sizes(result), clusters);
    report_candidates(cmd, result);
    report_levels(cmd, result);
    if (cmd->reading.truth)
        score_truth(cmd, &in, result);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    report_number(cmd, "peak_rank_megabytes",
                  round((double)ranks_reduce(usage.ru_maxrss, MPI_MAX) * 1024 / 1e6));
    if (my_rank() > 0)
        finish(EXIT_SUCCESS); /* Rank 0 writes, and its status becomes everyone's. */
    if (flag_text(cmd, "save"))
        save_model(cmd, result);
}

static const verb shared_cluster_verb = {
    .name = "cluster",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Give each point or vertex a cluster",
    .description =
        "Clusters points or an edge list across MPI ranks, and writes "
        "id,cluster,stray,confidence as "
        "\"spectral cluster\" does. Every rank must see the file, a .npy or a table of "
        "text, and reads its own part. A flag that needs all data in one place is refused.",
    .examples = "mpirun -n 8 spectral-mpi cluster points.npy -k 10 -o labels.npy\n"
                "mpirun -n 64 spectral-mpi cluster links.tsv --as edges -k 50 -o communities.csv",
    .flags =
        (const flag[]){
            {"clusters", "N|auto", "How many clusters; auto by default.", .letter = 'k'},
            {"levels", .help = "Add a column for each level of the hierarchy, named by its count."},
            {"resolution", .option = "resolution"},
            {"method", .option = "method"},
            {"save", "MODEL", "Save a model, with which \"spectral predict\" labels new rows.",
             .writes = true},
            {"save-embedding", "FILE", "Save each row's spectral coordinates.", .writes = true},
            {0}},
    .topics = "kmeans neighbors graph laplacian eigen cluster",
    .input_kinds = 1 << INPUT_POINTS | 1 << INPUT_EDGES,
    .without = "label group vertices row-names transpose each-count keep-model keep-embedding "
               "keep-graph keep-hierarchy keep-layout layout-rows stability refits",
    .run = run_cluster};

static const verb *const verbs[] = {&shared_cluster_verb, NULL};

/* The ranks on one machine share its CPUs. */
static int default_threads(void)
{
    MPI_Comm machine = MPI_COMM_NULL;
    int ranks = 1;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &ranks);
    MPI_Comm_free(&machine);
    spectral_context *ctx = NULL;
    int allowed = spectral_context_create(&ctx) ? 1 : spectral_context_threads(ctx);
    spectral_context_free(ctx);
    return (int)fmax(1, fmin(allowed, (double)sysconf(_SC_NPROCESSORS_ONLN) / ranks));
}

int main(int argc, char **argv)
{
    this_program = (program){"spectral-mpi", verbs, ranks_keep_line, ranks_settle_status};
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    const char *threads = text_of("--threads=%d", default_threads());
    if (my_rank() > 0 && !freopen("/dev/null", "w", stdout))
        die("cannot close standard output");
    if (argc < 2 || !strcmp(argv[1], "help") || !strcmp(argv[1], "--help") ||
        !strcmp(argv[1], "-h"))
        run_program(3, (char *[]){argv[0], text_of("cluster"), text_of("--help"), NULL});
    /* The last of two equal flags counts, so the user's own comes after this one. */
    char **words = allocate(argc + 1, sizeof *words);
    memcpy(words, argv, 2 * sizeof *words);
    words[2] = (char *)threads;
    memcpy(words + 3, argv + 2, (size_t)(argc - 2) * sizeof *words);
    run_program(argc + 1, words);
}
