#include "verbs/grouping.h"

#include "verbs/collection.h"
#include "verbs/dataset.h"
#include "verbs/joining.h"

const spectral_texts *method_names(command *cmd)
{
    const char *names[SPECTRAL_CLASSIFIER_CENTROID + 1] = {"auto"};
    for (int method = 1; method < COUNT_OF(names); method++)
        names[method] = spectral_option_choice(SPECTRAL_OPT_CLASSIFIER, method);
    return texts_of(cmd, COUNT_OF(names), names);
}

const spectral_classifier *read_classifier(command *cmd, const char *path)
{
    spectral_classifier *model = NULL;
    must_for(cmd, path, spectral_classifier_load(cmd->ctx, read_bytes(cmd, path), &model));
    OWN(model, spectral_classifier_free);
    return model;
}

/* A file that has the wanted columns gives just those. One that does not is read as it is, since
 * spectra need no columns in common. */
static const input *read_with_columns(command *cmd, const char *path, const spectral_texts *columns)
{
    cmd->reading.features = columns;
    const input *in = read_input(cmd, path);
    const spectral_texts *found = in->matrix ? spectral_matrix_column_names(in->matrix) : NULL;
    if (columns && found && !spectral_matrix_is_sparse(in->matrix) && !places_among(columns, found))
        warn_user(cmd, "%s has other columns than the classes, so only spectra can be compared",
                  in->name);
    return in;
}

/* The file's name without its folders and endings. */
static const char *stem_of(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    char *stem = text_of("%.*s", (int)strlen(name) - (has_suffix(name, ".gz") ? 3 : 0), name);
    char *ending = strrchr(stem, '.');
    if (ending && ending > stem)
        *ending = '\0';
    return stem;
}

/* Where two stems are alike, as in cats/train.tsv and dogs/train.tsv, the paths are the names. */
static const spectral_texts *file_names(command *cmd, int count, const char *const *paths)
{
    const char **stems = allocate(count, sizeof *stems);
    for (int i = 0; i < count; i++) {
        stems[i] = stem_of(paths[i]);
        for (int j = 0; j < i; j++)
            if (!strcmp(stems[i], stems[j]))
                return texts_of(cmd, count, paths);
    }
    return texts_of(cmd, count, stems);
}

static const spectral_groups *group_graphs(command *cmd, const grouping *data,
                                           const spectral_graph *const *graphs)
{
    spectral_groups *groups = NULL;
    must_for(cmd, data->file,
             spectral_groups_from_graphs(cmd->ctx, spectral_texts_count(data->names), graphs,
                                         data->names, &groups));
    OWN(groups, spectral_groups_free);
    return groups;
}

static const spectral_groups *group_vertices(command *cmd, const grouping *data)
{
    if (!data->names)
        die("%s: --each needs texts or points: one vertex has no spectrum", data->file);
    const spectral_graph *whole = graph_of(cmd, data->in);
    if (!data->membership)
        return group_graphs(cmd, data, &whole);
    spectral_groups *groups = NULL;
    must_for(
        cmd, data->file,
        spectral_groups_from_vertices(cmd->ctx, whole, data->membership, data->names, &groups));
    OWN(groups, spectral_groups_free);
    return groups;
}

static const spectral_groups *group_rows(command *cmd, const grouping *data,
                                         const spectral_texts *texts, const spectral_matrix *points)
{
    spectral_groups *groups = NULL;
    must_for(
        cmd, data->file,
        texts ? spectral_groups_from_texts(cmd->ctx, texts, data->membership, data->names, &groups)
              : spectral_groups_from_points(cmd->ctx, points, data->membership, data->names,
                                            &groups));
    OWN(groups, spectral_groups_free);
    return groups;
}

static bool holds_graph(const input *in)
{
    return in->kind == INPUT_EDGES || in->kind == INPUT_MATRIX;
}

static grouping split_file(command *cmd, const input *in, const char *path)
{
    const input_labels *column = in->group.codes ? &in->group : &in->label;
    if (in->group.codes && in->label.codes && !holds_graph(in))
        die_of_usage(cmd, "--group beside --label is for graphs, but %s was read as %s", in->name,
                     input_kind_name(in->kind));
    grouping data = {.in = in, .file = in->name, .names = column->names};
    data.membership = column->codes;
    int64_t unnamed = 0;
    for (int64_t row = 0; column->codes && row < in->rows; row++)
        unnamed += column->codes[row] < 0;
    if (unnamed)
        warn_user(cmd, "%s: %" PRId64 " rows without a %s are left out", in->name, unnamed,
                  in->group.codes ? "group" : "label");
    if (flag_on(cmd, "each")) {
        int32_t *own_group = allocate(in->rows, sizeof *own_group);
        for (int32_t row = 0; row < in->rows; row++)
            own_group[row] = row;
        data.membership = own_group;
    } else if (!column->codes) {
        data.names = file_names(cmd, 1, &path);
    }
    data.groups = holds_graph(in) ? group_vertices(cmd, &data)
                                  : group_rows(cmd, &data, in->texts, in->matrix);
    return data;
}

static grouping join_files(command *cmd, const input **files, int count, const char *const *paths,
                           const spectral_texts *columns)
{
    grouping data = {.names = file_names(cmd, count, paths)};
    const spectral_graph **graphs = allocate(count, sizeof(spectral_graph *));
    int64_t rows = 0;
    for (int file = 0; file < count; file++) {
        if (holds_graph(files[0]) ? !holds_graph(files[file]) : files[file]->kind != files[0]->kind)
            die("%s was read as %s, but %s as %s; --as settles it", files[file]->name,
                input_kind_name(files[file]->kind), files[0]->name,
                input_kind_name(files[0]->kind));
        graphs[file] = holds_graph(files[file]) ? graph_of(cmd, files[file]) : NULL;
        rows += files[file]->rows;
    }
    report_fact(cmd, "input", "%d files of %s, %" PRId64 " rows in all", count,
                input_kind_name(files[0]->kind), rows);
    if (graphs[0]) {
        data.groups = group_graphs(cmd, &data, graphs);
        return data;
    }
    int32_t *membership = allocate(rows, sizeof *membership);
    for (int64_t file = 0, row = 0; file < count; file++)
        for (int64_t i = 0; i < files[file]->rows; i++)
            membership[row++] = (int32_t)file;
    data.membership = membership;
    data.groups = files[0]->texts
                      ? group_rows(cmd, &data, join_texts(cmd, files, count, rows), NULL)
                      : group_rows(cmd, &data, NULL, join_points(cmd, files, count, rows, columns));
    return data;
}

grouping read_grouping(command *cmd, int first, const spectral_classifier *model)
{
    int count = cmd->operand_count - first;
    const char *const *paths = cmd->operands + first;
    if (count > 1 && (cmd->reading.label || cmd->reading.group || flag_on(cmd, "each")))
        die_of_usage(cmd, "with several files each is one group, and cannot be cut up");
    int32_t taken = model ? spectral_classifier_input(model) : 0;
    if (cmd->reading.kind == INPUT_AUTO)
        cmd->reading.kind = taken == SPECTRAL_GROUPS_TEXTS    ? INPUT_TEXT
                            : taken == SPECTRAL_GROUPS_POINTS ? INPUT_POINTS
                                                              : INPUT_AUTO;
    cmd->reading.distances = flag_on(cmd, "distances");
    cmd->reading.fill_gaps = cmd->reading.columns_may_differ = true;
    cmd->reading.takes_collections = true;
    cmd->reading.gathers_categories = count > 1 && !model;
    cmd->reading.feature_count = model ? spectral_classifier_columns(model) : 0;

    const spectral_texts *columns = model ? spectral_classifier_column_names(model) : NULL;
    const input **files = allocate(count, sizeof(input *));
    for (int file = 0; file < count; file++) {
        files[file] = read_with_columns(cmd, paths[file], columns);
        if (files[file]->kind != INPUT_POINTS || spectral_matrix_is_sparse(files[file]->matrix))
            continue;
        const spectral_texts *found = spectral_matrix_column_names(files[file]->matrix);
        columns = !file || places_among(columns, found) ? found : columns;
    }
    return count > 1 ? join_files(cmd, files, count, paths, columns)
                     : split_file(cmd, files[0], paths[0]);
}

grouping read_classes(command *cmd, const spectral_classifier *model)
{
    if (cmd->operand_count == 1 && !cmd->reading.label && !model)
        die_of_usage(cmd, "name the classes' column with --label, or give one file for each class");
    grouping data = read_grouping(cmd, 0, model);
    if (cmd->reading.group && cmd->reading.label)
        data.groups = labelled_graphs(cmd, &data);
    return data;
}
