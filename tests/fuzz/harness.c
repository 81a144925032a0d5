#include "harness.h"

#include <math.h>
#include <xxhash.h>

enum { MEMORY_LIMIT = 32 << 20 };

spectral_context *fuzz_context(void)
{
    static spectral_context *ctx;
    if (!ctx) {
        REQUIRE(!spectral_context_create(&ctx));
        REQUIRE(!spectral_context_set_threads(ctx, 1));
        REQUIRE(!spectral_context_set_memory_limit(ctx, MEMORY_LIMIT));
    }
    return ctx;
}

static const spectral_texts *model_columns(void)
{
    static spectral_texts *texts;
    static const char *const names[] = {"x", "c=a", "c=b", "y"};
    if (!texts)
        REQUIRE(!spectral_texts_from_strings(fuzz_context(), 4, names, &texts));
    return texts;
}

static int draw(uint64_t *dice, int sides)
{
    *dice = *dice * 6364136223846793005U + 1442695040888963407U;
    return (int)(*dice >> 33) % sides;
}

static input_options draw_options(uint64_t dice)
{
    static const char *const columns[] = {"1", "2", "3", "x", "c", "label", "1,2", "all"};
    input_options o = {.kind = (input_kind)draw(&dice, INPUT_TABLE + 1)};
    const char **roles[] = {&o.id,     &o.text,   &o.truth,  &o.label,      &o.group,
                            &o.source, &o.target, &o.weight, &o.user,       &o.item,
                            &o.rating, &o.ignore, &o.keep,   &o.categories, &o.numbers};
    for (int count = draw(&dice, 3); count > 0; count--) {
        const char **role = roles[draw(&dice, sizeof roles / sizeof *roles)];
        *role = columns[draw(&dice, sizeof columns / sizeof *columns)];
    }
    o.separator = draw(&dice, 4) ? '\0' : ",;\t| \n"[draw(&dice, 6)];
    o.decimal = draw(&dice, 4) ? '\0' : ".,"[draw(&dice, 2)];
    o.header = draw(&dice, 4) ? 0 : draw(&dice, 3) - 1;
    o.empty_rows = draw(&dice, 4) ? 0 : draw(&dice, 3) - 1;
    o.distances = !draw(&dice, 8);
    o.skip = !draw(&dice, 16);
    o.transpose = !draw(&dice, 8);
    o.fill_gaps = draw(&dice, 2);
    o.numbers_only = !draw(&dice, 8);
    o.features = draw(&dice, 8) ? NULL : model_columns();
    o.encoding = draw(&dice, 16) ? NULL : draw(&dice, 2) ? "utf-16" : "latin1";
    return o;
}

static void check_labels(input_labels labels, int64_t rows, int32_t least)
{
    for (int64_t i = 0; labels.codes && i < rows; i++)
        REQUIRE(labels.codes[i] >= least && labels.codes[i] < spectral_texts_count(labels.names));
}

static void check_result(const input *in)
{
    REQUIRE(in->kind != INPUT_AUTO && in->rows >= 0 && strlen(in->description));
    REQUIRE(!in->matrix || spectral_matrix_rows(in->matrix) == in->rows);
    REQUIRE(!in->texts || spectral_texts_count(in->texts) == in->rows);
    REQUIRE(!in->ids || spectral_texts_count(in->ids) == in->rows);
    if (in->matrix && in->rows) /* touches memory that the matrix borrows */
        REQUIRE(!isinf(spectral_matrix_at(in->matrix, in->rows - 1, 0)));
    for (int64_t i = 0; i < 2 * in->edges.count; i++) {
        int64_t end = in->edges.index_type == SPECTRAL_INT32 ? ((const int32_t *)in->edges.ends)[i]
                                                             : ((const int64_t *)in->edges.ends)[i];
        REQUIRE(end >= 0 && end < in->rows);
        REQUIRE(!in->edges.weights || isfinite(in->edges.weights[i / 2]));
    }
    for (int64_t i = 0; in->ratings.values && i < in->rows; i++)
        REQUIRE(isfinite(in->ratings.values[i]));
    check_labels(in->ratings.users, in->rows, 0);
    check_labels(in->ratings.items, in->rows, 0);
    check_labels(in->truth, in->rows, -1);
    check_labels(in->label, in->rows, -1);
    check_labels(in->group, in->rows, -1);
    for (int64_t k = 0; k < in->kept_count; k++)
        REQUIRE(strlen(in->kept_names[k]) && spectral_texts_count(in->kept[k]) == in->rows);
    for (int64_t i = 0; i < in->treatment_count; i++)
        REQUIRE(strlen(in->treatments[i].columns) && strlen(in->treatments[i].description));
    for (int64_t i = 0; i < in->warning_count; i++)
        REQUIRE(strlen(in->warnings[i]));
}

void fuzz_reading(const char *name, const char *prefix, const uint8_t *data, size_t size)
{
    size_t lead = strlen(prefix);
    char *file = malloc(lead + size + 1);
    REQUIRE(file);
    memcpy(stpcpy(file, prefix), data, size);
    input_options tried[] = {{0}, draw_options(XXH3_64bits(data, size))};
    for (int i = 0; i < 2; i++) {
        input_error error = {""};
        tried[i].memory_limit = MEMORY_LIMIT;
        input *in = input_parse(fuzz_context(), name, file, lead + size, &tried[i], &error);
        if (in)
            check_result(in);
        else
            REQUIRE(strlen(error.text) > strlen(name) + 2);
        input_free(in);
    }
    free(file);
}
