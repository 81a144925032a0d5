/* Numbers and lists as a reader expects them. All results last until the command ends. */
#ifndef CLI_REPORT_WORDING_H
#define CLI_REPORT_WORDING_H

#include "command.h"

/* "22,470" */
const char *whole_number(int64_t number);
/* "1 row", "3 rows" */
const char *count_of(int64_t count, const char *one, const char *many);
/* "34%", "0.2%". Only 0 and 1 become "0%" and "100%". */
const char *percentage(double share);
/* `value` to as many digits as tell it from `other`: "72,100" beside 52,247, "1978" beside 1969. */
const char *number_beside(double value, double other);
/* "2024-02-29" or "2024-02-29 13:05", of days since 1970. */
const char *date_of(double days, bool with_time);
/* "3", "3 and 5", "3, 5 and 8"; of a long list the start, "and 12 more". */
const char *list_of(const int64_t *numbers, int64_t count, const char *conjunction);

/* The numbers from 0 to count - 1, by falling size. */
const int32_t *largest_first(const int64_t *sizes, int64_t count);

#endif
