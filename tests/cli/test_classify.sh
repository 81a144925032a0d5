# shellcheck shell=bash
# The verbs train, classify and evaluate.

# Documents of three classes in old.tsv, and others in new.tsv.
documents() {
    ok generate blk -k 3 -n 600 -o all.tsv
    awk 'NR == 1 || NR % 4 < 2' all.tsv >old.tsv
    awk 'NR == 1 || NR % 4 >= 2' all.tsv >new.tsv
}

# rows_of LABEL FILE
rows_of() { awk -F'\t' -v label="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "label") c = i }
    NR == 1 || $c == label' "$2"; }

ring() { seq 0 $(($1 - 1)) | awk -v n="$1" '{ print $1, ($1 + 1) % n }'; }
star() { seq 1 $(($1 - 1)) | sed 's/^/0 /'; }

test_groups_and_rows_get_their_class() {
    documents
    ok train old.tsv --label label -o m --save-curves curves.csv --report r.html
    has curves.csv "method,class,position,value"
    for method in auto calibrated clssal; do
        ok classify m new.tsv --group label --method "$method" --all-classes
        has out "group,class,distance,margin,probability,method,certainty,flags,nearest,size,distance:"
        same "$(column 2)" "$(column 1)"
    done
    ok classify m new.tsv --each --truth label --keep all
    holds "$(fact error) < 0.05"
    ok classify m new.tsv --ignore label
    same "$(column 1)" new
    has out mixed
    refuses 1 "has one document" classify m new.tsv --ignore label --each --method nll
    refuses 2 "--group or --each" classify m new.tsv --each --group label
    refuses 2 "-o MODEL" train old.tsv --label label
    refuses 2 "--label" train old.tsv -o m
}

test_a_class_can_be_a_file_and_be_added() {
    documents
    for label in 0 1 2; do rows_of $label old.tsv >"c$label.tsv"; done
    ok train c0.tsv c1.tsv --ignore label --method centroid -o two
    ok train c2.tsv --ignore label --add-to two -o three
    ok classify three new.tsv --group label
    same "$(column 2 | tr -d c)" "$(column 1)"
    refuses 1 'already a class "c2"' train c2.tsv --ignore label --add-to three -o four
    refuses 1 "centroid alone, not for nll" classify three new.tsv --group label --method nll
    refuses 1 "model" classify old.tsv new.tsv
}

test_graphs_are_one_file_each() {
    ring 60 >ring.edges
    star 50 >star.edges
    ring 200 >a.edges
    star 20 >b.edges
    ok train ring.edges star.edges -o m
    ok classify m a.edges b.edges
    same "$(column 2)" "ring star"
    refuses 1 "--each needs texts or points" classify m a.edges --each
    ok generate graph -n 400 -o edges.csv --save-labels groups.csv
    ok train edges.csv --vertices groups.csv --label label --method nll -o m
    ok classify m edges.csv --vertices groups.csv --group label
    same "$(column 2)" "$(column 1)"
}

test_many_graphs_may_share_one_file() {
    awk 'BEGIN {
        print "source,target" >"edges.csv"; print "id,graph,kind" >"vertices.csv"
        for (v = 0; v < 12; v++)
            for (g = 0; g < 37; g++) {
                printf "g%dv%d,%d,%s\n", g, v, g, g % 3 ? "ring" : "star" >"vertices.csv"
                if (v || g % 3) printf "g%dv%d,g%dv%d\n", g, v, g, g % 3 ? (v + 1) % 12 : 0 >"edges.csv"
            }
    }'
    ok train edges.csv --vertices vertices.csv --label kind --method nll -o m
    ok classify m edges.csv --vertices vertices.csv --group graph --truth kind
    same "$(fact groups) $(fact error)" "37 0"
    same "$(column 10 | tr ' ' '\n' | sort -u)" 12
}

test_columns_are_matched_by_name() {
    printf 'x,y\n0,9\n1,8\n0,8\n' >up.csv
    printf 'y,x\n0,9\n1,8\n0,8\n' >right.csv
    printf 'y,z,x\n9,5,1\n1,5,9\n' >new.csv
    printf 'a,b,c\n9,5,1\n1,5,9\n' >other.csv
    ok train up.csv right.csv -o m
    ok classify m new.csv --each
    same "$(column 2)" "up right"
    ok classify m other.csv
    has err "only spectra can be compared"
    printf '0 1:2 2:1\n0 1:1\n' >a.svm
    printf '0 3:2 4:1\n0 4:1\n' >b.svm
    ok train a.svm b.svm -o m
    ok classify m b.svm
    same "$(column 2)" b
}

test_an_evaluation_names_its_choices() {
    documents
    ok evaluate all.tsv --label label --group-size 20 --draws 10 --confusion c.csv --report r.html
    same "$(column 1)" "clrl clssal clmxl nll calibrated centroid auto"
    has out "auto,0,1,20,"
    same "$(grep -c '^auto,20,.*,10$' c.csv)" 3
    has err "held-out"
    ok evaluate all.tsv --label label --protocol paper --method clssal --draws 5
    same "$(fact 'group share')" 0.5
    same "$(column 4)" 100
}

# Models of format version 1, and the verdicts that they gave when they were made.
test_stored_models_give_their_recorded_verdicts() {
    local stored=$PROJECT/tests/spectrum/stored
    for kind in texts points; do
        for method in clrl clssal clmxl nll calibrated centroid; do
            ok classify "$stored/$kind-1.model" "$stored/$kind.tsv" --group label --method $method
            awk -F, 'NR > 1 { printf "%s %s %.6f %.4f %s\n", $1, $2, $3, $5, $6 }' out
        done >verdicts
        diff verdicts "$stored/$kind-1.verdicts"
    done
}

test_libsvm_files_get_the_columns_of_the_model() {
    local value
    for value in 1 -1.5; do
        # Class c has the indices 2c and 2c + 1, and only the class 0 has an index 0.
        awk -v v=$value 'BEGIN { for (i = 0; i < 90; i++)
            print i % 3, 2 * (i % 3) ":" v * (2 + i % 2), 2 * (i % 3) + 1 ":" v * (3 + i % 5) }' >all.svm
        ok train all.svm --label label -o all.model
        for c in 0 1 2; do grep "^$c" all.svm >$c.svm; done
        ok train 1.svm 0.svm 2.svm -o parts.model
        sed '1s/$/ 9:1/' 1.svm >wider.svm
        for model in all.model parts.model; do
            ok classify $model 0.svm 1.svm 2.svm wider.svm
            same "$(column 9)" "0 1 2 1"
            ok classify $model wider.svm --each
            same "$(column 9 | tr ' ' '\n' | sort -u)" 1
        done
    done
}

test_a_pipe_is_read_once() {
    not_on windows
    spectral generate blobs -n 120 -o points.csv --quiet
    ok train points.csv --label label -o points.model
    ok classify points.model <(cat points.csv) --each --truth label
    same "$(fact error)" 0
}

test_categories_come_from_every_class_file() {
    rows() { # a kind, then colours in turn
        echo x,kind,colour
        for i in {0..39}; do echo "0.$((i * 37 % 10)),$1,${*:2 + i % ($# - 1):1}"; done
    }
    rows cat red >cats.csv
    rows dog blue green >dogs.csv
    rows eel pink Black | sed 1s/colour/Colour/ >eels.csv
    printf '%s\n' colour,x black,0.4 red,0.4 green,0.4 >new.csv
    for files in "cats.csv dogs.csv eels.csv" "eels.csv dogs.csv cats.csv"; do
        # shellcheck disable=SC2086
        ok train $files --method centroid -o m
        lacks err warning
        ok classify m new.csv --each
        lacks err warning
        same "$(column 2)" "eels cats dogs"
    done
}

# collection FIRST LAST: rings, stars and paths of those sizes, whose vertices share their names.
collection() {
    echo graph,source,target,label
    for n in $(seq "$1" "$2"); do
        ring "$n" | sed "s/ /,/; s/^/r$n,/; s/$/,ring/"
        star "$n" | sed "s/ /,/; s/^/s$n,/; s/$/,star/"
        ring "$n" | sed "1d; s/ /,/; s/^/p$n,/; s/$/,path/"
    done
}

test_a_class_can_have_many_graphs() {
    collection 6 15 >old.csv
    collection 16 17 >new.csv
    ok train old.csv --group graph --label label -o m --save-curves curves.csv --report r.html
    has err "in 30 graphs"
    has err "trial error"
    ok classify m new.csv --as edges --group graph --truth label --report r.html
    same "$(column 1)" "r16 s16 p16 r17 s17 p17"
    same "$(column 2)" "ring star path ring star path"
    same "$(column 10)" "16 16 16 17 17 17"
    sed -i '/^s16/s/star$/ring/' new.csv
    ok classify m new.csv --group graph --truth label --method centroid
    holds "$(fact error) > 0.166 && $(fact error) < 0.167"
    ring 12 >one.edges
    ok classify m one.edges
    same "$(column 2)" ring
    ok evaluate old.csv --group graph --label label --folds 3 --confusion c.csv
    same "$(column 1)" "clrl clssal clmxl nll calibrated centroid auto"
    has out "auto,0,1,"
}

test_graphs_are_described_whatever_the_order_of_their_edges() {
    collection 6 7 >sorted.csv
    ok describe sorted.csv --group graph --label label
    has out "group,label,log_vertices,log_edges,"
    same "$(column 2)" "ring star path ring star path"
    tail -n +2 out | cut -d, -f1,3-7,131- | sort >wanted
    (head -1 sorted.csv && tail -n +2 sorted.csv | sort -t, -k3) >mixed.csv
    ok describe mixed.csv --group graph --ignore label
    tail -n +2 out | cut -d, -f1-6,130- | sort | cmp - wanted
    ring 6 >r6.edges
    ok describe r6.edges
    has wanted "$(tail -n +2 out | cut -d, -f1-6,130-)"
    ok describe sorted.csv --group graph --label label -o vectors.npy
    has vectors.npy "(6, 256)"
}

test_odd_graphs_of_a_collection_get_an_answer_or_are_named() {
    collection 6 9 >graphs.csv
    printf '%s\n' dot,a,a,dots dots,a,a,dots dots,b,b,dots lone,x,y,pair unknown,x,y, >>graphs.csv
    ok train graphs.csv --group graph --label label -o m
    has err 'without a label are left out: "unknown"'
    ok classify m graphs.csv --group graph --ignore label
    has out "dot,dots,"
    has out "unknown,pair,"
    ok evaluate graphs.csv --group graph --label label
    has err 'left out: "pair"'
    echo r6,0,3,star >>graphs.csv
    refuses 1 'the graph "r6" has "ring"' train graphs.csv --group graph --label label -o m
    printf 'graph,source,target\ng,1,2\n,1,2\n' >gap.csv
    refuses 1 "line 3" describe gap.csv --group graph
    documents
    refuses 2 "is for graphs" train old.tsv --group label --label label -o m
}

test_a_table_of_vertices_can_give_graphs_and_labels() {
    printf '%s\n' "1 2" "2 3" "1 3" "4 5" "5 6" "7 8" "8 9" "7 9" >all.edges
    printf '%s\n' id,graph,label 1,a,x 2,a,x 3,a,x 4,b,y 5,b,y 6,b,y 7,c,x 8,c,x 9,c,x >vertices.csv
    ok train all.edges --vertices vertices.csv --group graph --label label -o m
    ok classify m all.edges --vertices vertices.csv --group graph
    same "$(column 2)" "x y x"
    echo 10,c,y >>vertices.csv
    refuses 1 'the graph "c"' train all.edges --vertices vertices.csv --group graph --label label -o m
}
