/* Every step treats the two points alike, so that the weights are exactly symmetric. */
INLINE reals TYPED(weight_from_sum)(const packed_points *points, bool gaussian, int64_t row,
                                    int64_t column, reals sum)
{
    const real *sharpness = points->sharpness;
    const real *mass = points->mass;
    reals weight =
        gaussian ? VECTOR(power_of_two)(sum * (-sharpness[row] * VECTOR(load)(sharpness + column)),
                                        (real)points->least_exponent)
                 : VECTOR(max)(sum, sum * (real)points->negative_factor);
    return mass ? weight * (mass[row] * VECTOR(load)(mass + column)) : weight;
}

/* Distances come from direct differences, which do not cancel however far out the points lie. */
INLINE void TYPED(weigh)(const packed_points points, bool gaussian, strip_place place, int rows,
                         real *strip)
{
    const real *panels = points.panels;
    const real *own = panels + panel_place(points.dimensions, place.row, 0);
    for (int64_t j = 0; j < place.columns; j += WEIGHED_VECTORS * LANES) {
        const real *other[WEIGHED_VECTORS];
        reals sum[STRIP_ROWS][WEIGHED_VECTORS];
        UNROLL
        for (int v = 0; v < WEIGHED_VECTORS; v++) {
            other[v] = panels + panel_place(points.dimensions, place.column + j + v * LANES, 0);
            UNROLL
            for (int r = 0; r < rows; r++)
                sum[r][v] = (reals){0};
        }
        for (int64_t t = 0; t < points.dimensions * PANEL_POINTS; t += PANEL_POINTS) {
            UNROLL
            for (int r = 0; r < rows; r++) {
                UNROLL
                for (int v = 0; v < WEIGHED_VECTORS; v++) {
                    reals coordinate = VECTOR(load)(other[v] + t);
                    reals difference = coordinate - own[t + r];
                    sum[r][v] += gaussian ? difference * difference : coordinate * own[t + r];
                }
            }
        }
        UNROLL
        for (int r = 0; r < rows; r++) {
            UNROLL
            for (int v = 0; v < WEIGHED_VECTORS; v++)
                VECTOR(store)
            (strip + r * STRIP_STRIDE + j + v * LANES,
             TYPED(weight_from_sum)(&points, gaussian, place.row + r, place.column + j + v * LANES,
                                    sum[r][v]));
        }
    }
}

static void TYPED(weigh_strip)(const packed_points *points, strip_place place, void *strip)
{
    if (points->sharpness)
        TYPED(weigh)(*points, true, place, STRIP_ROWS, strip);
    else
        TYPED(weigh)(*points, false, place, STRIP_ROWS, strip);
}

static void TYPED(weigh_row)(const packed_points *points, strip_place place, void *strip)
{
    if (points->sharpness)
        TYPED(weigh)(*points, true, place, 1, strip);
    else
        TYPED(weigh)(*points, false, place, 1, strip);
}

static void TYPED(copy_strip)(const void *from, spectral_type type, int64_t stride, int64_t rows,
                              int64_t columns, void *strip)
{
    int64_t size = type == SPECTRAL_FLOAT32 ? sizeof(float) : sizeof(double);
    for (int64_t r = 0; r < STRIP_ROWS; r++) {
        real *restrict to = (real *)strip + r * STRIP_STRIDE;
        /* The next strip is short pieces of other rows, which no prefetcher foresees. */
        const char *next = (const char *)from + (r + STRIP_ROWS) * stride * size;
        for (int64_t byte = 0; stride != STRIP_STRIDE && byte < columns * size; byte += 64)
            __builtin_prefetch(next + byte, 0, 2);
        if (r >= rows)
            memset(to, 0, (size_t)columns * sizeof *to);
        else if (type == SPECTRAL_FLOAT32)
            for (int64_t j = 0; j < columns; j++)
                to[j] = (real)((const float *)from)[r * stride + j];
        else
            for (int64_t j = 0; j < columns; j++)
                to[j] = (real)((const double *)from)[r * stride + j];
    }
}

/* One vector of the blocks' columns. Each weight is read once, and used in both directions. */
INLINE void TYPED(multiply_rows)(const real *strip, strip_place place, int64_t width, const real *x,
                                 real *y)
{
    reals own[MULTIPLIED_ROWS];
    reals sum[MULTIPLIED_ROWS];
    UNROLL
    for (int r = 0; r < MULTIPLIED_ROWS; r++) {
        own[r] = r < place.rows ? VECTOR(load)(x + (place.row + r) * width) : (reals){0};
        sum[r] = (reals){0};
    }
    for (int64_t j = 0; j < place.columns; j++) {
        int64_t offset = (place.column + j) * width;
        reals other = VECTOR(load)(x + offset);
        reals mirrored = VECTOR(load)(y + offset);
        UNROLL
        for (int r = 0; r < MULTIPLIED_ROWS; r++) {
            real weight = strip[r * STRIP_STRIDE + j];
            sum[r] += weight * other;
            mirrored += weight * own[r];
        }
        VECTOR(store)(y + offset, mirrored);
    }
    UNROLL
    for (int r = 0; r < MULTIPLIED_ROWS; r++)
        if (r < place.rows) {
            real *to = y + (place.row + r) * width;
            VECTOR(store)(to, VECTOR(load)(to) + sum[r]);
        }
}

static void TYPED(multiply_strip)(const void *strip, strip_place place, int64_t width,
                                  const void *x, void *y)
{
    for (int64_t r = 0; r < place.rows; r += MULTIPLIED_ROWS) {
        strip_place part = {place.row + r, place.rows - r, place.column, place.columns};
        for (int64_t c = 0; c < width; c += LANES)
            TYPED(multiply_rows)
        ((const real *)strip + r * STRIP_STRIDE, part, width, (const real *)x + c, (real *)y + c);
    }
}

static void TYPED(sum_strip)(const void *strip, strip_place place, double *degree)
{
    typedef real narrow __attribute__((vector_size(DOUBLE_LANES * sizeof(real))));
    const real *weights = strip;
    double *mirrored = degree + place.column;
    doubles sum[STRIP_ROWS] = {0};
    int64_t whole = place.rows == STRIP_ROWS ? place.columns / DOUBLE_LANES * DOUBLE_LANES : 0;
    for (int64_t j = 0; j < whole; j += DOUBLE_LANES) {
        doubles down = load_doubles(mirrored + j);
        UNROLL
        for (int r = 0; r < STRIP_ROWS; r++) {
            narrow stored;
            memcpy(&stored, weights + r * STRIP_STRIDE + j, sizeof stored);
            doubles wide;
            UNROLL
            for (int lane = 0; lane < DOUBLE_LANES; lane++)
                wide[lane] = stored[lane];
            sum[r] += wide;
            down += wide;
        }
        store_doubles(mirrored + j, down);
    }
    for (int64_t r = 0; r < place.rows; r++) {
        double across = sum_doubles(sum[r]);
        for (int64_t j = whole; j < place.columns; j++) {
            across += weights[r * STRIP_STRIDE + j];
            mirrored[j] += weights[r * STRIP_STRIDE + j];
        }
        degree[place.row + r] += across;
    }
}

static bool TYPED(leaves_set)(const void *weights, const int32_t *set, int64_t count, int32_t own)
{
    int leaves = 0;
    for (int64_t j = 0; j < count; j++)
        leaves |= (((const real *)weights)[j] > 0) & (set[j] != own);
    return leaves;
}

static void TYPED(exponentiate)(void *values, int64_t count, double least)
{
    for (int64_t i = 0; i < count; i += LANES) {
        real *at = (real *)values + i;
        if (i + LANES <= count) {
            VECTOR(store)(at, VECTOR(power_of_two)(VECTOR(load)(at), (real)least));
        } else {
            reals tail = {0};
            memcpy(&tail, at, (size_t)(count - i) * sizeof *at);
            tail = VECTOR(power_of_two)(tail, (real)least);
            memcpy(at, &tail, (size_t)(count - i) * sizeof *at);
        }
    }
}
