#include "data/archive_format.h"

/* Inlined, because the shared xxHash library would have to allocate the state of a streaming
 * hash. */
#define XXH_INLINE_ALL
#include <xxhash.h>

spectral_status archive_checksum(spectral_context *ctx, const char *bytes, int64_t size,
                                 uint64_t *checksum)
{
    enum { STEP = 4 << 20 };
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    for (int64_t at = 0; at < size; at += STEP) {
        spectral_status status = checkpoint(ctx);
        if (status)
            return status;
        XXH3_64bits_update(&state, bytes + at, (size_t)MIN(STEP, size - at));
    }
    *checksum = XXH3_64bits_digest(&state);
    return SPECTRAL_OK;
}
