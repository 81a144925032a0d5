/* The layout that the writer and the reader of models share; docs/model-files.md describes it. */
#ifndef DATA_ARCHIVE_FORMAT_H
#define DATA_ARCHIVE_FORMAT_H

#include "data/archive.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "model files are little-endian, and arrays are copied as they are"
#endif

struct spectral_bytes {
    handle handle;
    const char *data;
    int64_t size;
};

/* As in PNG, the high first byte and the line ends reveal a transfer in text mode. */
#define ARCHIVE_MAGIC "\x89SPC\r\n\x1A\n"
enum { ARCHIVE_VERSION = 2 };

typedef struct archive_header {
    char magic[8];
    uint32_t version;
    int32_t kind;
    int64_t size; /* of the whole file */
} archive_header;

/* The file ends in XXH3's 64-bit hash of all that comes before. */
enum { CHECKSUM_BYTES = 8 };
spectral_status archive_checksum(spectral_context *ctx, const char *bytes, int64_t size,
                                 uint64_t *checksum);

/* Bits of a matrix's first number. */
enum { MATRIX_PRESENT = 1, MATRIX_DOUBLE = 2, MATRIX_SPARSE = 4, MATRIX_WEIGHTED = 8 };

#endif
