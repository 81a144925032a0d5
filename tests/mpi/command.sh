# shellcheck shell=bash
# spectral-mpi against spectral, for tests/cli/run.sh.

# across RANKS STATUS ARGUMENT...: as `exits`, for spectral-mpi.
across() {
    local status=0
    "$PROJECT/tests/mpi/launch" "$1" spectral-mpi "${@:3}" >out 2>err </dev/null || status=$?
    [[ $status == "$2" ]] || fail "spectral-mpi ${*:3} on $1 ranks: status $status, not $2: $(<err)"
}

# The last digits of a confidence depend on a sample, so the library's suite compares those.
without_confidences() { sed -E 's/(,[0-9]+,[01]),[0-9.e-]+(,[a-z]+)?$/\1\2/' "$1"; }

# agrees RANKS ARGUMENT...: both commands write the same.
agrees() {
    ok cluster "${@:2}"
    mv out wanted
    across "$1" 0 cluster "${@:2}"
    has out ,cluster,stray,confidence
    cmp <(without_confidences out) <(without_confidences wanted)
}

# Three blobs, with names, a category whose values come in another order in each share, and a label.
make_table() {
    awk 'BEGIN { srand(1); print "name,x,y,size,label"
        for (i = 0; i < 3000; i++)
            printf "\"p, %d\",%f,%f,%s,c%d\n", i, 9 * (i % 3) + rand(), 9 * (i % 3) + rand(),
                i % 3 ? "small" : "large", i % 3 }' >table.csv
}

# Four communities. Sources are whole numbers, and targets are spelled as pandas spells a float.
make_edges() {
    awk 'BEGIN { srand(1); print "# links"; print "source\ttarget\tweight"
        for (i = 0; i < 12000; i++) {
            a = int(rand() * 800); b = int(rand() * 800)
            printf "%d\t%d.0\t%f\n", 1000 + a, 1000 + (rand() < 0.1 ? b : b - b % 4 + a % 4), 1 + rand()
        } }' >edges.tsv
}

# npy TYPE SHAPE: the header of an array.
npy() { printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '$1', 'fortran_order': False, 'shape': ($2), }"; }

test_a_table_gives_the_cores_file() {
    make_table
    for ranks in 1 4; do
        agrees $ranks table.csv -k 3 --id name --truth label --keep size
        same "$(fact ari)" 1
        same "$(fact ranks)" $ranks
        has err "3000 points of 4 columns"
    done
}

test_named_edges_give_the_cores_file() {
    make_edges
    agrees 3 edges.tsv -k 4
    has err "12000 weighted edges among 800 vertices"
}

test_arrays_give_the_cores_file() {
    { npy '|u1' '2000, 2'; awk 'BEGIN { srand(1); for (i = 0; i < 4000; i++) {
        if (i % 2 == 0) side = rand() < 0.5
        printf "%c", 1 + 2 * int(rand() * 60) + (i % 2 && rand() < 0.03 ? !side : side) } }'; } >edges.npy
    agrees 4 edges.npy --as edges -k 2
    ok generate moons -n 2000 -o moons.npy
    ok cluster moons.npy -k 2 -o wanted.npy
    across 2 0 cluster moons.npy -k 2 -o found.npy --save-embedding rows.csv --report report.json
    cmp found.npy wanted.npy
    same "$(wc -l <rows.csv)" 2001
    has report.json bytes_exchanged
}

test_levels_and_a_model_are_written() {
    make_table
    across 3 0 cluster table.csv -k 3 --truth label --ignore name --levels --save table.model
    has out confidence,k2,k3,
    same "$(awk -F, 'NR > 1 && $2 != $6' out)" ""
    cut -d, -f2 out >wanted
    ok predict table.model table.csv
    cut -d, -f2 out | cmp - wanted
}

test_more_ranks_than_rows() {
    printf 'x,y\n0.5,0\n0,0.1\n9,9.5\n' >few.csv
    agrees 4 few.csv -k 2
}

test_a_fault_in_the_last_share_is_told_once() {
    make_table
    sed -i '2990s/,/,1,2,3,/3' table.csv
    echo old >labels.csv
    across 4 1 cluster table.csv -k 3 -o labels.csv
    same "$(grep -c 'spectral-mpi: table.csv: line 2990 ' err)" 1
    same "$(<labels.csv)" old
}

test_what_cannot_be_done_is_refused() {
    make_table
    across 2 2 cluster table.csv --nieghbors 3
    same "$(grep -c 'did you mean --neighbors' err)" 1
    across 2 1 cluster table.csv --method ward
    has err "--method, as it is set, works on one machine only"
    across 2 1 cluster table.csv --distances
    has err "--distances works on one machine only"
    gzip table.csv
    across 2 1 cluster table.csv.gz
    has err "unpack it first"
    across 2 0 --help
    same "$(grep -c 'Usage: spectral-mpi cluster' out)" 1
}

# Rank 1 is killed once it has its share.
test_a_rank_that_dies_leaves_no_file() {
    ok generate moons -n 300000 -o moons.npy
    mkdir results
    # shellcheck disable=SC2016
    "$PROJECT/tests/mpi/launch" 2 bash -c '
        ((OMPI_COMM_WORLD_RANK == 0)) || { while ! grep -qs moons.npy /proc/$$/maps; do sleep 0.01; done; kill -KILL $$; } &
        exec spectral-mpi cluster moons.npy -k 20 -o results/labels.csv' >out 2>err </dev/null && fail "the job did not die"
    lacks err spectral-mpi:
    same "$(ls -A results)" ""
}
