/* Chooses, checks and names the classes to train on. */
#include "spectrum/classifier.h"

/* Borkowski et al. found classes under this size too small for a spectrum to describe. */
enum { SMALL_CLASS = 15 };

/* The name of class `index` of the extended model. One without a name gets its number. */
static const char *class_name(const spectral_classifier *old, const spectral_groups *groups,
                              sample_list classes, int64_t index, char number[MESSAGE_SIZE],
                              int64_t *length)
{
    bool added = index >= old->class_count;
    const spectral_texts *names = added ? groups->names : old->names;
    int64_t place = added ? classes.items[index - old->class_count].group : index;
    if (!names)
        write_message(number, "%" PRId64, old->class_count + place);
    *length = names ? text_length(names, place) : (int64_t)strlen(number);
    return names ? text_at(names, place) : number;
}

spectral_status name_classes(spectral_context *ctx, const spectral_classifier *old,
                             const spectral_groups *groups, sample_list classes,
                             spectral_texts **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = old->class_count + classes.count;
    char number[MESSAGE_SIZE];
    int64_t length = 0;
    int64_t bytes = 0;
    for (int64_t c = 0; c < count; c++) {
        class_name(old, groups, classes, c, number, &length);
        bytes += length;
    }
    int32_t *codes = pool_array(&scratch, count, sizeof *codes);
    spectral_status status = codes ? texts_allocate(ctx, count, bytes, out) : SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < count && !status; c++) {
        const char *name = class_name(old, groups, classes, c, number, &length);
        texts_put(*out, c, name, length);
    }
    if (!status)
        status = texts_number(ctx, *out, codes, NULL);
    for (int64_t c = 0; c < count && !status; c++)
        if (codes[c] != c)
            return fail(ctx, SPECTRAL_ERR_DATA, "there is already a class %s",
                        quote_name(*out, c).text);
    return status;
}

void warn_of_empty_documents(spectral_context *ctx, const group_source *source, sample_list samples,
                             const char *noun)
{
    int64_t total = 0;
    int32_t first = 0;
    for (int64_t i = samples.count - 1; i >= 0; i--) {
        int64_t empty = source_empty_rows(source, &samples.items[i]);
        total += empty;
        first = empty ? samples.items[i].group : first;
    }
    if (total > 0)
        warn(ctx, "%" PRId64 " %s no words, and %s similar to nothing; the first is in the %s %s",
             total, total == 1 ? "document has" : "documents have", total == 1 ? "is" : "are", noun,
             group_name(source->groups, first).text);
}

static spectral_status check_class(spectral_context *ctx, const group_source *source,
                                   const sample *members, unsigned methods)
{
    const spectral_groups *groups = source->groups;
    if (members->count < 2 && methods & SPECTRUM_METHODS)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the class %s has one %s, and a spectrum needs at least 2; set "
                    "\"min-class-size\" to leave out small classes",
                    group_name(groups, members->group).text, member_noun(groups, 1));
    if (source_empty_rows(source, members) == members->count)
        return fail(ctx, SPECTRAL_ERR_DATA, "no document of the class %s has a word",
                    group_name(groups, members->group).text);
    return SPECTRAL_OK;
}

/* Warns of the groups that have at least `least` and fewer than `bound` rows. */
static void warn_of_sizes(spectral_context *ctx, const spectral_groups *groups, int64_t least,
                          int64_t bound, const char *outcome)
{
    const sample *first = NULL;
    int64_t count = 0;
    for (int64_t c = groups->members.count - 1; c >= 0; c--)
        if (groups->members.items[c].count >= least && groups->members.items[c].count < bound) {
            first = &groups->members.items[c];
            count++;
        }
    if (first)
        warn(ctx,
             "classes of fewer than %" PRId64 " %s %s: %s, which has %" PRId64 ", and %" PRId64
             " more",
             bound, member_noun(groups, bound), outcome, group_name(groups, first->group).text,
             first->count, count - 1);
}

spectral_status choose_classes(pool *owner, const group_source *source, unsigned methods,
                               int64_t least_size, sample_list *classes)
{
    spectral_context *ctx = owner->ctx;
    const spectral_groups *groups = source->groups;
    *classes = sample_list_open(owner, groups->members.count);
    spectral_status status = classes->items ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < groups->members.count && !status; c++)
        if (groups->members.items[c].count >= least_size) {
            classes->items[classes->count++] = groups->members.items[c];
            status = check_class(ctx, source, &groups->members.items[c], methods);
        }
    if (status)
        return status;
    if (classes->count == 0)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "no class has the %" PRId64
                    " %s of \"min-class-size\"; the class %s has %" PRId64,
                    least_size, member_noun(groups, least_size), group_name(groups, 0).text,
                    groups->members.items[0].count);
    warn_of_sizes(ctx, groups, 0, least_size, "are left out");
    if (methods & SPECTRUM_METHODS && source->rows)
        warn_of_sizes(ctx, groups, least_size, SMALL_CLASS, "have an unreliable spectrum");
    warn_of_empty_documents(ctx, source, *classes, "class");
    note_number(ctx, "classes", (double)classes->count);
    return SPECTRAL_OK;
}
