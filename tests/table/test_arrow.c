/* Tables from the Arrow C data interface. */
#include "support/tables.h"

#include <errno.h>

#define assert_broken(column, words)                                                 \
    assert_fails(spectral_table_from_arrow(ctx, &(column)->schema, &(column)->array, \
                                           &(spectral_table *){0}),                  \
                 SPECTRAL_ERR_DATA, words)

static const char *read_back(const arrow_column *batch)
{
    return spelled(encoded(table_of_batch(batch), NULL, 0));
}

TEST(each_type_has_its_values)
{
    const struct {
        const char *format;
        const void *values;
        const char *wanted;
    } types[] = {{"c", (int8_t[]){-3, 0, 100}, "x: -3; nan; 100"},
                 {"C", (uint8_t[]){200, 0, 1}, "x: 200; nan; 1"},
                 {"s", (int16_t[]){-300, 0, 1}, "x: -300; nan; 1"},
                 {"S", (uint16_t[]){60000, 0, 1}, "x: 60000; nan; 1"},
                 {"I", (uint32_t[]){4000000000, 0, 1}, "x: 4000000000; nan; 1"},
                 {"L", (uint64_t[]){UINT64_MAX, 0, 1}, "x: 1.84467440737e+19; nan; 1"},
                 {"e", (uint16_t[]){0x3E00, 0, 0xC000}, "x: 1.5; nan; -2"},
                 {"b", (uint8_t[]){6}, "x: 0; nan; 1"},
                 {"d:9,2", (int64_t[]){-125, -1, 0, 0, 7, 0}, "x: -1.25; nan; 0.07"},
                 {"d:9,-2,32", (int32_t[]){3, 0, -4}, "x: 300; nan; -400"},
                 {"tdD", (int32_t[]){-1, 0, 365}, "x: -1; nan; 365"},
                 {"tdm", (int64_t[]){86400000, 0, 0}, "x: 1; nan; 0"},
                 {"tss:Europe/Oslo", (int64_t[]){-43200, 0, 0}, "x: -0.5; nan; 0"},
                 {"tsn:", (int64_t[]){21600000000000, 0, 0}, "x: 0.25; nan; 0"},
                 {"tDm", (int64_t[]){1500, 0, -1}, "x: 1.5; nan; -0.001"}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        assert_string_equal(
            read_back(arrow_array("x", types[i].format, 3, "\5", types[i].values, NULL)),
            types[i].wanted);
}

typedef struct string_view {
    int32_t length;
    char prefix[4];
    int32_t buffer, offset;
} string_view;

static arrow_column *viewed_strings(string_view *views)
{
    static const int64_t size = 18;
    const string_view four[] = {
        {2, "ab", 0, 0}, {16, "a lo", 0, 2}, {2, "ab", 0, 0}, {-5, "", 9, 9}};
    memcpy(views, four, sizeof four);
    arrow_column *column = arrow_array("x", "vu", 4, "\7", views, "..a long something");
    column->array.buffers[3] = &size;
    column->array.n_buffers = 4;
    return column;
}

static arrow_column *coded_strings(const int8_t *codes)
{
    arrow_column *column = arrow_array("x", "c", 4, "\7", codes, NULL);
    arrow_column *entries = arrow_strings("", 3, (const char *[]){"a long something", "-", "ab"});
    column->schema.dictionary = &entries->schema;
    column->array.dictionary = &entries->array;
    return column;
}

TEST(strings_are_the_same_in_every_layout)
{
    const char *wanted = "x=ab,x=a long something: 1 0; 0 1; 1 0; 0 0";
    assert_string_equal(
        read_back(arrow_strings("x", 4, (const char *[]){"ab", "a long something", "ab", NULL})),
        wanted);
    assert_string_equal(read_back(arrow_array("x", "U", 4, NULL, (int64_t[]){0, 2, 18, 20, 20},
                                              "aba long somethingab")),
                        wanted);
    assert_string_equal(read_back(viewed_strings((string_view[4]){0})), wanted);
    assert_string_equal(read_back(coded_strings((int8_t[]){2, 0, 2, 99})), wanted);
}

TEST(the_offsets_of_a_batch_and_its_columns_add_up)
{
    const double values[] = {0, 1, 2, 3, 4.5, 5};
    arrow_column *numbers = arrow_array("x", "g", 4, "\x37", values, NULL);
    arrow_column *strings = arrow_strings("y", 4, (const char *[]){"0", "10", "20", "30"});
    arrow_column *batch = arrow_batch((arrow_column *[]){numbers, strings, NULL});
    numbers->array.offset = 2;
    batch->array.offset = 1;
    batch->array.length = 2;
    assert_string_equal(read_back(batch), "x,y: nan 10; 4.5 20");
    batch->array.length = 4;
    assert_broken(batch, "column 0 (\"x\"): its Arrow array has a length");
}

TEST(broken_arrays_are_refused_with_their_place)
{
    const int32_t offsets[] = {0, 2, 1, 3};
    arrow_column *column = arrow_array("x", "u", 3, NULL, offsets, "abc");
    assert_broken(column, "row 1, column 0 (\"x\"): the string has broken offsets, from 2 to 1");
    column->array.n_buffers = 2;
    assert_broken(column, "another number of buffers");
    column = arrow_array("x", "g", 3, NULL, NULL, NULL);
    assert_broken(column, "no buffer of values");
    const int8_t codes[] = {2, 0, 3, 0};
    column = coded_strings(codes);
    assert_broken(column, "row 2, column 0 (\"x\"): the index 3 is outside a dictionary of 3");
    column->array.dictionary = NULL;
    assert_broken(column, "dictionary is missing");
    string_view views[4];
    column = viewed_strings(views);
    views[1].offset = 3;
    assert_broken(column, "row 1, column 0 (\"x\"): the string has a view that points outside");
    views[1].offset = 2;
    arrow_column *batch = arrow_batch((arrow_column *[]){column, NULL});
    batch->array.null_count = 1;
    batch->array.buffers[0] = "\13";
    assert_broken(batch, "row 2 is null as a whole");
    batch->array.n_children = 2;
    assert_broken(batch, "the 1 columns of its schema");
}

TEST(another_type_is_refused_only_if_it_is_needed)
{
    const double values[] = {1.5, 2};
    spectral_table *table = table_of_batch(
        arrow_batch((arrow_column *[]){arrow_array("x", "g", 2, NULL, values, NULL),
                                       arrow_array("tags", "+l", 2, 0, 0, 0), NULL}));
    assert_fails(spectral_table_encode(ctx, table, NULL, 0, NULL, &(spectral_encoding *){0}),
                 SPECTRAL_ERR_DATA, "column 1 (\"tags\") has the Arrow type \"+l\"");
    assert_ok(spectral_table_set_role(ctx, table, 1, SPECTRAL_ROLE_IGNORED));
    assert_string_equal(spelled(encoded(table, NULL, 0)), "x: 1.5; 2");
}

/* Gives rows 0 to 1, none, and 2 to 4 of a batch. */
static struct {
    const arrow_column *batch;
    int given, released, failing;
} source;

static void count_release(struct ArrowArray *array)
{
    source.released++;
    array->release = NULL;
}

static int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    (void)stream;
    *out = source.batch->schema;
    return 0;
}

static int give_batch(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    static const int starts[] = {0, 2, 2, 5};
    (void)stream;
    out->release = NULL;
    if (source.given == source.failing)
        return EIO;
    if (source.given == 3)
        return 0;
    *out = source.batch->array;
    out->offset = starts[source.given++];
    out->length = starts[source.given] - out->offset;
    out->release = count_release;
    return 0;
}

static const char *give_error(struct ArrowArrayStream *stream)
{
    (void)stream;
    return "the disk is gone";
}

static void release_stream(struct ArrowArrayStream *stream)
{
    stream->release = NULL;
}

TEST(a_stream_is_one_table_that_holds_its_batches)
{
    const double values[] = {1.5, 2, 3, 4, 5};
    const char *words[] = {"u", "v", "u", "u", "v"};
    source.batch = arrow_batch((arrow_column *[]){arrow_array("x", "g", 5, NULL, values, NULL),
                                                  arrow_strings("y", 5, words), NULL});
    source.failing = -1;
    struct ArrowArrayStream stream = {give_schema, give_batch, give_error, release_stream, NULL};
    spectral_table *table = NULL;
    assert_ok(spectral_table_from_arrow_stream(ctx, &stream, &table));
    assert_string_equal(spelled(encoded(table, NULL, 0)), read_back(source.batch));
    spectral_table_free(spectral_retain(table));
    assert_int_equal(source.released, 0);
    spectral_table_free(table);
    assert_int_equal(source.released, 3);

    source.given = source.released = 0;
    source.failing = 2;
    assert_fails(spectral_table_from_arrow_stream(ctx, &stream, &table), SPECTRAL_ERR_CALLBACK,
                 "the disk is gone");
    assert_int_equal(source.released, 2);
}

SUITE(CASE(each_type_has_its_values), CASE(strings_are_the_same_in_every_layout),
      CASE(the_offsets_of_a_batch_and_its_columns_add_up),
      CASE(broken_arrays_are_refused_with_their_place),
      CASE(another_type_is_refused_only_if_it_is_needed),
      CASE(a_stream_is_one_table_that_holds_its_batches))
