#include <stdlib.h>

#include "verbs/dataset.h"
#include "verbs/study.h"

enum { MOST_COUNTS = 1000 };

/* What -k asks for. */
typedef struct counts {
    int64_t k;
    int64_t listed;
    int64_t list[MOST_COUNTS];
} counts;

static void set_int(command *cmd, spectral_option key, int64_t value)
{
    must(cmd, spectral_options_set_int(cmd->ctx, cmd->options, key, value));
}

/* "8", "auto", "2-10" or "3,5,8". */
static void parse_counts(command *cmd, counts *asked)
{
    const char *text = flag_text(cmd, "clusters");
    asked->k = SPECTRAL_AUTO;
    if (!text || !strcmp(text, "auto"))
        return;
    int64_t least = 1;
    char *end = NULL;
    for (const char *at = text; !end || *end; at = end + 1) {
        int64_t first = strtoll(at, &end, 10);
        int64_t last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
        if (first < least || last < first || last > INT32_MAX || (*end && *end != ',') ||
            last - first >= MOST_COUNTS - asked->listed)
            die_of_usage(cmd,
                         "-k takes a count from 1, auto, or up to %d rising counts such as "
                         "2-10 or 3,5,8; not \"%s\"",
                         MOST_COUNTS, text);
        for (least = first; least <= last; least++)
            asked->list[asked->listed++] = least;
    }
    if (asked->listed == 1) {
        asked->k = asked->list[--asked->listed];
        return;
    }
    set_int(cmd, SPECTRAL_OPT_EACH_COUNT, 1);
    set_int(cmd, SPECTRAL_OPT_MIN_CLUSTERS, asked->list[0]);
    set_int(cmd, SPECTRAL_OPT_MAX_CLUSTERS, least - 1);
}

static bool is_linkage(const command *cmd)
{
    return flag_is(cmd, "method", "single") || flag_is(cmd, "method", "complete") ||
           flag_is(cmd, "method", "average") || flag_is(cmd, "method", "ward");
}

static bool has_hierarchy(const command *cmd)
{
    return !is_linkage(cmd) && !flag_is(cmd, "method", "kmeans") &&
           !flag_is(cmd, "method", "chunked") && !flag_is(cmd, "method", "nystrom");
}

/* Sets the options that make the result keep what the outputs need. */
static void ask_for_outputs(command *cmd)
{
    bool chunked = flag_is(cmd, "method", "chunked") || keeps_stream(cmd);
    if (keeps_stream(cmd) && flag_text(cmd, "method") && !flag_is(cmd, "method", "chunked"))
        die_of_usage(cmd, "--save-stream and --resume need --method chunked");
    bool embeds = !is_linkage(cmd) && !flag_is(cmd, "method", "kmeans") && !chunked;
    if (flag_text(cmd, "save-dendrogram") && !is_linkage(cmd))
        die_of_usage(cmd, "--save-dendrogram needs --method single, complete, average or ward");
    if ((flag_text(cmd, "save-graph") || flag_text(cmd, "save-embedding")) && !embeds)
        die_of_usage(cmd, "--method %s has no graph and no embedding to save",
                     flag_text(cmd, "method"));
    if (!flag_text(cmd, "within") != !flag_text(cmd, "part"))
        die_of_usage(cmd, "--within and --part go together");
    if (flag_on(cmd, "levels") && !has_hierarchy(cmd))
        die_of_usage(cmd, "--levels needs --method spectral or kasp");

    if (flag_on(cmd, "levels"))
        set_int(cmd, SPECTRAL_OPT_KEEP_HIERARCHY, 1);
    if (flag_text(cmd, "save"))
        set_int(cmd, SPECTRAL_OPT_KEEP_MODEL, 1);
    if (flag_text(cmd, "save-graph"))
        set_int(cmd, SPECTRAL_OPT_KEEP_GRAPH, 1);
    if (flag_text(cmd, "save-embedding"))
        set_int(cmd, SPECTRAL_OPT_KEEP_EMBEDDING, 1);
    if (wants_report(cmd) && !flag_text(cmd, "scores") && !chunked)
        set_int(cmd, SPECTRAL_OPT_SCORES, 1);

    /* These two are not for the clustering call, which would warn of them. */
    if (flag_text(cmd, "profile") || wants_report(cmd))
        unset_option(cmd, SPECTRAL_OPT_PROFILE_LENGTH);
    if (flag_is(cmd, "linkage-distance", "given"))
        unset_option(cmd, SPECTRAL_OPT_LINKAGE_DISTANCE);
}

/* Given k, a large network or corpus is clustered without a merge tree. The tree would take longer
 * than all the rest, so a page does not ask for it there. */
static void ask_for_page(command *cmd, const dataset *data, int64_t k)
{
    enum { MANY_EDGES = 1 << 20, MANY_TEXTS = 100000 };
    bool is_large = data->graph ? data->in.edges.count > MANY_EDGES
                                : data->in.texts && data->in.rows > MANY_TEXTS;
    if (has_hierarchy(cmd) && (k == SPECTRAL_AUTO || !is_large))
        set_int(cmd, SPECTRAL_OPT_KEEP_HIERARCHY, 1);
    if (plots_as_it_is(&data->in) || flag_is(cmd, "method", "chunked"))
        return;
    set_int(cmd, SPECTRAL_OPT_KEEP_LAYOUT, 1);
    set_int(cmd, SPECTRAL_OPT_LAYOUT_ROWS, PLOT_POINTS);
}

static const spectral_clustering *cluster_rows(command *cmd, const dataset *data, int64_t k)
{
    const input *in = &data->in;
    spectral_clustering *result = NULL;
    spectral_status status = SPECTRAL_OK;
    if (data->graph)
        status = spectral_cluster_graph(cmd->ctx, data->graph, k, cmd->options, &result);
    else if (in->kind == INPUT_TEXT)
        status = spectral_cluster_texts(cmd->ctx, in->texts, k, cmd->options, &result);
    else if (in->kind == INPUT_MATRIX)
        status = spectral_cluster_distances(cmd->ctx, in->matrix, k, cmd->options, &result);
    else
        status = spectral_cluster_points(cmd->ctx, in->matrix, k, cmd->options, &result);
    must_for(cmd, in->name, status);
    OWN(result, spectral_clustering_free);
    report_notes(cmd);
    return result;
}

static const spectral_clustering *renumber(command *cmd, const spectral_clustering *result,
                                           const int32_t *earlier, int64_t earlier_count)
{
    spectral_clustering *renumbered = NULL;
    must(cmd, spectral_clustering_renumber(cmd->ctx, result, earlier, earlier_count, &renumbered));
    OWN(renumbered, spectral_clustering_free);
    const int32_t *labels = spectral_clustering_labels(renumbered);
    int64_t moved = 0;
    for (int64_t row = 0; row < spectral_clustering_rows(result); row++)
        moved += labels[row] != earlier[row];
    report_number(cmd, "rows_that_moved", (double)moved);
    return renumbered;
}

static bool is_listed(const counts *asked, int64_t count)
{
    for (int64_t i = 0; i < asked->listed; i++)
        if (asked->list[i] == count)
            return true;
    return false;
}

static table_column count_column(int64_t count, const int32_t *labels)
{
    return (table_column){text_of("k%" PRId64, count), .int32s = labels, .in_npy = true};
}

/* A level whose count -k lists has its column already. */
static void add_levels(command *cmd, table *rows, const spectral_clustering *result,
                       const counts *asked)
{
    for (int64_t level = 0; spectral_clustering_level(result, level); level++) {
        int64_t count = spectral_clustering_level(result, level);
        if (is_listed(asked, count))
            continue;
        int32_t *labels = allocate(rows->rows, sizeof *labels);
        must(cmd, spectral_clustering_cut(cmd->ctx, result, count, labels));
        table_add(rows, count_column(count, labels));
    }
}

static void write_labels(command *cmd, const input *in, const spectral_clustering *result,
                         const counts *asked)
{
    table rows = {.rows = in->rows};
    table_add(&rows, (table_column){"id", .ids = in});
    table_add(&rows, (table_column){"cluster", .int32s = spectral_clustering_labels(result),
                                    .in_npy = true});
    table_add(&rows, (table_column){"stray", .switches = spectral_clustering_strays(result)});
    if (spectral_clustering_confidences(result))
        table_add(&rows, (table_column){"confidence", .is_share = true,
                                        .reals = spectral_clustering_confidences(result)});
    for (int64_t i = 0; i < asked->listed; i++) {
        const int32_t *labels = spectral_clustering_labels_for(result, asked->list[i]);
        if (labels)
            table_add(&rows, count_column(asked->list[i], labels));
        else
            warn_user(cmd, "there is no column for k = %" PRId64 ": the data does not allow it",
                      asked->list[i]);
    }
    if (flag_on(cmd, "levels"))
        add_levels(cmd, &rows, result, asked);
    table_add_kept(&rows, in);
    write_table(cmd, cmd->output, &rows);
}

/* A column of the ids of some rows. */
static table_column ends_column(const char *name, const input *in, int32_t *rows, int64_t count)
{
    for (int64_t i = 0; !in->ids && i < count; i++)
        rows[i] += (int32_t)in->first_id;
    return (table_column){name, .int32s = rows, .texts = in->ids, .in_npy = true};
}

/* Each edge once. Equal rows share a vertex, which has the id of the first. */
static void write_graph(command *cmd, const char *path, const input *in,
                        const spectral_clustering *result)
{
    const spectral_graph *graph = spectral_clustering_graph(result);
    if (!graph)
        die("--save-graph: this job has no graph of all rows");
    spectral_matrix *matrix = NULL;
    must(cmd, spectral_graph_to_matrix(cmd->ctx, graph, &matrix));
    sparse_copy edges = sparse_copy_of(cmd, matrix);
    spectral_matrix_free(matrix);

    int64_t vertices = spectral_graph_vertices(graph);
    const int32_t *vertex_of = spectral_clustering_row_vertices(result);
    int32_t *row_of = allocate(vertices, sizeof *row_of);
    for (int32_t row = (int32_t)in->rows - 1; row >= 0; row--)
        row_of[vertex_of[row]] = row;
    table rows = {0};
    int32_t *sources = allocate(edges.starts[vertices] / 2, sizeof *sources);
    for (int64_t vertex = 0; vertex < vertices; vertex++)
        for (int64_t e = edges.starts[vertex]; e < edges.starts[vertex + 1]; e++)
            if (row_of[vertex] < row_of[edges.columns[e]]) {
                sources[rows.rows] = row_of[vertex];
                edges.columns[rows.rows] = row_of[edges.columns[e]];
                edges.values[rows.rows++] = edges.values[e];
            }
    table_add(&rows, ends_column("source", in, sources, rows.rows));
    table_add(&rows, ends_column("target", in, edges.columns, rows.rows));
    table_add(&rows, (table_column){"weight", .reals = edges.values, .in_npy = true});
    write_table(cmd, path, &rows);
}

static void write_dendrogram(command *cmd, const char *path, const spectral_dendrogram *dendrogram)
{
    static const char *const names[] = {"first", "second", "distance", "size"};
    const spectral_matrix *merges = spectral_dendrogram_merges(dendrogram);
    table rows = {.rows = spectral_matrix_rows(merges)};
    table_add_matrix(cmd, &rows, "", merges);
    for (int i = 0; i < COUNT_OF(names); i++)
        rows.columns[i].name = names[i];
    write_table(cmd, path, &rows);
}

static void write_extras(command *cmd, const input *in, const spectral_clustering *result)
{
    const char *path = flag_text(cmd, "save");
    if (path) {
        if (!spectral_clustering_model(result))
            die("--save: this job has no model for new rows");
        spectral_bytes *bytes = NULL;
        must(cmd, spectral_cluster_model_save(cmd->ctx, spectral_clustering_model(result), &bytes));
        write_model(cmd, path, bytes);
    }
    path = flag_text(cmd, "save-graph");
    if (path)
        write_graph(cmd, path, in, result);
    path = flag_text(cmd, "save-dendrogram");
    if (path) {
        if (!spectral_clustering_dendrogram(result))
            die("--save-dendrogram: this job has no dendrogram");
        write_dendrogram(cmd, path, spectral_clustering_dendrogram(result));
    }
    path = flag_text(cmd, "save-embedding");
    if (path) {
        if (!spectral_clustering_embedding(result))
            die("--save-embedding: this job has no embedding");
        write_embedding(cmd, path, in, spectral_clustering_embedding(result));
    }
}

static void describe(command *cmd, const dataset *data, const spectral_clustering *result)
{
    const input *in = &data->in;
    const int32_t *labels = spectral_clustering_labels(result);
    int64_t clusters = spectral_clustering_count(result);
    report_truth_scores(cmd, in, labels);
    report_page(cmd, data, result, report_profile(cmd, data, labels, clusters));
    report_confusion(cmd, in, labels, clusters);
    report_details(cmd);
    report_sizes(cmd, labels, in->rows, clusters);
    report_stability(cmd, result);
    report_eigenvalues(cmd, spectral_clustering_eigenvalue_count(result),
                       spectral_clustering_eigenvalues(result),
                       spectral_clustering_residuals(result), clusters);
    report_candidates(cmd, result);
    report_levels(cmd, result);
}

static void run_cluster(command *cmd)
{
    counts asked = {0};
    parse_counts(cmd, &asked);
    ask_for_outputs(cmd);
    int64_t part = flag_int(cmd, "part", 0, INT32_MAX, 0);
    const char *like = flag_text(cmd, "like");
    const spectral_cluster_model *model = like ? read_cluster_model(cmd, like) : NULL;

    if ((flag_is(cmd, "method", "chunked") || keeps_stream(cmd)) && cluster_in_pieces(cmd, asked.k))
        return;
    cmd->reading.describes_rows = wants_report(cmd) || flag_text(cmd, "profile");
    dataset data = read_dataset(cmd, true);
    if (flag_text(cmd, "save") && data.in.kind != INPUT_POINTS && data.in.kind != INPUT_TEXT)
        die("--save needs points or texts: a graph's model could not place a new row");
    if (flag_text(cmd, "within"))
        restrict_dataset(cmd, &data, flag_text(cmd, "within"), part);
    if (wants_page(cmd))
        ask_for_page(cmd, &data, asked.k);
    const spectral_prediction *earlier = model ? predict_rows(cmd, model, &data.in) : NULL;
    const spectral_clustering *result = cluster_rows(cmd, &data, asked.k);
    if (earlier)
        result = renumber(cmd, result, spectral_prediction_labels(earlier),
                          spectral_cluster_model_count(model));
    write_labels(cmd, &data.in, result, &asked);
    write_extras(cmd, &data.in, result);
    describe(cmd, &data, result);
}

const verb cluster_verb = {
    .name = "cluster",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Give each point, text or vertex a cluster",
    .description =
        "Clusters the rows of a table, the lines of a text or the vertices of a graph, and writes "
        "id,cluster,stray,confidence. A stray is an outlier, or is hardly joined to the rest; a "
        "point gets the nearest cluster, and a text or a vertex the largest. The confidence is "
        "from 0 to 1; k-means, the linkages and chunks have none. What no flag sets is chosen from "
        "the data, and named in the summary.",
    .examples = "spectral cluster customers.csv --id name --profile segments.csv\n"
                "spectral cluster titles.txt -k 20 --save titles.model --report titles.html\n"
                "spectral cluster citations.tsv --as edges --levels -o communities.csv\n"
                "spectral cluster cells.npy -k 5 --method ward --save-dendrogram tree.npy",
    .flags =
        (const flag[]){
            {"clusters", "N|auto|LIST",
             "How many clusters; auto by default. Of a list such as 2-10 or 3,5,8 each count gets "
             "a column, and the cluster column has the best from the first to the last.",
             .letter = 'k'},
            {"levels", .help = "Add a column for each level of the hierarchy, named by its count."},
            {"resolution", .option = "resolution"},
            {"stability", .option = "stability"},
            {"method", .option = "method"},
            {"preset", .option = "preset"},
            {"profile", "FILE",
             "Describe each cluster: its size, telling columns or terms, typical rows and centre.",
             .writes = true},
            {"save", "MODEL", "Save a model, with which predict labels new rows.", .writes = true},
            {"keep-training-rows", .option = "keep-training-rows"},
            {"save-stream", "STREAM",
             "Cluster in chunks, and save the stream for --resume. It holds a sample of the rows.",
             .writes = true},
            {"resume", "STREAM", .help = "Go on with a saved stream, under its count and options."},
            {"like", "MODEL", .help = "Number the clusters to agree with an earlier model's."},
            {"save-graph", "FILE", "Save the graph as source,target,weight.", .writes = true},
            {"save-embedding", "FILE", "Save each row's spectral coordinates.", .writes = true},
            {"save-dendrogram", "FILE", "Save a linkage's merges, laid out as SciPy does.",
             .writes = true},
            {"within", "FILE",
             .help = "An earlier result for this input, of which --part is split."},
            {"part", "N",
             .help = "Cluster only the rows, or the subgraph, of this earlier cluster."},
            {0}},
    .topics = "text kmeans neighbors graph laplacian eigen linkage cluster",
    .input_kinds = READS_DATA,
    .without = "label group each-count keep-model keep-embedding keep-graph keep-hierarchy "
               "keep-layout layout-rows",
    .run = run_cluster};
