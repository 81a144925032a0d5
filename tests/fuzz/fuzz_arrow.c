/* Arrow batches. The bytes choose the columns' types and roles, and fill their buffers, each
 * of which is just as large as a producer must make it. Offsets, views, indices and strings may
 * hold anything. */
#include <spectral/arrow.h>

#include "harness.h"

enum { MOST_COLUMNS = 4, MOST_ROWS = 16, STRING_BYTES = 64, MOST_BUFFERS = 8 * MOST_COLUMNS };

static const struct {
    const char *format;
    int width;
} TYPES[] = {{"u", 4},    {"U", 8},   {"vu", 16},     {"g", 8},          {"f", 4}, {"e", 2},
             {"c", 1},    {"L", 8},   {"b", 1},       {"tdD", 4},        {"n", 0}, {"tsn:UTC", 8},
             {"tss:", 8}, {"tDm", 8}, {"d:9,-3", 16}, {"d:9,2,256", 32}, {"+l", 4}};

typedef struct supply {
    const uint8_t *data;
    size_t size;
    void *buffers[MOST_BUFFERS];
    int count;
} supply;

typedef struct column {
    struct ArrowSchema schema;
    struct ArrowArray array;
    const void *buffers[4];
} column;

static uint8_t take_byte(supply *from)
{
    if (!from->size)
        return 0;
    from->size--;
    return *from->data++;
}

static void *take_buffer(supply *from, size_t size)
{
    uint8_t *buffer = from->buffers[from->count++] = malloc(size ? size : 1);
    REQUIRE(buffer);
    for (size_t i = 0; i < size; i++)
        buffer[i] = take_byte(from);
    return buffer;
}

/* The interface does not say how long a buffer of strings is, so no offset may be past its end. */
static void *take_offsets(supply *from, int rows, int width)
{
    char *offsets = from->buffers[from->count++] = malloc((size_t)(rows + 1) * width);
    REQUIRE(offsets);
    int64_t offset = 0;
    for (int row = 0; row <= rows; row++) {
        offset = (offset + take_byte(from) % 16 - 1) % (STRING_BYTES + 1);
        memcpy(offsets + (size_t)row * width, &offset, (size_t)width);
    }
    return offsets;
}

static void release_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array)
{
    array->release = NULL;
}

static void fill_column(supply *from, size_t type, int rows, column *out)
{
    static const int64_t string_bytes = STRING_BYTES;
    static const char *const names[] = {"a", "id", "", "A", "Order No", "a=b", "label", "total"};
    uint8_t choices = take_byte(from);
    int offset = choices & 1;
    int buffers = type < 2 ? 3 : type == 2 ? 4 : 2;
    out->schema =
        (struct ArrowSchema){TYPES[type].format, names[choices >> 5], .release = release_schema};
    out->array = (struct ArrowArray){
        rows, -1, offset, buffers, .buffers = out->buffers, .release = release_array};
    rows += offset;
    out->buffers[0] = choices & 2 ? take_buffer(from, (size_t)(rows + 7) / 8) : NULL;
    out->buffers[1] = type < 2 ? take_offsets(from, rows, TYPES[type].width)
                               : take_buffer(from, (size_t)rows * TYPES[type].width);
    out->buffers[2] = buffers > 2 ? take_buffer(from, STRING_BYTES) : NULL;
    out->buffers[3] = &string_bytes;
}

/* A table must give as many features again under its own rules. */
static void encode_twice(spectral_context *ctx, const spectral_table *table, int32_t flags)
{
    spectral_encoding *first = NULL;
    spectral_encoding *second = NULL;
    if (spectral_table_encode(ctx, table, NULL, flags, NULL, &first)) {
        REQUIRE(*spectral_context_error(ctx));
        return;
    }
    const spectral_matrix *points = spectral_encoding_points(first);
    const spectral_texts *names = spectral_matrix_column_names(points);
    if (names && !spectral_table_encode(ctx, table, names, flags, NULL, &second) && !flags)
        REQUIRE(spectral_matrix_columns(spectral_encoding_points(second)) ==
                spectral_matrix_columns(points));
    spectral_encoding_free(second);
    spectral_encoding_free(first);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { INDEX_TYPE = 6 };
    spectral_context *ctx = fuzz_context();
    supply from = {data, size, {0}, 0};
    int rows = take_byte(&from) % MOST_ROWS;
    int count = 1 + take_byte(&from) % MOST_COLUMNS;
    int32_t flags = take_byte(&from) % (2 * SPECTRAL_ENCODE_SAMPLE);
    column columns[MOST_COLUMNS][2];
    struct ArrowSchema *schemas[MOST_COLUMNS];
    struct ArrowArray *arrays[MOST_COLUMNS];
    spectral_role roles[MOST_COLUMNS];
    for (int j = 0; j < count; j++) {
        size_t type = take_byte(&from) % (sizeof TYPES / sizeof *TYPES);
        uint8_t choices = take_byte(&from);
        bool coded = choices & 8;
        roles[j] = choices % 8;
        fill_column(&from, coded ? INDEX_TYPE : type, rows, &columns[j][0]);
        schemas[j] = &columns[j][0].schema;
        arrays[j] = &columns[j][0].array;
        if (coded) {
            fill_column(&from, type, choices >> 4, &columns[j][1]);
            schemas[j]->dictionary = &columns[j][1].schema;
            arrays[j]->dictionary = &columns[j][1].array;
        }
    }
    struct ArrowSchema schema = {"+s", .n_children = count, schemas, .release = release_schema};
    struct ArrowArray batch = {rows, .n_children = count, .children = arrays,
                               .release = release_array};
    spectral_table *table = NULL;
    if (!spectral_table_from_arrow(ctx, &schema, &batch, &table)) {
        for (int j = 0; j < count; j++)
            REQUIRE(!spectral_table_set_role(ctx, table, j, roles[j]));
        encode_twice(ctx, table, flags);
    }
    spectral_table_free(table);
    while (from.count > 0)
        free(from.buffers[--from.count]);
    return 0;
}
