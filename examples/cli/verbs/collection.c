#include "verbs/collection.h"

const int32_t *graph_labels(const grouping *data)
{
    const input_labels *column = &data->in->label;
    const int64_t count = spectral_groups_count(data->groups);
    int32_t *labels = memset(allocate(count, sizeof *labels), -1, (size_t)count * sizeof *labels);
    for (int64_t vertex = 0; vertex < data->in->rows; vertex++) {
        const int32_t graph = data->membership[vertex], label = column->codes[vertex];
        if (graph < 0 || label < 0)
            continue;
        if (labels[graph] >= 0 && labels[graph] != label)
            die("%s: the graph \"%s\" has vertices of both \"%s\" and \"%s\"; a graph has one "
                "class",
                data->file, spectral_texts_at(data->names, graph),
                spectral_texts_at(column->names, labels[graph]),
                spectral_texts_at(column->names, label));
        labels[graph] = label;
    }
    return labels;
}

const spectral_groups *labelled_graphs(command *cmd, const grouping *data)
{
    const int32_t *labels = graph_labels(data);
    int64_t unlabelled = 0, first = 0;
    for (int64_t graph = spectral_groups_count(data->groups) - 1; graph >= 0; graph--)
        if (labels[graph] < 0) {
            unlabelled++;
            first = graph;
        }
    if (unlabelled)
        warn_user(cmd, "%s: graphs without a label are left out: \"%s\", and %" PRId64 " more",
                  data->file, spectral_texts_at(data->names, first), unlabelled - 1);
    spectral_groups *labelled = NULL;
    must_for(cmd, data->file,
             spectral_groups_with_labels(cmd->ctx, data->groups, labels, data->in->label.names,
                                         &labelled));
    OWN(labelled, spectral_groups_free);
    return labelled;
}
