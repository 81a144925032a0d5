/* What the suites ask of the operating system. Each system has its own file here. */
#ifndef TESTS_SYSTEM_H
#define TESTS_SYSTEM_H

#include <stdbool.h>

int threads_in_process(void);
double resident_bytes(void);

/* While this is on, each reading of the clock is a second later than the last. The library then
 * polls at every chance, and hands an executor's tasks one range each. */
void leap_clock(bool on);

/* Sets a locale with a decimal comma, if the C library has any. */
bool use_decimal_comma(void);

#endif
