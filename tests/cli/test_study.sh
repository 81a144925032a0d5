# shellcheck shell=bash
# evaluate --baselines, spectrum --mass and cluster --method chunked.

CHUNKS=(--method chunked --chunk-size 300 --kept-rows 400)

test_baselines_are_scored_under_each_preset() {
    ok generate blk -k 3 -n 150 -o all.tsv
    ok evaluate all.tsv --label label --baselines --confusion confusion.csv --report r.html
    same "$(head -1 out)" method,error,f1,preset
    same "$(wc -l <out)" 51
    has out natural,0,1,csc.b
    has out tree,0,1,nsc.ursvddp
    same "$(grep -c '^natural,nsc.ur,.*,50$' confusion.csv)" 3
    lacks err warning
    ok evaluate all.tsv --label label --baselines --preset nsc.b
    same "$(column 1)" "natural clusters-2 clusters-4 clusters-8 tree"
}

test_a_star_has_its_mass_at_the_hub() {
    seq 1 9 | sed 's/^/0 /' >star.edges
    ok spectrum star.edges --laplacian combinatorial --mass
    same "$(head -1 out)" eigenvalue,largest_mass,half_mass_count,half_mass_spread
    IFS=, read -r _ largest half _ < <(sed -n 2p out)
    holds "($largest - 0.1) ^ 2 < 1e-20 && $half == 5"
    IFS=, read -r _ largest half _ < <(tail -1 out)
    holds "($largest - 0.9) ^ 2 < 1e-20 && $half == 1"
}

test_every_source_gives_the_same_chunks() {
    ok generate blobs -k 3 -n 2000 -o blobs.csv
    ok cluster blobs.csv -k 3 --truth label "${CHUNKS[@]}" -o plain.csv --report r.html
    same "$(fact chunks) $(fact passes) $(fact ari)" "7 1 1"
    lacks err warning
    same "$(column 1 plain.csv)" "$(seq -s' ' 0 1999)"
    gzip -k blobs.csv
    ok cluster blobs.csv.gz -k 3 "${CHUNKS[@]}"
    cmp out plain.csv
    gzip <blobs.csv | ok cluster - -k 3 "${CHUNKS[@]}"
    cmp out plain.csv
    ok generate blobs -k 3 -n 2000 -o blobs.npy
    ok cluster - -k 3 "${CHUNKS[@]}" <blobs.npy
    same "$(fact chunks) $(column 2)" "7 $(column 2 plain.csv)"
    gzip <blobs.npy | ok cluster - -k 3 "${CHUNKS[@]}"
    has err "the whole file at once"
    same "$(column 2)" "$(column 2 plain.csv)"
    not_on windows
    ok cluster <(cat blobs.csv) -k 3 "${CHUNKS[@]}"
    cmp out plain.csv
}

test_a_saved_stream_goes_on_in_the_next_file() {
    ok generate blobs -k 3 -n 1800 -o all.csv
    head -901 all.csv >first.csv
    (head -1 all.csv && tail -n +902 all.csv) >second.csv
    ok cluster all.csv -k 3 --ignore label "${CHUNKS[@]}" --save-stream whole.stream -o whole.csv
    ok cluster first.csv -k 3 --ignore label --chunk-size 300 --kept-rows 400 --save-stream s -o a.csv
    ok cluster second.csv --chunk-size 300 --resume s --save-stream s --save m -o b.csv
    same "$(fact "earlier rows")" 900
    same "$(column 2 a.csv) $(column 2 b.csv)" "$(column 2 whole.csv)"
    cmp s whole.stream
    ok predict m second.csv
    same "$(column 2)" "$(column 2 b.csv)"
    refuses 2 "has its own count" cluster second.csv --resume s -k 4
    refuses 2 "--kept-rows does not go" cluster second.csv --resume s --kept-rows 9
    refuses 2 "need --method chunked" cluster second.csv --resume s --method ward
    refuses 1 "is a clustering, not a stream" cluster second.csv --resume m
    refuses 1 "is a stream, not a clustering" predict s second.csv
    refuses 1 "all rows at once" cluster first.csv --save-stream t --profile p.csv
    [[ ! -e t ]]
}

test_a_sorted_file_is_read_twice() {
    ok generate blk -k 4 -n 1600 -o all.tsv
    (head -1 all.tsv && tail -n +2 all.tsv | sort -s -k1,1) >sorted.tsv
    ok cluster sorted.tsv -k 4 --truth label "${CHUNKS[@]}" --save m -o first.csv
    same "$(fact passes) $(fact ari)" "2 1"
    ok predict m sorted.tsv
    same "$(column 2)" "$(column 2 first.csv)"
    ok cluster all.tsv -k 4 --truth label --method chunked --chunk-size 400 --matching clssal
    same "$(fact ari)" 1
    lacks err warning
}

test_cuts_fall_between_records() {
    awk 'BEGIN {
        print "# exported rows"; print "name,note,text"
        for (i = 0; i < 1000; i++)
            printf "%s,n%d,\"%s \"\"so\"\",\n%s\"\r\n%s", i == 599 ? "total" : "r" i, i,
                i % 2 ? "red apple" : "fast car", i % 2 ? "sweet pie" : "wide road",
                i % 50 ? "" : "\n"
    }' >quoted.csv
    ok cluster quoted.csv -k 2 --id name --keep note --text text -o whole.csv
    for size in 1 7 300 999 5000; do
        ok cluster quoted.csv -k 2 --id name --keep note --text text --method chunked \
            --chunk-size $size --kept-rows 100
        cut -d, -f1-3,5 whole.csv | cmp out -
    done
}

test_a_late_fault_names_its_line_and_leaves_no_file() {
    ok generate blobs -k 3 -n 2000 -o blobs.csv
    sed '1500s/$/,1,2/' blobs.csv >wide.csv
    refuses 1 "line 1500 has 5 cells" cluster wide.csv -k 3 "${CHUNKS[@]}" -o result.csv
    [[ ! -e result.csv ]]
    sed '1700s/^/\xff/' blobs.csv >latin.csv
    refuses 1 "line 1700 is not UTF-8" cluster latin.csv -k 3 "${CHUNKS[@]}"
    ok generate blobs -k 3 -n 20000 -o long.csv
    gzip -k long.csv
    head -c 200000 long.csv.gz >short.csv.gz
    refuses 1 "cut short" cluster short.csv.gz -k 3 "${CHUNKS[@]}"
    refuses 1 "No such file" cluster missing.csv --method chunked
    refuses 1 "only 2000 rows" cluster blobs.csv -k 2001 --method chunked
    refuses 2 "no graph" cluster blobs.csv --method chunked --save-graph graph.csv
    printf '0 1\n1 2\n' >path.edges
    refuses 1 "needs rows with features" cluster path.edges -k 2 --method chunked
}

test_a_file_may_be_larger_than_the_memory_limit() {
    ok generate blk -k 3 -n 30000 -o all.tsv
    refuses 1 memory cluster all.tsv -k 3 --memory-limit 4M
    ok cluster all.tsv -k 3 --truth label --memory-limit 4M "${CHUNKS[@]}"
    same "$(fact ari)" 1
}

test_columns_are_settled_on_the_whole_file() {
    awk 'BEGIN {
        srand(1); split("basic plus top", plans); print "n,plan,x,late"
        for (i = 0; i < 3000; i++)
            printf "%d,%s,%.4f,%s\n", i, plans[1 + int(i / 1000)], 9 * int(i / 1000) + rand(),
                i < 900 ? "" : 100 + rand()
    }' >sorted.csv
    ok cluster sorted.csv -k 3 "${CHUNKS[@]}"
    has err "n: left out: ids"
    has err "plan: 3 categories"
    has err "late: numbers"
    lacks err "has not seen"
    same "$(tail -n +2 out | cut -d, -f2 | uniq -c | xargs)" "1000 0 1000 1 1000 2"
}

test_chunked_finds_a_cluster_at_the_very_end() {
    awk 'BEGIN {
        srand(1); print "x,y,label"
        for (i = 0; i < 6100; i++) {
            group = i < 6000 ? i % 2 : 2
            print 30 * group + rand() + rand() "," rand() + rand() "," group
        }
    }' >late.csv
    ok cluster late.csv -k 3 --truth label --method chunked --chunk-size 2000 --kept-rows 2000
    same "$(fact ari) $(fact passes)" "1 2"
}
