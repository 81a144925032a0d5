#include "spectrum/descriptor.h"

static void name_vertex_feature(char name[MESSAGE_SIZE], int feature, const char *statistic)
{
    static const char *const local[VERTEX_MOMENTS] = {"degree", "neighbor_degree",
                                                      "neighbor_spread", "clustering", "weight"};
    if (feature < VERTEX_MOMENTS)
        write_message(name, "%s_%s", local[feature], statistic);
    else if (feature < VERTEX_REACH)
        write_message(name, "moment%d_%s", feature - VERTEX_MOMENTS + 2, statistic);
    else
        write_message(name, "reach%d_%s", feature - VERTEX_REACH + 2, statistic);
}

/* Returns the name's length. */
static int64_t name_column(char name[MESSAGE_SIZE], int column)
{
    static const char *const sizes[DESCRIPTOR_MEANS] = {"vertices", "edges", "mean_degree",
                                                        "components", "cycles"};
    static const char *const statistics[] = {"mean", "sd", "min", "max"};
    const int pooled = column - DESCRIPTOR_MEANS;
    if (column < DESCRIPTOR_MEANS)
        write_message(name, "log_%s", sizes[column]);
    else if (column < DESCRIPTOR_DEGREES)
        name_vertex_feature(name, pooled % VERTEX_FEATURES, statistics[pooled / VERTEX_FEATURES]);
    else if (column < DESCRIPTOR_CLUSTERING)
        write_message(name, "degree_bin%d", column - DESCRIPTOR_DEGREES + 1);
    else if (column < DESCRIPTOR_SUBTREES)
        write_message(name, "clustering_bin%d", column - DESCRIPTOR_CLUSTERING + 1);
    else
        write_message(name, "subtrees%d", column - DESCRIPTOR_SUBTREES + 1);
    return (int64_t)strlen(name);
}

spectral_status spectral_descriptor_names(spectral_context *ctx, spectral_texts **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out);
    if (status)
        return status;
    OWNED spectral_texts *names = NULL;
    char name[MESSAGE_SIZE];
    int64_t bytes = 0;
    for (int column = 0; column < DESCRIPTOR_LENGTH; column++)
        bytes += name_column(name, column);
    status = texts_allocate(ctx, DESCRIPTOR_LENGTH, bytes, &names);
    for (int column = 0; column < DESCRIPTOR_LENGTH && !status; column++)
        texts_put(names, column, name, name_column(name, column));
    if (!status)
        *out = handle_retain(names);
    return status;
}
