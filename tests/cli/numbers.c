/* The command's own formatting of numbers, against the C library's. */
#include <stdio.h>

#include "frame/buffer.h"
#include "support/support.h"

static const char *real_text(double value)
{
    static char text[NUMBER_ROOM + 1];
    *format_real(text, value) = '\0';
    return text;
}

static void check_real(double value)
{
    const char *text = real_text(value);
    if (strtod(text, NULL) != value)
        fail_msg("%.17g was written as %s", value, text);
    if (fabs(value) < 1e-10 || fabs(value) >= 1e15 || value == floor(value))
        return;
    int digits = 0;
    for (const char *at = text + strspn(text, "-0."); *at && *at != 'e'; at++)
        digits += *at != '.';
    char shorter[400];
    (void)snprintf(shorter, sizeof shorter, "%.*g", digits - 1, value);
    if (digits > 1 && strtod(shorter, NULL) == value)
        fail_msg("%s would do for %s", shorter, text);
}

TEST(reals_read_back_from_their_fewest_digits)
{
    for (int i = 0; i < 100000; i++) {
        check_real(normal() * pow(10, 32 * uniform() - 14));
        check_real(round(normal() * 1e4) / pow(10, i % 15));
    }
    for (int power = -1074; power < 1024; power++) {
        double values[] = {ldexp(1, power), pow(10, power % 308)};
        for (int i = 0; i < 2; i++) {
            check_real(values[i]);
            check_real(nextafter(values[i], 0));
            check_real(nextafter(values[i], INFINITY));
        }
    }
}

TEST(reals_look_as_people_expect)
{
    assert_string_equal(real_text(0.1), "0.1");
    assert_string_equal(real_text(-1234.5), "-1234.5");
    assert_string_equal(real_text(0.0001), "0.0001");
    assert_string_equal(real_text(2.5e-7), "2.5e-7");
    assert_string_equal(real_text(1e-5), "1e-5");
    assert_string_equal(real_text(-0.0), "0");
    assert_string_equal(real_text(1e300), "1e+300");
    assert_string_equal(real_text(INFINITY), "inf");
}

TEST(shares_are_rounded_to_three_decimals)
{
    for (int i = 0; i <= 30000; i++) {
        char text[NUMBER_ROOM];
        double share = i / 30000.0;
        *format_share(text, share) = '\0';
        assert_true(strlen(text) <= strlen("0.123"));
        assert_true(fabs(strtod(text, NULL) - share) <= 0.0005 + 1e-12);
    }
}

static void check_int(int64_t value)
{
    char ours[NUMBER_ROOM];
    char theirs[NUMBER_ROOM];
    *format_int(ours, value) = '\0';
    (void)snprintf(theirs, sizeof theirs, "%" PRId64, value);
    assert_string_equal(ours, theirs);
}

TEST(integers_match_printf)
{
    for (int64_t value = -100; value < 20000; value++) {
        check_int(value);
        check_int(value * 10000);
    }
    for (int64_t power = 1; power <= INT64_MAX / 10; power *= 10) {
        check_int(10 * power - 1);
        check_int(10 * power);
    }
    check_int(INT64_MIN);
    check_int(INT64_MAX);
}

SUITE(CASE(reals_read_back_from_their_fewest_digits), CASE(reals_look_as_people_expect),
      CASE(shares_are_rounded_to_three_decimals), CASE(integers_match_printf))
