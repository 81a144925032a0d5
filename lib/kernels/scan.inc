static double STORED(largest)(const void *values, int64_t count)
{
    reals top = {0};
    reals poison = {0}; /* x * 0 is NaN for NaN and for infinity, and 0 otherwise */
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        reals value = VECTOR(read)(values, ELEMENT, i);
        top = VECTOR(max)(top, VECTOR(max)(value, -value));
        poison += value * 0;
    }
    real largest = 0;
    real tail_poison = 0;
    for (int lane = 0; lane < LANES; lane++)
        largest = MAX(largest, top[lane]);
    for (; i < count; i++) {
        real value = (real)read_value(values, ELEMENT, i);
        largest = MAX(largest, MAX(value, -value));
        tail_poison += value * 0;
    }
    return largest + tail_poison + VECTOR(sum)(poison);
}
