/* Dates as days since 1970, from strings and from counts of seconds or their parts. */
#ifndef TABLE_DATE_H
#define TABLE_DATE_H

#include "table/cell.h"

/* Where a date ends in its year, the orders in which its first two numbers make sense. */
enum { DAY_FIRST = 1, MONTH_FIRST = 2, EITHER_ORDER = 3 };

typedef struct written_date {
    int orders;     /* 0 if it is no date */
    double days[2]; /* with the day first, and with the month first; equal if the year is first */
} written_date;

/* "2024-02-29", "2024/2/29", "29.2.2024", "29/02/2024", "2-29-2024", "29 Feb 2024" or "February 29,
 * 2024". A time may follow, as in "T13:05", " 1:05:59.25 PM" or "T13:05:59+01:00". */
written_date date_read(cell text);

/* The same instant gives the same double in every unit. */
double days_of_ticks(int64_t ticks, int64_t ticks_a_second);

/* As "2024-02-29", with the time if it is not midnight. */
void date_write(char text[MESSAGE_SIZE], double days);

#endif
