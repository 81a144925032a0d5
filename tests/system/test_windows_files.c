/* Saving and reading files, where Windows differs. The wide functions are the witnesses. */
#include <errno.h>
#include <wchar.h>
#include <windows.h>

#include "support/text_files.h"

static HANDLE hold_open(const wchar_t *path)
{
    HANDLE file = CreateFileW(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                              OPEN_EXISTING, 0, NULL);
    assert_true(file != INVALID_HANDLE_VALUE);
    return file;
}

TEST(paths_are_utf8_in_any_code_page)
{
    enter_empty_folder();
    assert_ok(write_text("zo\u00eb \u732b \U0001F600", "one"));
    assert_ok(write_text(".\\zo\u00eb \u732b \U0001F600", "two"));
    assert_file_holds("./zo\u00eb \u732b \U0001F600", "two");
    assert_true(DeleteFileW(L"zo\u00eb \u732b \U0001F600"));
    assert_fails(write_text("caf\xe9", "x"), SPECTRAL_ERR_IO, strerror(EILSEQ));
    assert_int_equal(files_in_folder(), 0);
}

TEST(a_path_may_be_longer_than_max_path)
{
    enum { NAME = 250 };
    enter_empty_folder();
    assert_ok(write_text(memset(test_array(NAME, 1), 'a', NAME), "long"));
    assert_file_holds(memset(test_array(NAME, 1), 'A', NAME), "long");
    wchar_t path[2 * MAX_PATH] = L"\\\\?\\";
    GetCurrentDirectoryW(MAX_PATH, path + wcslen(path));
    wcscat(path, L"\\");
    wmemset(path + wcslen(path), 'a', NAME);
    assert_true(wcslen(path) > MAX_PATH);
    assert_true(DeleteFileW(path));
}

TEST(a_read_only_file_is_refused)
{
    enter_empty_folder();
    assert_ok(write_text("file", "old"));
    assert_true(SetFileAttributesW(L"file", FILE_ATTRIBUTE_READONLY));
    assert_fails(write_text("file", "new"), SPECTRAL_ERR_IO, "Permission denied");
    assert_file_holds("file", "old");
    assert_int_equal(files_in_folder(), 1);
    assert_true(SetFileAttributesW(L"file", FILE_ATTRIBUTE_NORMAL));
}

static int32_t close_on_a_later_poll(void *file)
{
    static int polls;
    if (++polls == 4)
        CloseHandle(file);
    return 0;
}

TEST(a_file_in_use_is_waited_for_and_else_stays_whole)
{
    enter_empty_folder();
    assert_ok(write_text("file", "old"));
    HANDLE reader = hold_open(L"file");
    assert_fails(write_text("file", "new"), SPECTRAL_ERR_IO, "cannot write \"file\"");
    assert_file_holds("file", "old");
    assert_int_equal(files_in_folder(), 1);

    spectral_context_set_cancel(ctx, close_on_a_later_poll, reader);
    assert_ok(write_text("file", "new"));
    assert_file_holds("file", "new");
}

TEST(a_save_makes_a_new_file_and_never_writes_into_the_old)
{
    enter_empty_folder();
    assert_ok(write_text("file", "old"));
    assert_true(CreateHardLinkW(L"witness", L"file", NULL));
    assert_ok(write_text("file", "new"));
    assert_file_holds("file", "new");
    assert_file_holds("witness", "old");
}

TEST(devices_and_streams_are_written_in_place)
{
    enter_empty_folder();
    assert_ok(write_text("NUL", "gone"));
    assert_int_equal(files_in_folder(), 0);

    HANDLE ends[2];
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    assert_true(CreatePipe(&ends[0], &ends[1], NULL, 0));
    SetStdHandle(STD_OUTPUT_HANDLE, ends[1]);
    spectral_status status = write_text("/dev/stdout", "a\n\x1a\r\n");
    SetStdHandle(STD_OUTPUT_HANDLE, output);
    assert_ok(status);
    CloseHandle(ends[1]);
    SetStdHandle(STD_INPUT_HANDLE, ends[0]);
    assert_file_holds("/dev/stdin", "a\n\x1a\r\n");
    SetStdHandle(STD_INPUT_HANDLE, input);
    CloseHandle(ends[0]);
}

SUITE(CASE(paths_are_utf8_in_any_code_page), CASE(a_path_may_be_longer_than_max_path),
      CASE(a_read_only_file_is_refused), CASE(a_file_in_use_is_waited_for_and_else_stays_whole),
      CASE(a_save_makes_a_new_file_and_never_writes_into_the_old),
      CASE(devices_and_streams_are_written_in_place))
