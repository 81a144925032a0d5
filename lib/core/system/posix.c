/* The part of core/platform.h that Linux and macOS share. */
#include "core/system/posix.h"

#include "core/platform.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pid_t loading_process;
static locale_t c_locale;

/* Early, since in a static link the host's own constructors may call the library. */
__attribute__((constructor(101))) static void on_load(void)
{
    loading_process = getpid();
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

typedef struct trial_thread {
    pthread_t thread;
    pthread_mutex_t *gate;
    int64_t id;
} trial_thread;

static void *wait_at_gate(void *argument)
{
    trial_thread *self = argument;
    self->id = system_thread_id();
    pthread_mutex_lock(self->gate);
    pthread_mutex_unlock(self->gate);
    return NULL;
}

static void await_removal(int64_t id, double deadline)
{
    while (system_knows_thread(id) && platform_seconds() < deadline)
        sched_yield();
}

int platform_spare_threads(int count)
{
    trial_thread trials[1024];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    int started = 0;
    pthread_mutex_lock(&gate);
    for (; started < count; started++) {
        trials[started].gate = &gate;
        if (pthread_create(&trials[started].thread, NULL, wait_at_gate, &trials[started]))
            break;
    }
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(trials[i].thread, NULL);
    double deadline = platform_seconds() + 0.01;
    for (int i = 0; i < started; i++)
        await_removal(trials[i].id, deadline);
    return started;
}

bool platform_forked(void)
{
    return getpid() != loading_process;
}

double platform_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void platform_format(char *text, size_t size, const char *format, va_list arguments)
{
    locale_t host = uselocale(c_locale);
    (void)vsnprintf(text, size, format, arguments);
    uselocale(host);
}

double platform_parse_real(const char *text, char **end)
{
    return strtod_l(text, end, c_locale);
}

const char *platform_error_text(int number)
{
    return system_error_text(number, c_locale);
}
