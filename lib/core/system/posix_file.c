/* core/file.h on Linux and macOS. */
#include "core/file.h"
#include "core/system/descriptor.h"
#include "core/system/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_LINKS = 40 };

spectral_status file_read(pool *owner, const char *path, char **bytes, int64_t *size)
{
    CLOSED int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    return descriptor_read(owner, file, path, bytes, size);
}

/* The bytes of a path up to and with its last slash. */
static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* The descriptor that a path such as /dev/fd/1 names, or -1. */
static int named_descriptor(const char *path)
{
    size_t folder = folder_length(path);
    const char *name = path + folder;
    bool listed = (folder == strlen("/dev/fd/") && !strncmp(path, "/dev/fd/", folder)) ||
                  (folder == strlen("/proc/self/fd/") && !strncmp(path, "/proc/self/fd/", folder));
    size_t digits = strspn(name, "0123456789");
    if (!listed || digits == 0 || digits > 9 || name[digits])
        return -1;
    int descriptor = 0;
    for (; *name; name++)
        descriptor = 10 * descriptor + (*name - '0');
    return descriptor;
}

/* Puts `name` after the first `keep` bytes of a path. */
static bool set_name(char path[PATH_MAX], size_t keep, const char *name, size_t length)
{
    if (keep + length >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + keep, name, length);
    path[keep + length] = '\0';
    return true;
}

/* Follows symbolic links to a path that is none, and that need not exist. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    if (!set_name(target, 0, path, strlen(path)))
        return false;
    for (int links = 0; links < MOST_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t length = named_descriptor(target) < 0 ? readlink(target, next, sizeof next) : -1;
        if (length <= 0)
            return true;
        if (!set_name(target, next[0] == '/' ? 0 : folder_length(target), next, (size_t)length))
            return false;
    }
    errno = ELOOP;
    return false;
}

/* Unlike mkstemp(), this lets the umask and the folder's default ACL apply to a new file. */
static int open_beside(const char *target, mode_t mode, char temporary[PATH_MAX])
{
    size_t folder = folder_length(target);
    memcpy(temporary, target, folder);
    for (int tries = 0; tries < MOST_TEMPORARY_NAMES; tries++) {
        char name[MESSAGE_SIZE];
        temporary_name(tries, name);
        if (!set_name(temporary, folder, name, strlen(name)))
            return -1;
        int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
    return -1;
}

/* Only root may change a file's owner. If the group cannot be kept either, the new group gets no
 * rights. */
static void copy_permissions(int file, const struct stat *old)
{
    bool same_group =
        !fchown(file, old->st_uid, old->st_gid) || !fchown(file, (uid_t)-1, old->st_gid);
    (void)fchmod(file, old->st_mode & (same_group ? 0777 : 0707)); /* FAT has no modes */
}

/* `old` is NULL where there is no file yet. */
static spectral_status replace(spectral_context *ctx, const char *target, const struct stat *old,
                               const file_contents *contents)
{
    if (old && faccessat(AT_FDCWD, target, W_OK, AT_EACCESS))
        return refuse_file(ctx, "write", contents->path);
    char temporary[PATH_MAX];
    CLOSED int file = open_beside(target, old ? 0600 : 0666, temporary);
    if (file < 0)
        return refuse_file(ctx, "write", contents->path);
    if (old)
        copy_permissions(file, old);
    spectral_status status = descriptor_write(ctx, file, contents);
    /* EINVAL: the file system has no such thing as syncing. */
    if (!status && ((system_sync(file) && errno != EINVAL) || rename(temporary, target)))
        status = refuse_file(ctx, "write", contents->path);
    if (status)
        unlink(temporary);
    return status;
}

spectral_status file_write(spectral_context *ctx, const char *path, const char *bytes, int64_t size)
{
    file_contents contents = {path, bytes, size};
    char target[PATH_MAX];
    if (!follow_links(path, target))
        return refuse_file(ctx, "write", path);
    if (named_descriptor(target) >= 0)
        return descriptor_write(ctx, named_descriptor(target), &contents);
    struct stat old;
    if (stat(path, &old))
        return errno == ENOENT ? replace(ctx, target, NULL, &contents)
                               : refuse_file(ctx, "write", path);
    if (S_ISREG(old.st_mode))
        return replace(ctx, target, &old, &contents);
    CLOSED int file = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return file < 0 ? refuse_file(ctx, "write", path) : descriptor_write(ctx, file, &contents);
}
