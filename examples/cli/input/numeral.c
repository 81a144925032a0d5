#include "numeral.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* No rounding depends on digits past the first 768, except on whether any is not zero. */
enum { DECIDING_DIGITS = 768, EXACT_DIGITS = 19 };

static double round_by_library(span digits, int64_t exponent)
{
    char text[DECIDING_DIGITS + 32] = "0";
    int length = 1;
    for (int64_t i = 0; i < digits.length; i++) {
        char digit = digits.at[i];
        if (!is_digit(digit) || (length == 1 && digit == '0'))
            continue;
        if (length <= DECIDING_DIGITS + 1) {
            text[length++] = digit;
        } else {
            exponent++;
            if (digit != '0')
                text[length - 1] = '1';
        }
    }
    snprintf(text + length, sizeof text - (size_t)length, "e%" PRId64, exponent);
    return strtod(text, NULL);
}

/* One operation on exact operands is rounded correctly. In long double a second rounding follows,
 * which errs only from a value halfway between two doubles. */
static inline bool round_quickly(uint64_t whole, int64_t exponent, double *value)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    int64_t size = llabs(exponent);
    if (whole <= (uint64_t)1 << DBL_MANT_DIG && size <= 22) {
        *value = exponent < 0 ? (double)whole / powers[size] : (double)whole * powers[size];
        return true;
    }
    if ((LDBL_MANT_DIG != 64 && LDBL_MANT_DIG != 113) || size > 27)
        return false;
    long double power = (long double)powers[size / 2] * powers[size - size / 2];
    long double wide = exponent < 0 ? whole / power : whole * power;
    *value = (double)wide;
    long double mirrored = wide + (wide - *value);
    return mirrored == wide || (double)mirrored != mirrored;
}

static inline const char *scan_exponent(const char *at, int64_t *exponent)
{
    if ((*at | ' ') != 'e')
        return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit))
        return at;
    int64_t size = 0;
    for (; is_digit(*digit); digit++)
        size = size < INT32_MAX ? 10 * size + (*digit - '0') : size;
    *exponent += at[1] == '-' ? -size : size;
    return digit;
}

const char *numeral_scan(const char *at, const char *end, int decimal, double *value)
{
    bool negative = *at == '-';
    const char *first = at + (negative | (*at == '+'));
    uint64_t whole = 0;
    if (is_digit(*first) && !is_digit(first[1])) { /* lets the processor run ahead */
        whole = (uint64_t)(*first - '0');
        at = first + 1;
    } else {
        at = numeral_scan_digits(first, end, &whole);
    }
    int64_t count = at - first, exponent = 0;
    if (*at == decimal) {
        const char *fraction = at + 1;
        at = numeral_scan_digits(fraction, end, &whole);
        exponent = fraction - at;
        count -= exponent;
    }
    if (!count)
        return NULL;
    span digits = span_between(first, at);
    at = scan_exponent(at, &exponent);
    for (; count > EXACT_DIGITS && (*first == '0' || *first == decimal); first++)
        count -= *first == '0';
    double size = 0;
    if (count > EXACT_DIGITS || !round_quickly(whole, exponent, &size)) {
        size = round_by_library(digits, exponent);
        if (isinf(size))
            return NULL;
    }
    *value = copysign(size, 1 - 2 * negative);
    return at;
}

int64_t numeral_count(span cell)
{
    uint64_t whole = 0;
    bool short_enough = cell.length > 0 && cell.length < 16;
    return short_enough && numeral_scan_digits(cell.at, cell.at, &whole) == span_end(cell)
               ? (int64_t)whole
               : -1;
}

int64_t numeral_count_as_real(span cell)
{
    double value = 0;
    bool is_real = cell.length > 2 && is_digit(*cell.at) && is_digit(span_end(cell)[-1]) &&
                   (span_find(cell, '.') || span_find(cell, '+')) &&
                   numeral_plain(cell, '.', &value);
    return is_real && value < 1e15 && value == floor(value) ? (int64_t)value : -1;
}
