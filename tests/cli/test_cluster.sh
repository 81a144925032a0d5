# shellcheck shell=bash
# The verbs cluster, predict, embed, spectrum and generate.

distinct() { tr ' ' '\n' | sort -u | wc -l; }

test_each_generated_kind_is_recovered() {
    for kind in moons:2 rings:3 blobs:4 blk:4; do
        ok generate "${kind%:*}" -o in.tsv
        ok cluster in.tsv --truth label -k "${kind#*:}"
        holds "$(fact ari) > 0.99"
    done
    ok generate graph -o edges.csv --save-labels groups.csv
    ok cluster edges.csv --vertices groups.csv --truth label -k 4
    holds "$(fact ari) > 0.95"
    refuses 2 "generate makes moons|" generate stars
    refuses 2 "--degree is for a graph" generate moons --degree 4
}

test_the_count_is_chosen_with_its_evidence() {
    ok generate blobs -k 5 -n 400 -o in.csv
    ok cluster in.csv --ignore label --report r.json
    same "$(fact clusters)" 5
    same "$(fact sizes)" "80, 80, 80, 80, 80"
    same "$(json r.json candidates 0 clusters)" 5
    holds "$(json r.json eigenvalues 0 y 5) > 10 * $(json r.json eigenvalues 0 y 4)"
    holds "$(json r.json facts modularity) > 0.7"
}

test_several_counts_get_a_column_each() {
    ok generate blobs -n 200 -o in.csv
    ok cluster in.csv --ignore label -k 2,4-5
    same "$(head -1 out)" id,cluster,stray,confidence,k2,k4,k5
    same "$(column 5 | distinct) $(column 7 | distinct)" "2 5"
    same "$(column 2)" "$(column 6)"
}

# Three pairs of squares: the pairs lie far apart, and the two of a pair near each other.
make_pairs_of_squares() {
    awk 'BEGIN {
        srand(1); print "x,y,pair"
        for (i = 0; i < 600; i++) {
            square = int(i / 100); pair = int(square / 2)
            print 200 * pair + 16 * (square % 2) + i % 10 + rand() / 2 "," \
                int(i / 10) % 10 + rand() / 2 "," pair
        }
    }' >in.csv
}

test_each_level_gets_a_column_and_its_evidence() {
    make_pairs_of_squares
    ok cluster in.csv --ignore pair -o plain.csv
    ok cluster in.csv --ignore pair --levels --report r.json
    same "$(column 1-4)" "$(column 1-4 plain.csv)"
    local level=0 name
    for name in $(head -1 out | cut -d, -f5- | tr , ' '); do
        same "k$(column $((level + 5)) | distinct)" "$name"
        same "k$(json r.json levels $level clusters)" "$name"
        [[ " $(fact levels)" == *" ${name#k} ("* ]]
        [[ $name != k6 ]] || holds "$(json r.json levels $level evidence) > 1"
        ((++level))
    done
    has out ,k3,k6
    ok cluster in.csv --ignore pair --levels -k 3,6 --report r.html
    same "$(head -1 out | tr , '\n' | sort | uniq -d)" ""
    has r.html Levels
    refuses 2 "--levels needs" cluster in.csv --levels --method kmeans
}

test_the_resolution_moves_the_count() {
    make_pairs_of_squares
    ok cluster in.csv --truth pair
    same "$(fact clusters)" 6
    ok cluster in.csv --truth pair --resolution 0.5
    same "$(fact clusters) $(fact ari)" "3 1"
    ok cluster in.csv --truth pair --resolution 3
    holds "$(fact clusters) > 12"
    ok cluster in.csv --truth pair --resolution 3 -k 3
    has err "--resolution was set, but has no bearing"
}

test_the_confidence_is_lowest_at_a_border() {
    printf '%s %s\n' a b b c c a c d d e e f f d >in.edges
    ok cluster in.edges -k 2
    same "$(head -1 out) $(column 4)" "id,cluster,stray,confidence 1 1 0.667 0.667 1 1"
    ok cluster in.edges -k 2 -o labels.npy
    has labels.npy "'shape': (6,)"
}

test_a_model_labels_new_rows_by_column_name() {
    ok generate moons -o old.csv
    ok cluster old.csv --ignore label -k 2 --save model
    spectral generate moons -n 200 --seed 1 --noise 0.05 -q |
        awk -F, -v OFS=, '{ print $3, $2, $1 } END { print 0, 90, 90 }' >new.csv
    ok predict model new.csv --truth label --keep label --save-embedding e.csv --report r.html
    same "$(head -1 out)" id,cluster,confidence,outlier,label
    holds "$(fact ari) > 0.97"
    same "$(tail -1 out | cut -d, -f4)" 1
    same "$(wc -l <e.csv)" 202
    cut -d, -f1,2 new.csv >narrow.csv
    refuses 1 x1 predict model narrow.csv
    refuses 1 "new.csv: this is no model" predict new.csv new.csv
}

test_a_model_labels_new_texts() {
    ok generate blk -n 200 -o old.tsv
    ok generate blk -n 100 --seed 1 -o new.tsv
    ok cluster old.tsv --ignore label -k 4 --save model
    ok predict model new.tsv --truth label
    same "$(fact ari)" 1
}

test_a_rerun_is_numbered_like_the_earlier_model() {
    ok generate blobs -n 200 -o old.csv
    ok cluster old.csv --ignore label -k 4 --save model
    (head -1 old.csv && tail -n +2 old.csv | sort -r) >new.csv
    ok cluster new.csv --ignore label --keep label -k 4 --like model --save model
    same "$(column 2)" "$(column 5)"
    same "$(fact 'rows that moved')" 0
}

test_a_profile_describes_each_cluster() {
    printf 'name,age,visits\nann,20,5\nbo,22,5\ncy,24,5\ndi,60,5\ned,62,5\n' >in.csv
    ok cluster in.csv --id name -k 2 --method kmeans --profile p.csv --profile-length 1
    same "$(head -1 p.csv)" cluster,size,telling,typical,age,visits
    same "$(sed -n 2p p.csv)" "0,3,age 22 against 38 overall,bo,22,5"

    printf 'the %s\n' "red apple" "green apple" "apple pie" "fast car" "old car" "car park" >in.txt
    echo THE >stop.txt
    ok cluster in.txt --as text --header no -k 2 --stop-words stop.txt --profile - -o labels.csv \
        --profile-length 1 --weighting tf
    same "$(column 3)" "apple car"
}

# Two kinds of customer, of whom a quarter are rich.
make_customers() {
    awk 'BEGIN { srand(1); print "name,income,born,plan,visits"
        for (i = 0; i < 400; i++) { rich = i % 4 == 0; sign = int(i / 4) % 2 ? 1 : -1
            printf "c%d,%d,%d,%s,%.3f\n", i, (rich ? 72000 : 32000) + sign * 5 * i,
                (rich ? 1960 : 1984) + sign * (i % 5), rich ? "plus" : "basic", 10 * rand() } }' >in.csv
}

test_a_page_opens_with_the_answer_in_real_units() {
    make_customers
    ok cluster in.csv --id name -k 2 -o plain.csv
    ok cluster in.csv --id name -k 2 -o paged.csv --report r.html
    cmp plain.csv paged.csv
    sed 's/<style>.*<\/style>//; s/<[^>]*>/ /g' r.html | tr -s ' \n' ' ' >page.txt
    has page.txt "2 clusters in in.csv The 400 rows were divided into 2 clusters, as you asked."
    has page.txt "income 72,000 against 42,000 overall"
    has page.txt "born 1960 against 1978 overall"
    has page.txt "plan is plus 100% against 25% overall"
    lacks page.txt "plan is basic 0%"
    lacks page.txt "visits 5"
    grep -Eq 'Typical rows c[0-9]+ · ' page.txt
    grep -q 'How sure.*Hierarchy.*Profile.*Technical details.*Eigenvalues' page.txt
}

test_a_page_has_the_tables_own_ids_dates_and_words() {
    awk 'BEGIN { srand(1); print "customer,joined,spend,review"
        for (i = 0; i < 200; i++)
            printf "K%d,%d-06-%d,%.2f,%s and %s w%d\n", 1000 + i, i % 2 ? 2020 : 2010, 10 + i % 11,
                i % 2 * 50 + rand(), i % 2 ? "battery" : "delivery", i % 2 ? "battery" : "delivery",
                i % 7 }' >in.csv
    ok cluster in.csv --ignore review -k 2 --report r.html
    has r.html "joined 2010-06-1"
    has r.html " against 2015-06-1"
    grep -Eq 'K1([0-9]{3}) \(row [0-9]+\)' r.html
    ok cluster in.csv --as points --text review -k 2 --profile p.csv
    has p.csv 'review leans towards'
    lacks <(cut -d, -f3 p.csv) '['
}

test_stability_names_the_clusters_that_recur() {
    awk 'BEGIN { srand(1); print "a,b,c,d,e,f,g,h"
        for (i = 0; i < 900; i++) for (j = 0; j < 8; j++) {
            normal = sqrt(-2 * log(1 - rand())) * cos(6.2831853 * rand())
            printf "%.4f%s", i < 100 ? 30 + normal / 4 : normal, j < 7 ? "," : "\n" } }' >in.csv
    ok cluster in.csv -k 6 --method kmeans --stability --refits 6 --report r.json
    same "$(fact 'clusters that recur') $(fact refits)" "0 6"
    same "$(json r.json stability 0 stability) $(json r.json stability 0 outcome)" "1 recurs"
    ok cluster in.csv -k 6 --method kmeans --stability --refits 6 --report r.html
    has r.html "cluster 0 recurs; "
    refuses 1 "all rows at once" cluster in.csv -k 2 --stability --method chunked
}

test_chinese_pairs_are_shown_as_whole_words() {
    for i in $(seq 30); do printf '%s\n' "伊拉克，$i" "奥运会，$i"; done >in.txt
    ok cluster in.txt --as text --header no -k 2 --profile - -o labels.csv
    same "$(column 3)" "伊拉克 奥运会"
}

test_a_page_suits_every_method_and_tiny_inputs() {
    make_customers
    for method in kmeans kasp nystrom ward chunked; do
        ok cluster in.csv --id name -k 2 --method "$method" --profile p.csv --report r.html
        has r.html "<h2>Clusters</h2>"
        lacks err "has no"
    done
    for rows in 2 3 4; do
        head -n "$rows" in.csv >few.csv
        ok cluster few.csv --columns income,born,visits --stability --report r.html
        lacks r.html nan
    done
    printf '0,1,9,9\n1,0,9,9\n9,9,0,1\n9,9,1,0\n' >distances.csv
    ok cluster distances.csv --as matrix --distances -k 2 --report r.html
    has r.html "The 4 rows were divided"
}

test_a_saved_graph_gives_the_same_clusters() {
    ok generate moons -n 400 -o in.csv
    ok cluster in.csv --ignore label -k 2 --save-graph graph.npy --save-embedding e.npy -o points.csv
    ok cluster in.csv --ignore label -k 2 --save-graph graph.csv -o points.csv
    same "$(head -1 graph.csv)" source,target,weight
    ok cluster graph.csv --vertices points.csv --truth cluster -k 2
    same "$(fact ari)" 1
    refuses 1 "--save needs points or texts" cluster graph.csv --save model
    refuses 2 "no graph" cluster in.csv --method kmeans --save-graph g.csv
}

test_a_dendrogram_is_saved_as_scipy_lays_it_out() {
    printf 'x\n0\n1\n10\n12\n' >in.csv
    ok cluster in.csv -k 2 --method single --save-dendrogram tree.csv
    same "$(paste -sd' ' tree.csv)" "first,second,distance,size 0,1,1,2 2,3,2,2 4,5,9,4"
    printf '0,1,10,12\n1,0,9,11\n10,9,0,2\n12,11,2,0\n' >distances.csv
    ok cluster distances.csv --distances -k 2 --method single --save-dendrogram again.csv
    cmp tree.csv again.csv
    refuses 2 "--save-dendrogram needs" cluster in.csv --save-dendrogram tree.csv
}

test_one_cluster_is_split_again() {
    printf 'x\n0\n100\n1\n101\n110\n111\n' >in.csv
    ok cluster in.csv -k 2 --method ward -o top.csv
    ok cluster in.csv -k 2 --method ward --within top.csv --part 1 --keep x -o part.csv
    same "$(paste -sd' ' part.csv)" "id,cluster,stray,x 1,0,0,100 3,0,0,101 4,1,0,110 5,1,0,111"
    ok cluster in.csv -k 2 --method ward --within part.csv --part 1
    same "$(column 1)" "4 5"
    refuses 1 "no row is in the cluster 7" cluster in.csv --within top.csv --part 7

    printf '0 1:0\n0 1:100 2:1\n0 1:1\n0 1:101\n0 1:110\n0 1:111 2:1\n' >in.svm
    ok cluster in.svm -k 2 --method kmeans --within top.csv --part 1
    same "$(column 1,2)" "1,0 3,0 4,1 5,1"

    printf '%s %s\n' a b b c c a c d d e e f f d x y y z z x >in.edges
    ok cluster in.edges -k 2 -o top.csv
    ok cluster in.edges -k 2 --within top.csv --part 0
    same "$(column 1,2)" "a,0 b,0 c,0 d,1 e,1 f,1"
    refuses 1 'the id "a" is not in' cluster in.csv --within top.csv --part 0
}

test_neither_threads_nor_a_report_change_the_result() {
    ok generate blobs -n 20000 --noise 0.2 -o in.npy
    ok cluster in.npy -k 4 --threads 1 -o one.csv
    ok cluster in.npy -k 4 --threads 3 -o three.csv --report r.html
    cmp one.csv three.csv
}

test_only_a_flag_without_bearing_gives_a_warning() {
    printf '0,9,1,1\n8,0,1,1\n1,1,0,9\n1,1,9,0\n' >in.csv
    refuses 1 "set --asymmetry to" cluster in.csv --as matrix -k 2
    ok cluster in.csv --as matrix -k 2 --asymmetry max --graph knn --neighbors 1 --report r.json \
        --profile-length 1
    same "$(fact edges) $(json r.json profile 1 typical)" "2 2"
    lacks err warning
    ok cluster in.csv --as matrix -k 2 --asymmetry max --word-ngrams 2
    has err "warning: --word-ngrams was set, but has no bearing"
}

test_the_spectrum_of_a_path() {
    printf 'a b\nb c\n' >in.edges
    rounded() { tail -n +2 out | awk '{ printf "%.12g ", ($1 ^ 2 < 1e-24 ? 0 : $1) }'; }
    ok spectrum in.edges --laplacian combinatorial --report r.html
    same "$(head -1 out) $(rounded)" "eigenvalue 0 1 3 "
    ok spectrum in.edges --count 2
    same "$(rounded)" "0 1 "
    refuses 1 "only 3 eigenvalues" spectrum in.edges --count 4
}

test_a_layout_keeps_a_path_in_order() {
    seq 0 18 | awk '{ print "v" $1, "v" $1 + 1 }' >in.edges
    ok embed in.edges --layout --report r.html
    same "$(head -1 out) $(wc -l <out)" "id,e1,e2 21"
    same "$(awk -F, 'NR == 2 { x = $2; y = $3 } NR > 2 { d = ($2 - x) ^ 2 + ($3 - y) ^ 2
        closer += d < last; last = d } END { print closer }' out)" 0
    has r.html "<h2>Layout</h2>"
    refuses 2 "--layout has two dimensions" embed in.edges --layout --dimensions 3
}

test_the_embedding_of_a_path() {
    printf 'a b\nb c\n' >in.edges
    ok embed in.edges --dimensions 1 --laplacian combinatorial --report r.html
    same "$(head -1 out) $(column 1)" "id,e1 a b c"
    read -r a b c <<<"$(column 2)"
    holds "(($a) * ($c) + 0.5) ^ 2 < 1e-20 && ($b) ^ 2 < 1e-20"
}

test_correlation_makes_the_columns_the_vertices() {
    printf 'p,q,r,s\n1,2,1,3\n2,3,-1,0\n3,5,-1,1\n4,5,1,4\n' >in.csv
    ok cluster in.csv --as points --similarity correlation -k 2
    same "$(column 1,2)" "p,0 q,0 r,1 s,1"
}
