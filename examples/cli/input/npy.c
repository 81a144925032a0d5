#include "npy.h"

#include <stdio.h>

#include "numeral.h"

enum { MAGIC_BYTES = 6 };

static _Noreturn void refuse_header(const reader *r)
{
    reader_refuse(r, "its .npy header is damaged or cut short");
}

/* The header is a Python dictionary. Returns the text from a key's value on. */
static span header_value(const reader *r, span header, const char *key)
{
    const char *found = memmem(header.at, (size_t)header.length, key, strlen(key));
    const char *colon = found ? span_find(span_between(found, span_end(header)), ':') : NULL;
    if (!colon)
        refuse_header(r);
    return span_trim(span_between(colon + 1, span_end(header)));
}

/* What stands between the text's first byte and `closer`. */
static span enclosed(const reader *r, span text, char closer)
{
    const char *end = text.length ? span_find(span_after(text, 1), closer) : NULL;
    if (!end)
        refuse_header(r);
    return span_between(text.at + 1, end);
}

static void read_type(const reader *r, span value, npy_array *array)
{
    if (span_starts(value, "["))
        reader_refuse(r, "it is an array of records; save a plain array of numbers");
    span type = enclosed(r, value, *value.at), code = type;
    bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    array->swapped = span_take(&code, little ? ">" : "<");
    if (!array->swapped && code.length && !is_letter(*code.at))
        code = span_after(code, 1);
    /* NumPy has no code for the bfloat16 of ml_dtypes, and saves it as two raw bytes. */
    bool is_bfloat = code.length == 2 && !memcmp(code.at, "V2", 2);
    if (!is_bfloat && (!span_among(code, "f2|f4|f8|i1|i2|i4|i8|u1|u2|u4|u8|b1") || *code.at < 'a'))
        reader_refuse(
            r,
            "its dtype is %s, but only the codes f2 to f8, i1 to i8, u1 to u8, b1 and V2 are "
            "read, as in \"<f8\"; convert it with astype(float) and write it with numpy.save",
            reader_quote(r, type));
    array->kind = code.at[0];
    array->size = code.at[1] - '0';
}

static void read_shape(const reader *r, span value, bool fortran, npy_array *array)
{
    if (!span_starts(value, "("))
        refuse_header(r);
    int axes = 0;
    array->columns = 1;
    for (span rest = enclosed(r, value, ')'); span_trim(rest).length; axes++) {
        const char *comma = span_find(rest, ',');
        span word = span_trim(comma ? span_between(rest.at, comma) : rest);
        rest = span_between(comma ? comma + 1 : span_end(rest), span_end(rest));
        span_take_last(&word, "L"); /* Python 2 */
        int64_t length = numeral_count(word);
        if (length < 0)
            refuse_header(r);
        if (length > INT32_MAX || (axes && length * array->columns > INT32_MAX))
            reader_refuse(r, "it is past the limit of %d rows or columns", INT32_MAX);
        if (axes)
            array->columns *= length;
        else
            array->rows = length;
    }
    if (!array->rows || !array->columns)
        reader_refuse(r, "the array has no rows or no columns");
    if (axes > 2 && fortran)
        reader_refuse(r, "it has %d axes in Fortran order; reshape it to two", axes);
    array->row_step = fortran ? 1 : array->columns;
    array->column_step = fortran && array->columns > 1 ? array->rows : 1;
}

npy_array npy_open(reader *r, source file)
{
    span rest = span_after(file.bytes, MAGIC_BYTES);
    const uint8_t *bytes = (const uint8_t *)rest.at;
    if (rest.length < 6)
        refuse_header(r);
    if (bytes[0] < 1 || bytes[0] > 3)
        reader_refuse(r, "it has .npy version %d; versions 1 to 3 are read", bytes[0]);
    int length_bytes = bytes[0] == 1 ? 2 : 4;
    rest = span_after(rest, 2 + length_bytes);
    span header = {rest.at, 0};
    for (int i = 0; i < length_bytes; i++)
        header.length |= (int64_t)bytes[2 + i] << 8 * i;
    if (header.length > rest.length)
        refuse_header(r);
    rest = span_after(rest, header.length);

    npy_array array = {.file = file, .values = rest.at};
    read_type(r, header_value(r, header, "descr"), &array);
    bool fortran = span_starts(header_value(r, header, "fortran_order"), "True");
    read_shape(r, header_value(r, header, "shape"), fortran, &array);
    int64_t count = array.rows * array.columns;
    if (count > rest.length / array.size)
        reader_refuse(r, "it is cut short: it has %" PRId64 " of its %" PRId64 " values",
                      rest.length / array.size, count);
    if (source_is_npy(span_after(rest, count * array.size)))
        reader_refuse(r, "it holds several arrays; join them, and save them as one");
    if (rest.length > count * array.size)
        reader_warn(r, "the %s after the array were not read",
                    reader_count(r, rest.length - count * array.size, "byte"));
    const char *kind = array.kind == 'f'   ? "float"
                       : array.kind == 'V' ? "bfloat"
                       : array.kind == 'i' ? "int"
                                           : "uint";
    r->format =
        array.kind == 'b' ? ".npy of bool" : reader_print(r, ".npy of %s%d", kind, 8 * array.size);
    return array;
}

npy_array npy_transposed(const npy_array *array)
{
    npy_array turned = *array;
    turned.rows = array->columns;
    turned.columns = array->rows;
    turned.row_step = array->column_step;
    turned.column_step = array->row_step;
    return turned;
}

static inline uint64_t bits_at(const npy_array *array, int64_t row, int64_t column)
{
    const char *at =
        array->values + (row * array->row_step + column * array->column_step) * array->size;
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (array->size) {
    case 1:
        return (uint8_t)*at;
    case 2:
        memcpy(&two, at, sizeof two);
        return array->swapped ? __builtin_bswap16(two) : two;
    case 4:
        memcpy(&four, at, sizeof four);
        return array->swapped ? __builtin_bswap32(four) : four;
    default:
        memcpy(&eight, at, sizeof eight);
        return array->swapped ? __builtin_bswap64(eight) : eight;
    }
}

static inline int64_t signed_of(uint64_t bits, int size)
{
    return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

static double half_of(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? (fraction + 1024) * 0x1p-25 * (1U << exponent)
                                 : fraction * 0x1p-24;
    return bits >> 15 ? -size : size;
}

double npy_at(const npy_array *array, int64_t row, int64_t column)
{
    uint64_t bits = bits_at(array, row, column);
    if (!npy_is_real(array))
        return array->kind == 'i' ? (double)signed_of(bits, array->size) : (double)bits;
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits << (array->kind == 'V' ? 16 : 0)};
    bool is_half = array->kind == 'f' && array->size == 2;
    return array->size == 8 ? wide.value : is_half ? half_of(bits) : narrow.value;
}

int npy_spell(const npy_array *array, int64_t row, int64_t column, char text[NPY_TEXT_SIZE])
{
    uint64_t bits = bits_at(array, row, column);
    if (npy_is_real(array))
        return snprintf(text, NPY_TEXT_SIZE, "%.*g", array->size == 8 ? 17 : 9,
                        npy_at(array, row, column));
    if (array->kind == 'i')
        return snprintf(text, NPY_TEXT_SIZE, "%" PRId64, signed_of(bits, array->size));
    return snprintf(text, NPY_TEXT_SIZE, "%" PRIu64, bits);
}

spectral_type npy_type(const npy_array *array)
{
    static const struct {
        char kind;
        int size;
        spectral_type type;
    } types[] = {{'f', 2, SPECTRAL_FLOAT16}, {'f', 4, SPECTRAL_FLOAT32},
                 {'f', 8, SPECTRAL_FLOAT64}, {'V', 2, SPECTRAL_BFLOAT16},
                 {'i', 1, SPECTRAL_INT8},    {'u', 1, SPECTRAL_UINT8},
                 {'i', 4, SPECTRAL_INT32},   {'i', 8, SPECTRAL_INT64}};
    if (array->swapped || (uintptr_t)array->values % (size_t)array->size != 0)
        return 0;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].kind == array->kind && types[i].size == array->size)
            return types[i].type;
    return 0;
}
