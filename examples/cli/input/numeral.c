#include "numeral.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* No rounding depends on digits past the first 768, except on whether any is not zero. */
enum { DECIDING_DIGITS = 768, EXACT_DIGITS = 19, MOST_DRESSED_BYTES = 100 };
/* No unit, and no word for a gap or a number, is longer. */
enum { LONGEST_WORD = 9 };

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

bool cell_is_missing(span cell)
{
    return !cell.length || (cell.length <= 4 && span_among(cell, "na|n/a|#n/a|<na>|nan|null|\\n"));
}

bool cell_is_gap(span cell)
{
    if (cell.length > LONGEST_WORD || (cell.length && is_digit(cell.at[cell.length - 1])))
        return false;
    return cell_is_missing(cell) ||
           span_among(cell, "?|-|--|.|\u2013|\u2014|-nan|n.a.|none|nil|missing|unknown|#na|#nv|"
                            "#div/0!|#value!|#ref!|#name?|#num!|#null!");
}

static bool take_group_mark(span *text, const char *other_mark)
{
    return span_take(text, other_mark) || span_take(text, " ") || span_take(text, "'") ||
           span_take(text, "\u00a0") || span_take(text, "\u202f") || span_take(text, "\u2009") ||
           span_take(text, "\u2019");
}

static int64_t take_digits(span *text)
{
    int64_t count = 0;
    while (count < text->length && is_digit(text->at[count]))
        count++;
    *text = span_after(*text, count);
    return count;
}

/* How many bytes are a number with this decimal mark. Digits may stand in groups of three, or of
 * two before the last as in India. */
static int64_t measure_digits(span text, unsigned mark)
{
    bool point = mark == READS_WITH_POINT;
    span rest = text;
    int64_t count = take_digits(&rest);
    if (count >= 1 && count <= 3 && *text.at != '0')
        for (span next = rest; take_group_mark(&next, point ? "," : ".");) {
            int64_t group = take_digits(&next);
            if (group == 3)
                rest = next;
            else if (group != 2 || !point || !span_starts(next, ","))
                break;
        }
    if (span_take(&rest, point ? "." : ","))
        count += take_digits(&rest);
    int64_t exponent = 0;
    const char *end = rest.length ? scan_exponent(rest.at, &exponent) : rest.at;
    return count && end <= span_end(text) ? end - text.at : 0;
}

static bool is_symbol(span unit)
{
    return unit.length <= LONGEST_WORD &&
           span_among(unit, "%|$|€|£|¥|₹|₽|₩|₺|₪|₴|₫|₱|฿|us$|r$|a$|c$|"
                            "zł|kr|kr.|kč|chf|eur|usd|gbp|pln|jpy|inr|cad|aud");
}

static bool take_sign(span *text, numeral *number)
{
    bool minus = span_take(text, "-") || span_take(text, "\u2212") || span_take(text, "\u2013");
    number->negative |= minus;
    return minus || span_take(text, "+");
}

static bool starts_digits(span text)
{
    return is_digit(*text.at) || *text.at == '.' || *text.at == ',' || *text.at == '-';
}

/* Leaves the text at the digits. */
static bool take_prefix(span *text, numeral *number)
{
    bool has_sign = take_sign(text, number);
    const char *start = text->at;
    while (text->length && !starts_digits(*text))
        *text = span_after(*text, 1);
    number->unit = span_trim(span_between(start, text->at));
    if (!has_sign)
        take_sign(text, number);
    return !number->unit.length || is_symbol(number->unit);
}

static bool accept_suffix(span suffix, numeral *number)
{
    span unit = span_trim(suffix);
    if (!unit.length)
        return true;
    if (number->unit.length)
        return false;
    number->unit = unit;
    number->worded = !is_symbol(unit);
    for (int64_t i = 0; i < unit.length; i++)
        if (is_digit(unit.at[i]) || is_blank(unit.at[i]))
            return false;
    return unit.length <= LONGEST_WORD &&
           (is_letter(*unit.at) || *unit.at & 0x80 || !number->worded);
}

static bool recognize_word(span cell, numeral *out)
{
    bool yes = span_among(cell, "true|yes");
    if (yes || span_among(cell, "false|no")) {
        out->digits = span_of(yes ? "1" : "0");
        out->unit = span_of("yes or no");
        out->worded = true;
    } else if (span_among(cell, "inf|-inf|+inf|infinity|-infinity|+infinity|∞|-∞")) {
        out->digits = span_of("1e999");
    }
    return out->digits.length > 0;
}

bool numeral_recognize(span cell, numeral *out)
{
    *out = (numeral){.unit = span_of(""), .readings = READS_EITHER_WAY};
    if (!cell.length || cell.length > MOST_DRESSED_BYTES)
        return false;
    if (cell.length <= LONGEST_WORD && !is_digit(cell.at[cell.length - 1]) &&
        recognize_word(cell, out))
        return true;
    if (span_ends(cell, ")") && span_take(&cell, "(")) {
        cell.length--;
        out->negative = true;
    }
    if (!take_prefix(&cell, out))
        return false;
    int64_t with_point = measure_digits(cell, READS_WITH_POINT);
    int64_t with_comma = measure_digits(cell, READS_WITH_COMMA);
    out->digits = (span){cell.at, with_point > with_comma ? with_point : with_comma};
    if (with_point != with_comma)
        out->readings = with_point > with_comma ? READS_WITH_POINT : READS_WITH_COMMA;
    return out->digits.length && accept_suffix(span_after(cell, out->digits.length), out);
}

double numeral_value(const numeral *number, unsigned mark)
{
    char decimal = mark == READS_WITH_POINT ? '.' : ',';
    char plain[MOST_DRESSED_BYTES + 1] = "";
    int length = 0;
    for (int64_t i = 0; i < number->digits.length; i++) {
        char byte = number->digits.at[i];
        if (is_digit(byte) || is_letter(byte) || byte == decimal || byte == '-')
            plain[length++] = byte;
    }
    double value = INFINITY;
    numeral_scan(plain, plain + length, decimal, &value);
    if (span_starts(number->unit, "%"))
        value /= 100;
    return number->negative ? -value : value;
}
