/* Numbers as text. The C library has no format for the shortest digits: searching for them with
 * snprintf() and strtod() takes about 20 times as long as this, and "%.17g" alone 5 times (glibc
 * 2.36, normal deviates). The packaged libraries that do (fmt, Dragonbox, double-conversion) are
 * C++, which the command would then need on every platform. */
#include <stdlib.h>

#include "frame/frame.h"

static const uint64_t EIGHT_DIGITS = 100000000;

/* The eight digits of a number below 1e8, one in each byte, with the first in the lowest. Each step
 * splits all lanes at once: by 10000, by 100, by 10. */
static uint64_t spread_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x7F0000007FU;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0xF000F000F000FU;
    return tens | (twos - 10 * tens) << 8;
}

static char *format_digits(char *at, uint64_t value)
{
    bool is_long = value >= EIGHT_DIGITS;
    if (is_long)
        at = format_digits(at, value / EIGHT_DIGITS);
    uint64_t digits = spread_digits(is_long ? value % EIGHT_DIGITS : value);
    int zeros = is_long ? 0 : __builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    digits = (digits | 0x3030303030303030U) >> 8 * zeros;
    memcpy(at, &digits, sizeof digits);
    return at + 8 - zeros;
}

char *format_int(char *at, int64_t value)
{
    if (value >= 0 && value < 10) {
        *at = (char)('0' + value);
        return at + 1;
    }
    *at = '-';
    return format_digits(at + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

char *format_share(char *at, double value)
{
    int thousandths = value <= 0 ? 0 : value >= 1 ? 1000 : (int)(value * 1000 + 0.5);
    at[0] = (char)('0' + thousandths / 1000);
    if (thousandths % 1000 == 0)
        return at + 1;
    at[1] = '.';
    at[2] = (char)('0' + thousandths / 100);
    at[3] = (char)('0' + thousandths / 10 % 10);
    at[4] = (char)('0' + thousandths % 10);
    return at + 5;
}

/* The shortest whole number that, over 10^places, reads back as `value`, from 1e-10 to 1e15.
 *
 * The value and the midpoints to its two neighbours are scaled to 17 digits, exactly, in 128 bits.
 * Digits are then dropped while a number is left between the midpoints. */
static uint64_t shortest_digits(double value, int *places)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t hidden = (uint64_t)1 << 52;
    int exponent = (int)(bits >> 52) - 1023;
    uint64_t quarters = 4 * (bits % hidden + hidden);

    *places = 16 - (exponent * 78913 >> 18); /* log10(2) is 78913 / 2^18 */
    uint64_t fives = 1;
    for (uint64_t square = 5, left = (uint64_t)*places; left; left /= 2, square *= square)
        fives *= left % 2 ? square : 1;
    int shift = 54 - exponent - *places;
    unsigned __int128 scaled = (unsigned __int128)quarters * fives;
    uint64_t low = (uint64_t)((scaled - (bits % hidden ? 2 * fives : fives)) >> shift) + 1;
    uint64_t high = (uint64_t)((scaled + 2 * fives - 1) >> shift);

    uint64_t halves = (uint64_t)(scaled >> (shift - 1));
    for (; (low + 9) / 10 <= high / 10; --*places) {
        low = (low + 9) / 10;
        high /= 10;
        halves /= 10;
    }
    uint64_t nearest = (halves + 1) / 2;
    return nearest < low ? low : nearest > high ? high : nearest;
}

static char *format_slowly(char *at, double value)
{
    int length = 0;
    for (int digits = 15; digits <= 17 && (!length || strtod(at, NULL) != value); digits++)
        length = snprintf(at, NUMBER_ROOM, "%.*g", digits, value);
    return at + length;
}

char *format_real(char *at, double value)
{
    double size = fabs(value);
    if (size < 1e15 && value == (double)(int64_t)value)
        return format_int(at, (int64_t)value);
    if (!(size >= 1e-10 && size < 1e15))
        return format_slowly(at, value);

    *at = '-';
    at += value < 0;
    int places = 0;
    char digits[NUMBER_ROOM] = {0};
    int count = (int)(format_digits(digits, shortest_digits(size, &places)) - digits);
    int whole = count - places;
    if (whole <= 0 && whole > -4) {
        memset(at, '0', 8);
        at[1] = '.';
        memcpy(at + 2 - whole, digits, 20);
        return at + 2 + places;
    }
    int before = whole > 0 ? whole : 1;
    memcpy(at, digits, 16);
    at[before] = '.';
    memcpy(at + before + 1, digits + before, 16);
    at += count + (count > before);
    if (whole > 0)
        return at;
    *at = 'e';
    return format_int(at + 1, whole - 1);
}
