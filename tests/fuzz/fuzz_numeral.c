/* Numbers: the fast scanner against strtod(), and against what the library takes for a number. */
#include <math.h>

#include "harness.h"
#include "input/numeral.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    REQUIRE(text);
    span cell = {memcpy(text, data, size), (int64_t)size};
    double value = 0;
    bool plain = numeral_plain(cell, '.', &value);
    REQUIRE(!plain || value == strtod(text, NULL));
    REQUIRE(!plain || size > 100 || numeral_form(cell) & READS_WITH_POINT);
    free(text);
    return 0;
}
