/* What becomes of a table's columns. */
#include <stdio.h>

#include "input/numeral.h"
#include "reading.h"

static const char customers[] = "Customer ID;Name;Age;Spend;Share;City;Member\n"
                                "17;Ann Lee;30;€1.234,50;12%;Köln;yes\n"
                                "4;Bo Chan;NA;€80,00;7,5%;Oslo;no\n"
                                "9;Cy Diaz;50;-€5,25;100%;köln;YES\n"
                                "2;Di Ek;40;#N/A;0%;Oslo;no\n"
                                "5;Ed Fox;;€2.000;1%;;no\n"
                                "8;Flo Gil;40;€1;2%;Oslo;no\n";

TEST(a_customer_table_works_as_it_is)
{
    assert_reads("a.csv", customers,
                 "30 1234.5 0.12 1 0 1; nan 80 0.075 0 1 0; 50 -5.25 1 1 0 1; 40 nan 0 0 1 0; "
                 "nan 2000 0.01 0 0 0; 40 1 0.02 0 1 0");
    assert_string_equal(last_names(), "Age,Spend,Share,City=Köln,City=Oslo,Member");
    assert_holds(last_remarks(), "Customer ID: left out: ids");
    assert_holds(last_remarks(), "Name: left out: 6 different values");
    assert_holds(last_remarks(), "Age: numbers, with 2 gaps");
    assert_holds(last_remarks(), "City: 2 categories, with 1 gap");
}

TEST(gaps_are_filled_on_request)
{
    preset.fill_gaps = true;
    assert_reads("a.csv", "x,y\n1,?\n#DIV/0!,4\n5,8\n", "1 6; 3 4; 5 8");
    assert_holds(last_remarks(), "filled 2 gaps");
}

TEST(answers_keep_their_empty_rows_and_columns)
{
    preset.numbers_only = true;
    assert_reads("a.csv", "sex,a,b,c\nf,1,0,\n,,,\nf,0,1,\nm,1,1,\nm,1,,\n,,,\n",
                 "1 0 nan; nan nan nan; 0 1 nan; 1 1 nan; 1 nan nan; nan nan nan");
    assert_reads("a.csv --categories pick", "pick,b\nx,0\ny,1\nz,1\nx,0\n",
                 "1 0 0 0; 0 1 0 1; 0 0 1 1; 1 0 0 0");
}

TEST(numbers_are_read_in_any_dress)
{
    assert_reads("a.tsv", "a\tb\tc\td\n$1,200.50\t3 kg\t1'000.5\t12,34,567\n($2)\t4.5 kg\t2\t7\n",
                 "1200.5 3 1000.5 1234567; -2 4.5 2 7");
    assert_reads("a.csv", "a;b\n1 234,5 zł;1,234\n7 zł;2,000\n3 zł;1\n", "1234.5 1.234; 7 2; 3 1");
    assert_reads("a.csv", "a,b\n1.234,5\n2.500,6\n7.125,8\n", "1.234 5; 2.5 6; 7.125 8");
}

TEST(doubt_is_refused_with_the_place_and_the_flag)
{
    const char *either = "a;b\n7;1\n1.234;2\n3;9\n";
    assert_refused("a.csv", either, "line 3, column 1 (\"a\"): \"1.234\" may have a decimal mark");
    assert_reads("a.csv --decimal point", either, "7 1; 1.234 2; 3 9");
    assert_reads("a.csv --decimal comma", either, "7 1; 1234 2; 3 9");
    assert_refused("a.csv", "a,b\n\"1,234\",2\n5,6\n", "--decimal point or --decimal comma");
    assert_refused("a.csv", "a;b\n1,5;2\n2.5;6\n", "another decimal mark than \"1,5\" in line 2");
    assert_refused("a.csv --decimal comma", "a;b\n1.5;2\n", "--decimal");
    assert_refused("a.csv", "a,b\n$1,2\n€3,4\n",
                   "line 3, column 1 (\"a\"): \"€3\" has another unit");
    assert_refused("a.csv", "a,b\n1,2\n3,4\n5,about 6\n7,8\n", "line 4, column 2 (\"b\")");
    assert_refused("a.csv", "a,b\n1,2\n3,-inf\n", "line 3, column 2 (\"b\"): \"-inf\" is infinite");
    assert_refused("a.csv", "a,b\n1,2\n3,1e999\n", "too large");
}

/* Sixty weights, of which every `period`-th from the eighth on has the odd form. */
static const char *weights_with(const char *usual, const char *odd, int period)
{
    const char *table = "weight,other\n";
    for (int i = 0; i < 60; i++)
        table = printed("%s%d%s,%d.5\n", table, 50 + i,
                        i >= 7 && (i - 7) % period == 0 ? odd : usual, i % 7);
    return table;
}

TEST(an_odd_cell_does_not_cost_its_column)
{
    assert_refused("a.csv", weights_with(".2 kg", ".2", 99),
                   "line 9, column 1 (\"weight\"): \"57.2\" has no unit, where others have \"kg\"");
    assert_refused("a.csv", weights_with(" kg", " lb", 99), "\"57 lb\" has another unit");
    assert_refused("a.csv", weights_with("kg", "lb", 2), "\"57lb\" has another unit");
    assert_refused("a.csv", weights_with("", " kg", 99), "where others have none");
    assert_refused("a.csv", weights_with(" kg", " or so", 99), "\"57 or so\" is not a number");
    assert_refused("a.csv", weights_with(".2", " or so", 3), "\"57 or so\" is not a number");
    assert_refused("a.csv", weights_with("%", "", 99), "\"57\" has no unit");
    assert_refused("a.csv", weights_with(".2 kg/m2", "", 99), "line 2, column 1");
    assert_reads("a.csv", "a,b\n0,$1\n5%,2\n0,$3\n", "0 1; 0.05 2; 0 3");
    assert_reads("a.csv", "a\nyes\nno\nmaybe\nno\nyes\n", "1 0 0; 0 1 0; 0 0 1; 0 1 0; 1 0 0");
    assert_reads("a.csv --as points", "a\n1st\n3rd\n3rd\n3rd\n", "1 0; 0 1; 0 1; 0 1");
}

TEST(ids_and_labels_are_no_features)
{
    const char *table = "Kunde,a,b,paid,label\n", *line = "";
    for (int i = 0; i < 12; i++) {
        table = printed("%s%d,%d,%d,%d,%d\n", table, 100 + i, i % 3, i % 5, i * i, i % 2);
        line = printed("%s%d,0,0\n", line, i);
    }
    read_bytes("a.csv", table, strlen(table));
    assert_string_equal(last_names(), "a,b,paid");
    read_bytes("a.csv --numbers kunde --categories label,a", table, strlen(table));
    assert_string_equal(last_names(), "Kunde,a=0,a=1,a=2,b,paid,label=0,label=1");
    read_bytes("a.csv --as points", line, strlen(line));
    assert_int_equal(spectral_matrix_columns(last->matrix), 3);
    assert_reads("a.csv", "Order Date,income\n45059,45000\n45100,52000\n",
                 "45059 45000; 45100 52000");
    assert_reads("a.csv", "Order No,kids_no,x\n70,1,5\n31,1,6\n55,2,7\n", "1 5; 1 6; 2 7");
}

TEST(dates_and_free_text_can_be_features)
{
    assert_reads("a.csv", "x,day\n1,1970-01-03\n5,\n7,1971-01-01 12:00\n", "1 2; 5 nan; 7 365.5");
    const char *table = "x,y,remark\n1,2,red and green apples\n5,3,blue and green pears\n";
    assert_reads("a.csv", table, "1 2; 5 3");
    assert_holds(last_remarks(), "free text have (--as points --text takes it in)");
    read_bytes("a.csv --as points --text remark", table, strlen(table));
    assert_holds(last_remarks(), "remark: text, as 2 components of 6 terms");
    assert_holds(last_names(), "x,y,remark[1:");
}

TEST(numbers_and_words_can_be_codes_or_categories)
{
    assert_reads("a.csv", "x,ticket\n1,113\n2,PC 17\n5,A/5 2\n7,349\n8,W 6\n9,37\n3,5\n",
                 "1; 2; 5; 7; 8; 9; 3");
    assert_holds(last_remarks(), "\"ticket\" has words among its numbers");
    assert_reads("a.csv", "kids\n0\n3+\n0\n3+\n0\n3+\n0\n", "1 0; 0 1; 1 0; 0 1; 1 0; 0 1; 1 0");
}

TEST(a_model_gets_its_own_columns)
{
    const char *names[] = {"age", "city=Köln", "city=a=b", "x=y"};
    spectral_texts *features = NULL;
    assert_ok(spectral_texts_from_strings(ctx, 4, names, &features));
    keep(features, spectral_texts_free);
    preset.features = features;
    assert_reads("a.csv", "x=y,other,CITY,Age\n1,9,a=b,30\n2,9,Rome,\n3,9,KÖLN,50\n",
                 "30 0 1 1; nan 0 0 2; 50 1 0 3");
    assert_string_equal(last_names(), "age,city=Köln,city=a=b,x=y");
    assert_holds(last_remarks(), "has not seen, such as \"Rome\", in 1 row");
    preset.features = features;
    preset.fill_gaps = true;
    assert_refused("a.csv", "age,city,x=y\n,Köln,2\n", "column \"age\" has no value");
    preset.features = features;
    assert_refused("a.csv", "age,x=y\n1,2\n", "no column \"city\", which the model needs");
    assert_ok(spectral_texts_from_strings(ctx, 3, names, &features));
    preset.features = keep(features, spectral_texts_free);
    assert_reads("a.csv", "30,Köln\n40,a=b\n", "30 1 0; 40 0 1");
}

TEST(genes_by_cells_are_transposed)
{
    assert_reads("a.csv --transpose", "gene,c1,c2,c3\ng1,1,2,3\ng2,4,5,6\n",
                 "c1: 1 4; c2: 2 5; c3: 3 6");
    assert_string_equal(last_names(), "g1,g2");
    const char *cells = "Zelle\tTyp\nAC-1\tB\nGT-1\tT\nTT-1\tB\n";
    const char *path = temporary_file(cells, strlen(cells));
    assert_reads(printed("a.csv --transpose --row-names %s --truth 2", path), "1,2,3\n4,5,6\n",
                 "AC-1: 1 4 [B]; GT-1: 2 5 [T]; TT-1: 3 6 [B]");
    assert_reads(printed("a.csv --transpose --row-names %s --truth 2", path),
                 "gene,GT-1,CC-1,AC-1\ng,1,2,3\nh,4,5,6\n",
                 "GT-1: 1 4 [T]; CC-1: 2 5 []; AC-1: 3 6 [B]");
    assert_refused(printed("a.csv --row-names %s", path), "1,2,3,4\n", "it has 1 row, but");
}

TEST(columns_can_be_picked)
{
    const char *table = "name,a,b,c\nann,1.5,2,3\nbo,4,5,6\n";
    assert_reads("a.csv --columns c,a --id name", table, "ann: 1.5 3; bo: 4 6");
    assert_refused("a.csv --columns d", table, "no column \"d\" for --columns");
}

TEST(a_symmetric_table_is_a_matrix)
{
    assert_reads("a.csv", ",a,b,c\na,9,8,5\nb,8,9,3\nc,5,3,9\n", "a: 9 8 5; b: 8 9 3; c: 5 3 9");
    assert_int_equal(last->kind, INPUT_MATRIX);
    assert_reads("a.csv --as matrix", "0,1,2\n0,1,1\n1,0,0\n1,0,0\n",
                 "0: 0 1 1; 1: 1 0 0; 2: 1 0 0");
    assert_reads("a.csv --as matrix", "0,1,2\n1,0,3\n2,3,0\n", "0 1 2; 1 0 3; 2 3 0");
    assert_reads("a.csv", "1.5,2\n3,4\n", "1.5 2; 3 4");
    assert_int_equal(last->kind, INPUT_POINTS);
    assert_refused("a.csv", "0,1,3,7\n1,0,2,6\n3,2,0,4\n7,6,4,0\n", "distances");
    assert_refused("a.csv --as matrix", "1,2,3\n4,5,6\n", "square");
    assert_refused("a.csv --as matrix", "1,2\n,1\n", "line 2, column 1 has no value");
}

TEST(a_matrix_that_may_hold_distances_needs_a_flag)
{
    static const char *const forms[] = {
        "0,1,9,49\n1,0,4,36\n9,4,0,16\n49,36,16,0\n",                         /* squared */
        "-2e-16,1e-17,1.9,.4\n3e-16,0,1.9,.4\n1.9,1.9,1e-7,.3\n.4,.4,.3,0\n", /* cosine, with a copy
                                                                               */
        ",a,b,c\na,0,0,0\nb,2.5,0,0\nc,1.5,3,0\n",                            /* one triangle */
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n1\n9\n0\n4\n0\n",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        assert_refused("a.csv", forms[i], "--distances if small means alike");
    preset.distances = true;
    read_bytes("a.csv", forms[0], strlen(forms[0]));
    assert_holds(last_remarks(), "a 4 x 4 matrix of distances");
    read_bytes("a.csv --as matrix", forms[0], strlen(forms[0]));
    assert_holds(last_remarks(), "a 4 x 4 matrix of similarities");
    assert_reads("a.csv", "0,1,1\n1,0,1\n1,1,0\n", "0 1 1; 1 0 1; 1 1 0");
    assert_reads("a.csv", "0,5,0,0\n5,0,2,0\n0,2,0,7\n0,0,7,0\n",
                 "0 5 0 0; 5 0 2 0; 0 2 0 7; 0 0 7 0");
    assert_int_equal(last->kind, INPUT_MATRIX);
}

static void assert_scans_as_strtod(const char *text)
{
    double value = NAN, wanted = strtod(text, NULL);
    assert_ptr_equal(numeral_scan(text, text + strlen(text), '.', &value), text + strlen(text));
    assert_memory_equal(&value, &wanted, sizeof value);
}

TEST(numbers_are_rounded_correctly)
{
    char text[1200];
    seed_random(1);
    for (int i = 0; i < 200000; i++) {
        double value = normal() * pow(10, (i % 50 ? 30 : 600) * (uniform() - 0.5));
        snprintf(text, sizeof text, i % 2 ? "%.*g" : "%.*f", 1 + i % 21, value);
        assert_scans_as_strtod(text);
    }
    assert_scans_as_strtod("9007199254740993");
    assert_scans_as_strtod("9007199254740993.001");
    assert_scans_as_strtod("4.9e-324");
    assert_scans_as_strtod("-0");
    assert_scans_as_strtod("1e-99999999999999999999");
    snprintf(text, sizeof text, "9007199254740993.%01000d", 1);
    assert_scans_as_strtod(text);
}

SUITE(CASE(dates_and_free_text_can_be_features),
      CASE(a_matrix_that_may_hold_distances_needs_a_flag),
      CASE(an_odd_cell_does_not_cost_its_column), CASE(columns_can_be_picked),
      CASE(a_customer_table_works_as_it_is), CASE(gaps_are_filled_on_request),
      CASE(answers_keep_their_empty_rows_and_columns), CASE(numbers_are_read_in_any_dress),
      CASE(doubt_is_refused_with_the_place_and_the_flag), CASE(ids_and_labels_are_no_features),
      CASE(numbers_and_words_can_be_codes_or_categories), CASE(a_model_gets_its_own_columns),
      CASE(genes_by_cells_are_transposed), CASE(a_symmetric_table_is_a_matrix),
      CASE(numbers_are_rounded_correctly))
