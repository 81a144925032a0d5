/* Numbers: the fast scanner against strtod(), and the reader of dressed numbers against both. */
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
    numeral number;
    if (numeral_recognize(cell, &number)) {
        unsigned mark = number.readings & READS_WITH_POINT ? READS_WITH_POINT : READS_WITH_COMMA;
        double dressed = numeral_value(&number, mark);
        REQUIRE(!isnan(dressed) && (!plain || dressed == value));
    }
    free(text);
    return 0;
}
