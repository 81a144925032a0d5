/* What every suite uses: a context that is checked for leaks, assertions, and seeded data. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <spectral/spectral.h>

/* Fresh for each test. The test fails if the library holds any memory after it. The environment's
 * SPECTRAL_TEST_VECTOR_PATH (0, 1 or 2) caps its vector path. */
extern spectral_context *ctx;
extern spectral_options *options;

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_setup_teardown(name, open_fixture, close_fixture)
#define SUITE(...)                                        \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }
int open_fixture(void **state);
int close_fixture(void **state);

#define assert_ok(call) check_status(call, SPECTRAL_OK, "", __FILE__, __LINE__)
/* The call fails with this status, and the message holds these words. */
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define assert_near(value, wanted, tolerance) \
    check_range(value, (wanted) - (tolerance), (wanted) + (tolerance), __FILE__, __LINE__)
#define assert_at_least(value, least) check_range(value, least, INFINITY, __FILE__, __LINE__)
#define assert_at_most(value, most) check_range(value, -INFINITY, most, __FILE__, __LINE__)
void check_status(spectral_status status, spectral_status wanted, const char *words,
                  const char *file, int line);
void check_range(double value, double least, double most, const char *file, int line);

/* Whether any warning of this test held these words. */
bool warned(const char *words);
/* The text of the last call's note with this name; empty if there is none. */
const char *noted(const char *name);

/* Sets options from "name=value name=value". */
void set_options(const char *settings);

/* Zeroed memory that is freed after the test. */
void *test_array(int64_t count, size_t size);
/* Frees a handle after the test, and returns it: keep(graph, spectral_graph_free). */
#define keep(handle, free_handle) keep_until_close(handle, (void (*)(void))(free_handle))
void *keep_until_close(void *handle, void (*free_handle)(void));

/* Runs `job` with its first allocation failing, then its second, and so on until it succeeds. Each
 * run must end in SPECTRAL_ERR_MEMORY with a message, and free all that it made. */
void fail_each_allocation(spectral_status (*job)(void *user), void *user);

/* Seeded data, the same in every run. Matrices are freed after the test. */
void seed_random(uint64_t seed);
double uniform(void);
double normal(void);
spectral_matrix *dense_matrix(int64_t rows, int64_t columns, const double *values);
spectral_matrix *float_matrix(int64_t rows, int64_t columns, const double *values);
spectral_matrix *sparse_matrix(int64_t rows, int64_t columns, const double *dense_values);
/* Point i belongs to group i % groups. Unit blobs have centres at least `gap` apart. */
double *make_blobs(int64_t count, int64_t dimensions, int64_t groups, double gap);
double *make_moons(int64_t count, double noise);
int32_t *cyclic_labels(int64_t count, int64_t groups);

/* Reference implementations, which share no code with the library. */
double adjusted_rand(int64_t count, const int32_t *a, const int32_t *b);
/* Ascending, by LAPACK's dsyev. */
double *reference_eigenvalues(int64_t n, const double *symmetric);

#endif
