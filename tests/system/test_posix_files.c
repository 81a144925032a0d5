/* Saving files where there are modes, symbolic links, pipes and limits on size. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/text_files.h"

static int mode_of(const char *path)
{
    struct stat facts;
    assert_int_equal(lstat(path, &facts), 0);
    return (int)facts.st_mode;
}

TEST(a_replaced_file_keeps_its_mode_and_its_links)
{
    enter_empty_folder();
    umask(022);
    assert_int_equal(mkdir("deep", 0777), 0);
    assert_int_equal(symlink("../file", "deep/link"), 0);
    assert_ok(write_text("deep/link", "first"));
    assert_int_equal(mode_of("file"), S_IFREG | 0644);
    assert_int_equal(chmod("file", 0640), 0);
    assert_ok(write_text("deep/link", ""));
    assert_file_holds("file", "");
    assert_int_equal(mode_of("file"), S_IFREG | 0640);
    assert_true(S_ISLNK(mode_of("deep/link")));
    assert_int_equal(files_in_folder(), 2);
}

TEST(a_loop_of_links_is_refused)
{
    enter_empty_folder();
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_fails(write_text("loop", "x"), SPECTRAL_ERR_IO, strerror(ELOOP));
    assert_int_equal(files_in_folder(), 1);
}

/* A limit on file size stands for a full disk; unless its signal is ignored, for a kill. */
static int write_past_the_limit(bool killed)
{
    const char *large = memset(test_array(100000, 1), 'x', 100000);
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGXFSZ, killed ? SIG_DFL : SIG_IGN);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){5000, 5000});
        _exit(write_text("file", large));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

TEST(a_full_disk_or_a_kill_leaves_the_old_file)
{
    enter_empty_folder();
    assert_ok(write_text("file", "old"));
    int status = write_past_the_limit(false);
    assert_int_equal(WEXITSTATUS(status), SPECTRAL_ERR_IO);
    assert_file_holds("file", "old");
    assert_int_equal(files_in_folder(), 1);
    status = write_past_the_limit(true);
    assert_true(WIFSIGNALED(status));
    assert_file_holds("file", "old");
}

TEST(pipes_and_descriptors_are_written_in_place)
{
    enter_empty_folder();
    char path[32];
    int log = open("log", O_WRONLY | O_CREAT | O_APPEND, 0600);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", log);
    assert_ok(write_text(path, "one "));
    assert_ok(write_text(path, "two"));
    close(log);
    assert_file_holds("log", "one two");

    assert_int_equal(mkfifo("pipe", 0600), 0);
    char *text = memset(test_array(200000, 1), 'x', 200000);
    pid_t child = fork();
    if (child == 0)
        _exit(write_text("pipe", text));
    assert_file_holds("pipe", text);
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_true(S_ISFIFO(mode_of("pipe")));
}

SUITE(CASE(a_replaced_file_keeps_its_mode_and_its_links), CASE(a_loop_of_links_is_refused),
      CASE(a_full_disk_or_a_kill_leaves_the_old_file),
      CASE(pipes_and_descriptors_are_written_in_place))
