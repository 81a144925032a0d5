/** @file
 * Statuses, number types and the version.
 *
 * Rules for the whole API:
 * - A call that can fail takes a context first and its results last, and returns a status. On
 *   failure its out-handle is NULL, nothing leaks, and spectral_context_error() says why.
 * - Finished handles are immutable, so threads can share them. They keep what they need alive and
 *   may be freed in any order, before or after their context. Freeing NULL does nothing.
 * - A getter needs a handle that is not NULL. What it returns lives as long as that handle.
 * - Rows, columns and vertices are numbered from 0. NULL options mean the defaults.
 */
#ifndef SPECTRAL_BASE_H
#define SPECTRAL_BASE_H

#include <stdint.h>

/** @cond */
#if defined(__GNUC__)
#define SPECTRAL_API __attribute__((visibility("default")))
#else
#define SPECTRAL_API
#endif

#ifdef __cplusplus
#define SPECTRAL_BEGIN_DECLS extern "C" {
#define SPECTRAL_END_DECLS }
#else
#define SPECTRAL_BEGIN_DECLS
#define SPECTRAL_END_DECLS
#endif
/** @endcond */

SPECTRAL_BEGIN_DECLS

/** The version of these headers. */
#define SPECTRAL_VERSION "1.1.0"

/** The outcome of a call. */
typedef int32_t spectral_status;
/** Values of #spectral_status. */
enum {
    SPECTRAL_OK = 0,              /**< Done. */
    SPECTRAL_ERR_ARGUMENT = 1,    /**< A pointer, size or option is wrong. */
    SPECTRAL_ERR_DATA = 2,        /**< The data's values cannot be used as they are. */
    SPECTRAL_ERR_MEMORY = 3,      /**< The job needs more memory than it can have. */
    SPECTRAL_ERR_LIMIT = 4,       /**< The input is past a stated size limit. */
    SPECTRAL_ERR_CONVERGENCE = 5, /**< A solver did not reach its tolerance. */
    SPECTRAL_ERR_CANCELLED = 6,   /**< The cancel callback asked for a stop. */
    SPECTRAL_ERR_IO = 7,          /**< A file could not be read or written. */
    SPECTRAL_ERR_FORMAT = 8,      /**< A model is damaged, of another kind, or too new. */
    SPECTRAL_ERR_CALLBACK = 9     /**< A callback of the caller's failed. */
};

/** The type of an array's elements. */
typedef int32_t spectral_type;
/** Values of #spectral_type. */
enum {
    SPECTRAL_FLOAT32 = 1,  /**< float */
    SPECTRAL_FLOAT64 = 2,  /**< double */
    SPECTRAL_INT32 = 3,    /**< int32_t, for indices */
    SPECTRAL_INT64 = 4,    /**< int64_t, for indices */
    SPECTRAL_FLOAT16 = 5,  /**< IEEE 754 binary16, in a uint16_t */
    SPECTRAL_BFLOAT16 = 6, /**< The upper 16 bits of a float, in a uint16_t */
    SPECTRAL_INT8 = 7,     /**< int8_t, for values */
    SPECTRAL_UINT8 = 8     /**< uint8_t, for values */
};

/** The version of the library that is loaded, as "major.minor.patch". */
SPECTRAL_API const char *spectral_version(void);

/** A few fixed words for a status, such as "out of memory". */
SPECTRAL_API const char *spectral_status_text(spectral_status status);

/** Adds a reference to a handle and returns it. Each reference is given up by the `_free` function
 * of the handle's type. So a part that a getter returned, such as a clustering's model, can outlive
 * its owner. It is safe on any thread, and NULL gives NULL. Contexts, options and notes have no
 * references, and must not be passed. */
SPECTRAL_API void *spectral_retain(const void *object);

SPECTRAL_END_DECLS
#endif
