/* Reads the values of columns. No array is taken to be aligned. */
#include "kernels/elements.h"
#include "table/date.h"
#include "table/table.h"

#define LOAD(type, address)                      \
    ({                                           \
        type loaded;                             \
        memcpy(&loaded, address, sizeof loaded); \
        loaded;                                  \
    })

static inline bool bit_at(const void *bits, int64_t place)
{
    return ((const uint8_t *)bits)[place / 8] >> place % 8 & 1;
}

static inline const char *address_of(const value_array *array, int64_t index)
{
    return array->values + (array->offset + index) * array->stride;
}

bool array_is_null(const value_array *array, int64_t index)
{
    return array->layout == LAYOUT_NONE || (array->null_bytes && array->null_bytes[index]) ||
           (array->valid_bits && !bit_at(array->valid_bits, array->offset + index));
}

int64_t array_integer(const value_array *array, int64_t index)
{
    const char *at = address_of(array, index);
    bool is_unsigned = array->layout == LAYOUT_UNSIGNED;
    switch (array->width) {
    case 1:
        return is_unsigned ? (int64_t)LOAD(uint8_t, at) : (int64_t)LOAD(int8_t, at);
    case 2:
        return is_unsigned ? (int64_t)LOAD(uint16_t, at) : (int64_t)LOAD(int16_t, at);
    case 4:
        return is_unsigned ? (int64_t)LOAD(uint32_t, at) : (int64_t)LOAD(int32_t, at);
    default: {
        int64_t value = LOAD(int64_t, at);
        return is_unsigned && value < 0 ? INT64_MAX : value;
    }
    }
}

/* Two's complement in little-endian words. The magnitude is summed, so that nothing cancels. */
static double wide_value(const char *at, int width)
{
    bool negative = at[width - 1] & 0x80;
    double size = 0;
    for (int byte = width - 8; byte >= 0; byte -= 8) {
        uint64_t word = LOAD(uint64_t, at + byte);
        size = 0x1p64 * size + (double)(negative ? ~word : word);
    }
    return negative ? -(size + 1) : size;
}

static double entry_number(const table_column *column, const value_array *array, int64_t index,
                           double unit)
{
    if (array_is_null(array, index))
        return NAN;
    if (array->layout == LAYOUT_BITS)
        return bit_at(array->values, array->offset + index);
    const char *at = address_of(array, index);
    if (array->layout == LAYOUT_FLOAT)
        return array->width == 8 ? LOAD(double, at)
               : array->width == 4
                   ? LOAD(float, at)
                   : compact_at(&(uint16_t){LOAD(uint16_t, at)}, SPECTRAL_FLOAT16, 0);
    if (column->kind == VALUES_BOOLEANS)
        return *at != 0;
    if (column->kind == VALUES_DATES)
        return column->scale == IN_DAYS ? (double)array_integer(array, index)
                                        : days_of_ticks(array_integer(array, index), (int64_t)unit);
    double whole = array->width > 8 ? wide_value(at, array->width)
                   : array->width == 8 && array->layout == LAYOUT_UNSIGNED
                       ? (double)LOAD(uint64_t, at)
                       : (double)array_integer(array, index);
    return column->scale > 0 ? whole / unit : whole * unit;
}

static cell entry_cell(const value_array *array, int64_t index)
{
    if (array_is_null(array, index))
        return (cell){0};
    if (array->layout == LAYOUT_POINTERS) {
        const char *string = LOAD(const char *, address_of(array, index));
        return string ? cell_of(string) : (cell){0};
    }
    if (array->layout == LAYOUT_VIEWS) {
        const char *view = address_of(array, index);
        int32_t length = LOAD(int32_t, view);
        if (length <= INLINE_BYTES)
            return (cell){view + 4, length};
        const char *buffer = array->buffers[LOAD(int32_t, view + 8)];
        return (cell){buffer + LOAD(int32_t, view + 12), length};
    }
    int64_t start = array_integer(array, index);
    int64_t length = array_integer(array, index + 1) - start - (array->layout == LAYOUT_TEXTS);
    return length ? (cell){array->bytes + start, length} : cell_of("");
}

/* The entry of one of a part's rows, or -1. */
static inline int64_t entry_of(const column_part *part, int64_t row)
{
    if (part->indices.layout == LAYOUT_NONE)
        return row;
    return array_is_null(&part->indices, row) ? -1 : array_integer(&part->indices, row);
}

static const column_part *part_holding(const table_column *column, int64_t row)
{
    int64_t low = 0;
    int64_t high = column->part_count - 1;
    while (low < high) {
        int64_t middle = low + (high - low + 1) / 2;
        if (column->parts[middle].first_row <= row)
            low = middle;
        else
            high = middle - 1;
    }
    return &column->parts[low];
}

static bool holds_bare_doubles(const column_part *part)
{
    const value_array *array = &part->entries;
    return array->layout == LAYOUT_FLOAT && array->width == 8 && !array->valid_bits &&
           !array->null_bytes && part->indices.layout == LAYOUT_NONE;
}

void column_read_numbers(const table_column *column, int64_t begin, int64_t end, double *out,
                         int64_t stride)
{
    double unit = 1;
    for (int power = 0; power < MAX(column->scale, -column->scale); power++)
        unit *= 10;
    for (const column_part *part = part_holding(column, begin); begin < end; part++) {
        int64_t first = begin - part->first_row;
        int64_t count = MIN(end - begin, part->rows - first);
        if (holds_bare_doubles(part))
            for (int64_t i = 0; i < count; i++)
                out[i * stride] = LOAD(double, address_of(&part->entries, first + i));
        else
            for (int64_t i = 0; i < count; i++) {
                int64_t entry = entry_of(part, first + i);
                out[i * stride] =
                    entry < 0 ? NAN : entry_number(column, &part->entries, entry, unit);
            }
        begin += count;
        if (begin < end)
            out += count * stride;
    }
}

void column_read_cells(const table_column *column, int64_t begin, int64_t end, cell *out)
{
    for (const column_part *part = part_holding(column, begin); begin < end; part++)
        for (; begin < MIN(end, part->first_row + part->rows); begin++) {
            int64_t entry = entry_of(part, begin - part->first_row);
            *out++ = entry < 0 ? (cell){0} : entry_cell(&part->entries, entry);
        }
}

bool column_is_single_precision(const table_column *column)
{
    return column->part_count > 0 && column->parts->entries.layout == LAYOUT_FLOAT &&
           column->parts->entries.width <= 4;
}
