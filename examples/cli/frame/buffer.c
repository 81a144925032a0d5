/* Memory: all of it is freed when the command ends. */
#include <stdlib.h>

#include "frame/frame.h"

typedef struct owned_handle {
    struct owned_handle *older;
    void *handle;
    void (*free_handle)(void *);
} owned_handle;

program this_program;
static owned_handle *newest;

static void *checked(void *memory)
{
    if (!memory) {
        (void)fputs("spectral: out of memory\n", stderr);
        finish(EXIT_FAILURE);
    }
    return memory;
}

void own(void *handle, void (*free_handle)(void))
{
    owned_handle *entry = checked(malloc(sizeof *entry));
    *entry = (owned_handle){newest, handle, (void (*)(void *))free_handle};
    newest = entry;
}

void finish(int status)
{
    if (this_program.settle_status)
        status = this_program.settle_status(status);
    while (newest) {
        owned_handle *entry = newest;
        newest = entry->older;
        entry->free_handle(entry->handle);
        free(entry);
    }
    exit(status);
}

void *allocate(int64_t count, size_t size)
{
    void *memory = checked(calloc((size_t)count + 1, size));
    OWN(memory, free);
    return memory;
}

void buffer_grow(buffer *text, int64_t more)
{
    if (!text->home) {
        own(NULL, (void (*)(void))free);
        text->home = &newest->handle;
    }
    text->room = text->size + text->size / 2 + more + 64;
    *text->home = text->bytes = checked(realloc(text->bytes, (size_t)text->room));
}

void put_bytes(buffer *text, const void *bytes, int64_t size)
{
    char *end = buffer_room(text, size);
    if (size > 0)
        memcpy(end, bytes, (size_t)size);
    end[size] = '\0';
    text->size += size;
}

void put(buffer *text, const char *string)
{
    put_bytes(text, string, (int64_t)strlen(string));
}

void put_arguments(buffer *text, const char *format, va_list arguments)
{
    char *formatted = NULL;
    int length = vasprintf(&formatted, format, arguments);
    put_bytes(text, checked(length < 0 ? NULL : formatted), length);
    free(formatted);
}

void put_format(buffer *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_arguments(text, format, arguments);
    va_end(arguments);
}

char *text_of(const char *format, ...)
{
    buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    put_arguments(&text, format, arguments);
    va_end(arguments);
    return text.bytes;
}
