/* Edge lists and ratings. */
#include <stdio.h>

#include "reading.h"

TEST(every_form_gives_the_same_edges)
{
    static const char *const forms[] = {
        "7 3\n3 10\n7 7\n",
        "# Nodes: 3\r\n# FromNodeId\tToNodeId\r\n7\t3\r\n3\t10\r\n7 7\r\n",
        "% sym unweighted\n% 3 3\n7 3\n#1 2\n  3   10\n7 7",
        "from,to\n7,3\n3,10\n7,7\n",
        "Target;Source;Type\n3;7;x\n10;3;y\n7;7;x\n",
        ",a,b\n0,7,3\n1,3.0,10\n2,7,7.0\n",
        "7 3\n3.000000000000000000e+00 10\n7 0.7e1\n",
        "a,b,timestamp\n7,3,100\n3,10,200\n7,7,300\n",
        "7 3 {}\n3 10 {}\n7 7 {}\n",
        "Edge list\ntarget source\n3 7\n10 3\n7 7\n",
        "Graph\n7,3\n3,10\n7,7\n",
        "7,3,\n3,10,\n7,7,\n",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        assert_reads("g.txt --as edges", forms[i], "7; 3; 10 | 7-3 3-10 7-7");
}

TEST(vertices_are_named_as_the_file_spells_them)
{
    assert_reads("g.edges", "007 7\n#tag 7\n", "007; 7; #tag | 007-7 #tag-7");
    assert_reads("g.csv --as edges", "\"Lee, Ann\",NA\nBo Chan,NA\n",
                 "Lee, Ann; NA; Bo Chan | Lee, Ann-NA Bo Chan-NA");
    assert_reads("g.edges", "user1 user2\nuser3 user4\n",
                 "user1; user2; user3; user4 | user1-user2 user3-user4");
    assert_reads("g.edges", "to be\nor not\n", "to; be; or; not | to-be or-not");
}

/* Vertex v is called `prefix` and ids(v), and has edges to the next two. */
static const char *ring_of(const char *header, const char *prefix, int count, int (*ids)(int))
{
    const char *text = header;
    for (int e = 0; e < 2 * count; e++) {
        const char *from = printed("%s%d", prefix, ids(e / 2));
        text = printed("%s%s,%s%d\n", text, from, prefix, ids((e / 2 + 1 + e % 2) % count));
    }
    return text;
}

static int in_order(int v)
{
    return v;
}

static int scattered(int v)
{
    return v * v * 37 + v * 12;
}

static int in_tens(int v)
{
    return 10 * v;
}

static input_kind kind_of(const char *command, const char *text)
{
    read_bytes(command, text, strlen(text));
    return last ? last->kind : INPUT_AUTO;
}

TEST(edges_are_told_from_points_where_the_values_show_it)
{
    assert_int_equal(kind_of("g.txt", ring_of("", "", 40, in_order)), INPUT_EDGES);
    assert_refused("g.txt", ring_of("", "", 150, scattered), "--as edges or --as points");
    assert_int_equal(kind_of("g.csv", ring_of("u,v\n", "", 40, in_order)), INPUT_EDGES);
    assert_int_equal(kind_of("g.csv --header yes", ring_of("Wer,Wen\n", "p", 40, in_order)),
                     INPUT_EDGES);
    assert_int_equal(last->rows, 40);
    assert_int_equal(kind_of("g.csv", ring_of("x,y\n", "", 40, in_order)), INPUT_POINTS);
    assert_refused("g.txt", ring_of("", "", 150, in_tens), "--as edges or --as points");
    assert_refused("g.csv", ring_of("u,v\n", "", 150, in_tens), "--as edges or --as points");

    assert_refused("g.csv", ring_of("start,end\n", "", 40, in_order), "--as edges or --as points");

    const char *floats = "u,v\n";
    for (int v = 0; v < 40; v++)
        floats = printed("%s%d.0,%d.0\n", floats, v, v + 1);
    assert_int_equal(kind_of("g.csv", floats), INPUT_EDGES);
    assert_int_equal(kind_of("g.csv", printed("%s4e+01,0.0e+00\n", floats)), INPUT_EDGES);
    assert_int_equal(last->rows, 41);
    assert_int_equal(kind_of("g.csv", printed("%s5,NaN\n", floats)), INPUT_EDGES);
    assert_holds(last_remarks(), "took \"NaN\" as an id");
    assert_int_equal(kind_of("g.csv", "1.0,2.0\n3.0,4.0\n5.0,1.0\n"), INPUT_POINTS);

    const char *grid = "";
    for (int i = 0; i < 144; i++)
        grid = printed("%s%d,%d\n", grid, i / 12, i % 12);
    assert_refused("g.csv", grid, "--as edges or --as points");
    assert_int_equal(kind_of("g.csv", printed("math,art\n%s", grid)), INPUT_POINTS);
}

/* Distinct pairs of distinct numbers below `count`. */
static const char *random_pairs(int count, int rows, int (*ids)(int))
{
    char *text = test_array(rows, 100), *end = text;
    bool *taken = test_array((int64_t)count * count, sizeof *taken);
    seed_random(3);
    while (rows) {
        int a = (int)(count * uniform()), b = (int)(count * uniform());
        if (a == b || taken[a * count + b])
            continue;
        taken[a * count + b] = true;
        end += sprintf(end, "%d %d\n", ids(a), ids(b));
        rows--;
    }
    return text;
}

TEST(a_bare_list_of_numbers_asks_only_in_doubt)
{
    const char *shuffled = random_pairs(1000, 2500, in_order), *loops = "";
    assert_int_equal(kind_of("g.txt", shuffled), INPUT_EDGES);
    for (int v = 0; v < 60; v++)
        loops = printed("%s%d %d\n", loops, 7 * v, 7 * v);
    assert_int_equal(kind_of("g.txt", printed("%s%s", shuffled, loops)), INPUT_EDGES);
    assert_refused("g.txt", printed("%s5 5\n9 9\n", shuffled), "--as edges or --as points");

    assert_refused("g.txt", "70 300 1 1247652139\n300 9 2 1247652140\n",
                   "--as edges or --as points");
    assert_refused("g.txt", random_pairs(3000, 200, scattered), "--as edges or --as points");
}

TEST(a_lone_first_edge_needs_the_header_flag)
{
    assert_refused("g.edges", ring_of("u,v\n", "p", 20, in_order), "--header yes or --header no");
    kind_of("g.edges --header yes", ring_of("u,v\n", "p", 20, in_order));
    assert_int_equal(last->rows, 20);
    kind_of("g.edges --header no", ring_of("u,v\n", "p", 20, in_order));
    assert_int_equal(last->rows, 22);
    kind_of("g.edges", ring_of("p77,p78\n", "p", 20, in_order));
    assert_int_equal(last->rows, 22);
}

TEST(konect_files_are_read_by_their_first_line)
{
    assert_reads("out.a", "% sym unweighted\n% 2 3 3\n1 2 \n2 3 \n", "1; 2; 3 | 1-2 2-3");
    assert_reads("out.a", "% asym positive\n1 2 1\t7\n2 3 4\t9\n", "1; 2; 3 | 1-2=1 2-3=4");
    assert_reads("out.a", "% sym posweighted\n1\t2\t2000\n2\t3\t1990\n",
                 "1; 2; 3 | 1-2=2000 2-3=1990");
    assert_reads("out.a", "% bip unweighted\n1 1\n1 2\n2 1\n",
                 "L1; R1; R2; L2 | L1-R1 L1-R2 L2-R1");
    assert_reads("a.edges", "%bip weighted\n1,1,5,70\n2,1,3,80\n", "L1; R1; L2 | L1-R1=5 L2-R1=3");
    assert_refused("out.a", "% asym dynamic\n1 2 +1 7\n1 2 -1 9\n", "add and remove edges");
    preset.kind = INPUT_RATINGS;
    assert_reads("out.a", "% bip weighted\n1 1 5 70\n2 1 3 80\n", "[1][1] 5; [2][1] 3");
}

/* A ring of 40 vertices, with two edges each. Edge e ends in `tail` and `first + e * step`. */
static const char *ring_with(const char *tail, int first, int step)
{
    const char *text = "";
    for (int e = 0; e < 80; e++)
        text = printed("%s%d %d %s%d\n", text, e / 2, (e / 2 + 1 + e % 2) % 40, tail,
                       first + e * step);
    return text;
}

TEST(times_are_no_weights)
{
    assert_reads("a.txt", "# A graph\n# Nodes: 3 Edges: 2\n70 300\n300 9\n",
                 "70; 300; 9 | 70-300 300-9");
    assert_reads("g.edges", "1 2 1082040961\n2 3 1082155839\n", "1; 2; 3 | 1-2 2-3");
    assert_holds(last_remarks(), "column 3: times, not used");
    assert_reads("g.csv", "from,to,sent\na,b,1082040961000\n", "a; b | a-b");
    assert_reads("g.csv --as edges", "6,2,4,1289241911.7\n6,5,2,1289241941.5\n",
                 "6; 2; 5 | 6-2=4 6-5=2");
    assert_int_equal(kind_of("g.txt", ring_with("3 ", 1247652139, 1)), INPUT_EDGES);
    assert_near(last->edges.weights[79], 3, 0);
    assert_refused("g.txt", ring_with("3 ", 0, 1), "--source, --target and --weight");
    assert_refused("g.txt", ring_with("", 0, 60), "--weight 3 or --weight none");
    assert_refused("g.edges", "a b 2004\nb c 1999\n", "--weight 3 or --weight none");
    assert_refused("g.edges", "a b 20040131\nb c 19991231\n", "--weight 3 or --weight none");
    assert_reads("g.edges --weight 3", "a b 2004\nb c 1999\n", "a; b; c | a-b=2004 b-c=1999");
}

TEST(attributes_are_read_under_any_separator)
{
    static const char *const separators[] = {" ", ",", "\t", ";", "|", ":", ", "};
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++) {
        const char *mark = separators[i];
        const char *text =
            printed("# by hand\n0%s1%s{'weight': 4, 'note': 'a, \\'b: c'}\n1%s2%s{}\r\n"
                    "2%s3%s{'at': {'weight': 9}, 't': (1, 2), 'weight': np.float64(0.5)}\n",
                    mark, mark, mark, mark, mark, mark);
        assert_reads("g.txt", text, "0; 1; 2; 3 | 0-1=4 1-2=1 2-3=0.5");
    }
    const char *calls = "a b {'calls': 3}\nb c {'calls': 2}\n";
    assert_reads("g.txt", calls, "a; b; c | a-b b-c");
    assert_reads("g.txt --weight calls", calls, "a; b; c | a-b=3 b-c=2");
    assert_refused("g.txt --weight mails", calls, "no edge has the attribute \"mails\"");
    assert_reads("g.txt --as text", calls, "a b {'calls': 3}; b c {'calls': 2}");
    assert_reads("g.txt", "from to data\na b {'weight': 3}\n", "a; b | a-b=3");
    assert_reads("g.csv", "source,target,data\na,b,\"{'k': 1, 'weight': 3}\"\n", "a; b | a-b=3");
    assert_refused("g.txt", "a b {'weight': 1}\nb c {'weight': None}\n", "line 2, column 3");
    assert_refused("g.txt", "Ann Lee Bo {}\n", "line 1 ends in NetworkX's attributes");
}

TEST(distances_are_no_weights)
{
    const char *roads = "from,to,Distance (km)\na,b,5\nb,c,0.5\na,b,3\n";
    assert_refused("g.csv", roads, "\"Distance (km)\" names distances");
    assert_refused("g.csv --weight dist", "from,to,dist\na,b,5\n", "--distances");
    assert_refused("g.csv", "from,to,lanes,length\na,b,2,5\n", "--distances");
    assert_refused("g.csv", "from,to,minutes\na,b,5\n", "--weight 3 or --weight none");
    assert_reads("g.csv --weight 3", roads, "a; b; c | a-b=5 b-c=0.5 a-b=3");
    assert_reads("g.csv", "from,to,type,count\na,b,x,5\n", "a; b | a-b=5");
    preset.distances = true;
    assert_reads("g.csv", roads, "a: 0 3 0; b: 0 0 0.5; c: 0 0 0");
    assert_int_equal(last->kind, INPUT_MATRIX);
    preset.distances = true;
    assert_refused("g.edges", "a b\n", "--distances needs a distance for each edge");
}

TEST(spare_columns_are_not_taken_for_users_or_items)
{
    preset.kind = INPUT_RATINGS;
    kind_of("r.csv", "when,who,what,stars\n2020,ann,soup,5\n2021,bo,pie,2\n");
    assert_string_equal(spectral_texts_at(last->ratings.users.names, 0), "ann");
    assert_string_equal(spectral_texts_at(last->ratings.items.names, 0), "soup");
    preset.kind = INPUT_RATINGS;
    assert_refused("r.csv", "no,who,what,stars\n1,ann,soup,5\n2,bo,pie,2\n", "name it with --user");
    preset.kind = INPUT_RATINGS;
    assert_refused("r.csv", "movie,rating,timestamp\na,5,100\nb,2,200\n", "no column of users");
}

TEST(weights_come_from_the_column_that_is_named)
{
    const char *wanted = "a; b; c | a-b=0.5 b-c=2";
    assert_reads("g.edges", "a b 0.5\nb c 2\n", wanted);
    assert_holds(last_remarks(), "column 3: weights");
    assert_reads("g.csv", "Weight;Source;Target;Id\n0,5;a;b;1\n2;b;c;2\n", wanted);
    assert_reads("g.edges", "a b {'weight': 0.5}\nb c {'weight': 2}\n", wanted);
    assert_reads("g.csv --source p --target q --weight w", "w,q,z,p\n.5,b,1,a\n2,c,1,b\n", wanted);
    assert_reads("g.txt --weight none", "a b 0.5\nb c 2\n", "a; b; c | a-b b-c");
    assert_refused("g.edges", "1 2 1 99\n2 3 1 98\n", "--source, --target and --weight");
    assert_refused("g.edges", "a,b,1\nb,c,\nc,d,1\n", "line 2, column 3 has no weight");
}

TEST(what_is_no_edge_list_is_refused)
{
    assert_refused("g.txt", "1 2\n2 3\n3 1\n", "--as edges or --as points");
    assert_refused("g.edges", "1\n2\n", "two columns");
    assert_refused("g.edges", "1 2\n2 3\n4\n5 6\n", "line 3");
    assert_refused("g.edges", "3 2\n1 2 1\n2 3 1\n", "--skip 1");
    assert_refused("g.csv", "source,target\na,b\nc,\n", "line 3, column 2 (\"target\") names no");
    assert_refused("g.edges --truth kind", "a b\n", "--vertices FILE");
    assert_refused("g.gml", "graph [\n]\n", "export an edge list");
}

TEST(a_list_adds_vertices_and_their_labels)
{
    const char *list = "id,kind\nz,lone\nb,x\n", *numbers = "5 x\n1 y\n";
    const char *path = temporary_file(list, strlen(list));
    assert_reads(printed("g.txt --vertices %s --truth kind --keep kind", path), "a b\n",
                 "a [] <>; b [x] <x>; z [lone] <lone> | a-b");
    path = temporary_file(numbers, strlen(numbers));
    assert_reads(printed("g.txt --vertices %s", path), "1 2\n", "1; 2; 5 | 1-2");
}

TEST(ratings_come_as_a_list_or_a_grid)
{
    static const char *const forms[] = {
        "user,item,rating\n1,20,0\n1,30,4.5\n2,20,3\n",
        "rating;movieId;userId;timestamp\n0;20;1;9\n4,5;30;1;9\n3;20;2;9\nNA;30;2;9\n",
        "1\t20\t0\t881\n1\t30\t4.5\t882\n2\t20\t3\t883\n",
        "user,item,rating\n1.0,20.0,0\n1.0,30.0,4.5\n2.0,20.0,3\n",
        "1::20::0::881\n1::30::4.5::882\n2::20::3::883\n",
        "user,20,30\n1,0,4.5\n2,3,\n",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        preset.kind = INPUT_RATINGS;
        assert_reads("r.csv", forms[i], "[1][20] 0; [1][30] 4.5; [2][20] 3");
    }
    preset.kind = INPUT_RATINGS;
    assert_reads("r.csv", "a,b\n1,\n,2\n3,4\n", "[0][a] 1; [1][b] 2; [2][a] 3; [2][b] 4");
    preset.kind = INPUT_PAIRS;
    assert_reads("p.csv", "item,user\nx,ann\n", "[ann][x]");
    preset.kind = INPUT_PAIRS;
    assert_reads("p.csv", "user,film\nann,x\n", "[ann][x]");
    preset.kind = INPUT_PAIRS;
    assert_reads("p.csv", "bob,y\nann,x\n", "[bob][y]; [ann][x]");
    preset.kind = INPUT_RATINGS;
    assert_refused("r.csv", "user,item\n1,2\n", "no column of ratings");
    assert_refused("r.csv", forms[0], "spectral complete");
}

TEST(a_plain_table_gives_the_columns_that_are_named)
{
    preset.kind = INPUT_TABLE;
    assert_reads("t.csv --id 1 --label 2", "item,topic\nA1,sums\nA2,long division\n",
                 "A1 [sums]; A2 [long division]");
}

TEST(a_vertex_in_two_spellings_gets_a_warning)
{
    assert_reads("g.edges", "Ann Bo\nBo Cy\nCy ANN\n", "Ann; Bo; Cy; ANN | Ann-Bo Bo-Cy Cy-ANN");
    assert_holds(last_remarks(), "\"Ann\" and \"ANN\" are taken as different vertices");
    assert_reads("g.edges", "a b\nb A\n", "a; b; A | a-b b-A");
    assert_null(strstr(last_remarks(), "different"));
}

SUITE(CASE(a_vertex_in_two_spellings_gets_a_warning), CASE(every_form_gives_the_same_edges),
      CASE(vertices_are_named_as_the_file_spells_them),
      CASE(weights_come_from_the_column_that_is_named), CASE(what_is_no_edge_list_is_refused),
      CASE(a_list_adds_vertices_and_their_labels), CASE(ratings_come_as_a_list_or_a_grid),
      CASE(edges_are_told_from_points_where_the_values_show_it),
      CASE(a_bare_list_of_numbers_asks_only_in_doubt),
      CASE(a_lone_first_edge_needs_the_header_flag),
      CASE(konect_files_are_read_by_their_first_line), CASE(times_are_no_weights),
      CASE(attributes_are_read_under_any_separator), CASE(distances_are_no_weights),
      CASE(spare_columns_are_not_taken_for_users_or_items),
      CASE(a_plain_table_gives_the_columns_that_are_named))
