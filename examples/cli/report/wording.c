#include "report/wording.h"

#include <stdlib.h>
#include <time.h>

#include "frame/buffer.h"

static const char *with_commas(const char *digits)
{
    buffer text = {0};
    const char *first = digits + (*digits == '-');
    const char *end = first + strspn(first, "0123456789");
    for (const char *at = digits; *at; at++) {
        put(&text, at > first && at < end && (end - at) % 3 == 0 ? "," : "");
        put_bytes(&text, at, 1);
    }
    return text.bytes;
}

const char *whole_number(int64_t number)
{
    return with_commas(text_of("%" PRId64, number));
}

const char *count_of(int64_t count, const char *one, const char *many)
{
    return text_of("%s %s", whole_number(count), count == 1 ? one : many);
}

const char *percentage(double share)
{
    double percent = 100 * share;
    if (percent > 1e-9 && percent < 0.1)
        return "under 0.1%";
    if (percent > 99.9 && percent < 100 - 1e-9)
        return "over 99.9%";
    bool near_an_end = (percent > 1e-9 && percent < 0.95) || (percent > 99.05 && percent <= 99.9);
    return text_of("%.*f%%", near_an_end, fabs(percent));
}

/* The power of ten of a number's second digit. */
static double second_digit(double number)
{
    return floor(log10(fabs(number))) - 1;
}

const char *number_beside(double value, double other)
{
    double gap = value == other ? value : value - other;
    double power = second_digit(gap);
    if (!(fabs(power) < 12))
        return text_of("%.3g", value);
    /* A small value keeps two digits of its own. A large one keeps three, but needs no decimals. */
    if (value != 0)
        power = fmax(fmin(power, second_digit(value) - (fabs(value) >= 100)), power - 2);
    if (fabs(value) >= 20 && fabs(gap) >= 2)
        power = fmax(power, 0);
    double rounded = round(value / pow(10, power)) * pow(10, power);
    char *digits = text_of("%.*f", (int)fmax(-power, 0), rounded + 0.0);
    if (fabs(value - round(value)) < 1e-9 * pow(10, power))
        digits[strcspn(digits, ".")] = '\0';
    /* Four digits may be a year. */
    return fabs(rounded) < 1e4 ? digits : with_commas(digits);
}

const char *date_of(double days, bool with_time)
{
    /* The nudge keeps a whole minute from rounding down. */
    time_t seconds = (time_t)floor(days * 86400 + 1e-3);
    const struct tm *parts = gmtime(&seconds);
    char text[32];
    if (!parts || !strftime(text, sizeof text, with_time ? "%Y-%m-%d %H:%M" : "%Y-%m-%d", parts))
        return text_of("day %.0f", days);
    return text_of("%s", text);
}

const char *list_of(const int64_t *numbers, int64_t count, const char *conjunction)
{
    enum { MOST_LISTED = 12 };
    buffer text = {0};
    put(&text, "");
    for (int64_t i = 0; i < count && i < MOST_LISTED; i++) {
        if (i > 0)
            put(&text, i + 1 < count ? ", " : text_of(" %s ", conjunction));
        put_format(&text, "%" PRId64, numbers[i]);
    }
    if (count > MOST_LISTED)
        put_format(&text, " and %s more", whole_number(count - MOST_LISTED));
    return text.bytes;
}

typedef struct sized {
    int64_t size;
    int32_t index;
} sized;

static int compare_sizes(const void *a, const void *b)
{
    const sized *first = a;
    const sized *second = b;
    if (first->size != second->size)
        return first->size > second->size ? -1 : 1;
    return first->index - second->index;
}

const int32_t *largest_first(const int64_t *sizes, int64_t count)
{
    sized *items = allocate(count, sizeof *items);
    for (int32_t i = 0; i < count; i++)
        items[i] = (sized){sizes[i], i};
    qsort(items, (size_t)count, sizeof *items, compare_sizes);
    int32_t *order = allocate(count, sizeof *order);
    for (int64_t i = 0; i < count; i++)
        order[i] = items[i].index;
    return order;
}
