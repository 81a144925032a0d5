#include "kernels/load_wide.inc"

/* Integers as wide as the reals, with a lane for each. */
typedef __typeof__(_Generic((real)0, float : (ints){0}, double : (longs){0})) TYPED(integers);

/* Transposes LANES rows by LANES columns. */
INLINE void TYPED(pack_square)(const void *const *rows, int64_t column, real scale, real *tile)
{
    reals square[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        square[i] = VECTOR(load)((const real *)rows[i] + column) * scale;
    VECTOR(transpose)(square);
    UNROLL
    for (int i = 0; i < LANES; i++)
        VECTOR(store)(tile + (column + i) * TILE_ROWS, square[i]);
}

static void TYPED(pack)(const void *const rows[TILE_ROWS], int64_t columns, double scale,
                        void *tile)
{
    real *to = tile;
    if (columns < LANES) {
        for (int64_t j = 0; j < columns; j++)
            for (int i = 0; i < TILE_ROWS; i++)
                to[j * TILE_ROWS + i] = ((const real *)rows[i])[j] * (real)scale;
        return;
    }
    /* The last square overlaps the one before it, so nothing past a row is read. */
    for (int i = 0; i < TILE_ROWS; i += LANES)
        for (int64_t j = 0; j < columns; j += LANES)
            TYPED(pack_square)(rows + i, MIN(j, columns - LANES), (real)scale, to + i);
}

/* Two vectors of rows against `group` targets from place `from` on, of the listed ones if any. */
INLINE void TYPED(square_gaps)(const real *tile, int64_t columns, const real *targets,
                               const int32_t *listed, int64_t from, int group,
                               reals sums[TARGET_GROUP][2])
{
    const real *chosen[TARGET_GROUP];
    UNROLL
    for (int t = 0; t < group; t++) {
        chosen[t] = targets + (listed ? listed[from + t] : from + t) * columns;
        sums[t][0] = sums[t][1] = (reals){0};
    }
    for (int64_t j = 0; j < columns; j++) {
        reals first = VECTOR(load)(tile + j * TILE_ROWS);
        reals second = VECTOR(load)(tile + j * TILE_ROWS + LANES);
        UNROLL
        for (int t = 0; t < group; t++) {
            reals target = VECTOR(splat)(chosen[t][j]);
            sums[t][0] += (first - target) * (first - target);
            sums[t][1] += (second - target) * (second - target);
        }
    }
}

INLINE void TYPED(store_wide)(double *to, reals vector)
{
    typedef double wide __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));
    *(wide *)to = __builtin_convertvector(vector, wide);
}

INLINE void TYPED(measure_group)(const real *tile, int64_t columns, const real *targets, int group,
                                 double *out, int64_t stride)
{
    for (int row = 0; row < TILE_ROWS; row += 2 * LANES) {
        reals sums[TARGET_GROUP][2];
        TYPED(square_gaps)(tile + row, columns, targets, NULL, 0, group, sums);
        UNROLL
        for (int t = 0; t < 2 * group; t++)
            TYPED(store_wide)(out + t / 2 * stride + row + t % 2 * LANES, sums[t / 2][t % 2]);
    }
}

static void TYPED(measure)(const void *tile, int64_t columns, const void *targets, int64_t count,
                           double *out, int64_t stride)
{
    int64_t t = 0;
    UNROLL
    for (int halvings = 0; halvings <= __builtin_ctz(TARGET_GROUP); halvings++)
        for (int group = TARGET_GROUP >> halvings; t + group <= count; t += group)
            TYPED(measure_group)
    (tile, columns, (const real *)targets + t * columns, group, out + t * stride, stride);
}

typedef struct {
    TYPED(integers) label;
    reals nearest;
    reals second;
} TYPED(leaders);

INLINE void TYPED(rank_group)(const real *tile, int64_t columns, const real *targets,
                              const int32_t *listed, int32_t first, int group,
                              TYPED(leaders) lead[2])
{
    reals sums[TARGET_GROUP][2];
    TYPED(square_gaps)(tile, columns, targets, listed, first, group, sums);
    UNROLL
    for (int t = 0; t < 2 * group; t++) {
        TYPED(leaders) *half = &lead[t % 2];
        reals gap = sums[t / 2][t % 2];
        TYPED(integers) nearer = gap < half->nearest;
        half->label = (nearer & (first + t / 2)) | (~nearer & half->label);
        half->second = VECTOR(min)(half->second, VECTOR(max)(half->nearest, gap));
        half->nearest = VECTOR(min)(half->nearest, gap);
    }
}

static void TYPED(rank)(const void *tile, int64_t columns, const void *targets,
                        const int32_t *listed, int64_t count, tile_ranking *out)
{
    typedef int32_t labels __attribute__((vector_size(LANES * 4), aligned(4), may_alias));
    for (int row = 0; row < TILE_ROWS; row += 2 * LANES) {
        reals far = VECTOR(splat)(INFINITY);
        TYPED(leaders) lead[2] = {{{0}, far, far}, {{0}, far, far}};
        int64_t t = 0;
        UNROLL
        for (int halvings = 0; halvings <= __builtin_ctz(TARGET_GROUP); halvings++)
            for (int group = TARGET_GROUP >> halvings; t + group <= count; t += group)
                TYPED(rank_group)
        ((const real *)tile + row, columns, targets, listed, (int32_t)t, group, lead);
        UNROLL
        for (int half = 0; half < 2; half++) {
            int at = row + half * LANES;
            *(labels *)(out->label + at) = __builtin_convertvector(lead[half].label, labels);
            TYPED(store_wide)(out->nearest + at, lead[half].nearest);
            TYPED(store_wide)(out->second + at, lead[half].second);
        }
    }
}

INLINE void TYPED(measure_block)(const real *const rows[ROW_GROUP], int64_t columns, real scale,
                                 const real *targets, int group, double *out, int64_t stride)
{
    reals sums[ROW_TARGETS][ROW_GROUP] = {0};
    int64_t whole = columns / LANES * LANES;
    for (int64_t j = 0; j < whole; j += LANES) {
        UNROLL
        for (int r = 0; r < ROW_GROUP; r++) {
            reals x = VECTOR(load)(rows[r] + j) * scale;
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
            real gap = rows[i % ROW_GROUP][j] * scale - targets[i / ROW_GROUP * columns + j];
            out[i / ROW_GROUP * stride + i % ROW_GROUP] += gap * gap;
        }
}

static void TYPED(measure_rows)(const void *const *rows, int64_t row_count, int64_t columns,
                                double scale, const void *targets, int64_t count, double *out,
                                int64_t stride)
{
    for (int64_t r = 0; r < row_count; r += ROW_GROUP) {
        const real *some[ROW_GROUP];
        memcpy(some, rows + r, sizeof some);
        int64_t t = 0;
        UNROLL
        for (int halvings = 0; halvings <= __builtin_ctz(ROW_TARGETS); halvings++)
            for (int group = ROW_TARGETS >> halvings; t + group <= count; t += group) {
                const real *first = (const real *)targets + t * columns;
                TYPED(measure_block)
                (some, columns, (real)scale, first, group, out + t * stride + r, stride);
            }
    }
}

static double TYPED(offset)(const void *row, int64_t columns, double scale, const double *center,
                            double weight, double *sums)
{
    const real *values = row;
    double square = 0;
    int64_t j = 0;
    if (columns >= DOUBLE_LANES) {
        doubles squares = {0};
        for (; j + DOUBLE_LANES <= columns; j += DOUBLE_LANES) {
            doubles gap = TYPED(load_wide)(values + j) * scale - load_doubles(center + j);
            squares += gap * gap;
            if (sums)
                store_doubles(sums + j, load_doubles(sums + j) + weight * gap);
        }
        square = sum_doubles(squares);
    }
    for (int left = 0; left < DOUBLE_LANES - 1 && j < columns; left++, j++) {
        double gap = values[j] * scale - center[j];
        square += gap * gap;
        if (sums)
            sums[j] += weight * gap;
    }
    return square;
}

INLINE double TYPED(dots_group)(sparse_entries row, double scale, const double *panel,
                                int64_t stride, int width, double *out)
{
    doubles sums[2 * PANEL_GROUP / DOUBLE_LANES] = {0};
    double square = 0;
    for (int64_t e = 0; e < row.length; e++) {
        const double *line = panel + row.column[e] * stride;
        const double *ahead =
            panel + row.column[MIN(e + PANEL_LOOKAHEAD, row.readable - 1)] * stride;
        double value = ((const real *)row.values)[e] * scale;
        square += value * value;
        UNROLL
        for (int t = 0; t < width; t += PANEL_GROUP)
            __builtin_prefetch(ahead + t);
        UNROLL
        for (int v = 0; v < width / DOUBLE_LANES; v++)
            sums[v] += value * load_doubles(line + v * DOUBLE_LANES);
    }
    UNROLL
    for (int v = 0; v < width / DOUBLE_LANES; v++)
        store_doubles(out + v * DOUBLE_LANES, sums[v]);
    return square;
}

static double TYPED(sparse_dots)(sparse_entries row, double scale, const double *panel,
                                 int64_t stride, int64_t width, double *out)
{
    double square = 0;
    int64_t t = 0;
    for (; t + 2 * PANEL_GROUP <= width; t += 2 * PANEL_GROUP)
        square = TYPED(dots_group)(row, scale, panel + t, stride, 2 * PANEL_GROUP, out + t);
    if (t < width)
        square = TYPED(dots_group)(row, scale, panel + t, stride, PANEL_GROUP, out + t);
    return square;
}
