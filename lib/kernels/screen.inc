INLINE double STORED(pair_sum)(const void *row, double factor, const double *other, int64_t count,
                               bool of_squares)
{
    doubles sum[4] = {{0}};
    int64_t i = 0;
    for (; i + 4 * DOUBLE_LANES <= count; i += 4 * DOUBLE_LANES) {
        UNROLL
        for (int part = 0; part < 4; part++) {
            doubles x = read_doubles(row, ELEMENT, i + part * DOUBLE_LANES) * factor;
            doubles y = load_doubles(other + i + part * DOUBLE_LANES);
            sum[part] += of_squares ? (x - y) * (x - y) : x * y;
        }
    }
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        doubles x = read_doubles(row, ELEMENT, i) * factor;
        doubles y = load_doubles(other + i);
        sum[0] += of_squares ? (x - y) * (x - y) : x * y;
    }
    double rest = 0;
    for (int lane = 0; lane < DOUBLE_LANES - 1 && i < count; lane++, i++) {
        double x = read_value(row, ELEMENT, i) * factor;
        rest += of_squares ? (x - other[i]) * (x - other[i]) : x * other[i];
    }
    return rest + sum_doubles((sum[0] + sum[1]) + (sum[2] + sum[3]));
}

static double STORED(squared_distance)(const void *row, double factor, const double *other,
                                       int64_t count)
{
    return STORED(pair_sum)(row, factor, other, count, true);
}

static double STORED(product)(const void *row, double factor, const double *other, int64_t count)
{
    return STORED(pair_sum)(row, factor, other, count, false);
}

static double STORED(narrow)(const void *row, double factor, const double *center, int64_t count,
                             float *out)
{
    typedef float halves __attribute__((vector_size(VECTOR_BYTES / 2)));
    doubles sum = {0};
    int64_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        doubles x = read_doubles(row, ELEMENT, i) * factor - load_doubles(center + i);
        halves narrowed = __builtin_convertvector(x, halves);
        memcpy(out + i, &narrowed, sizeof narrowed);
        sum += x * x;
    }
    double rest = 0;
    for (; i < count; i++) {
        double x = read_value(row, ELEMENT, i) * factor - center[i];
        out[i] = (float)x;
        rest += x * x;
    }
    return rest + sum_doubles(sum);
}

static void STORED(widen)(const void *row, double factor, int64_t count, double *out)
{
    int64_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES)
        store_doubles(out + i, read_doubles(row, ELEMENT, i) * factor);
    for (; i < count; i++)
        out[i] = read_value(row, ELEMENT, i) * factor;
}
