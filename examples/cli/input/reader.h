/* What every reader works with: memory, messages and threads.
 *
 * A refusal jumps back to input_read(), which frees all that was made through these functions. So
 * readers check nothing on the way back, and a parallel task calls none of them. */
#ifndef CLI_INPUT_READER_H
#define CLI_INPUT_READER_H

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>

#include "input.h"
#include "span.h"

enum { MOST_LINE_BYTES = 64 << 20, MOST_COLUMNS = 1000000 };
#define MOST_UNPACKED_BYTES ((int64_t)2 << 30)
#define MOST_TEXT_BYTES ((int64_t)64 << 30)

#define PRINTS(at) FORMAT_CHECKED(at, (at) + 1)

/* One call of input_read(), and then its result. */
typedef struct reading {
    input result;
    struct holding *newest;
    int64_t bytes_left;
    input_error *error;
    jmp_buf escape;
} reading;

/* One file of a reading. */
typedef struct reader {
    reading *reading;
    spectral_context *ctx;
    const input_options *options;
    input_options side_options; /* the columns to take from --vertices or --row-names */
    input *in;
    const char *format; /* for the description: "CSV with a header" */
    bool is_konect;     /* a third column holds weights, and a fourth times */
    bool is_bipartite;  /* sources and targets are numbered apart */
} reader;

_Noreturn void reader_refuse(const reader *r, const char *format, ...) PRINTS(2);
/* Refuses with the library's message if a call failed. */
void reader_check(const reader *r, spectral_status status);
void reader_warn(const reader *r, const char *format, ...) PRINTS(2);
void reader_add_treatment(const reader *r, const char *columns, const char *treatment);

/* A string that lasts as long as the result. */
char *reader_print(const reader *r, const char *format, ...) PRINTS(2);
/* The start of a piece of the file, in quotes and safe to show. */
const char *reader_quote(const reader *r, span text);
/* "1 gap", "2 gaps". */
const char *reader_count(const reader *r, int64_t count, const char *noun);

/* Zeroed memory that is freed when the reading ends, unless reader_keep() gives it to the result.
 */
void *reader_array(const reader *r, int64_t count, size_t size);
void *reader_keep(void *array);
void reader_release(const reader *r, void *array);
/* Makes room for `count` elements in an array that may be NULL, and may move. New room is not
 * zeroed. */
void *reader_grow(const reader *r, void *array, int64_t count, size_t size);
/* A zeroed object that `dispose` sees before it is freed. */
void *reader_resource(const reader *r, size_t size, void (*dispose)(void *object));
/* Where to put a handle that lasts as long as the result. */
spectral_matrix **reader_matrix_slot(const reader *r);
spectral_texts **reader_texts_slot(const reader *r);
void reading_release(reading *all, bool result_too);

void reader_parallel(const reader *r, int64_t count, void (*task)(void *job, int64_t index),
                     void *job);

#endif
