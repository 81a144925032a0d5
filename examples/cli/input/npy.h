/* NumPy's .npy files. */
#ifndef CLI_INPUT_NPY_H
#define CLI_INPUT_NPY_H

#include "source.h"

typedef struct npy_array {
    source file;
    const char *values;
    int64_t rows, columns;         /* axes past the second count as more columns */
    int64_t row_step, column_step; /* in elements */
    char kind;                     /* 'f', 'i', 'u', 'b', or 'V' for bfloat16 */
    int size;                      /* of an element */
    bool swapped;                  /* its byte order is not this machine's */
} npy_array;

static inline bool npy_is_real(const npy_array *array)
{
    return array->kind == 'f' || array->kind == 'V';
}

npy_array npy_open(reader *r, source file);
npy_array npy_transposed(const npy_array *array);
double npy_at(const npy_array *array, int64_t row, int64_t column);
/* Writes an element as text, exactly, and returns its length. */
enum { NPY_TEXT_SIZE = 32 };
int npy_spell(const npy_array *array, int64_t row, int64_t column, char text[NPY_TEXT_SIZE]);
/* The library's type for the values as they lie in the file, or 0 if it has none. */
spectral_type npy_type(const npy_array *array);

#endif
