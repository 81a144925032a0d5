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

/* Takes an English month's name, or three letters or more of it; -1 if there is none. */
static int take_month_name(cell *text)
{
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    for (int month = 0; month < 12; month++) {
        int64_t same = 0;
        while (same < text->length && names[month][same] &&
               names[month][same] == (text->at[same] | ' '))
            same++;
        if (same >= 3) {
            *text = cell_after(*text, same);
            return month + 1;
        }
    }
    return -1;
}

/* A calendar day in each order of day and month. A field that is missing is -1. */
typedef struct calendar_day {
    int year;
    int month[2];
    int day[2];
} calendar_day;

static void take_separators(cell *text)
{
    while (text->length && *text->at && strchr(" ,.-/", *text->at))
        *text = cell_after(*text, 1);
}

static calendar_day take_named_day(cell *text)
{
    int day = take_number(text, 1, 2);
    if (day >= 0)
        take_separators(text);
    int month = take_month_name(text);
    take_separators(text);
    if (day < 0) {
        day = take_number(text, 1, 2);
        take_separators(text);
    }
    return (calendar_day){take_number(text, 4, 4), {month, month}, {day, day}};
}

static calendar_day take_numbered_day(cell *text)
{
    const calendar_day none = {.year = -1};
    const char *start = text->at;
    int first = take_number(text, 1, 4);
    bool year_first = text->at - start == 4;
    if (first < 0 || !text->length || !*text->at || !strchr("-/.", *text->at))
        return none;
    const char mark[] = {*text->at, '\0'};
    cell_take(text, mark);
    int second = take_number(text, 1, 2);
    if (!cell_take(text, mark))
        return none;
    int third = year_first ? take_number(text, 1, 2) : take_number(text, 4, 4);
    if (year_first)
        return (calendar_day){first, {second, second}, {third, third}};
    /* Periods stand only between a day, a month and a year. */
    if (*mark == '.')
        return (calendar_day){third, {second, second}, {first, first}};
    return (calendar_day){third, {second, first}, {first, second}};
}

written_date date_read(cell text)
{
    written_date date = {0};
    cell time = text;
    calendar_day found = take_numbered_day(&time);
    if (found.year < 0) {
        time = text;
        found = take_named_day(&time);
    }
    int64_t seconds = 0;
    double fraction = 0;
    if (found.year < 0 || !read_time(time, &seconds, &fraction))
        return date;
    for (int i = 0; i < 2; i++) {
        if (!is_date(found.year, found.month[i], found.day[i]))
            continue;
        int64_t day = day_number(found.year, found.month[i], found.day[i]);
        date.orders |= i ? MONTH_FIRST : DAY_FIRST;
        date.days[i] = days_of(DAY_SECONDS * day + seconds, fraction);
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
