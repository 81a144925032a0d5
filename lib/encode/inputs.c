/* A table as the texts or the points that the other calls take. */
#include "encode/encoder.h"

typedef struct columns_in_use {
    int64_t count;
    int64_t strings;
    int64_t texts; /* by their role */
    int64_t last_string;
    int64_t last_text;
} columns_in_use;

static columns_in_use count_columns(const spectral_table *table)
{
    columns_in_use used = {0};
    for (int64_t j = 0; j < table->count; j++) {
        const table_column *column = &table->columns[j];
        if (role_is_left_out(column->role))
            continue;
        used.count++;
        if (column->kind != VALUES_STRINGS)
            continue;
        used.strings++;
        used.last_string = j;
        if (column->role == SPECTRAL_ROLE_TEXT) {
            used.texts++;
            used.last_text = j;
        }
    }
    return used;
}

static spectral_status encode_points(spectral_context *ctx, const spectral_table *table,
                                     const spectral_texts *like, int32_t flags,
                                     const spectral_options *options, spectral_matrix **out)
{
    OWNED spectral_encoding *encoding = NULL;
    spectral_status status =
        table_encode(ctx, table, like, flags | (like ? ENCODE_QUIETLY : 0), options, &encoding);
    if (!status)
        *out = handle_retain(encoding->points);
    return status;
}

spectral_status table_as_input(spectral_context *ctx, const spectral_table *table, int32_t flags,
                               const spectral_options *options, spectral_texts **texts,
                               spectral_matrix **points)
{
    columns_in_use used = count_columns(table);
    if (used.count == 1 && used.texts == 1)
        return column_texts(ctx, table, used.last_text, texts);
    return encode_points(ctx, table, NULL, flags, options, points);
}

spectral_status table_as_texts(spectral_context *ctx, const spectral_table *table,
                               spectral_texts **out)
{
    columns_in_use used = count_columns(table);
    if (used.texts != 1 && used.strings != 1)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the model takes texts, but the table has %" PRId64
                    " columns of strings; give one the role of text",
                    used.strings);
    return column_texts(ctx, table, used.texts == 1 ? used.last_text : used.last_string, out);
}

/* Those of a table without names, which then go by position. */
static spectral_status number_columns(spectral_context *ctx, int64_t count, spectral_texts **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    text_builder list = {.owner = &scratch};
    for (int64_t j = 0; !list.status && j < count; j++) {
        char name[MESSAGE_SIZE];
        write_message(name, "column %" PRId64, j + 1);
        text_builder_add(&list, cell_of(name));
    }
    return text_builder_finish(&list, out);
}

spectral_status table_as_points(spectral_context *ctx, const spectral_table *table,
                                const spectral_texts *names, int64_t columns, int32_t flags,
                                spectral_matrix **out)
{
    OWNED spectral_texts *numbered = NULL;
    spectral_status status = SPECTRAL_OK;
    if (!names && columns > 0 && count_columns(table).count == columns)
        status = number_columns(ctx, columns, &numbered);
    return status ? status : encode_points(ctx, table, names ? names : numbered, flags, NULL, out);
}
