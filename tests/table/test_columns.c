/* What becomes of a table's columns. */
#include "support/tables.h"

#include <stdio.h>

#define assert_points(text, wanted) \
    assert_string_equal(spelled(encoded(table_of(text), NULL, 0)), wanted)
#define assert_refused(table, like, words)                                                    \
    assert_fails(spectral_table_encode(ctx, table, like, 0, NULL, &(spectral_encoding *){0}), \
                 SPECTRAL_ERR_DATA, words)

static const char customers[] = "Customer ID,Name,Age,Spend,City,Member,Since,label;"
                                "17,Ann Lee,30,$12.50,Köln,yes,1970-01-02,a;"
                                "4,Bo Chan,NA,$8,Oslo,no,1971-01-01,b;"
                                "9,Cy Diaz,50,-$5.25,KÖLN ,YES,1969-12-31,a;"
                                "2,Di Ek,40, ,Oslo,no,,b;"
                                "5,Ed Fox,?,$20,,no,2000-03-01,a";

TEST(each_column_gets_a_role_and_a_report)
{
    const spectral_encoding *found = encoded(table_of(customers), NULL, 0);
    assert_string_equal(spelled(found), "Age,Spend,City=Köln,City=Oslo,Member,Since: "
                                        "30 12.5 1 0 1 1; nan 8 0 1 0 365; 50 -5.25 1 0 1 -1; "
                                        "40 nan 0 1 0 nan; nan 20 0 0 0 11017");
    const struct {
        spectral_role role;
        const char *report;
    } wanted[] = {{SPECTRAL_ROLE_ID, "left out: ids"},
                  {SPECTRAL_ROLE_ID, "left out: 5 different values, as names and ids have"},
                  {SPECTRAL_ROLE_NUMBERS, "numbers, with 2 gaps"},
                  {SPECTRAL_ROLE_NUMBERS, "numbers, in \"$\", with 1 gap"},
                  {SPECTRAL_ROLE_CATEGORIES, "2 categories, with 1 gap"},
                  {SPECTRAL_ROLE_NUMBERS, "yes or no, as 1 or 0"},
                  {SPECTRAL_ROLE_DATES, "dates, as days since 1970, with 1 gap"},
                  {SPECTRAL_ROLE_LABEL, "left out: labels"}};
    for (int j = 0; j < 8; j++) {
        assert_int_equal(spectral_encoding_role(found, j), wanted[j].role);
        assert_string_equal(spectral_encoding_report(found, j), wanted[j].report);
    }
    assert_null(spectral_encoding_report(found, 8));
    assert_int_equal(spectral_encoding_source(found, 3), 4);
    assert_int_equal(spectral_encoding_source(found, 6), -1);
    assert_string_equal(noted("left_out_columns"), "Customer ID, Name, label");
    assert_string_equal(noted("date_columns"), "Since");
    assert_true(warned("\"City\" has 1 gap"));
}

TEST(roles_overrule_the_library)
{
    spectral_table *table = table_of("id,size,x;1,3,7;2,5,8;3,3.0,9");
    assert_int_equal(spectral_table_find(table, "SIZE"), 1);
    assert_int_equal(spectral_table_find(table, "y"), -1);
    assert_string_equal(spectral_table_column_name(table, 2), "x");
    assert_int_equal(spectral_table_rows(table) * spectral_table_columns(table), 9);
    assert_ok(spectral_table_set_role(ctx, table, 0, SPECTRAL_ROLE_NUMBERS));
    assert_ok(spectral_table_set_role(ctx, table, 1, SPECTRAL_ROLE_CATEGORIES));
    assert_ok(spectral_table_set_role(ctx, table, 2, SPECTRAL_ROLE_IGNORED));
    assert_string_equal(spelled(encoded(table, NULL, 0)), "id,size=3,size=5: 1 1 0; 2 0 1; 3 1 0");
    assert_fails(spectral_table_set_role(ctx, table, 3, 1), SPECTRAL_ERR_ARGUMENT, "no column 3");
    assert_fails(spectral_table_set_role(ctx, table, 0, 8), SPECTRAL_ERR_ARGUMENT, "no role 8");
}

TEST(plain_columns_of_every_type_are_read)
{
    spectral_table *table = new_table(3);
    spectral_texts *words = NULL;
    assert_ok(spectral_texts_from_strings(ctx, 2, (const char *[]){"b", "a"}, &words));
    const uint8_t nulls[] = {0, 1, 0};
    const struct {
        spectral_type type;
        const void *values;
    } columns[] = {{SPECTRAL_FLOAT32, (float[]){0.5F, 1, NAN}},
                   {SPECTRAL_INT32, (int32_t[]){-7, 1, 2}},
                   {SPECTRAL_INT64, (int64_t[]){5000000000, 1, 2}},
                   {SPECTRAL_COLUMN_BOOLEAN, (uint8_t[]){9, 1, 0}},
                   {SPECTRAL_COLUMN_DATE, (int32_t[]){-1, 0, 20000}},
                   {SPECTRAL_COLUMN_TIMESTAMP, (int64_t[]){-21600000000, 0, 129600000000}}};
    for (int j = 0; j < 6; j++)
        assert_ok(spectral_table_add_column(ctx, table, (char[]){(char)('a' + j), 0},
                                            columns[j].type, columns[j].values, 1, nulls));
    const int32_t codes[] = {1, -1, 0};
    assert_ok(spectral_table_add_texts(ctx, table, "g", words, codes));
    assert_fails(spectral_table_add_texts(ctx, table, "h", words, (int32_t[]){0, 2, 0}),
                 SPECTRAL_ERR_DATA, "row 1, column 7 (\"h\"): the index 2 is outside");
    spectral_texts_free(words);
    assert_ok(spectral_table_set_role(ctx, table, 6, SPECTRAL_ROLE_CATEGORIES));
    assert_string_equal(spelled(encoded(table, NULL, 0)),
                        "a,b,c,d,e,f,g=a,g=b: 0.5 -7 5000000000 1 -1 -0.25 1 0; "
                        "nan nan nan nan nan nan 0 0; nan 2 2 0 20000 1.5 0 1");
}

TEST(columns_that_form_a_matrix_are_not_copied)
{
    enum { ROWS = 100000 };
    double *values = make_blobs(ROWS, 3, 2, 5);
    spectral_table *table = new_table(ROWS);
    for (int j = 1; j < 3; j++)
        assert_ok(
            spectral_table_add_column(ctx, table, NULL, SPECTRAL_FLOAT64, values + j, 3, NULL));
    const spectral_encoding *found = encoded(table, NULL, 0);
    assert_at_most((double)spectral_context_peak_memory(ctx), ROWS * sizeof(double) / 2.0);
    assert_near(spectral_matrix_at(spectral_encoding_points(found), 7, 1), values[23], 0);
    assert_null(names_of(found));
}

/* Against a count of the days one by one, over a leap century and a plain one. */
TEST(every_day_has_its_number)
{
    enum { DAYS = 75000, DAYS_FROM_1899 = 25932 };
    char(*written)[2][16] = test_array(DAYS, sizeof *written);
    const char **cells = test_array(DAYS, 2 * sizeof *cells);
    for (int i = 0, year = 1899, month = 1, day = 1; i < DAYS; i++, day++) {
        bool leap = year % 4 == 0 && year != 1900 && year != 2100;
        if (day > (month == 2 ? 28 + leap : 30 + (month + month / 8) % 2)) {
            day = 1;
            year += month == 12;
            month = month % 12 + 1;
        }
        (void)snprintf(written[i][0], 16, "%d-%02d-%02d", year % 9999, month % 99, day % 99);
        (void)snprintf(written[i][1], 16, "%d/%d/%d", month % 99, day % 99, year % 9999);
        cells[i] = written[i][0];
        cells[DAYS + i] = written[i][1];
    }
    spectral_table *table = new_table(DAYS);
    add_strings(table, "iso", cells);
    add_strings(table, "us", cells + DAYS);
    const spectral_matrix *points = spectral_encoding_points(encoded(table, NULL, 0));
    for (int i = 0; i < 2 * DAYS; i++)
        assert_near(spectral_matrix_at(points, i / 2, i % 2), (i >> 1) - DAYS_FROM_1899, 0);
}

TEST(dates_may_have_times_and_other_orders)
{
    assert_points("a;1970-01-02T06:00;1970-01-02 06:00:00.0+06:00;1970/1/1 6:00 PM",
                  "a: 1.25; 1; 0.75");
    assert_points("a,b;02.01.1970,13/01/1970;03.01.1970,02/01/1970", "a,b: 1 12; 2 1");
    assert_points("a;2 Jan 1970;03-FEB-1970;March 1 1970 12:00;Sept. 1 1970",
                  "a: 1; 33; 59.5; 243");
    const spectral_encoding *found = encoded(table_of("x,a;1,02/01/1970;5,03/01/1970"), NULL, 0);
    assert_string_equal(spectral_encoding_report(found, 1),
                        "left out: dates that may start with the day or the month");
    assert_true(warned("write the year first"));
    const spectral_texts *like = names_of(encoded(table_of("a;13/01/1970;02/01/1970"), NULL, 0));
    assert_string_equal(spelled(encoded(table_of("a;03/01/1970"), like, 0)), "a: 2");
    assert_refused(table_of("a;03/01/1970;30/02/1970"), like,
                   "row 1, column 0 (\"a\"): \"30/02/1970\" is not a date");
}

TEST(strings_of_numbers_are_rounded_correctly)
{
    enum { ROWS = 5000 };
    char(*written)[40] = test_array(ROWS, sizeof *written);
    const char **cells = test_array(ROWS, sizeof *cells);
    seed_random(3);
    for (int i = 0; i < ROWS; i++) {
        double value = normal() * pow(10, 12 * (uniform() - 0.5));
        (void)snprintf(written[i], 40, i % 2 ? "%.*g" : "%.*f", 4 + i % 15, value);
        cells[i] = written[i];
    }
    spectral_table *table = new_table(ROWS);
    add_strings(table, "x", cells);
    const spectral_matrix *points = spectral_encoding_points(encoded(table, NULL, 0));
    for (int i = 0; i < ROWS; i++)
        assert_near(spectral_matrix_at(points, i, 0), strtod(cells[i], NULL), 0);
}

TEST(a_decimal_mark_in_doubt_must_be_given)
{
    spectral_table *table = new_table(2);
    const char *cells[] = {"7", "1,234"};
    add_strings(table, "a", cells);
    assert_refused(table, NULL, "row 1, column 0 (\"a\"): \"1,234\" may have a decimal mark");
    assert_string_equal(noted("fault_row"), "1");
    assert_string_equal(noted("fault_kind"), "decimal mark");
    assert_ok(spectral_table_set_decimal(ctx, table, 0, SPECTRAL_CELL_COMMA));
    const spectral_encoding *found = encoded(table, NULL, 0);
    assert_string_equal(spelled(found), "a: 7; 1.234");
    assert_ok(spectral_table_set_decimal(ctx, table, 0, 0));
    assert_string_equal(spelled(encoded(table, names_of(found), 0)), "a: 7; 1.234");
    assert_int_equal(spectral_cell_number("1,5 kg", 6),
                     SPECTRAL_CELL_COMMA | SPECTRAL_CELL_MARKED | SPECTRAL_CELL_WORDED);
    assert_int_equal(spectral_cell_number("A1", 2), 0);
    assert_int_equal(spectral_cell_gap("NA", 2), 2);
    assert_int_equal(spectral_cell_gap("none", 4), 1);
    assert_int_equal(spectral_cell_gap("no", 2), 0);
}

TEST(a_category_that_shows_late_is_found)
{
    enum { ROWS = 20000 };
    const char **cells = test_array(ROWS, sizeof *cells);
    for (int i = 0; i < ROWS; i++)
        cells[i] = i == 15000 ? "late" : i == 16000 ? NULL : i % 2 ? "odd" : "even";
    spectral_table *table = new_table(ROWS);
    add_strings(table, "a", cells);
    const spectral_encoding *found = encoded(table, NULL, 0);
    assert_string_equal(spectral_encoding_report(found, 0), "3 categories, with 1 gap");
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < 3; j++)
            assert_near(spectral_matrix_at(spectral_encoding_points(found), i, j),
                        i != 16000 && j == (i == 15000 ? 2 : i % 2), 0);
}

TEST(new_tables_are_matched_by_name)
{
    const spectral_texts *like = names_of(encoded(table_of(customers), NULL, 0));
    spectral_table *table = table_of("since,x,CITY,member,spend,age;1970-01-03,1,oslo,true,3,20;"
                                     ",2,Rome,no,$4,");
    assert_string_equal(spelled(encoded(table, like, 0)),
                        "Age,Spend,City=Köln,City=Oslo,Member,Since: 20 3 0 1 1 2; "
                        "nan 4 0 0 0 nan");
    assert_true(
        warned("\"CITY\" has a category that the model has not seen, such as \"Rome\", in 1 "
               "row"));
    spectral_role roles[6];
    assert_ok(spectral_table_match(ctx, table, like, roles));
    assert_memory_equal(
        roles,
        ((spectral_role[]){SPECTRAL_ROLE_DATES, SPECTRAL_ROLE_IGNORED, SPECTRAL_ROLE_CATEGORIES,
                           SPECTRAL_ROLE_NUMBERS, SPECTRAL_ROLE_NUMBERS, SPECTRAL_ROLE_NUMBERS}),
        sizeof roles);
    assert_refused(table_of("age,spend;1,2"), like, "no column \"City\", which the model needs");
    assert_string_equal(strchr(spelled(encoded(table_of(",,,,;1,2,Köln,no,"), like, 0)), ':'),
                        ": 1 2 1 0 0 nan");
}

TEST(typed_values_match_the_categories_of_strings)
{
    spectral_table *strings = table_of("a,b,c;2,true,2024-02-29;0.1,false,1969-12-31");
    for (int j = 0; j < 3; j++)
        assert_ok(spectral_table_set_role(ctx, strings, j, SPECTRAL_ROLE_CATEGORIES));
    const spectral_encoding *found = encoded(strings, NULL, 0);
    spectral_table *typed = new_table(2);
    const float a[] = {2, 0.1F};
    const uint8_t b[] = {1, 0};
    const int32_t c[] = {19782, -1};
    assert_ok(spectral_table_add_column(ctx, typed, "a", SPECTRAL_FLOAT32, a, 1, NULL));
    assert_ok(spectral_table_add_column(ctx, typed, "b", SPECTRAL_COLUMN_BOOLEAN, b, 1, NULL));
    assert_ok(spectral_table_add_column(ctx, typed, "c", SPECTRAL_COLUMN_DATE, c, 1, NULL));
    assert_string_equal(spelled(encoded(typed, names_of(found), 0)), spelled(found));
}

TEST(gaps_get_the_means_of_training)
{
    int32_t fill = SPECTRAL_ENCODE_FILL_GAPS;
    const spectral_encoding *found = encoded(table_of("x,y;1,?;,4;5,8"), NULL, fill);
    assert_string_equal(spelled(found), "x,y: 1 6; 3 4; 5 8");
    assert_true(warned("filled 2 gaps"));
    assert_string_equal(spelled(encoded(table_of("x,y;,1"), names_of(found), fill)), "x,y: 3 1");
}

TEST(categories_can_grow_over_tables)
{
    int32_t growing = SPECTRAL_ENCODE_GROWING;
    const spectral_texts *like = names_of(encoded(table_of("a,x;u,1;u,5"), NULL, growing));
    assert_string_equal(spelled(encoded(table_of("a,x;v,1;U,2"), like, growing)),
                        "a=u,a=v,x: 0 1 1; 1 0 2");
}

TEST(bad_values_are_named_with_their_place)
{
    assert_refused(table_of("a,b;1,2;3,4;5,about 6;7,8"), NULL,
                   "row 2, column 1 (\"b\"): \"about 6\" is not a number");
    assert_refused(table_of("a,b;1,x;3,\xff\xfe"), NULL,
                   "row 1, column 1 (\"b\"): \"??\" is not UTF-8");
    assert_refused(table_of("name;Ann;Bo"), NULL, "no column of numbers");
    assert_refused(new_table(3), NULL, "no columns");
    spectral_table *table = new_table(2);
    double values[] = {NAN, INFINITY};
    add_numbers(table, "since", values);
    assert_refused(table, NULL, "row 1, column 0 (\"since\"): the value is infinite");
    values[1] = 3;
    assert_refused(table, names_of(encoded(table_of("since;2020-01-01"), NULL, 0)),
                   "row 1, column 0 (\"since\"): the value is a number, but the column must hold "
                   "dates");
    assert_fails(spectral_table_add_column(ctx, table, "\xff", SPECTRAL_FLOAT64, values, 1, NULL),
                 SPECTRAL_ERR_DATA, "the name of column 1");
    assert_fails(spectral_table_add_column(ctx, table, "b", 99, values, 1, NULL),
                 SPECTRAL_ERR_ARGUMENT, "type 99");
}

SUITE(CASE(each_column_gets_a_role_and_a_report), CASE(roles_overrule_the_library),
      CASE(plain_columns_of_every_type_are_read), CASE(columns_that_form_a_matrix_are_not_copied),
      CASE(every_day_has_its_number), CASE(dates_may_have_times_and_other_orders),
      CASE(strings_of_numbers_are_rounded_correctly), CASE(a_decimal_mark_in_doubt_must_be_given),
      CASE(a_category_that_shows_late_is_found), CASE(new_tables_are_matched_by_name),
      CASE(typed_values_match_the_categories_of_strings), CASE(gaps_get_the_means_of_training),
      CASE(categories_can_grow_over_tables), CASE(bad_values_are_named_with_their_place))
