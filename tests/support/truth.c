#include "support/support.h"

void dsyev_(const char *job, const char *triangle, const int *n, double *a, const int *lda,
            double *values, double *work, const int *work_size, int *info, size_t job_length,
            size_t triangle_length);

double *reference_eigenvalues(int64_t n, const double *symmetric)
{
    int order = (int)n;
    int work_size = 66 * order;
    int info = 0;
    double *values = test_array(n, sizeof *values);
    double *copy = memcpy(test_array(n * n, sizeof *copy), symmetric, sizeof *copy * n * n);
    double *work = test_array(work_size, sizeof *work);
    dsyev_("N", "L", &order, copy, &order, values, work, &work_size, &info, 1, 1);
    assert_int_equal(info, 0);
    return values;
}

/* The ordered pairs within each count. */
static double pairs(const double *counts, int64_t length)
{
    double sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += counts[i] * (counts[i] - 1);
    return sum;
}

double adjusted_rand(int64_t count, const int32_t *a, const int32_t *b)
{
    int64_t side = 1;
    for (int64_t i = 0; i < count; i++) {
        assert_true(a[i] >= 0 && b[i] >= 0);
        side = (int64_t)fmax((double)side, 1 + fmax(a[i], b[i]));
    }
    double *joint = test_array(side * side, sizeof *joint);
    double *in_a = test_array(side, sizeof *in_a);
    double *in_b = test_array(side, sizeof *in_b);
    for (int64_t i = 0; i < count; i++) {
        joint[a[i] * side + b[i]]++;
        in_a[a[i]]++;
        in_b[b[i]]++;
    }
    double both = pairs(joint, side * side);
    double most = (pairs(in_a, side) + pairs(in_b, side)) / 2;
    double chance = pairs(in_a, side) * pairs(in_b, side) / ((double)count * (double)(count - 1));
    return both == most ? 1 : (both - chance) / (most - chance);
}
