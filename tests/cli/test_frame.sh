# shellcheck shell=bash
# Flags, help, outputs and signals: what all verbs share.

verbs() { spectral --help | sed -n '/^Verbs:/,/^$/s/^  \([a-z]*\) .*/\1/p'; }

two_pairs() { printf 'name,x\n%s,0\n%s,1\n%s,10\n%s,11\n' "$@" >in.csv; }

test_version_and_help() {
    ok --version
    has out "spectral 1."
    refuses 2 "Usage: spectral VERB"
    holds "$(verbs | wc -l) >= 5"
    for verb in $(verbs); do
        ok "$verb" --help
        has out "Examples:"
        has out "--threads N"
        same "$(spectral help "$verb")" "$(<out)"
    done
}

# With --help a flag is parsed and nothing runs.
test_the_examples_use_real_flags() {
    for verb in $(verbs); do
        spectral help "$verb" | sed -n '/^Examples:/,/^$/s/^  spectral //p' | sed 's/[|<>].*//' >examples
        xargs -L1 -a examples sh -c 'spectral "$@" --help >/dev/null' sh
    done
}

test_mistakes_get_a_suggestion() {
    refuses 2 "did you mean cluster?" clsuter in.csv
    refuses 2 "is no verb" in.csv
    refuses 2 "did you mean --neighbors?" cluster in.csv --neighbours 5
    refuses 2 "did you mean --neighbors?" cluster in.csv --neigh=5
    refuses 2 "did you mean --seed?" cluster in.csv -seed 5
    refuses 2 "did you mean -k?" cluster in.csv --k 5
    refuses 2 "spectrum has no flag --profile" spectrum in.csv --profile p.csv
    refuses 2 "--quiet takes no value" cluster in.csv --quiet=1
    refuses 2 "-k needs a value" cluster in.csv -k
    refuses 2 "cluster needs FILE" cluster
    refuses 2 '"b" is one too many' cluster a b
}

test_bad_values_are_bad_usage() {
    refuses 2 "--method takes spectral|kmeans|" cluster in.csv --method best
    refuses 2 "--neighbors" cluster in.csv --neighbors 0
    refuses 2 "--as takes points|" cluster in.csv --as dots
    refuses 2 "--threads takes a whole number" cluster in.csv --threads 1.5
    refuses 2 "a size such as" cluster in.csv --memory-limit lots
    refuses 2 ".json or .html" cluster in.csv --report r.pdf
    for k in 0 -1 x "" "3," 5-2 3,2 2.5 1-99999; do
        refuses 2 "-k takes" cluster in.csv -k "$k"
    done
    refuses 1 "absent.csv" cluster absent.csv
}

test_the_memory_limit_holds() {
    ok generate blobs -n 3000 -o in.npy
    refuses 1 "bytes" spectrum in.npy --graph full --memory-limit 8MiB
}

test_an_input_is_never_overwritten() {
    two_pairs a b c d
    cp in.csv copy.csv
    ln -s in.csv link.csv
    refuses 2 "would overwrite the input" cluster in.csv -o ./link.csv
    refuses 2 "the file of --stop-words" cluster copy.csv --stop-words in.csv -o in.csv
    refuses 2 "would overwrite" cluster in.csv -o new.csv --profile ./new.csv
    refuses 2 "shares standard output" cluster in.csv --profile -
    cmp in.csv copy.csv
    not_on windows # Wine cannot tell which file a Unix shell has opened
    refuses 2 "would overwrite the input" cluster - --profile link.csv <in.csv
    cmp in.csv copy.csv
}

test_a_failed_run_leaves_no_file() {
    two_pairs a b c d
    echo old >old.csv
    refuses 1 "in.csv" cluster in.csv -k 9 -o old.csv --report new.json
    refuses 1 'cannot write "absent/p.csv"' cluster in.csv -o old.csv --profile absent/p.csv
    refuses 1 "it is a folder" cluster in.csv -o .
    [[ $SPECTRAL_SYSTEM == windows ]] || (ulimit -f 1 && refuses 1 "too large" generate moons -o old.csv)
    same "$(<old.csv)" old
    same "$(find . -type f | sort | paste -sd' ')" "./err ./in.csv ./old.csv ./out"
}

test_lapack_needs_no_thread_that_openmp_withholds() {
    ok generate moons -n 400 --noise 0.2 -o moons.csv
    for setting in OMP_THREAD_LIMIT=1 OMP_DYNAMIC=true; do
        env $setting timeout 60 spectral cluster moons.csv --ignore label -k 2 --solver lapack 2>err >out
        same "$(fact solver)" lapack
    done
}

test_a_signal_stops_the_run() {
    not_on windows
    mkfifo in.csv
    spectral cluster in.csv -o new.csv &
    local status=0 writer
    exec {writer}>in.csv # returns once the command is reading
    kill -TERM $!
    wait $! || status=$?
    exec {writer}>&-
    same $status 143
    [[ ! -e new.csv ]]
}

test_names_and_arguments_are_utf8() {
    mkdir 猫
    printf 'имя,x\né,0\nb,1\nc,10\nd,11\n' >猫/zoë.csv
    ok cluster 猫/zoë.csv --id имя -k 2 --method kmeans -o 猫/😀.csv --save 猫/ü.model
    ok predict 猫/ü.model 猫/zoë.csv --id имя -o 猫/😀.csv
    same "$(column 1 猫/😀.csv)" "é b c d"
    same "$(ls -A 猫 | wc -l)" 3
    refuses 1 "猫/ß.csv" cluster 猫/ß.csv
}

test_the_standard_streams_are_binary() {
    ok generate blobs -n 3000 -o in.npy
    ok cluster in.npy -k 3 --method kmeans -o labels.csv --save file.model
    lacks labels.csv $'\r'
    # shellcheck disable=SC2002
    cat in.npy | ok cluster - -k 3 --method kmeans -o piped.csv --save -
    cmp piped.csv labels.csv
    cmp out file.model
    ok predict - in.npy <file.model
    same "$(column 2)" "$(column 2 labels.csv)"
}

test_formulas_stay_text() {
    two_pairs '=1+1' -5.5 '"@a,""b"' -x
    ok cluster in.csv --id name -k 2 --method kmeans --quiet
    same "$(<out)" $'id,cluster,stray\n\'=1+1,0,0\n-5.5,0,0\n"\'@a,""b",1,0\n\'-x,1,0'
    [[ ! -s err ]]
    ok cluster in.csv --id name -k 2 --method kmeans --verbatim -o out.tsv
    has out.tsv $'=1+1\t0\t0'
    lacks out.tsv "'"
}

test_a_long_table_keeps_its_order() {
    ok generate graph -n 150001 --degree 2 --threads 3
    same "$(column 1)" "$(seq -s' ' 0 150000)"
}

test_npy_holds_the_values_alone() {
    two_pairs a b c d
    ok cluster in.csv --id name -k 2 --method kmeans -o labels.npy
    has labels.npy "{'descr': '<i4', 'fortran_order': False, 'shape': (4,), }"
    same "$(od -An -j128 -td4 labels.npy | xargs)" "0 0 1 1"

    ok generate rings -n 300 -o rings.npy
    ok generate rings -n 300 -o rings.csv
    same "$(spectral spectrum -q rings.npy)" "$(spectral spectrum -q rings.csv --ignore label)"
}

test_reports_escape_their_text() {
    printf 'name,<b>x,kind\n<script>,0,"a""\\"\nb,1,"a""\\"\nc,10,<i>\nd,11,<i>\n' >$'in\xff&.csv'
    ok cluster in*.csv --id name --truth kind -k 2 --method ward --report r.html
    has r.html "&#60;script&#62;"
    for tag in "<script" "<b>x" "<i>" $'\xff' "://"; do lacks r.html "$tag"; done
    for title in Clusters Dendrogram "Cluster sizes" "Confusion matrix" Profile; do
        has r.html "<h2>$title</h2>"
    done
    ok cluster in*.csv --id name --truth kind -k 2 --method ward --report r.json
    same "$(json r.json facts ari)" 1
    same "$(json r.json confusion_matrix rows 0)" "a\"\\"
    same "$(json r.json confusion_matrix values 1 1)" 2
}

test_a_report_quotes_its_command_for_a_shell() {
    printf 'x,y\n0.5,1\n2,3\n' >"it's;a \$b.csv"
    ok cluster it*.csv -k 1 --report r.json
    same "$(grep '"command"' r.json)" \
        "  \"command\": \"spectral cluster 'it'\\\\''s;a \$b.csv' -k 1 --report r.json\","
}

test_a_page_stays_small() {
    ok generate blobs -n 100000 -o in.npy
    ok cluster in.npy -k 60 --method kmeans --report r.html -o labels.npy
    holds "$(wc -c <r.html) < 150000"
}

test_completion_knows_verbs_flags_and_choices() {
    # shellcheck disable=SC1090
    source <(spectral help bash)
    offered() {
        COMP_WORDS=(spectral "$@") COMP_CWORD=$#
        _spectral spectral "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    }
    same "$(offered pre)" predict
    same "$(offered cluster --no-cent)" --no-center
    same "$(offered cluster --graph m)" mutual
    same "$(offered generate ri)" rings
    same "$(offered cluster data)" ""
}

test_the_manual_is_current() {
    ok help man
    has out '.B \&\-\-memory\-limit SIZE'
    ok help options
    diff "$PROJECT/docs/reference/options.md" out || fail "build the target options_page to renew it"
}

test_outputs_are_replaced_all_or_none() {
    not_on windows
    spectral generate blobs -n 3000 -o points.csv --quiet
    echo old >old.model
    ln -s old.model link.model
    echo old >old.csv
    # The labels are written last, and only they are too large.
    (ulimit -f 16 && exits 1 cluster points.csv --method kmeans -k 2 --keep all -o old.csv \
        --save link.model --profile new.csv)
    same "$(cat link.model old.csv | paste -sd' ')" "old old"
    same "$(ls -A | paste -sd' ')" "err link.model old.csv old.model out points.csv"
}

test_files_stay_when_standard_output_fails() {
    spectral generate blobs -n 300 -o points.csv --quiet
    printf 'user,item,rating\na,x,1\nb,y,2\n' >ratings.csv
    echo old | tee old.model >old.json
    ln -s absent.csv link.csv
    # Wine does not show a Unix link as one.
    [[ $SPECTRAL_SYSTEM != windows ]] || { rm link.csv && echo old >link.csv; }
    local arguments status
    for arguments in "cluster points.csv --profile link.csv" "complete ratings.csv --top 1"; do
        status=0
        # shellcheck disable=SC2086
        spectral $arguments --save old.model --report old.json >/dev/full 2>err || status=$?
        same $status 1
        has err "cannot write to standard output"
        same "$(cat old.model old.json | paste -sd' ')" "old old"
        same "$(ls -A | paste -sd' ')" "err link.csv old.json old.model points.csv ratings.csv"
    done
}

test_files_stay_when_a_signal_stops_standard_output() {
    not_on windows
    echo old >old.json
    mkfifo pipe
    spectral generate moons -n 100000 --report old.json >pipe &
    local status=0 reader
    exec {reader}<pipe
    read -r -u "$reader" # returns once the command is writing
    kill -TERM $!
    wait $! || status=$?
    exec {reader}<&-
    same $status 143
    same "$(<old.json) $(ls -A | paste -sd' ')" "old old.json pipe"
}

test_a_reader_may_stop_early() {
    spectral generate moons -n 100000 --report new.json --quiet | head -n 1 >out
    has new.json "generate moons"
    same "$(ls -A | paste -sd' ')" "new.json out"
}

test_little_address_space_hangs_nothing() {
    not_on windows macos
    # A sanitizer needs terabytes of it, and OpenBLAS's OpenMP build maps 128 MiB as it is loaded.
    if [[ $(ldd "$(command -v spectral)" 2>&1) =~ lib[at]san|openblas-openmp ]]; then return; fi
    ok generate moons -o moons.csv
    ulimit -v 150000
    if ! timeout 60 spectral --version >out 2>err; then
        has err "OpenBLAS error: Memory allocation" # conda-forge's 0.3.34 maps them too, and gives up
        exit "$SKIPPED"
    fi
    has out "spectral 1."
    timeout 60 spectral cluster moons.csv --truth label -k 2 --threads 2 >out 2>err
    same "$(fact ari)" 1
    local status=0
    timeout 60 spectral spectrum moons.csv --ignore label --solver lapack >out 2>err || status=$?
    same $status 1
    has err "the BLAS needs"
}

test_other_formats_are_not_faked() {
    refuses 2 "not .xlsx" generate moons -o moons.xlsx
    refuses 2 "go with --truth" cluster moons.csv --label kind
}
