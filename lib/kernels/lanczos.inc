/* Sums move to double after this many rows, so that float loses nothing that matters. */
#define RUN 64
#define PARTS (LANCZOS_COLUMNS / LANES)

INLINE void TYPED(flush)(reals *partial, double *sums)
{
    for (int column = 0; column < LANCZOS_COLUMNS; column++)
        sums[column] += partial[column / LANES][column % LANES];
}

static void TYPED(dots)(const void *a, const void *b, int64_t rows, double *sums)
{
    for (int64_t first = 0; first < rows; first += RUN) {
        reals partial[PARTS] = {0};
        for (int64_t row = first; row < MIN(first + RUN, rows); row++) {
            UNROLL
            for (int part = 0; part < PARTS; part++) {
                int64_t at = row * LANCZOS_COLUMNS + part * LANES;
                partial[part] +=
                    VECTOR(load)((const real *)a + at) * VECTOR(load)((const real *)b + at);
            }
        }
        TYPED(flush)(partial, sums);
    }
}

static void TYPED(recur)(const void *product, const void *current, void *older, int64_t rows,
                         const double (*factors)[LANCZOS_COLUMNS], double *sums)
{
    reals factor[3][PARTS];
    for (int term = 0; term < 3; term++)
        for (int column = 0; column < LANCZOS_COLUMNS; column++)
            factor[term][column / LANES][column % LANES] = (real)factors[term][column];
    for (int64_t first = 0; first < rows; first += RUN) {
        reals partial[PARTS] = {0};
        for (int64_t row = first; row < MIN(first + RUN, rows); row++) {
            UNROLL
            for (int part = 0; part < PARTS; part++) {
                int64_t at = row * LANCZOS_COLUMNS + part * LANES;
                reals next = factor[0][part] * VECTOR(load)((const real *)product + at) +
                             factor[1][part] * VECTOR(load)((const real *)current + at) +
                             factor[2][part] * VECTOR(load)((real *)older + at);
                VECTOR(store)((real *)older + at, next);
                partial[part] += next * next;
            }
        }
        TYPED(flush)(partial, sums);
    }
}

#undef RUN
#undef PARTS
