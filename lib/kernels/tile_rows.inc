/* The functions of tile.h that read dense rows where they lie. */

/* Transposes LANES rows by LANES columns. */
INLINE void STORED(pack_square)(const void *const *rows, int64_t column, real scale, real *tile)
{
    reals square[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        square[i] = VECTOR(read)(rows[i], ELEMENT, column) * scale;
    VECTOR(transpose)(square);
    UNROLL
    for (int i = 0; i < LANES; i++)
        VECTOR(store)(tile + (column + i) * TILE_ROWS, square[i]);
}

static void STORED(pack)(const void *const rows[TILE_ROWS], int64_t columns, double scale,
                         void *tile)
{
    real *to = tile;
    if (columns < LANES) {
        for (int64_t j = 0; j < columns; j++)
            for (int i = 0; i < TILE_ROWS; i++)
                to[j * TILE_ROWS + i] = (real)read_value(rows[i], ELEMENT, j) * (real)scale;
        return;
    }
    /* The last square overlaps the one before it, so nothing past a row is read. */
    for (int i = 0; i < TILE_ROWS; i += LANES)
        for (int64_t j = 0; j < columns; j += LANES)
            STORED(pack_square)(rows + i, MIN(j, columns - LANES), (real)scale, to + i);
}

INLINE void STORED(measure_block)(const void *const rows[ROW_GROUP], int64_t columns, real scale,
                                  const real *targets, int group, double *out, int64_t stride)
{
    reals sums[ROW_TARGETS][ROW_GROUP] = {0};
    int64_t whole = columns / LANES * LANES;
    for (int64_t j = 0; j < whole; j += LANES) {
        UNROLL
        for (int r = 0; r < ROW_GROUP; r++) {
            reals x = VECTOR(read)(rows[r], ELEMENT, j) * scale;
            UNROLL
            for (int t = 0; t < group; t++) {
                reals gap = x - VECTOR(load)(targets + t * columns + j);
                sums[t][r] += gap * gap;
            }
        }
    }
    UNROLL
    for (int i = 0; i < group * ROW_GROUP; i++)
        out[i / ROW_GROUP * stride + i % ROW_GROUP] =
            VECTOR(sum)(sums[i / ROW_GROUP][i % ROW_GROUP]);
    for (int64_t j = whole; j < columns; j++)
        for (int i = 0; i < group * ROW_GROUP; i++) {
            real gap = (real)read_value(rows[i % ROW_GROUP], ELEMENT, j) * scale -
                       targets[i / ROW_GROUP * columns + j];
            out[i / ROW_GROUP * stride + i % ROW_GROUP] += gap * gap;
        }
}

static void STORED(measure_rows)(const void *const *rows, int64_t row_count, int64_t columns,
                                 double scale, const void *targets, int64_t count, double *out,
                                 int64_t stride)
{
    for (int64_t r = 0; r < row_count; r += ROW_GROUP) {
        const void *some[ROW_GROUP];
        memcpy(some, rows + r, sizeof some);
        int64_t t = 0;
        UNROLL
        for (int halvings = 0; halvings <= __builtin_ctz(ROW_TARGETS); halvings++)
            for (int group = ROW_TARGETS >> halvings; t + group <= count; t += group) {
                const real *first = (const real *)targets + t * columns;
                STORED(measure_block)
                (some, columns, (real)scale, first, group, out + t * stride + r, stride);
            }
    }
}

static double STORED(offset)(const void *row, int64_t columns, double scale, const double *center,
                             double weight, double *sums)
{
    double square = 0;
    int64_t j = 0;
    if (columns >= DOUBLE_LANES) {
        doubles squares = {0};
        for (; j + DOUBLE_LANES <= columns; j += DOUBLE_LANES) {
            doubles gap = read_doubles(row, ELEMENT, j) * scale - load_doubles(center + j);
            squares += gap * gap;
            if (sums)
                store_doubles(sums + j, load_doubles(sums + j) + weight * gap);
        }
        square = sum_doubles(squares);
    }
    for (int left = 0; left < DOUBLE_LANES - 1 && j < columns; left++, j++) {
        double gap = read_value(row, ELEMENT, j) * scale - center[j];
        square += gap * gap;
        if (sums)
            sums[j] += weight * gap;
    }
    return square;
}
