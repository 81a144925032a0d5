#include "spectrum/groups.h"

#include "metrics/labels.h"

quoted_name quote_name(const spectral_texts *names, int64_t index)
{
    quoted_name name;
    if (!names) {
        write_message(name.text, "%" PRId64, index);
        return name;
    }
    const char *text = text_at(names, index);
    int length = (int)MIN(text_length(names, index), 80);
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    write_message(name.text, "\"%.*s\"", length, text);
    return name;
}

void *pool_extend(pool *owner, const void *old, int64_t kept, int64_t count, int64_t size)
{
    void *array = pool_zeros(owner, count, size);
    if (array && kept > 0)
        memcpy(array, old, (size_t)(kept * size));
    return array;
}

const char *member_noun(const spectral_groups *groups, int64_t count)
{
    if (groups->graphs)
        return count == 1 ? "vertex" : "vertices";
    if (groups->input == SPECTRAL_GROUPS_GRAPHS)
        return count == 1 ? "graph" : "graphs";
    if (groups->documents)
        return count == 1 ? "document" : "documents";
    return count == 1 ? "row" : "rows";
}

int32_t *samples_by_size(pool *owner, sample_list samples, int64_t largest)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    int32_t *order = pool_array(owner, samples.count, sizeof *order);
    int32_t *sizes = pool_array(&scratch, samples.count, sizeof *sizes);
    int64_t *starts = pool_array(&scratch, largest + 2, sizeof *starts);
    if (!order || !sizes || !starts)
        return NULL;
    for (int64_t i = 0; i < samples.count; i++)
        sizes[i] = (int32_t)MIN(samples.items[i].count, largest);
    labels_group(sizes, samples.count, largest + 1, starts, order);
    return order;
}

spectral_status samples_draw(pool *owner, const sample *from, int64_t size, int64_t draws,
                             bool with_replacement, random_stream *stream, sample_list *to)
{
    int32_t *rows = pool_array(owner, draws, size * (int64_t)sizeof *rows);
    int32_t *deck = pool_copy(owner, from->rows, from->count, sizeof *deck);
    if (!rows || !deck)
        return SPECTRAL_ERR_MEMORY;
    int64_t dealt = 0;
    for (int64_t draw = 0; draw < draws; draw++, rows += size) {
        if (with_replacement) {
            for (int64_t i = 0; i < size; i++)
                rows[i] = deck[random_below(stream, from->count)];
        } else {
            dealt = dealt + size > from->count ? 0 : dealt;
            random_shuffle(stream, deck + dealt, from->count - dealt, size);
            memcpy(rows, deck + dealt, (size_t)size * sizeof *rows);
            dealt += size;
        }
        to->items[to->count++] = (sample){rows, size, from->group};
    }
    pool_drop(deck);
    return checkpoint(owner->ctx);
}

spectral_status groups_open(spectral_context *ctx, int32_t input, int64_t count,
                            const spectral_texts *names, spectral_groups **out)
{
    if (count < 1 || count > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there must be at least one group, not %" PRId64,
                    count);
    if (names && names->count != count)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "there are %" PRId64 " names for %" PRId64 " groups", names->count, count);
    spectral_groups *groups = *out = handle_create(ctx, sizeof *groups);
    if (!groups)
        return SPECTRAL_ERR_MEMORY;
    groups->input = input;
    groups->names = handle_hold(&groups->handle, names);
    groups->members = (sample_list){pool_zeros(&groups->handle.pool, count, sizeof(sample)), count};
    return groups->members.items ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static spectral_status count_groups(spectral_context *ctx, int64_t rows, const int32_t *membership,
                                    const spectral_texts *names, int64_t *count)
{
    int64_t bound = names ? names->count : rows;
    int64_t used = membership ? 0 : 1;
    for (int64_t row = 0; membership && row < rows; row++) {
        if (membership[row] < -1 || membership[row] >= bound)
            return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                        "row %" PRId64 " is in group %d, but groups go from 0 to %" PRId64, row,
                        membership[row], bound - 1);
        used = MAX(used, membership[row] + 1);
    }
    *count = names && membership ? names->count : used;
    return SPECTRAL_OK;
}

static spectral_status sort_into_groups(spectral_context *ctx, spectral_groups *groups,
                                        int64_t rows, const int32_t *membership)
{
    sample *members = groups->members.items;
    int32_t *sorted = pool_array(&groups->handle.pool, rows, sizeof *sorted);
    if (!sorted)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < rows; row++)
        if (!membership || membership[row] >= 0)
            members[membership ? membership[row] : 0].count++;
    int64_t start = 0;
    for (int32_t group = 0; group < groups->members.count; group++) {
        int64_t size = members[group].count;
        if (size == 0)
            return fail(ctx, SPECTRAL_ERR_DATA, "the group %s is empty",
                        group_name(groups, group).text);
        members[group] = (sample){sorted + start, 0, group};
        start += size;
    }
    for (int32_t row = 0; row < rows; row++)
        if (!membership || membership[row] >= 0) {
            sample *member = &members[membership ? membership[row] : 0];
            sorted[member->rows - sorted + member->count++] = row;
        }
    return SPECTRAL_OK;
}

spectral_status groups_by_membership(spectral_context *ctx, int32_t input, int64_t rows,
                                     const int32_t *membership, const spectral_texts *names,
                                     spectral_groups **out)
{
    int64_t count = 0;
    spectral_status status = count_groups(ctx, rows, membership, names, &count);
    if (!status)
        status = groups_open(ctx, input, count, names, out);
    return status ? status : sort_into_groups(ctx, *out, rows, membership);
}

/* Exactly one of `documents` and `points` is set. */
static spectral_status groups_of_rows(spectral_context *ctx, const spectral_texts *documents,
                                      const spectral_matrix *points, const int32_t *membership,
                                      const spectral_texts *names, spectral_groups **out)
{
    int64_t rows = documents ? documents->count : points->rows;
    int32_t input = documents ? SPECTRAL_GROUPS_TEXTS : SPECTRAL_GROUPS_POINTS;
    OWNED spectral_groups *groups = NULL;
    spectral_status status = groups_by_membership(ctx, input, rows, membership, names, &groups);
    if (status)
        return status;
    groups->documents = handle_hold(&groups->handle, documents);
    groups->points = handle_hold(&groups->handle, points);
    *out = handle_retain(groups);
    return SPECTRAL_OK;
}

spectral_status spectral_groups_from_texts(spectral_context *ctx, const spectral_texts *documents,
                                           const int32_t *membership, const spectral_texts *names,
                                           spectral_groups **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, documents);
    return status ? status : groups_of_rows(ctx, documents, NULL, membership, names, out);
}

spectral_status spectral_groups_from_points(spectral_context *ctx, const spectral_matrix *points,
                                            const int32_t *membership, const spectral_texts *names,
                                            spectral_groups **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, points);
    if (!status)
        status = matrix_check_complete(ctx, points);
    if (status)
        return status;
    if (points->weights)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the rows of groups cannot have weights");
    if (points->largest > 1e50)
        return fail(ctx, SPECTRAL_ERR_LIMIT,
                    "the rows hold a value of size %g; classifiers take values up to 1e50",
                    points->largest);
    return groups_of_rows(ctx, NULL, points, membership, names, out);
}

void spectral_groups_free(spectral_groups *groups)
{
    handle_release(groups);
}

int64_t spectral_groups_count(const spectral_groups *groups)
{
    return groups->members.count;
}

int64_t spectral_groups_size(const spectral_groups *groups, int64_t group)
{
    return group >= 0 && group < groups->members.count ? groups->members.items[group].count : 0;
}
