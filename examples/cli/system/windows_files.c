/* Windows: paths and mapped files. The narrow functions take UTF-8; see windows.manifest. */
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <unistd.h>
#include <windows.h>

#include "system/system.h"

const char system_folder_separators[] = "/\\:";
const bool system_ignores_case = true;

static bool succeeded(BOOL result)
{
    DWORD error = GetLastError();
    if (result)
        return true;
    errno = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND ? ENOENT
            : error == ERROR_FILENAME_EXCED_RANGE                          ? ENAMETOOLONG
            : error == ERROR_INVALID_NAME                                  ? EINVAL
                                                                           : EACCES;
    return false;
}

static HANDLE handle_of(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor);
}

/* NUL, CON and named pipes, and the names that the library takes for the standard streams. */
static bool is_device(const char *path)
{
    char full[SYSTEM_PATH_SIZE] = "";
    GetFullPathNameA(path, sizeof full, full, NULL);
    return !strncmp(full, "\\\\.\\", 4) || !strcmp(path, "/dev/stdout") ||
           !strcmp(path, "/dev/stderr");
}

static void close_handle(const HANDLE *handle)
{
    if (*handle != INVALID_HANDLE_VALUE)
        CloseHandle(*handle);
}
#define CLOSED __attribute__((cleanup(close_handle)))

/* A handle that serves to ask about a file or a folder. A device is left alone, since a named pipe
 * would take this for its one client. */
static HANDLE open_to_ask(const char *path)
{
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    if (is_device(path))
        return INVALID_HANDLE_VALUE;
    return CreateFileA(path, 0, sharing, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static bool read_facts(const char *path, BY_HANDLE_FILE_INFORMATION *facts)
{
    CLOSED HANDLE file = open_to_ask(path);
    return succeeded(file != INVALID_HANDLE_VALUE && GetFileInformationByHandle(file, facts));
}

path_kind system_path_kind(const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts = {0};
    if (is_device(path))
        return PATH_DEVICE;
    if (!read_facts(path, &facts))
        return PATH_UNREACHABLE;
    return facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? PATH_FOLDER : PATH_FILE;
}

/* stat() gives no file an inode number. */
bool system_same_file(const char *path, const char *other)
{
    BY_HANDLE_FILE_INFORMATION mine = {0};
    BY_HANDLE_FILE_INFORMATION theirs = {0};
    if (!read_facts(path, &mine))
        return false;
    if (other ? !read_facts(other, &theirs)
              : !GetFileInformationByHandle(handle_of(STDIN_FILENO), &theirs))
        return false;
    return mine.dwVolumeSerialNumber == theirs.dwVolumeSerialNumber &&
           mine.nFileIndexHigh == theirs.nFileIndexHigh &&
           mine.nFileIndexLow == theirs.nFileIndexLow;
}

bool system_may_write(const char *path)
{
    path_kind kind = system_path_kind(path);
    return kind == PATH_FILE ? !access(path, W_OK) : kind != PATH_UNREACHABLE;
}

bool system_real_path(const char *path, char real[SYSTEM_PATH_SIZE])
{
    CLOSED HANDLE file = open_to_ask(path);
    DWORD length = GetFinalPathNameByHandleA(file, real, SYSTEM_PATH_SIZE, 0);
    return succeeded(length > 0 && length < SYSTEM_PATH_SIZE);
}

bool system_link(const char *path, const char *new_path)
{
    return succeeded(CreateHardLinkA(new_path, path, NULL));
}

bool system_rename(const char *path, const char *new_path)
{
    return succeeded(MoveFileExA(path, new_path, MOVEFILE_REPLACE_EXISTING));
}

int system_open(const char *path)
{
    if (!strcmp(path, "/dev/stdin"))
        return dup(STDIN_FILENO);
    if (system_path_kind(path) != PATH_FOLDER)
        return open(path, O_RDONLY | O_BINARY | O_NOINHERIT);
    errno = EISDIR;
    return -1;
}

bool system_is_whole_file(int descriptor)
{
    return GetFileType(handle_of(descriptor)) == FILE_TYPE_DISK && !lseek(descriptor, 0, SEEK_CUR);
}

/* msvcrt.dll's tmpfile() writes to the root of the drive, which few may. "D" deletes on closing. */
FILE *system_temporary_file(void)
{
    char folder[SYSTEM_PATH_SIZE];
    char path[SYSTEM_PATH_SIZE];
    if (!succeeded(GetTempPathA(sizeof folder, folder) != 0))
        return NULL;
    if (!succeeded(GetTempFileNameA(folder, "spc", 0, path) != 0))
        return NULL;
    return fopen(path, "w+bD");
}

const char *system_map(int descriptor, int64_t size)
{
    HANDLE section = CreateFileMappingW(handle_of(descriptor), NULL, PAGE_READONLY, 0, 0, NULL);
    if (!section)
        return NULL;
    const char *bytes = MapViewOfFile(section, FILE_MAP_READ, 0, 0, (size_t)size);
    CloseHandle(section);
    return bytes;
}

/* The rest of the last page is zero. A file that fills it has no room for the NUL. */
const char *system_map_text(int descriptor, int64_t size, bool all_at_once)
{
    (void)all_at_once;
    SYSTEM_INFO machine;
    GetSystemInfo(&machine);
    return size % machine.dwPageSize ? system_map(descriptor, size) : NULL;
}

void system_unmap(const char *bytes, int64_t size)
{
    (void)size;
    UnmapViewOfFile(bytes);
}

/* Pages that were not locked leave the working set when they are unlocked. */
void system_forget_pages(const char *bytes, int64_t size)
{
    VirtualUnlock((void *)bytes, (size_t)size);
}
