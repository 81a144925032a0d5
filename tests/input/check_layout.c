/* One table in the forms that people, Windows and spreadsheets save it in. */
#include "reading.h"

static const char clean[] = "1.5 20; 2.25 -3; 4 1000; 0.5 7";

TEST(every_form_gives_the_clean_values)
{
    static const char *const forms[] = {
        "x,y\n1.5,20\n2.25,-3\n4,1000\n0.5,7\n",
        "x,y\n1.5,20\n2.25,-3\n4,1000\n0.5,7",
        "\ufeffx,y\r\n1.5,20\r\n2.25,-3\r\n4,1000\r\n0.5,7\r\n\x1a",
        "x,y\r1.5,20\r2.25,-3\r4,1000\r0.5,7\r",
        "x\ty\n1.5\t20\n2.25\t-3\n4\t1e3\n.5\t+7\n",
        "x;y\n1,5;20\n2,25;-3\n4;1.000\n0,5;7\n",
        "x;y\n1.5;20\n2.25;-3\n4;1000\n0.5;7\n",
        "x|y\n1.5|20\n2.25|-3\n4|1000\n0.5|7\n",
        "  x    y\n  1.5  20\n 2.25\t-3 \n4 1000\n0.5 7\n",
        "x y\n1,5 20\n2,25 -3\n4 1000\n0,5 7\n",
        "sep=;\nx;y\n1,5;20\n2,25;\u22123\n4;1\u00a0000\n0,5;7\n",
        "\"x\",\"y\"\n\"1.5\",\"20\"\n\"2.25\",\"(3)\"\n\"4\",\"1,000\"\n\"0.5\",\"7\"\n",
        "x,y\n\"1,5\",20\n\"2,25\",-3\n4,1000\n\"0,5\",7\n",
        "x , y \n 1.5, 20\n2.25 ,-3\u00a0\n4,  1000\n0.5,7\n",
        "\n\nx,y\n\n1.5,20\n  \n2.25,-3\n4,1000\n0.5,7\n\n",
        "Sales by region\n\nx,y\n1.5,20\n2.25,-3\n4,1000\n0.5,7\n",
        "Sales, 2024\nx,y\n1.5,20\n2.25,-3\n4,1000\n0.5,7\n\nSource: our shop\nAll in euros\n",
        "My values\nx y\n1.5 20\n2.25 -3\n4 1000\n0.5 7\n",
        "x|y\n1.5|20\n2.25|-3\n4|1000\n0.5|7\n(4 rows)\n",
        "Sales,\n,\nx,y\n1.5,20\n2.25,-3\n4,1000\n0.5,7\n",
        "Exported by,Ann\nRows,4\n\nx,y\n1.5,20\n2.25,-3\n4,1000\n0.5,7\n",
        "# made by a script, today\nx,y\n1.5,20\n# a remark\n2.25,-3\n#9,9\n4,1000\n0.5,7\n",
        "# x,y\n1.5,20\n2.25,-3\n4,1000\n0.5,7\n",
        "x,y\ncm,kg\n1.5,20\n2.25,-3\n4,1000\n0.5,7\nTotal,1024\n",
        "x,y\n-,kg\n1.5,20\n2.25,-3\n4,1000\n0.5,7\n",
        "x,y,\n1.5,20,\n2.25,-3,\n4,1000,\n0.5,7,\n",
        "x,y\n1.5,20,\n2.25,-3,\n4,1000,\n0.5,7,\n",
        ",x,y\n0,1.5,20\n1,2.25,-3\n2,4,1000\n3,0.5,7\n",
        "Unnamed: 0,x,y\n7,1.5,20\n1,2.25,-3\n2,4,1000\n3,0.5,7\n",
        "\"\",\"x\",\"y\"\n\"1\",1.5,20\n\"2\",2.25,-3\n\"3\",4,1000\n\"4\",0.5,7\n",
        "\"x\" \"y\"\n\"1\" 1.5 20\n\"2\" 2.25 -3\n\"3\" 4 1000\n\"4\" 0.5 7\n",
        "x,y\n1.5,20\n2.25,-3\nx,y\n4,1000\n0.5,7\n",
        "```csv\nx,y\n1.5,20\n2.25,-3\n4,1000\n0.5,7\n```\n",
        "| x | y |\n|---|---|\n| 1.5 | 20 |\n| 2.25 | -3 |\n| 4 | 1000 |\n| 0.5 | 7 |\n",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        const char *result = read_bytes("a.csv", forms[i], strlen(forms[i]));
        assert_string_equal(printed("%zu: %s", i, result), printed("%zu: %s", i, clean));
        assert_string_equal(last_names(), "x,y");
    }
}

TEST(a_skipped_row_of_totals_is_quoted_in_a_warning)
{
    assert_reads("a.csv", "x,y\n1.5,20\n2.25,-3\n4,1000\n0.5,7\nTotal,1024\n", clean);
    assert_holds(last_remarks(), "skipped a row of totals below the table: \"Total,1024\"");
}

TEST(a_table_needs_no_header)
{
    assert_reads("a.csv", "1.5,20\n2.25,-3\n4,1000\n0.5,7\n", clean);
    assert_string_equal(last_names(), "");
    assert_reads("a.csv", "1,5;20\n2,25;-3\n4;1000\n0,5;7\n", clean);
    assert_reads("a.txt", "My data\n\n1.5 20\n2.25 -3\n4 1000\n0.5 7\n", clean);
    assert_reads("a.csv", "1.5,20,\n2.25,-3,\n4,1000,\n0.5,7,\n", clean);
    assert_reads("a.csv", "1.5,\n2,3\n4,5\n", "1.5 nan; 2 3; 4 5");
    assert_reads("a.csv", "1\n2\n3\n", "1; 2; 3");
    assert_reads("a.csv", "1.5,2\n", "1.5 2");
}

TEST(numbers_can_be_headings)
{
    assert_reads("a.csv", "0,1\n1.5,2.0\n3.0,4.5\n5.5,6.0\n", "1.5 2; 3 4.5; 5.5 6");
    assert_reads("a.csv", ",0,1\n0,5,6\n1,7,8\n2,9,3\n", "5 6; 7 8; 9 3");
    assert_reads("a.csv", "land,2020,2021\nA,5,6\nB,7,8\nC,9,3\n", "5 6; 7 8; 9 3");
    assert_reads("a.csv --as points", "0,1\n1,0\n2,5\n3,3\n", "0 1; 1 0; 2 5; 3 3");
    const char *counting = "0,1,2\n4,0,1\n2,5,1\n3,3,0\n";
    assert_refused("a.csv --as points", counting, "--header yes or --header no");
    assert_reads("a.csv --as points --header no", counting, "0 1 2; 4 0 1; 2 5 1; 3 3 0");
}

TEST(flags_overrule_what_is_inferred)
{
    assert_reads("a.csv --header yes", "7,9\n1,2\n3,4\n5,6\n", "1 2; 3 4; 5 6");
    assert_refused("a.csv --header no --as points", "x,y\n1,2\n3,4\n5,6\n", "line 1, column 1");
    assert_reads("a.csv --skip 2", "3,4\n5\nx,y\n1,2\n", "1 2");
    assert_reads("a.csv --separator none", "x\n1,5\n2,5\n", "1.5; 2.5");
    assert_reads("a.csv --separator ; --decimal comma", "1.000;2\n3.500;4\n", "1000 2; 3500 4");
}

TEST(columns_are_found_in_any_spelling)
{
    const char *table = "Customer ID,X,Y,SEGMENT \nc7,1,2,a\nc9,3,4,b\nc1,5,7,a\n";
    assert_reads("a.csv --id customer_id --truth segment", table,
                 "c7: 1 2 [a]; c9: 3 4 [b]; c1: 5 7 [a]");
    assert_reads("a.csv --ignore 1,y --group 4 --keep X,1", table,
                 "1 [a] <1> <c7>; 3 [b] <3> <c9>; 5 [a] <5> <c1>");
    assert_refused("a.csv --truth kind", table, "no column \"kind\" for --truth; its columns are");
    assert_refused("a.csv --truth x", "x,x,y\n1,2,3\n", "columns 1 and 2");
    assert_reads("a.csv --keep all", "x,y\n1.50,2\n", "1.5 2 <1.50> <2>");
}

TEST(damage_is_refused_by_line)
{
    assert_refused("a.csv", "", "empty");
    assert_refused("a.csv", "x,y\n", "a header but no rows");
    assert_refused("a.csv", "x,y,z\n1,2,3\n4,5,6\n\n7,8", "line 5 has 2 cells");
    assert_refused("a.csv", "x,y\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells");
    assert_refused("a.csv", "x,y\n1,5,2,5\n3,5,4,5\n", "line 1 has 2 cells");
    assert_refused("a.csv", "x,y,z\n1,2\n", "line 2");
    assert_refused("a.csv", "x\n1,5\n2,5\n", "--separator");
    assert_refused("a.csv", "x,note\n1,\"two\nlines\"\n2,\"open\n3,c\n", "line 4 has a quote");
    assert_refused("a.csv", "x,n\n1,\"a\nb\"\n2,c\n3,d\n4\n", "line 6");
}

TEST(texts_keep_their_quotes_and_commas)
{
    assert_reads("a.txt", "one, two and three\nfour, five and six\n\n# seven, eight\n",
                 "one, two and three; four, five and six; ; # seven, eight");
    assert_int_equal(last->kind, INPUT_TEXT);
    assert_reads("a.tsv --label label", "label\ttext\n#a\t\"open\nb\tshut\"\nb\ta 5\" disk\n",
                 "\"open [#a]; shut\" [b]; a 5\" disk [b]");
    assert_reads("a.tsv", "label\ttext\na\t\"open\nb\tshut\"\n", "\"open; shut\"");
    assert_reads("a.tsv", "\"label\"\t\"text\"\n\"a\"\t\"say \"\"hi\"\"\r\nnow\"\n",
                 "say \"hi\"\nnow");
    assert_reads("a.csv", "id,text\n1,\"a, b\"\n2,a 5\" disk\n3,\"x \"y\" z\"\n",
                 "a, b; a 5\" disk; x \"y\" z");
    assert_reads("a.csv", "text\n\"a, b\"\nc d\ne f\n", "a, b; c d; e f");
    assert_reads("a.tsv --as text --label 1", "a\tone two three\nb\tfour five six\n",
                 "one two three [a]; four five six [b]");
    assert_reads("a.tsv", "Thema\tSatz\na\tx y z\nb\tu v w\na\tr s t\n", "x y z; u v w; r s t");
    assert_refused("a.tsv --as text", "a b c\td e f\ng h i\tj k l\n", "--text");
}

TEST(a_row_without_values_keeps_its_place)
{
    assert_reads("a.csv", "text\n\"\"\nred apple\n\"\"\nold car\n\" \"\n\n",
                 "; red apple; ; old car; ");
    assert_reads("a.csv", "x\r\n1\r\n\"\"\r\n\r\n3\r\n\"\"\r\n", "1; nan; nan; 3; nan");
    assert_reads("a.txt", "\na red apple pie\n\nan old car\n\n", "; a red apple pie; ; an old car");
    assert_reads("a.csv", "x,y\n,\n1,2\n\n,\n3,4\n,\n", "nan nan; 1 2; nan nan; 3 4; nan nan");
    assert_reads("a.tsv", "\t\n1.5\t2\n3\t4\n\t\n", "nan nan; 1.5 2; 3 4; nan nan");
    assert_reads("a.csv", "x,y\n1,2\n\"\",\"\"", "1 2; nan nan");
    assert_reads("a.csv", "NA,\n1.5,2\n3,4\n", "nan nan; 1.5 2; 3 4");
    const char *dashes = "x,y\n-,-\n1,2\n3,4\n";
    assert_refused("a.csv", dashes, "line 2 may be a row of gaps or of units");
    assert_reads("a.csv --empty-rows keep", dashes, "nan nan; 1 2; 3 4");
    assert_reads("a.csv --empty-rows skip", dashes, "1 2; 3 4");
    assert_reads("a.csv --empty-rows skip", "x,y\n,\n1,2\n,\n", "1 2");
    assert_reads("a.csv", "source,target\na,b\n,\nb,c\n,\n", "a; b; c | a-b b-c");
    preset.kind = INPUT_RATINGS;
    assert_reads("r.csv", "a,b\n1,\n,\n,2\n", "[0][a] 1; [2][b] 2");
}

TEST(empty_rows_that_may_be_padding_need_the_flag)
{
    const char *padded = "x,y\n1,2\n,\n,\n,\n,\n,\n,\n,\n,\n,\n,\n";
    assert_refused("a.csv", padded, "10 rows without any value, which may be padding");
    assert_reads("a.csv --empty-rows skip", padded, "1 2");
    read_bytes("a.csv --empty-rows keep", padded, strlen(padded));
    assert_int_equal(last->rows, 11);
    assert_refused("a.csv", "9,1,2,3\n1,9,4,5\n2,4,9,6\n3,5,6,9\n,,,\n", "--empty-rows");
}

TEST(a_row_is_not_taken_for_a_comment_or_a_note)
{
    assert_reads("a.txt", "# one two three\nfour five six\nseven and eight\nnine and then ten\n",
                 "# one two three; four five six; seven and eight; nine and then ten");
    assert_reads("a.csv", "text,tags\na b,x\n# c d,\"y, z\"\n# a \"remark\ne f,x\n",
                 "a b; # c d; e f");
    assert_reads("a.csv", "text,tag\na b,x\n(no comment) at all,\n", "a b; (no comment) at all");
    assert_refused("a.csv", "x,y\n1,2\n3,4\n####,5\n6,7\n8,9\n", "line 4, column 1");
    assert_refused("a.csv", "x,y\n1,2\n3,4\n#SPILL!,5\n6,7\n8,9\n", "line 4, column 1");
}

TEST(a_column_may_start_below_the_sample)
{
    const char *table = "x,y,\n";
    for (int i = 0; i < 300; i++)
        table = printed("%s%d.5,1,%s\n", table, i, i < 299 ? "" : "7");
    read_bytes("a.csv", table, strlen(table));
    assert_string_equal(last_names(), "x,y,column 3");
    assert_near(spectral_matrix_at(last->matrix, 299, 2), 7, 0);
}

TEST(labels_are_one_however_they_are_stored)
{
    assert_reads("a.csv --truth c", "x,c\n1,caf\u00e9\n2,cafe\u0301\n3,1\n4,1.0\n5,NA\n",
                 "1 [caf\u00e9]; 2 [caf\u00e9]; 3 [1]; 4 [1]; 5 []");
    assert_int_equal(spectral_texts_count(last->truth.names), 2);
    assert_reads("a.csv --truth c", "x,c\n1,-1\n2,-1.0\n3,1.0\n4,0\n5,-0.0\n",
                 "1 [-1]; 2 [-1]; 3 [1.0]; 4 [0]; 5 [0]");
    assert_reads("a.csv --label c", "x,c\n1,red\n2,Red\n", "1 [red]; 2 [Red]");
    assert_holds(last_remarks(), "\"red\" and \"Red\" are taken as different");
}

TEST(any_blank_separates_cells_beside_quotes)
{
    assert_reads("a.txt --id name",
                 "name x y\n\"a 1\" 1.5 2\n\"a 2\" 3\t4\n\"a 3\"\t5 6\n\t\"a\t4\" \t 7\f8\t\n"
                 "\"a 5\" 9 1\n\"a 6\" 2 3\n\"a 7\" 4 5\n",
                 "a 1: 1.5 2; a 2: 3 4; a 3: 5 6; a\t4: 7 8; a 5: 9 1; a 6: 2 3; a 7: 4 5");
}

TEST(a_long_run_of_marks_is_left_in_its_order)
{
    const char *marks = "";
    for (int count = 2; count <= 40; count++) {
        const char *table = printed("x,c\n1,a%s\u0301\u0323\n2,a%s\u0323\u0301\n", marks, marks);
        read_bytes("a.csv --truth c", table, strlen(table));
        assert_int_equal(spectral_texts_count(last->truth.names), count <= 32 ? 1 : 2);
        /* The second is of class 0 itself, but decomposes into marks that are ordered. */
        marks = printed("%s%s", marks, count % 2 ? "\u0301" : "\u0f73");
    }
}

SUITE(CASE(a_row_without_values_keeps_its_place),
      CASE(empty_rows_that_may_be_padding_need_the_flag),
      CASE(a_row_is_not_taken_for_a_comment_or_a_note), CASE(a_column_may_start_below_the_sample),
      CASE(every_form_gives_the_clean_values), CASE(a_skipped_row_of_totals_is_quoted_in_a_warning),
      CASE(a_table_needs_no_header), CASE(numbers_can_be_headings),
      CASE(flags_overrule_what_is_inferred), CASE(columns_are_found_in_any_spelling),
      CASE(damage_is_refused_by_line), CASE(texts_keep_their_quotes_and_commas),
      CASE(labels_are_one_however_they_are_stored), CASE(any_blank_separates_cells_beside_quotes),
      CASE(a_long_run_of_marks_is_left_in_its_order))
