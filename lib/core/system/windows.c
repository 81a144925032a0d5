/* Windows: limits, threads, time and memory. */
#include "core/platform.h"

#include <windows.h>

/* Unloading would take the code away from under OpenMP's idle threads. */
__attribute__((constructor)) static void stay_loaded(void)
{
    static const wchar_t inside = 0;
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       &inside, &module);
}

/* The mask is 0 for a process whose threads span several groups of processors. */
static int allowed_cpus(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? __builtin_popcountll(allowed)
                   : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

/* A job object, such as a container's, may cap the share of the machine's cycles. */
int platform_cpus(int known)
{
    enum { WHOLE_MACHINE = 10000 };
    int cpus = known ? known : allowed_cpus();
    JOBOBJECT_CPU_RATE_CONTROL_INFORMATION rate = {0};
    QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &rate, sizeof rate, NULL);
    if (!(rate.ControlFlags & JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP))
        return cpus;
    DWORD machine = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    int quota = (int)((rate.CpuRate * machine + WHOLE_MACHINE - 1) / WHOLE_MACHINE);
    return quota < cpus ? quota : cpus;
}

static BOOL CALLBACK read_memory_limit(INIT_ONCE *once, void *result, void **unused)
{
    (void)once, (void)unused;
    MEMORYSTATUSEX machine = {.dwLength = sizeof machine};
    uint64_t bytes = GlobalMemoryStatusEx(&machine) ? machine.ullTotalPhys : INT64_MAX;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = {0};
    QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL);
    DWORD limited = job.BasicLimitInformation.LimitFlags;
    if (limited & JOB_OBJECT_LIMIT_PROCESS_MEMORY && job.ProcessMemoryLimit < bytes)
        bytes = job.ProcessMemoryLimit;
    if (limited & JOB_OBJECT_LIMIT_JOB_MEMORY && job.JobMemoryLimit < bytes)
        bytes = job.JobMemoryLimit;
    *(int64_t *)result = (int64_t)bytes;
    return TRUE;
}

int64_t platform_memory(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    static int64_t bytes;
    InitOnceExecuteOnce(&once, read_memory_limit, &bytes, NULL);
    return bytes;
}

static DWORD WINAPI do_nothing(void *unused)
{
    (void)unused;
    return 0;
}

int platform_spare_threads(int count)
{
    HANDLE trials[1024];
    int started = 0;
    for (; started < count; started++) {
        trials[started] = CreateThread(NULL, 0, do_nothing, NULL, CREATE_SUSPENDED, NULL);
        if (!trials[started])
            break;
    }
    for (int i = 0; i < started; i++)
        ResumeThread(trials[i]);
    for (int i = 0; i < started; i++) {
        WaitForSingleObject(trials[i], INFINITE);
        CloseHandle(trials[i]);
    }
    return started;
}

bool platform_forked(void)
{
    return false;
}

double platform_seconds(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

/* Large pages need a privilege that few processes have. */
int64_t platform_padded_size(int64_t bytes)
{
    return bytes;
}

void *platform_map(int64_t bytes)
{
    return VirtualAlloc(NULL, (size_t)bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void platform_unmap(void *memory, int64_t bytes)
{
    (void)bytes;
    VirtualFree(memory, 0, MEM_RELEASE);
}
