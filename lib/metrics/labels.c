#include "metrics/labels.h"

#include "core/random.h"

int64_t labels_renumber(int32_t *labels, int64_t count, int32_t *renamed, int64_t bound)
{
    int32_t distinct = 0;
    for (int64_t label = 0; label < bound; label++)
        renamed[label] = -1;
    for (int64_t i = 0; i < count; i++) {
        if (labels[i] < 0)
            continue;
        if (renamed[labels[i]] < 0)
            renamed[labels[i]] = distinct++;
        labels[i] = renamed[labels[i]];
    }
    return distinct;
}

spectral_status labels_close_gaps(spectral_context *ctx, int32_t *labels, int64_t count,
                                  int64_t *bound)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *renamed = pool_array(&scratch, *bound, sizeof *renamed);
    if (!renamed)
        return SPECTRAL_ERR_MEMORY;
    *bound = labels_renumber(labels, count, renamed, *bound);
    return SPECTRAL_OK;
}

spectral_status labels_fill_up(spectral_context *ctx, int32_t *labels, int64_t count,
                               int64_t wanted)
{
    SCOPED pool scratch = scratch_open(ctx);
    bool *seen = pool_zeros(&scratch, wanted, sizeof *seen);
    int64_t distinct = wanted;
    spectral_status status =
        seen ? labels_close_gaps(ctx, labels, count, &distinct) : SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; !status && i < count && distinct < wanted; i++) {
        if (labels[i] >= 0 && seen[labels[i]])
            labels[i] = (int32_t)distinct++;
        if (labels[i] >= 0)
            seen[labels[i]] = true;
    }
    return status;
}

void labels_compose(int32_t *labels, int64_t count, const int32_t *next)
{
    for (int64_t i = 0; i < count; i++)
        labels[i] = labels[i] < 0 ? -1 : next[labels[i]];
}

spectral_status labels_intersect(spectral_context *ctx, int32_t *labels, int64_t count,
                                 int64_t *bound, const int32_t *others, int64_t other_bound)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t *starts = pool_array(&scratch, *bound + 1, sizeof *starts);
    int32_t *members = pool_array(&scratch, count, sizeof *members);
    int32_t *number = pool_array(&scratch, other_bound, sizeof *number);
    if (!starts || !members || !number)
        return SPECTRAL_ERR_MEMORY;
    memset(number, -1, (size_t)other_bound * sizeof *number);
    labels_group(labels, count, *bound, starts, members);
    int32_t next = 0;
    for (int64_t label = 0; label < *bound; label++) {
        int32_t first = next;
        for (int64_t m = starts[label]; m < starts[label + 1]; m++) {
            int32_t other = others[members[m]];
            if (other >= 0 && number[other] < first)
                number[other] = next++;
            labels[members[m]] = other < 0 ? -1 : number[other];
        }
    }
    *bound = next;
    return SPECTRAL_OK;
}

/* Open addressing; `rank` is the label's number plus 1, and 0 in a free slot. */
typedef struct label_slot {
    int32_t label;
    int32_t rank;
} label_slot;

static label_slot *find_slot(label_slot *slots, int64_t size, int32_t label)
{
    uint64_t place = mix_bits((uint32_t)label);
    while (slots[place & (size - 1)].rank && slots[place & (size - 1)].label != label)
        place++;
    return &slots[place & (size - 1)];
}

/* Replaces a table by one four times its size. */
static label_slot *grow_slots(pool *owner, label_slot *slots, int64_t *size)
{
    label_slot *grown = pool_zeros(owner, 4 * *size, sizeof *grown);
    for (int64_t i = 0; grown && i < *size; i++)
        if (slots[i].rank)
            *find_slot(grown, 4 * *size, slots[i].label) = slots[i];
    pool_drop(slots);
    *size *= 4;
    return grown;
}

enum { ITEMS_BETWEEN_CHECKS = 1 << 16 };

spectral_status labels_compact(spectral_context *ctx, const int32_t *labels, int64_t count,
                               int32_t *numbers, int64_t *distinct)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t size = 512;
    label_slot *slots = pool_zeros(&scratch, size, sizeof *slots);
    *distinct = 0;
    for (int64_t i = 0; slots && i < count; i++) {
        if (i % ITEMS_BETWEEN_CHECKS == 0 && checkpoint(ctx))
            return SPECTRAL_ERR_CANCELLED;
        label_slot *slot = find_slot(slots, size, labels[i]);
        if (!slot->rank)
            *slot = (label_slot){labels[i], (int32_t)++ * distinct};
        numbers[i] = slot->rank - 1;
        if (2 * *distinct > size)
            slots = grow_slots(&scratch, slots, &size);
    }
    return slots ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

void labels_group(const int32_t *labels, int64_t count, int64_t bound, int64_t *starts,
                  int32_t *members)
{
    memset(starts, 0, (size_t)(bound + 1) * sizeof *starts);
    for (int64_t i = 0; i < count; i++)
        if (labels[i] >= 0)
            starts[labels[i]]++;
    for (int64_t label = 1; label <= bound; label++)
        starts[label] += starts[label - 1];
    for (int64_t i = count - 1; i >= 0; i--)
        if (labels[i] >= 0)
            members[--starts[labels[i]]] = (int32_t)i;
}

/* Takes the items column by column, which leaves each row of the table sorted. `place` starts at
 * each row's first entry; without entries, it only counts them. */
static void fill_table(spectral_matrix *table, const int32_t *row_labels, const int64_t *starts,
                       const int32_t *members, int32_t *last_column, int64_t *place)
{
    double *counts = table->values;
    memset(last_column, -1, (size_t)table->rows * sizeof *last_column);
    for (int32_t column = 0; column < table->columns; column++)
        for (int64_t m = starts[column]; m < starts[column + 1]; m++) {
            int32_t row = row_labels[members[m]];
            bool fresh = last_column[row] != column;
            last_column[row] = column;
            place[row] += fresh;
            if (!counts)
                continue;
            int64_t entry = place[row] - 1;
            table->column[entry] = column;
            counts[entry] = fresh ? 1 : counts[entry] + 1;
            table->largest = MAX(table->largest, counts[entry]);
        }
}

spectral_status labels_tabulate(spectral_context *ctx, int64_t count, const int32_t *row_labels,
                                int64_t rows, const int32_t *column_labels, int64_t columns,
                                spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *table = NULL;
    spectral_status status =
        memory_require(ctx, (double)(20 * rows + 8 * columns + 4 * count),
                       "a table of %" PRId64 " by %" PRId64 " labels", rows, columns);
    if (!status)
        status = matrix_allocate_sparse(ctx, rows, columns, SPECTRAL_FLOAT64, &table);
    if (status)
        return status;
    int64_t *starts = pool_array(&scratch, columns + 1, sizeof *starts);
    int32_t *members = pool_array(&scratch, count, sizeof *members);
    int32_t *last_column = pool_array(&scratch, rows, sizeof *last_column);
    if (!starts || !members || !last_column)
        return SPECTRAL_ERR_MEMORY;
    labels_group(column_labels, count, columns, starts, members);
    fill_table(table, row_labels, starts, members, last_column, table->start);
    status = checkpoint(ctx);
    if (!status)
        status = matrix_allocate_entries(table);
    if (status)
        return status;
    int64_t *place = pool_copy(&scratch, table->start, rows, sizeof *place);
    if (!place)
        return SPECTRAL_ERR_MEMORY;
    table->largest = 0;
    fill_table(table, row_labels, starts, members, last_column, place);
    *out = handle_retain(table);
    return SPECTRAL_OK;
}
