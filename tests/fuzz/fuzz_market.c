/* Matrix Market files, past their first two words. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reading("a.mtx", "%%MatrixMarket matrix ", data, size);
    return 0;
}
