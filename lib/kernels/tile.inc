/* Integers as wide as the reals, with a lane for each. */
typedef __typeof__(_Generic((real)0, float : (ints){0}, double : (longs){0})) TYPED(integers);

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
