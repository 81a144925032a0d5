#include "support/folder.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static char earlier_folder[PATH_MAX];

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)place;
    return kind == FTW_DP ? rmdir(path) : unlink(path);
}

static void leave_folder(void *path)
{
    assert_int_equal(chdir(earlier_folder), 0);
    assert_int_equal(nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

void enter_empty_folder(void)
{
    const char *parent = getenv("TMPDIR");
    char *path = test_array(PATH_MAX, 1);
    (void)snprintf(path, PATH_MAX, "%s/spectral-test-XXXXXX", parent ? parent : P_tmpdir);
    assert_non_null(getcwd(earlier_folder, sizeof earlier_folder));
    assert_non_null(mkdtemp(path));
    assert_int_equal(chdir(keep(path, leave_folder)), 0);
}

int files_in_folder(void)
{
    DIR *folder = opendir(".");
    int count = -2;
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}
