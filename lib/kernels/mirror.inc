static void TYPED(survey)(const real *tile, const real *image, int64_t stride, mirror_survey *to)
{
    reals least = {0};
    reals greatest = {0};
    reals asymmetry = {0};
    __typeof__(_Generic((real)0, float : (ints){0}, double : (longs){0})) pairs = {0};
    for (int64_t j = 0; j < MIRROR_TILE; j += LANES)
        for (int64_t i = 0; i < MIRROR_TILE; i += LANES) {
            reals turned[LANES];
            UNROLL
            for (int r = 0; r < LANES; r++) {
                turned[r] = VECTOR(load)(image + (j + r) * stride + i);
                __builtin_prefetch(image + (MIRROR_TILE + j + r) * stride + i, 0, 2);
                __builtin_prefetch(tile + (j + r) * stride + MIRROR_TILE + i, 0, 2);
            }
            VECTOR(transpose)(turned);
            UNROLL
            for (int r = 0; r < LANES; r++) {
                reals own = VECTOR(load)(tile + (i + r) * stride + j);
                reals low = VECTOR(min)(own, turned[r]);
                reals high = VECTOR(max)(own, turned[r]);
                least = VECTOR(min)(least, low);
                greatest = VECTOR(max)(greatest, high);
                asymmetry = VECTOR(max)(asymmetry, high - low);
                pairs -= VECTOR(max)(high, -low) > 0;
            }
        }
    for (int lane = 0; lane < LANES; lane++) {
        to->least = MIN(to->least, least[lane]);
        to->largest = MAX(to->largest, MAX(greatest[lane], -least[lane]));
        to->asymmetry = MAX(to->asymmetry, asymmetry[lane]);
        to->pairs += pairs[lane];
    }
}
