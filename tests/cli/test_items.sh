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

test_items_reads_topics_in_any_layout() {
    make_exam
    awk -F, '{ print $2 "," toupper($1) }' topics.csv >swapped.csv
    awk -F, '{ print $1 ",Wording " NR "," (NR % 2 ? $2 : toupper($2) ".") }' topics.csv >wide.csv
    tail -n +2 topics.csv >bare.csv
    for file in swapped.csv wide.csv bare.csv; do
        ok items exam.csv -k 3 --trials 1 --topics $file
        same "$(fact topics) $(fact ari)" "3 1"
    done
    sed -i 1s/topic/part/ wide.csv
    refuses 1 "which column holds the topics" items exam.csv --topics wide.csv
}

test_items_reads_an_export_of_a_survey() {
    make_exam
    awk -F, -v OFS=, 'NR == 1 { print "Seconds", $0, "Total"; next }
        { total = 0
          for (q = 1; q <= 12; q++) {
              total += $q
              if (q > 4 && $q != "") $q = $q ? "Strongly agree" : "disagree"
          }
          print 100 + NR * 7 % 300, $0, total }' exam.csv >survey.csv
    ok items survey.csv -k 3
    same "$(column 2)" "$SKILLS"
    has err 'left out column "Seconds"'
    has err 'left out column "Total"'
    lacks out ,1,1
    ok items survey.csv -k 3 --numbers total
    has out Total
    sed '9s/disagree/meh/' survey.csv >odd.csv
    ok items odd.csv -k 3 --trials 1
    has err '"meh" is on no known scale'
    printf 'a,b,c\nA,B,C\nB,B,A\nA,C,C\nA,B,A\n' >choices.csv
    refuses 1 "no column of numbers" items choices.csv
}

test_items_takes_a_count_and_a_graph() {
    make_exam
    ok items exam.csv -k 2 --neighbors 3
    same "$(fact clusters) $(fact graph)" "2 knn"
    lacks err "error topics"
}

# A script that has installed XGBoost for this build sets SPECTRAL_TEST_XGBOOST.
test_items_by_boosted_trees() {
    make_exam
    if [[ -z ${SPECTRAL_TEST_XGBOOST:-} ]] &&
        ! spectral items exam.csv -k 3 --similarity boosted --student-folds 2 >out 2>err; then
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
