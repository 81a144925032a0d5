#define PANEL (TILE_VECTORS * LANES)
#define SLICE MIN(PANEL_BYTES / (TILE_VECTORS * VECTOR_BYTES), 384)

/* A few rows of A times a panel of B whose rows can be read in whole vectors. */
typedef struct TYPED(strip) {
    const real *a;
    int64_t a_row_step;
    int64_t a_depth_step;
    const real *b;
    int64_t b_stride;
    real *c;
    int64_t c_stride;
    int64_t columns;
    int64_t depth;
    real alpha;
    real beta;
} TYPED(strip);

__attribute__((noinline)) static void TYPED(finish_part)(const TYPED(strip) * strip, real *c,
                                                         reals sum, int64_t count)
{
#ifdef __AVX512F__
    __mmask64 bytes = _bzhi_u64(~0ULL, count * sizeof(real));
    if (strip->beta != 0)
        sum += strip->beta * (reals)_mm512_maskz_loadu_epi8(bytes, c);
    _mm512_mask_storeu_epi8(c, bytes, (__m512i)sum);
#else
    for (int64_t i = 0; i < count; i++)
        c[i] = strip->beta != 0 ? sum[i] + strip->beta * c[i] : sum[i];
#endif
}

INLINE void TYPED(tile)(const TYPED(strip) * strip, int64_t row, int height, int width)
{
    const real *a = strip->a + row * strip->a_row_step;
    const real *b = strip->b;
    real *c = strip->c + row * strip->c_stride;
    const int64_t c_stride = strip->c_stride;
    reals sums[TALL_ROWS][TILE_VECTORS];
    UNROLL
    for (int i = 0; i < height; i++) {
        UNROLL
        for (int j = 0; j < width; j++) {
            sums[i][j] = (reals){0};
            __builtin_prefetch(c + i * c_stride + j * LANES, 1);
        }
    }
    for (int64_t left = strip->depth; left > 0; left--) {
        UNROLL
        for (int i = 0; i < height; i++) {
            real factor = a[i * strip->a_row_step];
            UNROLL
            for (int j = 0; j < width; j++)
                sums[i][j] += factor * VECTOR(load)(b + j * LANES);
        }
        a += strip->a_depth_step;
        b += strip->b_stride;
    }

    const real alpha = strip->alpha;
    const real beta = strip->beta;
    const int64_t last = strip->columns - (width - 1) * LANES;
    UNROLL
    for (int i = 0; i < height; i++) {
        UNROLL
        for (int j = 0; j < width; j++) {
            real *to = c + i * c_stride + j * LANES;
            reals sum = alpha * sums[i][j];
            if (j < width - 1 || last == LANES)
                VECTOR(store)(to, beta != 0 ? sum + beta * VECTOR(load)(to) : sum);
        }
    }
    if (last == LANES)
        return;
    reals ragged[TALL_ROWS];
    UNROLL
    for (int i = 0; i < height; i++)
        ragged[i] = alpha * sums[i][width - 1];
    for (int i = 0; i < height; i++)
        TYPED(finish_part)(strip, c + i * c_stride + (width - 1) * LANES, ragged[i], last);
}

INLINE void TYPED(tiles)(const TYPED(strip) * strip, int64_t rows, int width)
{
    const int height = width <= TILE_VECTORS / 2 ? TALL_ROWS : TILE_ROWS;
    int64_t row = 0;
    /* Eight last rows go faster as four and four than as six and two. */
    for (; rows - row >= height && (height == 8 || rows - row != 8); row += height)
        TYPED(tile)(strip, row, height, width);
    for (; rows - row >= 4; row += 4)
        TYPED(tile)(strip, row, 4, width);
    for (; row < rows; row++)
        TYPED(tile)(strip, row, 1, width);
}

static void TYPED(multiply_strip)(const TYPED(strip) * strip, int64_t rows)
{
    if (strip->columns > (TILE_VECTORS - 1) * LANES)
        TYPED(tiles)(strip, rows, TILE_VECTORS);
    else if (strip->columns <= LANES)
        TYPED(tiles)(strip, rows, 1);
    else if (strip->columns <= 2 * LANES)
        TYPED(tiles)(strip, rows, 2);
    else
        TYPED(tiles)(strip, rows, TILE_VECTORS - 1);
}

static void TYPED(pack_rows)(const TYPED(strip) * strip, real *panel, int64_t width)
{
    for (int64_t k = 0; k < strip->depth; k++) {
        const real *from = strip->b + k * strip->b_stride;
        real *to = panel + k * width;
        if (strip->columns == PANEL) {
            memcpy(to, from, PANEL * sizeof *to);
        } else {
            VECTOR(store)(to + width - LANES, (reals){0});
            memcpy(to, from, (size_t)strip->columns * sizeof *to);
        }
    }
}

static void TYPED(pack_columns)(const TYPED(strip) * strip, real *panel, int64_t width)
{
    for (int64_t j = 0; j < width; j += LANES) {
        const real *from = strip->b + j * strip->b_stride;
        int64_t present = MIN(strip->columns - j, LANES);
        int64_t k = 0;
        for (; k + LANES <= strip->depth; k += LANES) {
            reals square[LANES];
            UNROLL
            for (int i = 0; i < LANES; i++)
                square[i] = VECTOR(load)(from + MIN(i, present - 1) * strip->b_stride + k);
            VECTOR(transpose)(square);
            UNROLL
            for (int i = 0; i < LANES; i++)
                VECTOR(store)(panel + (k + i) * width + j, square[i]);
        }
        for (; k < strip->depth; k++)
            for (int i = 0; i < LANES; i++)
                panel[k * width + j + i] = from[MIN(i, present - 1) * strip->b_stride + k];
    }
}

/* Points the strip at its part of B, which is copied where it cannot be read well in place. */
static void TYPED(take_panel)(TYPED(strip) * strip, const gemm *product, int64_t k, int64_t column,
                              real *panel)
{
    int64_t width = round_up(strip->columns, LANES);
    strip->b_stride = product->b_stride;
    if (product->form == GEMM_NT) {
        strip->b = (const real *)product->b + column * product->b_stride + k;
        TYPED(pack_columns)(strip, panel, width);
    } else {
        strip->b = (const real *)product->b + k * product->b_stride + column;
        bool compact = product->b_stride * (int64_t)sizeof(real) <= COMPACT_BYTES;
        if (width == strip->columns && (compact || product->rows <= 2 * TILE_ROWS))
            return;
        TYPED(pack_rows)(strip, panel, width);
    }
    strip->b = panel;
    strip->b_stride = width;
}

static void TYPED(multiply)(const gemm *product)
{
    _Alignas(64) real panel[SLICE * PANEL];
    bool transposed = product->form == GEMM_TN;
    TYPED(strip)
    strip = {.a_row_step = transposed ? 1 : product->a_stride,
             .a_depth_step = transposed ? product->a_stride : 1,
             .c_stride = product->c_stride,
             .alpha = (real)product->alpha};
    for (int64_t row = 0; row < product->rows; row += BLOCK_ROWS) {
        for (int64_t k = 0; k == 0 || k < product->depth; k += SLICE) {
            strip.depth = MIN(product->depth - k, SLICE);
            strip.beta = k == 0 ? (real)product->beta : 1;
            strip.a = (const real *)product->a + row * strip.a_row_step + k * strip.a_depth_step;
            for (int64_t column = 0; column < product->columns; column += PANEL) {
                strip.columns = MIN(product->columns - column, PANEL);
                strip.c = (real *)product->c + row * product->c_stride + column;
                TYPED(take_panel)(&strip, product, k, column, panel);
                TYPED(multiply_strip)(&strip, MIN(product->rows - row, BLOCK_ROWS));
            }
        }
    }
}

#undef PANEL
#undef SLICE
