static double TYPED(largest)(const real *values, int64_t count)
{
    reals top = {0};
    reals poison = {0}; /* x * 0 is NaN for NaN and for infinity, and 0 otherwise */
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        reals value = VECTOR(load)(values + i);
        top = VECTOR(max)(top, VECTOR(max)(value, -value));
        poison += value * 0;
    }
    real largest = 0;
    real tail_poison = 0;
    for (int lane = 0; lane < LANES; lane++)
        largest = MAX(largest, top[lane]);
    for (; i < count; i++) {
        largest = MAX(largest, MAX(values[i], -values[i]));
        tail_poison += values[i] * 0;
    }
    return largest + tail_poison + VECTOR(sum)(poison);
}
