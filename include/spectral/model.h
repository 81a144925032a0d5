/** @file
 * Saved models: bytes in memory, and files that hold them.
 *
 * Each kind of model has a `_save` call that makes bytes and a `_load` call that takes them. The
 * bytes are the same on every platform, and carry a checksum.
 */
#ifndef SPECTRAL_MODEL_H
#define SPECTRAL_MODEL_H

#include <spectral/options.h>

SPECTRAL_BEGIN_DECLS

/** A byte buffer. */
typedef struct spectral_bytes spectral_bytes;

/** What a saved model is. */
typedef int32_t spectral_model_kind;
/** Values of #spectral_model_kind. */
enum {
    SPECTRAL_MODEL_CLUSTERING = 1, /**< A fitted clustering. */
    SPECTRAL_MODEL_CLASSIFIER = 2, /**< A classifier of groups. */
    SPECTRAL_MODEL_COMPLETION = 3, /**< A model of ratings. */
    SPECTRAL_MODEL_VECTORIZER = 4, /**< A vocabulary with its weights. */
    SPECTRAL_MODEL_STREAM = 5      /**< A stream that is being clustered. */
};

/** Borrows `size` bytes, which must stay unchanged until the handle is freed. A model that is
 * loaded from them keeps no pointer to them. */
SPECTRAL_API spectral_status spectral_bytes_view(spectral_context *ctx, const void *data,
                                                 int64_t size, spectral_bytes **out);

/** Reads a whole file, or a pipe up to its end. */
SPECTRAL_API spectral_status spectral_bytes_read(spectral_context *ctx, const char *path,
                                                 spectral_bytes **out);

/** Writes a file atomically: after a failure, a kill or a power cut, `path` holds either what it
 * held before or all of the bytes.
 *
 * A file that is replaced keeps its permissions, and one that is read-only is refused. A symbolic
 * link stays, and its target is replaced. A device, a pipe or an open descriptor such as
 * `/dev/stdout` is written as it is, which is not atomic. */
SPECTRAL_API spectral_status spectral_bytes_write(spectral_context *ctx,
                                                  const spectral_bytes *bytes, const char *path);

/** Frees bytes. */
SPECTRAL_API void spectral_bytes_free(spectral_bytes *bytes);

/** The first byte. */
SPECTRAL_API const void *spectral_bytes_data(const spectral_bytes *bytes);

/** How many bytes there are. */
SPECTRAL_API int64_t spectral_bytes_size(const spectral_bytes *bytes);

/** Tells which kind of model the bytes hold. Fails with #SPECTRAL_ERR_FORMAT if they are no model,
 * are damaged, or come from a newer version of the library. */
SPECTRAL_API spectral_status spectral_model_identify(spectral_context *ctx,
                                                     const spectral_bytes *bytes,
                                                     spectral_model_kind *kind);

SPECTRAL_END_DECLS
#endif
