/* .npy, Matrix Market and LIBSVM. */
#include <stdio.h>

#include "reading.h"

static const char *read_npy(const char *command, int version, const char *type, const char *shape,
                            bool fortran, const void *values, size_t size)
{
    enum { HEADER = 128 };
    char *file = test_array((int64_t)(HEADER + size), 1);
    int start = version == 1 ? 10 : 12;
    snprintf(file, HEADER, "\x93NUMPY%c%c%c", version, 0, HEADER - start);
    const char *header = printed("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", type,
                                 fortran ? "True" : "False", shape);
    snprintf(file + start, HEADER + 1 - (size_t)start, "%-*s\n", HEADER - start - 1, header);
    memcpy(file + HEADER, values, size);
    return read_path(printed("%s%s", temporary_file(file, HEADER + size), command));
}

#define NPY(command, type, shape, bytes) \
    read_npy(command, 1, type, shape, false, bytes, sizeof(bytes) - 1)

TEST(every_dtype_is_read_in_either_byte_order)
{
    static const struct {
        const char *type, *little, *value;
    } cases[] = {
        {"f2", "\x00\xbe", "-1.5"},
        {"f2", "\x01\x00", "5.96046447754e-08"},
        {"V2", "\xc0\xbf", "-1.5"},
        {"f4", "\x00\x00\xc0\xbf", "-1.5"},
        {"f8", "\0\0\0\0\0\0\xf8\xbf", "-1.5"},
        {"i1", "\xfe", "-2"},
        {"i2", "\x00\xff", "-256"},
        {"i4", "\x00\xff\xff\xff", "-256"},
        {"i8", "\x00\xff\xff\xff\xff\xff\xff\xff", "-256"},
        {"u1", "\xfe", "254"},
        {"u2", "\x00\xff", "65280"},
        {"u4", "\x01\x00\x00\xff", "4278190081"},
        {"u8", "\0\0\0\0\0\0\0\x80", "9.22337203685e+18"},
        {"b1", "\x01", "1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        size_t size = (size_t)(cases[i].type[1] - '0');
        char big[8];
        if (size > sizeof big)
            abort();
        for (size_t k = 0; k < size; k++)
            big[k] = cases[i].little[size - 1 - k];
        int version = 1 + (int)i % 3;
        assert_string_equal(read_npy("", version, printed("<%s", cases[i].type), "1,", false,
                                     cases[i].little, size),
                            cases[i].value);
        assert_string_equal(
            read_npy("", version, printed(">%s", cases[i].type), "1, 1", false, big, size),
            cases[i].value);
    }
}

TEST(arrays_have_any_order_and_shape)
{
    const float values[] = {1, 2, 3, 4, NAN, 6};
    assert_string_equal(read_npy("", 1, "=f4", "2, 3", false, values, 24), "1 2 3; 4 nan 6");
    assert_int_equal(spectral_matrix_type(last->matrix), SPECTRAL_FLOAT32);
    assert_string_equal(read_npy("", 1, "=f4", "2, 2", true, values, 16), "1 3; 2 4");
    assert_string_equal(read_npy(" --transpose", 1, "=f4", "2, 2", true, values, 16), "1 2; 3 4");
    assert_string_equal(read_npy(" --transpose", 1, "=f4", "4, 1", false, values, 16), "1 2 3 4");
    assert_string_equal(read_npy("", 1, "=f4", "1, 2, 2", false, values, 16), "1 2 3 4");
    assert_string_equal(read_npy(" --truth 3 --id 1", 1, "=f4", "2, 3", false, values, 24),
                        "1: 2 [3]; 4: nan [6]");
    assert_string_equal(NPY("", "|u1", "3, 3", "\5\1\2\1\5\3\2\3\5"), "5 1 2; 1 5 3; 2 3 5");
    assert_int_equal(last->kind, INPUT_MATRIX);
}

TEST(arrays_of_edges_number_their_vertices)
{
    const int32_t narrow[] = {0, 3, 3, 1}, negative[] = {0, 1, 2, -1};
    const int64_t wide[] = {0, 3, 3, 1};
    const double weighted[] = {0, 3, 0.5, 3, 1, 2};
    const char *wanted = "0; 1; 2; 3 | 0-3 3-1";
    assert_string_equal(read_npy(" --as edges", 1, "=i4", "2, 2", false, narrow, 16), wanted);
    assert_null(last->ids);
    assert_string_equal(read_npy(" --as edges", 1, "=i8", "2, 2", false, wide, 32), wanted);
    assert_string_equal(NPY(" --as edges", "|u1", "2, 2", "\0\3\3\1"), wanted);
    assert_string_equal(read_npy(" --as edges", 1, "=f8", "2, 3", false, weighted, 48),
                        "0; 1; 2; 3 | 0-3=0.5 3-1=2");
    assert_string_equal(
        NPY(printed(" --vertices %s", temporary_file("2\n", 2)), "|u1", "1, 2", "\0\1"),
        "0; 1; 2 | 0-1");
    assert_holds(read_npy(" --as edges", 1, "=i4", "2, 2", false, negative, 16),
                 "row 1, column 2 is -1");
    assert_holds(read_npy("", 1, "=i4", "2, 2", false, narrow, 16), "--as edges or --as points");
}

TEST(an_array_may_hold_an_edge_a_column)
{
    enum { VERTICES = 40, EDGES = 2 * VERTICES };
    int64_t ends[2][EDGES];
    double weighted[EDGES][3];
    for (int e = 0; e < EDGES; e++) {
        ends[0][e] = e / 2;
        ends[1][e] = (e / 2 + 1 + e % 2) % VERTICES;
        weighted[e][0] = (double)ends[0][e];
        weighted[e][1] = (double)ends[1][e];
        weighted[e][2] = 0.5;
    }
    assert_holds(read_npy("", 1, "=i8", "2, 80", false, ends, sizeof ends), "39 | 0-1 0-2 1-2 1-3");
    assert_holds(read_npy("", 1, "=f8", "80, 3", false, weighted, sizeof weighted),
                 "39 | 0-1=0.5 0-2=0.5");
    assert_holds(read_npy("", 1, "=f8", "3, 80", true, weighted, sizeof weighted),
                 "39 | 0-1=0.5 0-2=0.5");
    assert_holds(NPY("", "|u1", "2, 5", "\0\0\1\1\2\1\2\2\3\3"), "--as edges or --as points");
    assert_string_equal(NPY(" --as edges", "|u1", "2, 5", "\0\0\1\1\2\1\2\2\3\3"),
                        "0; 1; 2; 3 | 0-1 0-2 1-2 1-3 2-3");
}

TEST(bad_arrays_are_refused)
{
    const double infinite[] = {1, INFINITY};
    assert_holds(read_npy("", 1, "=f8", "2,", false, infinite, 16), "row 1");
    assert_holds(NPY("", "<f8", "2, 2", "12345678"), "cut short: it has 1 of its 4 values");
    assert_holds(NPY("", "|u1", "1,", "1\x93NUMPY\1\0 and the rest"), "several arrays");
    assert_holds(NPY("", "<c8", "1,", "12345678"), "dtype is \"<c8\"");
    assert_holds(NPY("", "<d", "1,", "12345678"), "only the codes f2 to f8");
    assert_holds(read_npy("", 1, "|u1", "1, 2, 2", true, "1234", 4), "3 axes in Fortran order");
    assert_holds(NPY("", "<U1", "1,", "1234"), "dtype");
    assert_holds(NPY("", "<f8", "0, 2", ""), "no rows");
    assert_holds(NPY("", "<f8", "2, 2000000000, 2000000000", ""), "limit");
    assert_holds(NPY("", "<f8", "-1,", ""), "damaged");
    assert_holds(NPY(" --as text", "<f8", "1,", "12345678"), "cannot be read as text");
    assert_holds(read_npy("", 4, "<f8", "1,", false, infinite, 8), "version 4");
}

#define MARKET(kind) "%%MatrixMarket matrix " kind "\n% a remark\n\n"

TEST(matrix_market_is_read_in_every_variant)
{
    assert_reads("a", MARKET("coordinate real general") "2 3 3\n2 3 1.5\n1 1 2\n1 1 1\n",
                 "3 0 0; 0 0 1.5");
    assert_int_equal(last->kind, INPUT_POINTS);
    assert_true(spectral_matrix_is_sparse(last->matrix));
    assert_reads("a --transpose", MARKET("coordinate integer general") "1 2 1\n1 2 7\n", "0; 7");
    assert_reads("a", MARKET("coordinate pattern symmetric") "2 2 2\n2 1\n2 2\n", "1: 0 1; 2: 1 1");
    assert_int_equal(last->kind, INPUT_MATRIX);
    assert_reads("a", MARKET("coordinate real skew-symmetric") "2 2 1\n2 1 4\n", "1: 0 -4; 2: 4 0");
    assert_reads("a", MARKET("coordinate complex hermitian") "2 2 1\n2 1 4 0\n", "1: 0 4; 2: 4 0");
    assert_reads("a", MARKET("array real general") "2 3\n1\n2\n3\n4\n5\n6\n", "1 3 5; 2 4 6");
    assert_reads("a", MARKET("ARRAY Real Symmetric") "2 2\r\n1\r\n2\r\n3\r\n", "1 2; 2 3");
    assert_reads("a", MARKET("array real skew-symmetric") "3 3\n1\n2\n3\n",
                 "0 -1 -2; 1 0 -3; 2 3 0");
    assert_reads("a --transpose", MARKET("coordinate real skew-symmetric") "2 2 1\n +2\t1.0e0  4\n",
                 "0 4; -4 0");
    assert_reads("a --as edges", MARKET("coordinate pattern symmetric") "2 2 1\n2 1\n",
                 "1; 2 | 2-1 1-2");
    assert_reads("a --as edges", MARKET("coordinate real general") "3 3 1\n1 2 5\n",
                 "1; 2; 3 | 1-2=5");
    preset.kind = INPUT_RATINGS;
    assert_reads("a", MARKET("coordinate real general") "2 3 1\n2 3 0\n", "[2][3] 0");
}

TEST(a_large_symmetric_matrix_is_the_same_on_any_threads)
{
    enum { SIDE = 50000, STEPS = 4, SIZE = SIDE * STEPS * 24 };
    char *text = test_array(SIZE, 1), *end = text;
    end +=
        sprintf(end, "%s%d %d %d\n", MARKET("coordinate real symmetric"), SIDE, SIDE, SIDE * STEPS);
    for (int i = 0; i < SIDE; i++)
        for (int step = 0; step < STEPS; step++)
            end += sprintf(end, "%d %d %d\n", i + 1, (i + 7001 * step) % SIDE + 1, i + step);
    for (int threads = 1; threads <= 4; threads *= 4) {
        assert_ok(spectral_context_set_threads(ctx, threads));
        read_bytes("a", text, (size_t)(end - text));
        assert_int_equal(spectral_matrix_entries(last->matrix), SIDE * (2 * STEPS - 1));
        for (int i = 0; i < SIDE; i++)
            for (int step = 0; step < STEPS; step++)
                assert_near(spectral_matrix_at(last->matrix, (i + 7001 * step) % SIDE, i), i + step,
                            0);
    }
}

TEST(bad_matrix_market_is_refused)
{
    assert_refused("a", MARKET("coordinate real general") "2 2 2\n1 1 1\n", "promises 2 entries");
    assert_refused("a", MARKET("coordinate real general") "2 2 1\n0 1 1\n",
                   "line 5: the row should be");
    assert_refused("a", MARKET("coordinate pattern general") "2 2 1\n1 4294967297\n",
                   "the column should be");
    assert_refused("a", MARKET("coordinate pattern general") "2 2 1\n1.5 1\n", "the row should be");
    assert_refused("a", MARKET("coordinate real general") "2 2 1\n1 1 inf\n", "line 5, column 3");
    assert_refused("a", MARKET("coordinate complex general") "2 2 1\n1 1 1 2\n", "not a real");
    assert_refused("a", MARKET("coordinate real symmetric") "2 3 0\n", "square");
    assert_refused("a", MARKET("coordinate real general") "2 2\n", "line 4 should give");
    assert_refused("a", MARKET("array pattern general") "1 1\n", "line 1");
    assert_refused("a", MARKET("array real general") "2000000000 2000000000\n1\n", "promises");
}

TEST(libsvm_rows_are_sparse)
{
    const char *file = "# a remark\n+1 qid:4 3:0.5 1:2\n-1\n1 2:-1 # another\n";
    assert_reads("a.txt --truth label", file, "2 0 0.5 [1]; 0 0 0 [-1]; 0 -1 0 [1]");
    assert_reads("a.txt", "1 0:5 1:6\n", "5 6");
    preset.features = spectral_matrix_column_names(last->matrix);
    assert_reads("a.txt", "1 1:6\n", "0 6");
    preset.feature_count = 3;
    assert_reads("a.txt", "1 1:6 9:1\n", "6 0 0");
    assert_holds(last_remarks(), "dropped 1 value");
    assert_reads("a.txt --truth label", "1,3 1:6\n2 2:1\n", "6 0 [1,3]; 0 1 [2]");
    assert_reads("a.csv", "1.5,2,2024-01-05 12:30\n2.5,4,2024-01-06 13:10\n",
                 "1.5 2 19727.5208333; 2.5 4 19728.5486111");
    assert_refused("a.txt", "1 1:6\n2 1:x\n", "line 2: \"1:x\"");
    assert_refused("a.txt", "1 1:6\n\n2 1:3 1:5\n", "line 3 has the index 1 more than once");
    assert_refused("a.txt", "1\n1 2:1 1:6\n2 7:1 1:3 7:5\n", "line 3 has the index 7");
    assert_refused("a.txt --label kind", file, "only \"label\"");
}

TEST(a_long_libsvm_file_is_read_in_parts)
{
    enum { ROWS = 60000, WIDTH = 5 };
    char *text = test_array(ROWS, 64), *end = text;
    for (int row = 0; row < ROWS; row++) {
        end += sprintf(end, "1 qid:7");
        for (int column = 0; column < row % (WIDTH + 1); column++)
            end += sprintf(end, " %d:%d", column + 1, row);
        end += sprintf(end, " # 9:9\n");
    }
    assert_ok(spectral_context_set_threads(ctx, 3));
    read_bytes("a.svm", text, (size_t)(end - text));
    assert_int_equal(spectral_matrix_columns(last->matrix), WIDTH);
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < WIDTH; column++)
            assert_near(spectral_matrix_at(last->matrix, row, column),
                        column < row % (WIDTH + 1) ? row : 0, 0);
    *strstr(text, ":59999") = '=';
    strstr(text, ":30001")[2] = ':';
    assert_refused("a.svm", text, "line 30002: \"1:3:001\"");
}

TEST(a_precomputed_libsvm_kernel_is_a_matrix)
{
    const char *kernel = "1 0:1 1:4 2:0.5\n2 0:2 1:0.5 2:3\n";
    assert_reads("a.txt --truth label", kernel, "4 0.5 [1]; 0.5 3 [2]");
    assert_int_equal(last->kind, INPUT_MATRIX);
    assert_holds(last_remarks(), "index 0: left out");
    assert_reads("a.txt --as points", kernel, "4 0.5; 0.5 3");
    assert_int_equal(last->kind, INPUT_POINTS);
    assert_reads("a.txt", "1 0:1 1:4 3:5\n2 0:2 2:3\n", "4 0 5; 0 3 0");
    assert_reads("a.txt", "1 0:1 1:4\n2 0:2 2:3\n1\n", "1 4 0; 2 0 3; 0 0 0");
    assert_reads("a.txt", "1 0:1 1:4\n2 0:3 2:3\n", "1 4 0; 3 0 3");
    preset.features = spectral_matrix_column_names(last->matrix);
    assert_reads("a.txt", kernel, "1 4 0.5; 2 0.5 3");
}

TEST(libsvm_labels_are_numbers)
{
    assert_reads("a.txt --truth label", "-1 1:1\n-1.0 1:2\n-1e0 1:3\n0.5 1:4\n.50 1:5\n0\n-0\n",
                 "1 [-1]; 2 [-1]; 3 [-1]; 4 [0.5]; 5 [0.5]; 0 [0]; 0 [0]");
}

TEST(matrix_market_is_read_as_other_programs_write_it)
{
    assert_reads("a", MARKET("array real general") "3 1\n1.5D+00\n-.25d-1\n7\n", "1.5; -0.025; 7");
    assert_reads("a", MARKET("coordinate complex general") "1 2 1\n1 2 1D2 0.0D0\n", "0 100");
    assert_reads("a", MARKET("array real general") "% M\xfcller\n1 1\n% \xff\n3\n", "3");
}

TEST(a_bad_matrix_market_entry_is_named_by_its_line)
{
    static const char *const cases[][2] = {
        {"1 1 15%", "line 6, column 3: \"15%\" is not a finite number"},
        {"1 1 (1,5)", "line 6, column 3: \"(1,5)\" is not a finite number"},
        {"1 1 1D", "line 6, column 3: \"1D\" is not a finite number"},
        {"1 1 1D999", "line 6, column 3: \"1D999\" is not a finite number"},
        {"1 1 1,234", "line 6, column 3: \"1,234\" is not a finite number"},
        {"1 1\n1.5", "line 6 should be one entry of 3 numbers"},
        {"1 1 1 1", "line 6 should be one entry of 3 numbers"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *file =
            printed("%s%% \xfe\n2 2 1\n%s\n", MARKET("coordinate real general"), cases[i][0]);
        const char *result = read_bytes("a", file, strlen(file));
        assert_holds(result, cases[i][1]);
        assert_false(strstr(result, "--header") || strstr(result, "--separator"));
    }
}

SUITE(CASE(an_array_may_hold_an_edge_a_column), CASE(every_dtype_is_read_in_either_byte_order),
      CASE(arrays_have_any_order_and_shape), CASE(arrays_of_edges_number_their_vertices),
      CASE(bad_arrays_are_refused), CASE(matrix_market_is_read_in_every_variant),
      CASE(bad_matrix_market_is_refused), CASE(a_large_symmetric_matrix_is_the_same_on_any_threads),
      CASE(libsvm_rows_are_sparse), CASE(a_long_libsvm_file_is_read_in_parts),
      CASE(a_precomputed_libsvm_kernel_is_a_matrix), CASE(libsvm_labels_are_numbers),
      CASE(matrix_market_is_read_as_other_programs_write_it),
      CASE(a_bad_matrix_market_entry_is_named_by_its_line))
