#include "kernels/reduction.h"
#include "kernels/transpose.h"

enum { LANES = DOUBLE_LANES, BAND_VECTORS = BAND / LANES, STRIP_VECTORS = STRIP / LANES };

/* All ones in the lanes from `first` on, for `first` in [0, LANES]. */
INLINE longs lanes_from(int64_t first)
{
    static const int64_t edge[16] = {0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1, -1, -1};
    longs mask;
    memcpy(&mask, edge + 8 - first, sizeof mask);
    return mask;
}

INLINE doubles keep(longs mask, doubles vector)
{
    return (doubles)(mask & (longs)vector);
}

/* With `pivot` less `image`, and the rest as it is, a vector x becomes the v for which
 * I - tau v vᵀ maps x to `image` times the pivot's unit vector. */
typedef struct reflection {
    double image;
    double tau;
} reflection;

INLINE reflection reflect_onto(double pivot, double rest_squared)
{
    if (rest_squared < NEGLIGIBLE * NEGLIGIBLE)
        return (reflection){pivot, 0};
    double image = -copysign(sqrt(pivot * pivot + rest_squared), pivot);
    return (reflection){image, 1 / (image * (image - pivot))};
}

static void copy_scaled(double *to, const double *from, int64_t count, double scale)
{
    for (int64_t i = 0; i < count; i++) {
        double value = from[i] * scale;
        to[i] = fabs(value) < NEGLIGIBLE ? 0 : value;
    }
}

/* The matrix still owes the update -v wᵀ - w vᵀ. One pass pays it and forms p = A u. */
typedef struct sweep_vectors {
    double *v;
    double *w;
    double *u;
    double *p;
} sweep_vectors;

INLINE void sweep_rows(double *staircase, int64_t row, sweep_vectors x)
{
    enum { ROWS = 4 };
    double *a = staircase + staircase_row(row);
    const int64_t length = row / 8 * 8 + 8;
    doubles v[ROWS], w[ROWS], u[ROWS], dots[ROWS];
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        v[i] = splat_doubles(x.v[row + i]);
        w[i] = splat_doubles(x.w[row + i]);
        u[i] = splat_doubles(x.u[row + i]);
        dots[i] = (doubles){0};
    }
    for (int64_t j = 0; j < length; j += LANES) {
        doubles v_j = load_doubles(x.v + j);
        doubles w_j = load_doubles(x.w + j);
        doubles u_j = load_doubles(x.u + j);
        doubles p_j = load_doubles(x.p + j);
        UNROLL
        for (int i = 0; i < ROWS; i++) {
            doubles entry = load_doubles(a + i * length + j) - v[i] * w_j - w[i] * v_j;
            store_doubles(a + i * length + j, entry);
            dots[i] += entry * u_j;
            p_j += entry * u[i];
        }
        /* The block on the diagonal is whole, so it does not also stand for its mirror image. */
        if (j < length - 8)
            store_doubles(x.p + j, p_j);
    }
    UNROLL
    for (int i = 0; i < ROWS; i++)
        x.p[row + i] = sum_doubles(dots[i]);
}

INLINE doubles keep_before(int64_t count, doubles vector)
{
    return keep(~lanes_from(CLAMP(count, 0, LANES)), vector);
}

/* Brings row k up to date, and replaces it, and u, by the reflector that clears it. */
INLINE void clear_row(double *row, int64_t k, sweep_vectors x, double *diagonal, double *image)
{
    const int64_t length = k / 8 * 8 + 8;
    const double v_k = x.v[k];
    const double w_k = x.w[k];
    double pivot = row[k - 1] - v_k * x.w[k - 1] - w_k * x.v[k - 1];
    *diagonal = row[k] - 2 * v_k * w_k;
    doubles squares = {0};
    for (int64_t j = 0; j < length; j += LANES) {
        doubles v_j = keep_before(k - j, load_doubles(x.v + j));
        doubles w_j = keep_before(k - j, load_doubles(x.w + j));
        doubles rest = keep_before(k - 1 - j, load_doubles(row + j) - v_k * w_j - w_k * v_j);
        store_doubles(x.v + j, v_j);
        store_doubles(x.w + j, w_j);
        store_doubles(row + j, rest);
        squares += rest * rest;
    }
    reflection mirror = reflect_onto(pivot, sum_doubles(squares));
    double scale = sqrt(mirror.tau);
    *image = mirror.image;
    row[k - 1] = pivot - mirror.image;
    for (int64_t j = 0; j < length; j += LANES) {
        doubles u_j = scale * load_doubles(row + j);
        store_doubles(row + j, u_j);
        store_doubles(x.u + j, u_j);
    }
}

static void reduce_staircase(double *staircase, int64_t n, double *diagonal, double *subdiagonal,
                             double *work)
{
    const int64_t padded = round_up(n, 8);
    memset(work, 0, (size_t)(4 * padded) * sizeof *work);
    sweep_vectors x = {work, work + padded, work + 2 * padded, work + 3 * padded};
    for (int64_t k = n - 1; k > 0; k--) {
        clear_row(staircase + staircase_row(k), k, x, &diagonal[k], &subdiagonal[k - 1]);
        for (int64_t row = 0; row < k; row += 4)
            sweep_rows(staircase, row, x);
        doubles dot = {0};
        for (int64_t j = 0; j < k; j += LANES)
            dot += load_doubles(x.u + j) * load_doubles(x.p + j);
        double half = sum_doubles(dot) / 2;
        for (int64_t j = 0; j < k; j += LANES)
            store_doubles(x.w + j, load_doubles(x.p + j) - half * load_doubles(x.u + j));
        SWAP(x.u, x.v);
    }
    diagonal[0] = staircase[0];
}

static void transpose_tile(double *to, const double *from)
{
    for (int row = 0; row < BAND; row += LANES) {
        for (int column = 0; column <= row; column += LANES) {
            doubles below[LANES], above[LANES];
            UNROLL
            for (int i = 0; i < LANES; i++) {
                below[i] = load_doubles(from + (row + i) * BAND + column);
                above[i] = load_doubles(from + (column + i) * BAND + row);
            }
            transpose_doubles(below);
            transpose_doubles(above);
            UNROLL
            for (int i = 0; i < LANES; i++) {
                store_doubles(to + (row + i) * BAND + column, above[i]);
                store_doubles(to + (column + i) * BAND + row, below[i]);
            }
        }
    }
}

/* Takes from the rows up to `pivot` their entry in column + 1 times `shares`, and finds the dot
 * products of `column` with all columns over the rows before `pivot`. */
static void sweep_panel(double *panel, int64_t pivot, int column, const double *shares,
                        double *dots)
{
    doubles share[BAND_VECTORS], dot[BAND_VECTORS];
    UNROLL
    for (int j = 0; j < BAND_VECTORS; j++) {
        share[j] = load_doubles(shares + j * LANES);
        dot[j] = (doubles){0};
    }
    const int done = MIN(column + 1, BAND - 1);
    const double own_share = shares[column];
    for (int64_t i = 0; i <= pivot; i++) {
        double *row = panel + i * BAND;
        double factor = row[done];
        double entry = i < pivot ? row[column] - factor * own_share : 0;
        UNROLL
        for (int j = 0; j < BAND_VECTORS; j++) {
            doubles part = load_doubles(row + j * LANES) - factor * share[j];
            store_doubles(row + j * LANES, part);
            dot[j] += entry * part;
        }
    }
    UNROLL
    for (int j = 0; j < BAND_VECTORS; j++)
        store_doubles(dots + j * LANES, dot[j]);
}

static void factor_panel(double *panel, int64_t rows, double *restrict lower,
                         double *restrict mixer)
{
    _Alignas(64) double shares[BAND] = {0};
    _Alignas(64) double dots[BAND];
    for (int column = BAND - 1; column >= 0; column--) {
        double *row = panel + (rows - BAND + column) * BAND;
        sweep_panel(panel, rows - BAND + column, column, shares, dots);
        reflection mirror = reflect_onto(row[column], dots[column]);
        double pivot = row[column] - mirror.image;
        /* Left of the column these products update the panel; right of it they make up T. */
        for (int j = 0; j < BAND; j++) {
            dots[j] = mirror.tau * (dots[j] + pivot * row[j]);
            shares[j] = j < column ? dots[j] : 0;
            lower[column * BAND + j] = j < column ? row[j] - pivot * dots[j] : 0;
            row[j] = j < column ? 0 : row[j];
        }
        lower[column * BAND + column] = mirror.image;
        row[column] = pivot;

        _Alignas(64) double mix[BAND] = {0};
        for (int i = column + 1; i < BAND; i++)
            for (int j = 0; j < BAND; j++)
                mix[j] -= dots[i] * mixer[i * BAND + j];
        mix[column] = mirror.tau;
        memcpy(mixer + column * BAND, mix, sizeof mix);
    }
}

/* Turns x into the reflector that clears it, and writes the cleared column. */
INLINE void clear_vectors(doubles x[BAND_VECTORS], double *column)
{
    const longs rest = lanes_from(1);
    double pivot = x[0][0];
    doubles squares = keep(rest, x[0] * x[0]);
    UNROLL
    for (int i = 1; i < BAND_VECTORS; i++)
        squares += x[i] * x[i];
    reflection mirror = reflect_onto(pivot, sum_doubles(squares));
    doubles image = keep(~rest, splat_doubles(mirror.image));
    double scale = sqrt(mirror.tau);
    x[0] -= image;
    UNROLL
    for (int i = 0; i < BAND_VECTORS; i++) {
        x[i] *= scale;
        store_doubles(column + i * LANES, i == 0 ? image : (doubles){0});
    }
}

static void clear_column(double *column, double *reflector)
{
    doubles x[BAND_VECTORS];
    memcpy(x, column, sizeof x);
    clear_vectors(x, column);
    memcpy(reflector, x, sizeof x);
}

/* H D H for the lower triangle D at `corner`. Its vectors reach over the diagonal into room that
 * holds nothing. */
INLINE void reflect_corner(double *corner, const double *reflector)
{
    doubles v[BAND_VECTORS], w[BAND_VECTORS] = {0};
    memcpy(v, reflector, sizeof v);
    UNROLL
    for (int first = 0; first < BAND_VECTORS; first++) {
        doubles dots[LANES];
        doubles on_diagonal = {0};
        UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            const double *column = corner + (first * LANES + lane) * BAND_STRIDE;
            double v_j = reflector[first * LANES + lane];
            doubles top = load_doubles(column + first * LANES);
            on_diagonal += keep(lanes_from(lane), top) * v_j;
            dots[lane] = keep(lanes_from(lane + 1), top) * v[first];
            UNROLL
            for (int i = 0; i < BAND_VECTORS; i++) {
                if (i <= first)
                    continue;
                doubles part = load_doubles(column + i * LANES);
                w[i] += part * v_j;
                dots[lane] += part * v[i];
            }
        }
        w[first] += on_diagonal + sum_each_doubles(dots);
    }
    doubles dot = {0};
    UNROLL
    for (int i = 0; i < BAND_VECTORS; i++)
        dot += v[i] * w[i];
    double half = sum_doubles(dot) / 2;
    _Alignas(64) double w_entries[BAND];
    UNROLL
    for (int i = 0; i < BAND_VECTORS; i++) {
        w[i] -= half * v[i];
        store_doubles(w_entries + i * LANES, w[i]);
    }
    UNROLL
    for (int first = 0; first < BAND_VECTORS; first++) {
        for (int j = first * LANES; j < (first + 1) * LANES; j++) {
            double v_j = reflector[j];
            double w_j = w_entries[j];
            UNROLL
            for (int i = 0; i < BAND_VECTORS; i++) {
                if (i < first)
                    continue;
                double *part = corner + j * BAND_STRIDE + i * LANES;
                store_doubles(part, load_doubles(part) - v[i] * w_j - w[i] * v_j);
            }
        }
    }
}

static void chase_bulge(double *corner, const double *reflector, double *next)
{
    double *bulge = corner + BAND;
    doubles w[BAND_VECTORS] = {0}, u[BAND_VECTORS];
    for (int j = 0; j < BAND; j++) {
        UNROLL
        for (int i = 0; i < BAND_VECTORS; i++)
            w[i] += load_doubles(bulge + j * BAND_STRIDE + i * LANES) * reflector[j];
    }
    UNROLL
    for (int i = 0; i < BAND_VECTORS; i++)
        u[i] = load_doubles(bulge + i * LANES) - w[i] * reflector[0];
    clear_vectors(u, bulge);
    reflect_corner(corner, reflector);

    for (int j = 1; j < BAND; j++) {
        double *column = bulge + j * BAND_STRIDE;
        doubles part[BAND_VECTORS], dot = {0};
        UNROLL
        for (int i = 0; i < BAND_VECTORS; i++) {
            part[i] = load_doubles(column + i * LANES) - w[i] * reflector[j];
            dot += part[i] * u[i];
        }
        double share = sum_doubles(dot);
        UNROLL
        for (int i = 0; i < BAND_VECTORS; i++)
            store_doubles(column + i * LANES, part[i] - share * u[i]);
    }
    memcpy(next, u, sizeof u);
}

static void reflect_strip(double *strip, const double *reflector, int64_t rows)
{
    enum { CHAINS = 8 / STRIP_VECTORS };
    doubles dots[CHAINS][STRIP_VECTORS] = {0};
    for (int64_t row = 0; row < rows; row += CHAINS) {
        UNROLL
        for (int i = 0; i < CHAINS; i++) {
            UNROLL
            for (int j = 0; j < STRIP_VECTORS; j++)
                dots[i][j] +=
                    reflector[row + i] * load_doubles(strip + (row + i) * STRIP + j * LANES);
        }
    }
    UNROLL
    for (int i = 1; i < CHAINS; i++) {
        UNROLL
        for (int j = 0; j < STRIP_VECTORS; j++)
            dots[0][j] += dots[i][j];
    }
    for (int64_t row = 0; row < rows; row++) {
        double factor = reflector[row];
        UNROLL
        for (int j = 0; j < STRIP_VECTORS; j++) {
            double *part = strip + row * STRIP + j * LANES;
            store_doubles(part, load_doubles(part) - factor * dots[0][j]);
        }
    }
}

KERNEL_TABLE(reduction_kernels) = {copy_scaled,  reduce_staircase, transpose_tile, factor_panel,
                                   clear_column, chase_bulge,      reflect_strip};
