/* Delimited text of every kind: points, texts, edges and ratings. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reading(size % 2 ? "a.csv" : "a.txt", "", data, size);
    return 0;
}
