/* core/file.h on Windows. Paths are UTF-8 whatever the host's code page is, and may be longer than
 * MAX_PATH. */
#include "core/file.h"
#include "core/system/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <wchar.h>
#include <windows.h>

enum { LONGEST_PATH = 4096 };
typedef wchar_t wide_path[LONGEST_PATH];

/* Sets `errno` from the thread's last error, and returns false. */
static bool report_last_error(void)
{
    static const struct {
        DWORD error;
        int number;
    } causes[] = {{ERROR_FILE_NOT_FOUND, ENOENT},
                  {ERROR_PATH_NOT_FOUND, ENOENT},
                  {ERROR_INVALID_DRIVE, ENOENT},
                  {ERROR_BAD_NETPATH, ENOENT},
                  {ERROR_BAD_NET_NAME, ENOENT},
                  {ERROR_ACCESS_DENIED, EACCES},
                  {ERROR_WRITE_PROTECT, EROFS},
                  {ERROR_SHARING_VIOLATION, EBUSY},
                  {ERROR_PIPE_BUSY, EBUSY},
                  {ERROR_FILE_EXISTS, EEXIST},
                  {ERROR_DISK_FULL, ENOSPC},
                  {ERROR_INVALID_NAME, EINVAL},
                  {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
                  {ERROR_NO_UNICODE_TRANSLATION, EILSEQ},
                  {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
                  {ERROR_INSUFFICIENT_BUFFER, ENAMETOOLONG}};
    DWORD error = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (causes[i].error == error)
            errno = causes[i].number;
    return false;
}

/* For the calls that return a path's length, the room that it needs, or 0. */
static bool path_fits(DWORD length, DWORD room)
{
    if (length >= room)
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
    return (length > 0 && length < room) || report_last_error();
}

static bool is_device(const wchar_t *full_path)
{
    return !wcsncmp(full_path, L"\\\\.\\", 4);
}

/* Gives the full path with the prefix \\?\, which lifts the limit of MAX_PATH. */
static bool widen(const char *path, wide_path wide)
{
    static const wchar_t drive[] = L"\\\\?\\";
    static const wchar_t share[] = L"\\\\?\\UNC";
    enum { ROOM = LONGEST_PATH - sizeof share / sizeof *share };
    errno = ENOENT;
    if (!*path)
        return false;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, LONGEST_PATH))
        return report_last_error();
    wide_path full;
    if (!path_fits(GetFullPathNameW(wide, ROOM, full, NULL), ROOM))
        return false;
    if (is_device(full) || !wcsncmp(full, drive, wcslen(drive)))
        wcscpy(wide, full);
    else if (full[0] == '\\')
        wcscat(wcscpy(wide, share), full + 1);
    else
        wcscat(wcscpy(wide, drive), full);
    return true;
}

/* The descriptor owns the handle. A negative one comes with `errno`. */
static int adopt(HANDLE opened)
{
    if (opened == INVALID_HANDLE_VALUE) {
        report_last_error();
        return -1;
    }
    int file = _open_osfhandle((intptr_t)opened, O_BINARY | O_NOINHERIT);
    if (file < 0)
        CloseHandle(opened);
    return file;
}

static HANDLE handle_of(int file)
{
    return (HANDLE)_get_osfhandle(file);
}

static DWORD attributes_of(const wchar_t *path)
{
    DWORD attributes = is_device(path) ? INVALID_FILE_ATTRIBUTES : GetFileAttributesW(path);
    return attributes == INVALID_FILE_ATTRIBUTES ? 0 : attributes;
}

static int open_wide(const wchar_t *path, DWORD access, DWORD disposition, DWORD flags)
{
    errno = EISDIR;
    if (attributes_of(path) & FILE_ATTRIBUTE_DIRECTORY)
        return -1;
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    return adopt(CreateFileW(path, access, sharing, NULL, disposition, flags, NULL));
}

/* The stream that /dev/stdin and its like name on the other systems, or 0. */
static DWORD standard_stream(const char *path)
{
    if (!strcmp(path, "/dev/stdin"))
        return STD_INPUT_HANDLE;
    if (!strcmp(path, "/dev/stdout"))
        return STD_OUTPUT_HANDLE;
    return strcmp(path, "/dev/stderr") ? 0 : STD_ERROR_HANDLE;
}

/* A copy is binary, whatever mode the host's descriptor has. */
static int copy_stream(DWORD stream)
{
    HANDLE process = GetCurrentProcess();
    HANDLE copy = NULL;
    bool copied = DuplicateHandle(process, GetStdHandle(stream), process, &copy, 0, FALSE,
                                  DUPLICATE_SAME_ACCESS);
    return adopt(copied ? copy : INVALID_HANDLE_VALUE);
}

static int open_to_read(const char *path)
{
    if (standard_stream(path))
        return copy_stream(standard_stream(path));
    wide_path wide;
    return widen(path, wide) ? open_wide(wide, GENERIC_READ, OPEN_EXISTING, 0) : -1;
}

spectral_status file_read(pool *owner, const char *path, char **bytes, int64_t *size)
{
    CLOSED int file = open_to_read(path);
    return descriptor_read(owner, file, path, bytes, size);
}

/* Only an open file tells its path. So a link's target that does not exist is made, and is gone
 * again when it is closed. */
static bool follow_links(wide_path path)
{
    if (!(attributes_of(path) & FILE_ATTRIBUTE_REPARSE_POINT))
        return true;
    CLOSED int file = open_wide(path, 0, OPEN_EXISTING, 0);
    if (file < 0 && errno == ENOENT)
        file = open_wide(path, GENERIC_WRITE, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE);
    if (file < 0)
        return false;
    return path_fits(GetFinalPathNameByHandleW(handle_of(file), path, LONGEST_PATH, 0),
                     LONGEST_PATH);
}

/* Opening it asks the access control list. */
static bool may_replace(const wchar_t *target)
{
    errno = EACCES;
    DWORD attributes = attributes_of(target);
    if (attributes & FILE_ATTRIBUTE_READONLY && !(attributes & FILE_ATTRIBUTE_DIRECTORY))
        return false;
    CLOSED int file = open_wide(target, GENERIC_WRITE, OPEN_EXISTING, 0);
    return file >= 0 || errno == ENOENT;
}

/* Gives NULL where there is no file yet, or the file system has no access control lists. */
static spectral_status read_permissions(pool *owner, const wchar_t *target, void **permissions)
{
    DWORD size = 0;
    *permissions = NULL;
    GetFileSecurityW(target, DACL_SECURITY_INFORMATION, NULL, 0, &size);
    if (size == 0)
        return SPECTRAL_OK;
    void *room = pool_array(owner, size, 1);
    if (!room)
        return SPECTRAL_ERR_MEMORY;
    if (GetFileSecurityW(target, DACL_SECURITY_INFORMATION, room, size, &size))
        *permissions = room;
    return SPECTRAL_OK;
}

static int open_beside(const wchar_t *target, void *permissions, wide_path temporary)
{
    SECURITY_ATTRIBUTES security = {sizeof security, permissions, FALSE};
    DWORD attributes = attributes_of(target) & (FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_ENCRYPTED |
                                                FILE_ATTRIBUTE_NOT_CONTENT_INDEXED);
    wchar_t *wide_name = wcsrchr(wcscpy(temporary, target), '\\') + 1;
    int room = (int)(temporary + LONGEST_PATH - wide_name);
    for (int tries = 0; tries < MOST_TEMPORARY_NAMES; tries++) {
        char name[MESSAGE_SIZE];
        temporary_name(tries, name);
        errno = ENAMETOOLONG;
        if (!MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, room))
            return -1;
        int file = adopt(
            CreateFileW(temporary, GENERIC_WRITE, 0, &security, CREATE_NEW, attributes, NULL));
        if (file >= 0 || errno != EEXIST)
            return file;
    }
    return -1;
}

/* Takes over the descriptor: an open file cannot be renamed. */
static spectral_status fill(spectral_context *ctx, int descriptor, const file_contents *contents)
{
    CLOSED int file = descriptor;
    spectral_status status = descriptor_write(ctx, file, contents);
    /* ERROR_INVALID_FUNCTION: the file system has no such thing as syncing. */
    if (status || FlushFileBuffers(handle_of(file)) || GetLastError() == ERROR_INVALID_FUNCTION)
        return status;
    report_last_error();
    return refuse_file(ctx, "write", contents->path);
}

/* This is one rename, where ReplaceFileW() makes two. It fails while either file is open, as a
 * virus scanner or a reader has it for a moment, so it is tried for about a second. */
static spectral_status move_over(spectral_context *ctx, const wchar_t *temporary,
                                 const wchar_t *target, const char *path)
{
    enum { MOST_TRIES = 60, PAUSE_MILLISECONDS = 15 };
    for (int tries = 1;; tries++) {
        if (MoveFileExW(temporary, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
            return SPECTRAL_OK;
        report_last_error();
        if (tries == MOST_TRIES || (errno != EACCES && errno != EBUSY))
            return refuse_file(ctx, "write", path);
        Sleep(PAUSE_MILLISECONDS);
        spectral_status status = checkpoint(ctx);
        if (status)
            return status;
    }
}

static spectral_status replace(spectral_context *ctx, const wchar_t *target,
                               const file_contents *contents)
{
    SCOPED pool scratch = scratch_open(ctx);
    void *permissions = NULL;
    spectral_status status = read_permissions(&scratch, target, &permissions);
    if (status)
        return status;
    wide_path temporary;
    int file = open_beside(target, permissions, temporary);
    if (file < 0)
        return refuse_file(ctx, "write", contents->path);
    status = fill(ctx, file, contents);
    if (!status)
        status = move_over(ctx, temporary, target, contents->path);
    if (status)
        DeleteFileW(temporary);
    return status;
}

/* Takes over the descriptor, which is negative if opening failed. */
static spectral_status write_in_place(spectral_context *ctx, int descriptor,
                                      const file_contents *contents)
{
    CLOSED int file = descriptor;
    if (file < 0)
        return refuse_file(ctx, "write", contents->path);
    return descriptor_write(ctx, file, contents);
}

spectral_status file_write(spectral_context *ctx, const char *path, const char *bytes, int64_t size)
{
    file_contents contents = {path, bytes, size};
    if (standard_stream(path))
        return write_in_place(ctx, copy_stream(standard_stream(path)), &contents);
    wide_path target;
    if (!widen(path, target))
        return refuse_file(ctx, "write", path);
    if (is_device(target))
        return write_in_place(ctx, open_wide(target, GENERIC_WRITE, OPEN_EXISTING, 0), &contents);
    if (!follow_links(target) || !may_replace(target))
        return refuse_file(ctx, "write", path);
    return replace(ctx, target, &contents);
}
