/* Files, pipes, gzip, encodings, threads and limits. */
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "reading.h"

/* Each call adds one gzip member to the file. */
static void append_gzip(const char *path, const char *bytes, size_t size)
{
    gzFile file = gzopen(path, "ab1");
    assert_int_equal(gzwrite(file, bytes, (unsigned)size), size);
    gzclose(file);
}

TEST(gzip_is_unpacked_whole_or_refused)
{
    const char *path = temporary_file("", 0);
    append_gzip(path, "x,y\n1,", 6);
    append_gzip(path, "2\n3,4\n", 6);
    assert_string_equal(read_path(path), "1 2; 3 4");
    append_gzip(path, "", 0);
    append_gzip(path, "5,6\n", 4);
    assert_int_equal(truncate(path, 512), 0); /* pads it with zeros, as tapes do */
    assert_string_equal(read_path(path), "1 2; 3 4; 5 6");
    assert_int_equal(truncate(path, 45), 0);
    assert_holds(read_path(path), "cut short");
    assert_refused("a.gz", "\x1f\x8b no gzip at all", "damaged");
}

TEST(gzip_is_refused_wherever_it_is_cut_or_its_content_is_changed)
{
    enum { CONTENT_FROM = 31 };
    char text[] = "x,y\n1,2\n3,4\n", packed[200];
    gz_header fields = {.extra = (Bytef *)"BC\2\0ab",
                        .extra_len = 6,
                        .name = (Bytef *)"a.csv",
                        .comment = (Bytef *)"note",
                        .hcrc = 1};
    z_stream z = {.next_in = (Bytef *)text,
                  .avail_in = sizeof text - 1,
                  .next_out = (Bytef *)packed,
                  .avail_out = sizeof packed};
    assert_int_equal(deflateInit2(&z, 6, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflateSetHeader(&z, &fields), Z_OK);
    assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    deflateEnd(&z);
    assert_string_equal(read_bytes("a", packed, z.total_out), "1 2; 3 4");
    for (size_t size = 2; size < z.total_out; size++)
        assert_holds(read_bytes("a", packed, size), "cut short");
    for (size_t at = CONTENT_FROM; at < z.total_out; at++) {
        packed[at] ^= 1;
        assert_holds(read_bytes("a", packed, z.total_out), "the gzip data is");
        packed[at] ^= 1;
    }
}

TEST(a_dash_is_standard_input)
{
    int ends[2], saved = dup(STDIN_FILENO);
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "x,y\n1,2\n", 8), 8);
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    assert_string_equal(read_path("-"), "1 2");
    assert_string_equal(last->name, "standard input");
    dup2(saved, STDIN_FILENO);
    close(saved);
    close(ends[0]);
}

TEST(a_file_may_end_with_its_page)
{
    size_t size = 1 << 16; /* a whole number of pages everywhere */
    char *text = memset(test_array((int64_t)size, 1), ' ', size);
    text[size - 1] = '7';
    assert_string_equal(read_path(temporary_file(text, size)), "7");
}

TEST(other_files_are_refused_with_the_reason)
{
    assert_holds(read_path(TESTS_DIR "/none.csv"), "none.csv: No such file");
    assert_holds(read_path(TESTS_DIR), "Is a directory");
    assert_refused("a.xlsx", "PK\3\4....", "save it as CSV");
    assert_refused("a.txt", "{\"x\": 1}\n", "JSON");
}

TEST(text_is_utf8_unless_a_flag_says_otherwise)
{
    const char utf16[] = "\xff\xfe"
                         "a\0 \0\xe9\0\r\0\n\0";
    assert_refused("a.txt", "one\ncaf\xe9\n", "line 2 is not UTF-8");
    assert_reads("a.txt --encoding windows-1252", "one\ncaf\xe9 \x80\n", "one; caf\u00e9 \u20ac");
    assert_holds(read_bytes("a.txt", utf16, sizeof utf16 - 1), "--encoding utf-16");
    assert_string_equal(read_bytes("a.txt --as text --encoding utf-16", utf16, sizeof utf16 - 1),
                        "a \u00e9");
    assert_reads("a.txt --as text --encoding windows-1258", "xin chao", "xin chao");
#ifdef __GLIBC__
    assert_reads("a.txt --as text --encoding tscii", "\x82\x82",
                 "\u0bb8\u0bcd\u0bb0\u0bc0\u0bb8\u0bcd\u0bb0\u0bc0");
#endif
    assert_refused("a.txt --encoding ascii", "a\n\xe9\n", "line 2 is not valid ascii");
    assert_refused("a.txt --encoding klingon", "a\n", "unknown");
}

static void plant(char *text, size_t size, int at, const char *bytes)
{
    memset(text, 'a', size);
    *stpcpy(text + at, bytes) = 'a';
}

TEST(bad_utf8_is_found_wherever_it_lies)
{
    static const char *const faults[] = {
        "\x80", "\xc0\xaf", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82", "\xff"};
    enum { SIZE = 9000 };
    char *text = test_array(SIZE, 1);
    for (int at = 4090; at < 4110; at++) {
        for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
            plant(text, SIZE, at, faults[i]);
            assert_holds(read_bytes("a.txt", text, SIZE), "not UTF-8");
        }
        plant(text, SIZE, at, "\U0001f600");
        read_bytes("a.txt", text, SIZE);
        assert_non_null(last);
    }
}

TEST(limits_are_refused_by_name)
{
    enum { LONG_LINE = 66 << 20, WIDE = 2100000 };
    char *text = memset(test_array(LONG_LINE, 1), '1', LONG_LINE);
    assert_holds(read_bytes("a.csv", text, LONG_LINE), "line 1 is longer than the limit of 64 MiB");
    const char *path = temporary_file("", 0);
    append_gzip(path, text, LONG_LINE);
    assert_holds(read_path(path), "longer than the limit");
    for (int i = 1; i < WIDE; i += 2)
        text[i] = ',';
    assert_holds(read_bytes("a.csv", text, WIDE), "limit of 1000000 columns");
    preset.memory_limit = 1 << 20;
    assert_refused("a", "%%MatrixMarket matrix coordinate real general\n2000000000 5 0\n",
                   "memory");
    assert_ok(spectral_context_set_memory_limit(ctx, 1 << 20));
    assert_holds(read_bytes("a.csv", text, WIDE), "past the memory that is free or allowed");
    assert_ok(spectral_context_set_memory_limit(ctx, 0));
}

/* Whatever the limit, the file is read rightly or refused, and nothing is left behind. */
TEST(memory_can_run_out_at_any_point)
{
    const char *table = "id,x,c,t\n\"a\",1%,k,p\nb,,k,q\nc,3%,K,p\nd,4%,m,p\n";
    for (int64_t limit = 1;; limit += 16) {
        preset.memory_limit = limit;
        const char *result = read_bytes("a.csv --id id --truth t", table, strlen(table));
        if (last) {
            assert_holds(result, "a: 0.01 1 0 [p]; b: nan 1 0 [q]");
            break;
        }
        assert_holds(result, "memory");
    }
}

TEST(large_files_are_read_alike_on_any_threads)
{
    enum { ROWS = 400000 };
    char *text = test_array(ROWS, 32);
    size_t size = 0;
    for (int i = 0; i < ROWS; i++)
        size += (size_t)sprintf(text + size, "v%d,vertex-no-%d,%d%s\n", i / 2, i % 1000, i,
                                i == ROWS - 5 ? "$" : ".5");
    for (int threads = 1; threads <= 4; threads *= 2) {
        assert_ok(spectral_context_set_threads(ctx, threads));
        read_bytes("a.edges", text, size);
        assert_int_equal(last->rows, ROWS / 2 + 1000);
        const int32_t *ends = last->edges.ends;
        for (int i = 0; i < ROWS; i += 997) {
            assert_string_equal(spectral_texts_at(last->ids, ends[2 * i]), printed("v%d", i / 2));
            assert_near(last->edges.weights[i], i + 0.5, 0);
        }
        assert_near(last->edges.weights[ROWS - 5], ROWS - 5, 0);
        assert_holds(read_bytes("a.edges", text, size - 12), "line 400000 has 2 cells");
    }
}

TEST(quotes_come_off_alike_with_and_without_a_line_break_in_them)
{
    enum { ROWS = 60000 };
    char *text = test_array(ROWS, 48);
    for (int broken = 0; broken < 2; broken++) {
        char *end = stpcpy(text, "\"name\",x,y\n");
        for (int i = 0; i < ROWS; i++)
            end += sprintf(end, "\"a,%s\"\"%d\"\"\",%d.5,0\r\n", broken && i == 50000 ? "\n" : "",
                           i, i);
        read_bytes("a.csv --id name", text, (size_t)(end - text));
        assert_int_equal(last->rows, ROWS);
        for (int i = 0; i < ROWS; i += 250) {
            assert_string_equal(spectral_texts_at(last->ids, i),
                                printed("a,%s\"%d\"", broken && i == 50000 ? "\n" : "", i));
            assert_near(spectral_matrix_at(last->matrix, i, 0), i + 0.5, 0);
        }
    }
}

TEST(only_padding_or_a_sound_member_may_follow_a_gzip_member)
{
    static const struct {
        const char *tail, *result;
    } cases[] = {
        {" \t\r\n", "1 2"},
        {"\x1f", "cut short"},
        {"\x1f\x8b", "cut short"},
        {"\n\x1f", "other bytes follow the gzip data"},
        {"\1", "other bytes follow the gzip data"},
        {"more than a header of words", "other bytes follow the gzip data"},
    };
    const char *path = temporary_file("", 0);
    append_gzip(path, "x,y\n1,2\n", 8);
    char packed[200];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(packed, 1, sizeof packed / 2, file);
    fclose(file);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *end = stpcpy(packed + size, cases[i].tail);
        assert_holds(read_bytes("a", packed, (size_t)(end - packed)), cases[i].result);
    }
    memcpy(packed + size, packed, size);
    for (size_t member = 0; member < 2; member++)
        for (int flag = 0x20; flag <= 0x80; flag *= 2) {
            packed[member * size + 3] = (char)flag;
            assert_holds(read_bytes("a", packed, 2 * size), "reserved flags");
            packed[member * size + 3] = 0;
        }
}

TEST(the_advice_for_utf16_names_its_byte_order)
{
    static const struct {
        const char *bytes, *flag, *text;
    } cases[] = {
        {"a\0b\0c\0", "--encoding utf-16le", "abc"},
        {"\0a\0b\0c", "--encoding utf-16be", "abc"},
        {"\xff\xfe\x00\x4e\x8c\x4e", "--encoding utf-16le", "\u4e00\u4e8c"},
        {"\xfe\xff\x4e\x00\x4e\x8c", "--encoding utf-16be", "\u4e00\u4e8c"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_holds(read_bytes("a.txt", cases[i].bytes, 6), cases[i].flag);
        assert_string_equal(
            read_bytes(printed("a.txt --as text %s", cases[i].flag), cases[i].bytes, 6),
            cases[i].text);
    }
}

SUITE(CASE(quotes_come_off_alike_with_and_without_a_line_break_in_them),
      CASE(gzip_is_unpacked_whole_or_refused),
      CASE(gzip_is_refused_wherever_it_is_cut_or_its_content_is_changed),
      CASE(a_dash_is_standard_input), CASE(a_file_may_end_with_its_page),
      CASE(other_files_are_refused_with_the_reason),
      CASE(text_is_utf8_unless_a_flag_says_otherwise), CASE(bad_utf8_is_found_wherever_it_lies),
      CASE(limits_are_refused_by_name), CASE(memory_can_run_out_at_any_point),
      CASE(large_files_are_read_alike_on_any_threads),
      CASE(only_padding_or_a_sound_member_may_follow_a_gzip_member),
      CASE(the_advice_for_utf16_names_its_byte_order))
