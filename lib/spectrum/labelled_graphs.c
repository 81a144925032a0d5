#include "spectrum/labelled_graphs.h"

#include "core/sort.h"

int64_t *count_labels(pool *owner, const int32_t *labels, int64_t count, int64_t class_count)
{
    int64_t *sizes = pool_zeros(owner, class_count + 1, sizeof *sizes);
    for (int64_t i = 0; sizes && i < count; i++)
        sizes[labels[i]]++;
    return sizes;
}

spectral_status stratify(pool *owner, const int32_t *labels, int64_t count, int64_t class_count,
                         int32_t **order)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    const int64_t *sizes = count_labels(&scratch, labels, count, class_count);
    int64_t *seen = pool_zeros(&scratch, class_count, sizeof *seen);
    ranked *items = pool_array(&scratch, count, sizeof *items);
    *order = pool_array(owner, count, sizeof **order);
    if (!sizes || !seen || !items || !*order)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        const double rank = (double)seen[labels[i]]++;
        items[i] = (ranked){rank < FIRST_OF_EACH_CLASS ? rank - FIRST_OF_EACH_CLASS
                                                       : rank / (double)sizes[labels[i]],
                            i};
    }
    spectral_status status = parallel_sort_ranked(owner->ctx, items, count);
    for (int64_t i = 0; i < count && !status; i++)
        (*order)[i] = (int32_t)items[i].index;
    return status;
}

spectral_status labelled_graphs_list(pool *owner, const spectral_groups *groups,
                                     sample_list classes, uint64_t seed, labelled_graphs *out)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    int64_t count = 0;
    for (int64_t c = 0; c < classes.count; c++)
        count += classes.items[c].count;
    int32_t *members = pool_array(&scratch, count, sizeof *members);
    int32_t *labels = pool_array(&scratch, count, sizeof *labels);
    *out = (labelled_graphs){sample_list_open(owner, count),
                             pool_array(owner, count, sizeof *labels), classes.count};
    if (!members || !labels || !out->graphs.items || !out->labels)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t c = 0, first = 0; c < classes.count; c++) {
        const int32_t size = (int32_t)classes.items[c].count;
        random_stream stream = random_open(seed, (uint64_t)c);
        memcpy(members + first, classes.items[c].rows, (size_t)size * sizeof *members);
        random_shuffle(&stream, members + first, size, size);
        for (int32_t i = 0; i < size; i++)
            labels[first++] = c;
    }
    int32_t *order = NULL;
    spectral_status status = stratify(&scratch, labels, count, classes.count, &order);
    for (int64_t i = 0; i < count && !status; i++) {
        out->graphs.items[out->graphs.count++] = groups->members.items[members[order[i]]];
        out->labels[i] = labels[order[i]];
        status = checkpoint_at(owner->ctx, i);
    }
    return status;
}
