#include "verbs/dataset.h"

typedef struct recipe {
    const char *name;
    spectral_shape shape; /* 0 for what is not points */
    int64_t rows, groups;
    void (*add_columns)(command *cmd, const struct recipe *wanted, const int32_t *labels,
                        table *results);
} recipe;

static void add_points(command *cmd, const recipe *wanted, const int32_t *labels, table *results)
{
    int64_t columns = flag_int(cmd, "dimensions", 1, INT32_MAX, 2);
    spectral_matrix *points = NULL;
    must(cmd, spectral_generate_points(cmd->ctx, wanted->shape, wanted->rows, columns,
                                       wanted->groups, cmd->options, &points));
    OWN(points, spectral_matrix_free);
    table_add_matrix(cmd, results, "x", points);
    table_add(results, (table_column){"label", .int32s = labels});
    report_picture(cmd, &(input){INPUT_POINTS, .rows = wanted->rows, .matrix = points}, labels);
}

static void add_edges(command *cmd, const recipe *wanted, const int32_t *labels, table *results)
{
    (void)labels;
    results->rows = wanted->rows * flag_int(cmd, "degree", 2, 100000, 16) / 2;
    int32_t *ends = allocate(2 * results->rows, sizeof *ends);
    must(cmd, spectral_generate_edges(cmd->ctx, wanted->rows, results->rows, wanted->groups,
                                      cmd->options, ends));
    table_add(results, (table_column){"source", .int32s = ends, .stride = 2, .in_npy = true});
    table_add(results, (table_column){"target", .int32s = ends + 1, .stride = 2, .in_npy = true});
    report_number(cmd, "edges", (double)results->rows);
}

static void add_texts(command *cmd, const recipe *wanted, const int32_t *labels, table *results)
{
    spectral_texts *texts = NULL;
    must(cmd,
         spectral_generate_texts(cmd->ctx, wanted->rows, wanted->groups, cmd->options, &texts));
    OWN(texts, spectral_texts_free);
    table_add(results, (table_column){"label", .int32s = labels});
    table_add(results, (table_column){"text", .texts = texts});
}

static recipe find_recipe(const command *cmd)
{
    static const recipe recipes[] = {{"moons", SPECTRAL_SHAPE_MOONS, 1000, 2, add_points},
                                     {"rings", SPECTRAL_SHAPE_RINGS, 1500, 3, add_points},
                                     {"blobs", SPECTRAL_SHAPE_BLOBS, 1000, 4, add_points},
                                     {"graph", 0, 1000, 4, add_edges},
                                     {"blk", 0, 2000, 4, add_texts}};
    for (int i = 0; i < COUNT_OF(recipes); i++)
        if (!strcmp(cmd->operands[0], recipes[i].name))
            return recipes[i];
    die_of_usage(cmd, "generate makes %s, not \"%s\"", cmd->verb->operands, cmd->operands[0]);
}

static void run_generate(command *cmd)
{
    recipe wanted = find_recipe(cmd);
    if (flag_text(cmd, "dimensions") && !wanted.shape)
        die_of_usage(cmd, "--dimensions is for moons, rings and blobs");
    if (flag_text(cmd, "degree") && wanted.add_columns != add_edges)
        die_of_usage(cmd, "--degree is for a graph");
    wanted.rows = flag_int(cmd, "rows", 1, INT32_MAX, wanted.rows);
    wanted.groups = flag_int(cmd, "groups", 1, INT32_MAX, wanted.groups);
    report_number(cmd, "rows", (double)wanted.rows);
    report_number(cmd, "groups", (double)wanted.groups);
    int32_t *labels = allocate(wanted.rows, sizeof *labels);
    for (int64_t row = 0; row < wanted.rows; row++)
        labels[row] = (int32_t)(row % wanted.groups);

    table results = {.rows = wanted.rows};
    wanted.add_columns(cmd, &wanted, labels, &results);
    write_table(cmd, cmd->output, &results);
    if (flag_text(cmd, "save-labels")) {
        table truth = {.rows = wanted.rows};
        table_add(&truth, (table_column){.name = "id"});
        table_add(&truth, (table_column){"label", .int32s = labels, .in_npy = true});
        write_table(cmd, flag_text(cmd, "save-labels"), &truth);
    }
}

const verb generate_verb = {
    .name = "generate",
    .operands = "moons|rings|blobs|graph|blk",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Make a sample with known groups",
    .description =
        "Writes points as x1,x2,...,label, a graph with planted groups as source,target, "
        "or the synthetic corpus blk as label,text. Row i is in the group i modulo the "
        "number of groups.",
    .examples = "spectral generate moons --rows 5000 --noise 0.05 -o moons.csv\n"
                "spectral generate graph --groups 8 -o edges.csv --save-labels groups.csv\n"
                "spectral generate blk --groups 4 --overlap 0.2 --minprob 0.5 -o blk.tsv",
    .flags =
        (const flag[]){
            {"rows", "N", "How many points, vertices or documents.", .letter = 'n'},
            {"groups", "N", "How many groups.", .letter = 'k'},
            {"dimensions", "N", "The points' columns; 2 by default.", .letter = 'd'},
            {"degree", "N", .help = "The graph's mean degree; 16 by default."},
            {"save-labels", "FILE", "Save each row's group as id,label.", .writes = true},
            {0}},
    .topics = "generate",
    .without = "verbatim",
    .run = run_generate};
