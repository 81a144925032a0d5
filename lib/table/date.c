#include "table/date.h"

enum { DAY_SECONDS = 86400, NANOS = 1000000000, DAYS_TO_1970 = 719162 };

static double days_of(int64_t seconds, double fraction)
{
    return ((double)seconds + fraction) / DAY_SECONDS;
}

double days_of_ticks(int64_t ticks, int64_t ticks_a_second)
{
    int64_t seconds = ticks / ticks_a_second;
    int64_t rest = ticks % ticks_a_second;
    if (rest < 0) {
        seconds--;
        rest += ticks_a_second;
    }
    return days_of(seconds, (double)rest / (double)ticks_a_second);
}

static int month_length(int year, int month)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return lengths[month - 1] + (month == 2 && leap);
}

static bool is_date(int year, int month, int day)
{
    return year >= 1 && month >= 1 && month <= 12 && day >= 1 && day <= month_length(year, month);
}

/* In the Gregorian calendar. */
static int64_t day_number(int year, int month, int day)
{
    int64_t past = year - 1;
    int64_t days = 365 * past + past / 4 - past / 100 + past / 400 + day - 1;
    for (int earlier = 1; earlier < month; earlier++)
        days += month_length(year, earlier);
    return days - DAYS_TO_1970;
}

/* Takes a number of `least` to `most` digits; -1 if there is none. */
static int take_number(cell *text, int least, int most)
{
    int count = 0;
    int value = 0;
    for (; count < most && count < text->length && is_decimal_digit(text->at[count]); count++)
        value = 10 * value + (text->at[count] - '0');
    if (count < least)
        return -1;
    *text = cell_after(*text, count);
    return value;
}

static double take_fraction(cell *text)
{
    const char *digits = text->at;
    int64_t count = cell_take_digits(text);
    int64_t nanos = 0;
    for (int64_t i = 0; i < 9; i++)
        nanos = 10 * nanos + (i < count ? digits[i] - '0' : 0);
    return (double)nanos / NANOS;
}

/* All that may follow a time: nothing, a half of the day, or a zone. */
static bool read_zone(cell text, int hour, int64_t *seconds)
{
    cell_take(&text, " ");
    if (cell_among(text, "am|pm")) {
        *seconds += 3600 * (int64_t)(hour % 12 - hour + (cell_among(text, "pm") ? 12 : 0));
        return hour >= 1 && hour <= 12;
    }
    if (cell_among(text, "|z|utc"))
        return true;
    int sign = cell_take(&text, "+") ? 1 : cell_take(&text, "-") ? -1 : 0;
    int hours = take_number(&text, 2, 2);
    cell_take(&text, ":");
    int minutes = text.length ? take_number(&text, 2, 2) : 0;
    *seconds -= sign * (int64_t)(3600 * hours + 60 * minutes);
    return sign && hours >= 0 && minutes >= 0 && !text.length;
}

static bool read_time(cell text, int64_t *seconds, double *fraction)
{
    if (!text.length)
        return true;
    if (!cell_take(&text, "T") && !cell_take(&text, " "))
        return false;
    int hour = take_number(&text, 1, 2);
    int minute = cell_take(&text, ":") ? take_number(&text, 2, 2) : -1;
    int second = cell_take(&text, ":") ? take_number(&text, 2, 2) : 0;
    if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || second < 0 || second > 60)
        return false;
    if (cell_take(&text, ".") || cell_take(&text, ","))
        *fraction = take_fraction(&text);
    *seconds = 3600 * hour + 60 * minute + second;
    return read_zone(text, hour, seconds);
}

written_date date_read(cell text)
{
    written_date date = {0};
    const char *start = text.at;
    int first = take_number(&text, 1, 4);
    bool year_first = text.at - start == 4;
    if (first < 0 || !text.length || !*text.at || !strchr("-/.", *text.at))
        return date;
    const char mark[] = {*text.at, '\0'};
    cell_take(&text, mark);
    int second = take_number(&text, 1, 2);
    if (!cell_take(&text, mark))
        return date;
    int third = year_first ? take_number(&text, 1, 2) : take_number(&text, 4, 4);
    int64_t seconds = 0;
    double fraction = 0;
    if (!read_time(text, &seconds, &fraction))
        return date;

    for (int order = DAY_FIRST; order <= MONTH_FIRST; order++) {
        /* Periods stand only between a day, a month and a year. */
        bool day_first = order == DAY_FIRST || *mark == '.';
        int year = year_first ? first : third;
        int month = year_first || day_first ? second : first;
        int day = year_first ? third : day_first ? first : second;
        if (!is_date(year, month, day))
            continue;
        date.orders |= order;
        date.days[order - 1] =
            days_of(DAY_SECONDS * day_number(year, month, day) + seconds, fraction);
    }
    return date;
}

void date_write(char text[MESSAGE_SIZE], double days)
{
    if (!(days >= -DAYS_TO_1970 && days < (double)day_number(10000, 1, 1))) {
        write_message(text, "day %.17g", days);
        return;
    }
    int64_t seconds = llround((days + DAYS_TO_1970) * DAY_SECONDS);
    int64_t whole = seconds / DAY_SECONDS - DAYS_TO_1970;
    int year = (int)(seconds / DAY_SECONDS / 366) + 1;
    while (day_number(year + 1, 1, 1) <= whole)
        year++;
    int month = 12;
    while (day_number(year, month, 1) > whole)
        month--;
    int day = (int)(whole - day_number(year, month, 1)) + 1;
    int time = (int)(seconds % DAY_SECONDS);
    if (time)
        write_message(text, "%04d-%02d-%02d %02d:%02d:%02d", year, month, day, time / 3600,
                      time / 60 % 60, time % 60);
    else
        write_message(text, "%04d-%02d-%02d", year, month, day);
}
