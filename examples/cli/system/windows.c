/* Windows: the console, stops and libraries. */
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <windows.h>

#include <psapi.h>

#include "system/system.h"

const char system_library_variable[] = "PATH";

/* The console outlives the command, so its settings are put back. */
static UINT earlier_code_page;
static DWORD earlier_mode;

static void restore_console(void)
{
    if (earlier_code_page)
        SetConsoleOutputCP(earlier_code_page);
    if (earlier_mode)
        SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), earlier_mode);
}

static void prepare_console(void)
{
    earlier_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    HANDLE messages = GetStdHandle(STD_ERROR_HANDLE);
    if (GetConsoleMode(messages, &earlier_mode)) /* the progress bar needs escape sequences */
        SetConsoleMode(messages, earlier_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    (void)atexit(restore_console);
}

/* windows.manifest makes the arguments, the environment and all paths UTF-8. */
void system_start(void)
{
    _fmode = O_BINARY;
    _setmode(STDIN_FILENO, O_BINARY);
    _setmode(STDOUT_FILENO, O_BINARY);
    _setmode(STDERR_FILENO, O_BINARY);
    if (system_is_terminal(STDOUT_FILENO) || system_is_terminal(STDERR_FILENO))
        prepare_console();
    /* No library is then taken from the current folder, which holds the user's data. */
    SetDllDirectoryW(L"");
}

/* isatty() is also true of NUL. */
bool system_is_terminal(int descriptor)
{
    DWORD mode = 0;
    return GetConsoleMode((HANDLE)_get_osfhandle(descriptor), &mode);
}

int64_t system_write(int descriptor, const void *bytes, int64_t size)
{
    enum { PIECE = 1 << 20 };
    int count = write(descriptor, bytes, (unsigned)(size < PIECE ? size : PIECE));
    if (count < 0 && GetFileType((HANDLE)_get_osfhandle(descriptor)) == FILE_TYPE_PIPE &&
        errno != EBADF)
        errno = EPIPE;
    return count;
}

static void (*stop_handler)(int number);

/* Runs on a thread of its own. When a console closes, the process ends as soon as this returns, so
 * it waits while the main thread puts files back. */
static BOOL WINAPI on_console_event(DWORD event)
{
    stop_handler(SIGINT);
    if (event == CTRL_CLOSE_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

void system_catch_stops(void (*handler)(int number))
{
    stop_handler = handler;
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

/* ExitProcess() would run the libraries' clean-up, which may wait for threads that it has ended. */
void system_end_by_stop(int number)
{
    (void)number;
    restore_console();
    TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

/* There is no SIGPIPE. */
void system_survive_closed_pipes(void)
{
}

/* Large pages need a privilege that few processes have. */
void system_prefer_huge_pages(void *memory, int64_t size)
{
    (void)memory, (void)size;
}

bool system_limits_address_space(void)
{
    return false;
}

/* A DLL's name has no version, and ".dll" is implied. */
void *system_open_library(const char *name, int version)
{
    return version < 0 ? LoadLibraryA(name) : NULL;
}

const char *system_library_error(void)
{
    static char text[256];
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                       FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   NULL, GetLastError(), 0, text, sizeof text, NULL);
    return text;
}

void *system_function(void *library, const char *name)
{
    if (library)
        return (void *)GetProcAddress(library, name);
    enum { MOST_MODULES = 256 };
    HMODULE loaded[MOST_MODULES + 1] = {0};
    DWORD needed = 0;
    EnumProcessModules(GetCurrentProcess(), loaded, MOST_MODULES * sizeof(void *), &needed);
    void *function = NULL;
    for (const HMODULE *module = loaded; *module && !function; module++)
        function = (void *)GetProcAddress(*module, name);
    return function;
}

const char *system_blas_threads_setting(void)
{
    return getenv("OPENBLAS_NUM_THREADS");
}
