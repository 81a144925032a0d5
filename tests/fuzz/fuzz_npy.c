/* .npy files, past their magic number. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reading("a.npy", "\x93NUMPY", data, size);
    return 0;
}
