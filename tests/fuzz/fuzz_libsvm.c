/* LIBSVM files. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reading("a.libsvm", "", data, size);
    return 0;
}
