# shellcheck shell=bash
# The verb complete.

# Even users like even films, and odd ones odd films. A third of the ratings go to test.csv.
make_ratings() {
    awk 'BEGIN {
        print "user,film,stars" > "train.csv"; print "user,film,stars" > "test.csv"
        for (u = 0; u < 40; u++) for (f = 0; f < 18; f++)
            print "u" u ",f" f "," (u % 2 == f % 2 ? 5 : 0) > ((u + f) % 3 ? "train.csv" : "test.csv")
    }'
}

test_each_method_is_scored_on_known_ratings() {
    make_ratings
    ok complete train.csv --test test.csv
    holds "$(fact 'test rmse') < 0.05"
    same "$(cut -d, -f1,2 out | tail -n +2)" "$(cut -d, -f1,2 test.csv | tail -n +2)"
    ok complete train.csv --test test.csv --method neighbors
    holds "$(fact 'test rmse') < 0.5"
    ok complete train.csv --test test.csv --method biases
    holds "$(fact 'test rmse') > 2.4"
}

test_a_saved_model_answers_pairs_in_their_order() {
    make_ratings
    printf 'user,film\nu3,f3\nnobody,f3\nu0,f3\nu0,nothing\n' >pairs.csv
    ok complete train.csv --save model
    [[ ! -s out ]]
    ok complete train.csv --pairs pairs.csv -o direct.csv
    ok complete --model model --pairs pairs.csv
    cmp out direct.csv
    same "$(head -1 out)" user,item,rating
    same "$(column 1)" "u3 nobody u0 u0"
    same "$(column 3 | xargs printf '%.1f ')" "5.0 2.5 0.0 2.5 "
    same "$(fact 'pairs with new user') $(fact 'pairs with new item')" "1 1"
}

test_recommendations_leave_out_what_is_rated() {
    make_ratings
    ok complete train.csv
    same "$(wc -l <out)" "$(wc -l <test.csv)"
    ok complete train.csv --top 3 --for u0
    same "$(column 2 | xargs -n1 | sort | xargs)" "f0 f12 f6"
    ok complete train.csv --for nobody
    same "$(wc -l <out)" 11
    has err "nobody has no ratings"
}

test_factors_are_written_and_clustered() {
    make_ratings
    ok complete train.csv --factors items --rank 2
    same "$(head -1 out) $(wc -l <out)" "item,f1,f2 19"
    ok complete train.csv --cluster users -k 2
    same "$(column 2)" "$(seq 0 39 | awk '{ print $1 % 2 }' | xargs)"
    refuses 1 "needs a model with factors" complete train.csv --cluster users --method neighbors
}

test_purchases_are_implicit_feedback() {
    awk 'BEGIN {
        srand(1); print "user,film,bought"
        for (u = 0; u < 40; u++) for (f = u % 2; f < 40; f += 2)
            if (rand() < 0.4) print "u" u ",f" f ",1"
    }' >bought.csv
    ok complete bought.csv --top 3
    same "$(fact method) $(wc -l <out)" "implicit 121"
    same "$(tr -d uf <out | awk -F, 'NR > 1 && $1 % 2 != $2 % 2' | wc -l)" 0
    refuses 1 "every rating is 1" complete bought.csv --method neighbors

    ok complete bought.csv --top 3 -o rated.csv
    cut -d, -f1,2 bought.csv >pairs.csv
    tail -n +2 pairs.csv >bare.csv
    sed '1s/bought/timestamp/' bought.csv >timed.csv
    for file in pairs.csv bare.csv timed.csv; do
        ok complete $file --top 3
        cmp out rated.csv
    done
    refuses 1 "no column of ratings" complete bought.csv --test pairs.csv
}

test_misuse_is_refused() {
    make_ratings
    refuses 2 "either a file of ratings or --model" complete
    refuses 2 "--pairs and --top" complete train.csv --pairs test.csv --top 3
    refuses 2 "-k needs --cluster" complete train.csv -k 3
    refuses 2 "--rank is for fitting" complete --model model --rank 3
    refuses 1 "this is no model" complete --model train.csv
}
