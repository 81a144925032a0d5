/* As many doubles as `reals` has lanes. */
typedef double TYPED(wide) __attribute__((vector_size(8 * LANES), aligned(8)));

INLINE void TYPED(add_fixed_terms)(const block_term *shared, int count, int64_t width,
                                   int64_t begin, int64_t end, real *to, int64_t stride)
{
    block_term terms[MOST_TERMS];
    memcpy(terms, shared, (size_t)count * sizeof *terms);
    for (int64_t i = begin; i < end; i++, to += stride) {
        real factor[MOST_TERMS];
        const real *row[MOST_TERMS];
        UNROLL
        for (int t = 0; t < count; t++) {
            double product =
                terms[t].by_row ? terms[t].factor * terms[t].by_row[i] : terms[t].factor;
            factor[t] = (real)(terms[t].over_row ? product / terms[t].over_row[i] : product);
            row[t] = (const real *)terms[t].values +
                     (terms[t].row_map ? terms[t].row_map[i] : i) * width;
        }
        for (int64_t j = 0; j < width; j += LANES) {
            reals sum = {0};
            UNROLL
            for (int t = 0; t < count; t++) {
                reals value = VECTOR(load)(row[t] + j);
                if (terms[t].by_column)
                    value *= __builtin_convertvector(*(const TYPED(wide) *)(terms[t].by_column + j),
                                                     reals);
                sum += factor[t] * value;
            }
            VECTOR(store)(to + j, sum);
        }
    }
}

static void TYPED(add_terms)(const block_term *terms, int count, int64_t width, int64_t begin,
                             int64_t end, void *to, int64_t stride)
{
    if (count == 1)
        TYPED(add_fixed_terms)(terms, 1, width, begin, end, to, stride);
    else if (count == 2)
        TYPED(add_fixed_terms)(terms, 2, width, begin, end, to, stride);
    else if (count == 3)
        TYPED(add_fixed_terms)(terms, 3, width, begin, end, to, stride);
    else
        TYPED(add_fixed_terms)(terms, MOST_TERMS, width, begin, end, to, stride);
}

static void TYPED(add_columns)(const void *x, const void *y, const double *by_row,
                               const int32_t *group, int64_t width, int64_t begin, int64_t end,
                               double *sums)
{
    /* Short runs of one group are summed in a register. */
    for (int64_t first = begin, last = begin; first < end; first = last) {
        int64_t target = group ? group[first] : 0;
        int64_t limit = MIN(first + 32, end);
        for (last = group ? first + 1 : limit; last < limit && group[last] == target;)
            last++;
        for (int64_t j = 0; j < width; j += LANES) {
            reals sum = {0};
            for (int64_t i = first; i < last; i++) {
                reals value =
                    VECTOR(load)((const real *)x + i * width + j) * (real)(by_row ? by_row[i] : 1);
                sum += y ? value * VECTOR(load)((const real *)y + i * width + j) : value;
            }
            *(TYPED(wide) *)(sums + target * width + j) +=
                __builtin_convertvector(sum, TYPED(wide));
        }
    }
}

static void TYPED(fill_random)(uint64_t key, double scale, int64_t from, int64_t width, void *row)
{
    real unit = (real)(scale * 0x1p-31);
    for (int32_t j = (int32_t)from; j < (int32_t)width; j++) {
        uint32_t bits = (uint32_t)key + (uint32_t)j * 0x9E3779B9U;
        bits = (bits ^ bits >> 16 ^ (uint32_t)(key >> 32)) * 0x85EBCA6BU;
        bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
        ((real *)row)[j] = unit * (real)(int32_t)(bits ^ bits >> 16);
    }
}
