/* gzip members, past their magic number. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reading("a.gz", "\x1f\x8b", data, size);
    return 0;
}
