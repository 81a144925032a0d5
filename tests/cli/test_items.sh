# shellcheck shell=bash

# 400 students by 12 questions on 3 skills, with gaps; everyone gets the question "easy" right.
make_exam() {
    awk 'BEGIN {
        srand(1)
        for (q = 0; q < 12; q++) printf "q%d,", q
        print "easy"
        for (s = 0; s < 400; s++) {
            for (k = 0; k < 3; k++) skill[k] = rand()
            for (q = 0; q < 12; q++)
                printf "%s,", (rand() < 0.05 ? "" : (skill[q % 3] + 0.4 * rand() > 0.7) + 0)
            print 1
        }
    }' >exam.csv
    { echo item,topic && for q in {11..0}; do echo "q$q,t$((q % 3))"; done; } >topics.csv
}
SKILLS="0 1 2 0 1 2 0 1 2 0 1 2 -1"

test_items_finds_the_topics() {
    make_exam
    ok items exam.csv --topics topics.csv --report items.html
    same "$(head -n 2 out | paste -sd' ')" "item,cluster,reversed q0,0,0"
    same "$(column 2)" "$SKILLS"
    same "$(fact ari)" 1
    has err 'question "easy" is set aside: every answer is 1'
    has err 'no topic for 1 of the questions, such as "easy"'
    has err "The clusters are the topics"
    has err "error one cluster"
    has items.html Similarity
}

test_items_takes_a_count_and_a_graph() {
    make_exam
    ok items exam.csv -k 2 --neighbors 3
    same "$(fact clusters) $(fact graph)" "2 knn"
    lacks err "error topics"
}

test_items_by_boosted_trees() {
    make_exam
    if [[ ! -e /usr/include/xgboost/c_api.h ]] && exits 1 items exam.csv --similarity boosted; then
        has err "needs XGBoost"
        return
    fi
    ok items exam.csv -k 3 --similarity boosted --student-folds 2 --threads 1
    same "$(column 2)" "$SKILLS"
    local alone
    alone=$(fact "error clusters")
    ok items exam.csv -k 3 --similarity boosted --student-folds 2 --threads 2
    same "$(fact "error clusters")" "$alone"
}

test_items_refuses_bad_input() {
    make_exam
    refuses 1 "cannot form 13 clusters" items exam.csv -k 13
    refuses 2 similarity items exam.csv --similarity cosine
    printf 'item,topic\na,b\n' >other.csv
    refuses 1 "names none of the questions" items exam.csv --topics other.csv
    echo q1,t0 >>topics.csv
    refuses 1 "q1" items exam.csv --topics topics.csv
}
