#include "table/numeral.h"

#include "core/platform.h"

/* No unit, and no word for a number, is longer than LONGEST_WORD. */
enum { LONGEST_NUMERAL = 100, LONGEST_WORD = 9, EXACT_DIGITS = 15 };

static bool is_letter(char byte)
{
    return (unsigned char)((byte | ' ') - 'a') < 26;
}

static bool take_group_mark(cell *text, const char *other_mark)
{
    return cell_take(text, other_mark) || cell_take(text, " ") || cell_take(text, "'") ||
           cell_take(text, "\u00a0") || cell_take(text, "\u202f") || cell_take(text, "\u2009") ||
           cell_take(text, "\u2019");
}

static void take_exponent(cell *text)
{
    cell rest = *text;
    if (!cell_take(&rest, "e") && !cell_take(&rest, "E"))
        return;
    if (!cell_take(&rest, "-"))
        cell_take(&rest, "+");
    if (cell_take_digits(&rest))
        *text = rest;
}

/* How many bytes are a number with this decimal mark. Digits may stand in groups of three, or of
 * two before the last as in India. */
static int64_t measure_digits(cell text, bool point)
{
    cell rest = text;
    int64_t count = cell_take_digits(&rest);
    if (count >= 1 && count <= 3 && *text.at != '0')
        for (cell next = rest; take_group_mark(&next, point ? "," : ".");) {
            int64_t group = cell_take_digits(&next);
            if (group == 3)
                rest = next;
            else if (group != 2 || !point || !cell_starts(next, ","))
                break;
        }
    if (cell_take(&rest, point ? "." : ","))
        count += cell_take_digits(&rest);
    take_exponent(&rest);
    return count ? rest.at - text.at : 0;
}

static bool is_symbol(cell unit)
{
    return unit.length <= LONGEST_WORD &&
           cell_among(unit, "%|$|€|£|¥|₹|₽|₩|₺|₪|₴|₫|₱|฿|us$|r$|a$|c$|"
                            "zł|kr|kr.|kč|chf|eur|usd|gbp|pln|jpy|inr|cad|aud");
}

static bool take_sign(cell *text, numeral *number)
{
    bool minus = cell_take(text, "-") || cell_take(text, "\u2212") || cell_take(text, "\u2013");
    number->negative |= minus;
    return minus || cell_take(text, "+");
}

static bool starts_digits(char byte)
{
    return is_decimal_digit(byte) || byte == '.' || byte == ',' || byte == '-';
}

/* Leaves the text at the digits. */
static bool take_prefix(cell *text, numeral *number)
{
    bool has_sign = take_sign(text, number);
    const char *start = text->at;
    while (text->length && !starts_digits(*text->at))
        *text = cell_after(*text, 1);
    number->unit = cell_trim((cell){start, text->at - start});
    if (!has_sign)
        take_sign(text, number);
    return !number->unit.length || is_symbol(number->unit);
}

static bool accept_suffix(cell suffix, numeral *number)
{
    cell unit = cell_trim(suffix);
    if (!unit.length)
        return true;
    if (number->unit.length || unit.length > LONGEST_WORD)
        return false;
    number->unit = unit;
    number->worded = !is_symbol(unit);
    for (int64_t i = 0; i < unit.length; i++)
        if (is_decimal_digit(unit.at[i]) || is_white(unit.at[i]))
            return false;
    return is_letter(*unit.at) || *unit.at & 0x80 || !number->worded;
}

static bool read_word(cell text, numeral *number)
{
    bool yes = cell_among(text, "true|yes");
    if (yes || cell_among(text, "false|no")) {
        number->digits = cell_of(yes ? "1" : "0");
        number->unit = cell_of(YES_OR_NO);
        number->worded = true;
    } else if (cell_among(text, "inf|-inf|+inf|infinity|-infinity|+infinity|∞|-∞")) {
        number->digits = cell_of("1e999");
    }
    return number->digits.length > 0;
}

static bool read_digits(cell text, numeral *number)
{
    if (cell_ends(text, ")") && cell_take(&text, "(")) {
        text.length--;
        number->negative = true;
    }
    if (!take_prefix(&text, number))
        return false;
    int64_t with_point = measure_digits(text, true);
    int64_t with_comma = measure_digits(text, false);
    number->digits = (cell){text.at, MAX(with_point, with_comma)};
    number->marked = cell_holds(number->digits, '.') || cell_holds(number->digits, ',');
    if (with_point != with_comma)
        number->marks = with_point > with_comma ? SPECTRAL_CELL_POINT : SPECTRAL_CELL_COMMA;
    return number->digits.length && accept_suffix(cell_after(text, number->digits.length), number);
}

numeral numeral_read(cell text)
{
    numeral number = {.unit = cell_of(""), .marks = EITHER_MARK};
    if (text.length <= 0 || text.length > LONGEST_NUMERAL)
        return (numeral){0};
    bool may_be_word = text.length <= LONGEST_WORD && !is_decimal_digit(text.at[text.length - 1]);
    if (may_be_word && read_word(text, &number))
        return number;
    return read_digits(text, &number) ? number : (numeral){0};
}

int32_t spectral_cell_number(const char *bytes, int64_t length)
{
    numeral number = numeral_read((cell){bytes, bytes ? length : 0});
    return number.marks | (number.marked ? SPECTRAL_CELL_MARKED : 0) |
           (number.worded ? SPECTRAL_CELL_WORDED : 0);
}

/* Up to 15 digits and their power of ten are exact, so one division rounds correctly. */
static double parse_plain(const char *text, int64_t length)
{
    double whole = 0;
    double power = 1;
    bool in_fraction = false;
    for (int64_t i = 0; i < length; i++) {
        if (length > EXACT_DIGITS || is_letter(text[i]))
            return platform_parse_real(text, NULL);
        if (in_fraction)
            power *= 10;
        if (text[i] == '.')
            in_fraction = true;
        else
            whole = 10 * whole + (text[i] - '0');
    }
    return whole / power;
}

double numeral_value(const numeral *number, int mark)
{
    char decimal = mark == SPECTRAL_CELL_POINT ? '.' : ',';
    char plain[LONGEST_NUMERAL + 1];
    int64_t length = 0;
    for (int64_t i = 0; i < number->digits.length; i++) {
        char byte = number->digits.at[i];
        if (byte == decimal)
            plain[length++] = '.';
        else if (is_decimal_digit(byte) || is_letter(byte) || byte == '-')
            plain[length++] = byte;
    }
    plain[length] = '\0';
    double value = parse_plain(plain, length);
    if (cell_starts(number->unit, "%"))
        value /= 100;
    return number->negative ? -value : value;
}

bool numeral_is_zero(const numeral *number)
{
    for (int64_t i = 0; i < number->digits.length; i++)
        if (number->digits.at[i] != '0')
            return false;
    return true;
}
