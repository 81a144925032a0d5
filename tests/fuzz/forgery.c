#include "forgery.h"

#include <xxhash.h>

enum { KIND_AT = 12, SIZE_AT = 16, MOST_COLUMNS = 8 };

int fuzz_model(spectral_model_kind kind, const uint8_t *data, size_t size,
               void (*load_and_use)(spectral_context *, const spectral_bytes *))
{
    uint64_t length = size;
    uint64_t checksum = 0;
    if (size < SIZE_AT + sizeof length + sizeof checksum)
        return 0;
    char *file = malloc(size);
    REQUIRE(file);
    memcpy(file, data, size);
    memcpy(file + KIND_AT, &kind, sizeof kind);
    memcpy(file + SIZE_AT, &length, sizeof length);
    checksum = XXH3_64bits(file, size - sizeof checksum);
    memcpy(file + size - sizeof checksum, &checksum, sizeof checksum);

    spectral_bytes *bytes = NULL;
    REQUIRE(!spectral_bytes_view(fuzz_context(), file, (int64_t)size, &bytes));
    load_and_use(fuzz_context(), bytes);
    spectral_bytes_free(bytes);
    free(file);
    return 0;
}

const spectral_texts *sample_texts(void)
{
    static const char *const strings[SAMPLE_ROWS] = {"w1 w2 w3 w3", "w2 w3 w14", "w14 w70 w71", ""};
    static spectral_texts *texts;
    if (!texts)
        REQUIRE(!spectral_texts_from_strings(fuzz_context(), SAMPLE_ROWS, strings, &texts));
    return texts;
}

spectral_matrix *sample_points(int64_t columns)
{
    static const double values[SAMPLE_ROWS * MOST_COLUMNS] = {0, 1, 1, 0.5, 0.2, 0.9, 9, 7, 1, 1};
    spectral_matrix *points = NULL;
    (void)spectral_matrix_create(fuzz_context(), SAMPLE_ROWS,
                                 columns > 0 && columns <= MOST_COLUMNS ? columns : 2,
                                 SPECTRAL_FLOAT64, values, &points);
    return points;
}

const spectral_table *sample_table(void)
{
    static const char *const cells[][1 + SAMPLE_ROWS] = {
        {"spend", "$1.234", "$310.50", NULL, "7"},
        {"joined", "2/3/2001", "2000-01-31", "", "1/1/2002"},
        {"plan", "pro", "PLUS", "gold", NULL},
        {"remark", "t00 t02", "t21 new", "", "t13"},
        {"size", "1", "9.5", "NA", "18"},
        {"kind", "a", "b", "é", "a"}};
    static spectral_table *table;
    if (table)
        return table;
    REQUIRE(!spectral_table_create(fuzz_context(), SAMPLE_ROWS, &table));
    for (size_t j = 0; j < sizeof cells / sizeof *cells; j++)
        REQUIRE(!spectral_table_add_column(fuzz_context(), table, cells[j][0],
                                           SPECTRAL_COLUMN_STRING, cells[j] + 1, 1, NULL));
    return table;
}
