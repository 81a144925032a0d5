/* The container of every saved model. A model type has two functions that mirror each other:
 *
 *     static void put_thing(archive_writer *to, const void *model)
 *     static void get_thing(archive_reader *from, void *model)
 *
 * and its public _save and _load are one call each of archive_save() and archive_load().
 *
 * Errors are sticky: the writer and the reader keep their first failure, and do nothing after it. A
 * getter then returns its least value, or NULL. So there is no need to test each call; test
 * archive_expect() or `status` before using what was read. A checksum does not stop a forged file,
 * so validate everything that indexing relies on. */
#ifndef DATA_ARCHIVE_H
#define DATA_ARCHIVE_H

#include "data/matrix.h"

#include <spectral/model.h>

typedef struct archive_writer {
    spectral_context *ctx;
    spectral_status status;
    char *bytes; /* NULL in the first of two passes, which only measures */
    int64_t size;
} archive_writer;

typedef struct archive_reader {
    spectral_context *ctx;
    spectral_status status;
    uint32_t version; /* of the file's format; an older one lacks some fields */
    const char *bytes;
    int64_t position;
    int64_t end;
} archive_reader;

typedef void archive_put_fn(archive_writer *to, const void *model);
typedef void archive_get_fn(archive_reader *from, void *model);

/* `put` is called twice, and must write the same both times. */
spectral_status archive_save(spectral_context *ctx, spectral_model_kind kind, archive_put_fn *put,
                             const void *model, spectral_bytes **out);

/* Makes a zeroed handle of `size` bytes, and has `get` fill it. `out` points to a handle pointer.
 */
spectral_status archive_load(spectral_context *ctx, spectral_model_kind kind, archive_get_fn *get,
                             const spectral_bytes *bytes, int64_t size, void *out);

void archive_put_int(archive_writer *to, int64_t value);
void archive_put_real(archive_writer *to, double value);
/* The count is not stored: the reader must know it. */
void archive_put_array(archive_writer *to, spectral_type type, const void *values, int64_t count);
void archive_put_bytes(archive_writer *to, const void *bytes, int64_t size);
/* Both accept NULL. A matrix goes with its names and weights. */
void archive_put_texts(archive_writer *to, const spectral_texts *texts);
void archive_put_matrix(archive_writer *to, const spectral_matrix *matrix);
/* A part that is a handle of its own, or NULL. */
void archive_put_handle(archive_writer *to, archive_put_fn *put, const void *part);

/* A value outside [least, most], or NaN, fails the reader. */
int64_t archive_get_int(archive_reader *from, int64_t least, int64_t most);
double archive_get_real(archive_reader *from, double least, double most);
/* The same for each element. The array goes into `owner`'s pool. */
void *archive_get_array(archive_reader *from, handle *owner, spectral_type type, int64_t count,
                        double least, double most);
/* The result points into the file's bytes, so it is valid only during the load. */
const char *archive_get_bytes(archive_reader *from, int64_t size);

/* `owner` holds these. They are NULL if NULL was written. A matrix is valid and inspected. */
const spectral_texts *archive_get_texts(archive_reader *from, handle *owner);
const spectral_matrix *archive_get_matrix(archive_reader *from, handle *owner);
/* The same for a matrix that may have gaps. */
const spectral_matrix *archive_get_rows(archive_reader *from, handle *owner);
const void *archive_get_handle(archive_reader *from, handle *owner, archive_get_fn *get,
                               int64_t size);

/* Fails the reader with "the model is damaged: <fault>" unless `holds`. True if it has not failed.
 * A macro, so that `holds` is evaluated only while all that was read before it is there. */
#define archive_expect(from, holds, fault) \
    (!(from)->status && ((holds) || (archive_refuse(from, fault), false)))
void archive_refuse(archive_reader *from, const char *fault);

#endif
