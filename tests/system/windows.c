#include <locale.h>
#include <stdatomic.h>
#include <windows.h>

#include <psapi.h>
#include <tlhelp32.h>

#include "support/support.h"
#include "system/system.h"

__attribute__((constructor)) static void open_files_as_binary(void)
{
    _fmode = O_BINARY;
}

int threads_in_process(void)
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    int count = 0;
    for (bool more = Thread32First(snapshot, &thread); more; more = Thread32Next(snapshot, &thread))
        count += thread.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(snapshot);
    assert_true(count > 0);
    return count;
}

double resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS counters;
    assert_true(GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters));
    return (double)counters.WorkingSetSize;
}

static atomic_bool leaping;
static atomic_llong leaps;

static BOOL WINAPI read_counter(LARGE_INTEGER *ticks)
{
    if (!atomic_load_explicit(&leaping, memory_order_relaxed))
        return QueryPerformanceCounter(ticks);
    QueryPerformanceFrequency(ticks);
    ticks->QuadPart *= 1 + atomic_fetch_add_explicit(&leaps, 1, memory_order_relaxed);
    return TRUE;
}

/* The entry of a loaded module's import address table through which it calls a function. */
static ULONGLONG *import_of(char *module, const char *name)
{
    const IMAGE_NT_HEADERS *headers = (void *)(module + ((IMAGE_DOS_HEADER *)module)->e_lfanew);
    DWORD imports =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (const IMAGE_IMPORT_DESCRIPTOR *dll = (void *)(module + imports); dll->Name; dll++) {
        const ULONGLONG *names = (void *)(module + dll->OriginalFirstThunk);
        for (int i = 0; names[i]; i++)
            if (!IMAGE_SNAP_BY_ORDINAL(names[i]) && !strcmp(module + names[i] + sizeof(WORD), name))
                return (ULONGLONG *)(module + dll->FirstThunk) + i;
    }
    return NULL;
}

void leap_clock(bool on)
{
    static ULONGLONG *entry;
    if (!entry) {
        char *library = (char *)GetModuleHandleW(L"libspectral-1.dll");
        assert_non_null(library);
        entry = import_of(library, "QueryPerformanceCounter");
        DWORD protection = 0;
        assert_true(entry && VirtualProtect(entry, sizeof *entry, PAGE_READWRITE, &protection));
        *entry = (ULONGLONG)read_counter;
    }
    atomic_store_explicit(&leaping, on, memory_order_relaxed);
}

bool use_decimal_comma(void)
{
    assert_non_null(setlocale(LC_ALL, "German_Germany.1252"));
    return true;
}
