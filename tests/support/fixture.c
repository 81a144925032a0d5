#include "support/support.h"

#include <stdatomic.h>
#include <stdio.h>

spectral_context *ctx;
spectral_options *options;

typedef struct kept {
    struct kept *next;
    void *handle;
    void (*free_handle)(void *);
} kept;

static kept *last_kept;
static atomic_int_fast64_t living_bytes;
static int64_t allocations_left = -1;
static char warnings[1 << 16];

/* Fills new memory with 0xFF, so that no code can rely on zeros that it did not ask for. */
static void *allocate(void *user, int64_t bytes)
{
    (void)user;
    if (allocations_left >= 0 && allocations_left-- == 0)
        return NULL;
    void *memory = malloc((size_t)bytes);
    if (memory) {
        living_bytes += bytes;
        memset(memory, 0xFF, (size_t)bytes);
    }
    return memory;
}

static void deallocate(void *user, void *memory, int64_t bytes)
{
    (void)user;
    living_bytes -= bytes;
    free(memory);
}

static void record_warning(void *user, const char *message)
{
    (void)user;
    size_t length = strlen(warnings);
    (void)snprintf(warnings + length, sizeof warnings - length, "%s\n", message);
}

int open_fixture(void **state)
{
    (void)state;
    const char *path = getenv("SPECTRAL_TEST_VECTOR_PATH");
    living_bytes = 0;
    allocations_left = -1;
    warnings[0] = '\0';
    seed_random(1);
    assert_ok(spectral_context_create_with_allocator(allocate, deallocate, NULL, &ctx));
    assert_ok(spectral_options_create(ctx, &options));
    if (path)
        assert_ok(spectral_context_set_vector_path(ctx, path[0] - '0'));
    spectral_context_set_warning(ctx, record_warning, NULL);
    return 0;
}

int close_fixture(void **state)
{
    (void)state;
    spectral_context_free(ctx);
    spectral_options_free(options);
    while (last_kept) {
        kept *entry = last_kept;
        last_kept = entry->next;
        entry->free_handle(entry->handle);
        free(entry);
    }
    assert_int_equal(living_bytes, 0);
    return 0;
}

void *keep_until_close(void *handle, void (*free_handle)(void))
{
    kept *entry = malloc(sizeof *entry);
    if (!entry)
        abort();
    *entry = (kept){last_kept, handle, (void (*)(void *))free_handle};
    last_kept = entry;
    return handle;
}

void *test_array(int64_t count, size_t size)
{
    void *array = calloc((size_t)count + 1, size);
    if (!array)
        abort();
    return keep(array, free);
}

void check_status(spectral_status status, spectral_status wanted, const char *words,
                  const char *file, int line)
{
    if (status == wanted && strstr(spectral_context_error(ctx), words))
        return;
    print_error("wanted \"%s\" with \"%s\", got \"%s\": %s\n", spectral_status_text(wanted), words,
                spectral_status_text(status), spectral_context_error(ctx));
    _fail(file, line);
}

void check_range(double value, double least, double most, const char *file, int line)
{
    if (value >= least && value <= most)
        return;
    print_error("%.17g is not from %.17g to %.17g\n", value, least, most);
    _fail(file, line);
}

bool warned(const char *words)
{
    return warnings[0] && strstr(warnings, words);
}

const char *noted(const char *name)
{
    const spectral_notes *notes = spectral_context_notes(ctx);
    return spectral_notes_text(notes, spectral_notes_find(notes, name));
}

void set_options(const char *settings)
{
    char name[64];
    char value[64];
    for (int used = 0; sscanf(settings, " %63[^=]=%63s%n", name, value, &used) == 2;
         settings += used)
        assert_ok(spectral_options_parse(ctx, options, name, value));
    assert_string_equal(settings, "");
}

void fail_each_allocation(spectral_status (*job)(void *user), void *user)
{
    int64_t before = living_bytes;
    for (int64_t allowed = 0;; allowed++) {
        allocations_left = allowed;
        spectral_status status = job(user);
        bool injected = allocations_left < 0;
        allocations_left = -1;
        assert_int_equal(living_bytes, before);
        if (!injected) {
            assert_ok(status);
            assert_true(allowed > 0);
            return;
        }
        assert_fails(status, SPECTRAL_ERR_MEMORY, "refused");
    }
}
