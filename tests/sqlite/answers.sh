# The SQLite extension gives the command's answers.

# An extension that was built with AddressSanitizer needs that runtime loaded first.
sqlite3() { LD_PRELOAD=$(ldd "$EXTENSION" | awk '/libasan/ { print $3 }') command sqlite3 "$@"; }
sql() { sqlite3 -bail -cmd ".load $EXTENSION" test.db "$@"; }

# labels CALL: the JSON array that a call returns, on one line.
labels() { sql "SELECT group_concat(value, ' ') FROM json_each($1)"; }

# An id, numbers in different units, one of them with gaps, and a category.
customers() {
    awk -v first="$1" -v rows="$2" 'BEGIN {
        srand(first); split("basic plus pro", plans); print "id,age,income,plan"
        for (i = first; i < first + rows; i++) {
            income = i % 17 ? sprintf("%.2f", 20000 * (1 + i % 3 + rand())) : ""
            printf "%d,%d,%s,%s\n", i, 20 + 15 * (i % 3) + 14 * rand(), income, plans[1 + (i + (rand() < 0.1)) % 3]
        } }'
}

test_a_table_gets_the_labels_of_the_command() {
    customers 1000 400 >old.csv
    customers 5000 60 >new.csv
    sql ".import --csv old.csv old" ".import --csv new.csv new" \
        "CREATE TABLE models AS SELECT spectral_fit('SELECT * FROM old', 4) AS model"
    ok cluster old.csv
    same "$(labels "spectral_cluster('SELECT * FROM old')")" "$(column 2)"
    ok cluster old.csv -k 4 --save command.model
    same "$(labels "spectral_cluster('SELECT * FROM old', 4)")" "$(column 2)"

    ok predict command.model new.csv
    local wanted reordered="'SELECT plan, income, CAST(age AS INT) AS age FROM new'"
    wanted=$(column 2)
    same "$(labels "spectral_label($reordered, (SELECT model FROM models))")" "$wanted"
    same "$(labels "spectral_label('SELECT * FROM new', readfile('command.model'))")" "$wanted"
    same "$(sql "SELECT spectral_label('SELECT * FROM new WHERE 0', model) FROM models")" "[]"
    sql "SELECT writefile('sql.model', model) FROM models" >/dev/null
    ok predict sql.model new.csv
    same "$(column 2)" "$wanted"
}

test_groups_get_the_classes_of_the_command() {
    ok generate blk -k 3 -n 900 -o all.tsv
    head -601 all.tsv >old.tsv
    (head -1 all.tsv && tail -300 all.tsv) >new.tsv
    ok train old.tsv --label label --method clssal -o command.model
    ok classify command.model new.tsv --group label
    sql ".mode tabs" ".import old.tsv old" ".import new.tsv new" \
        "CREATE TABLE models AS SELECT spectral_train('SELECT label, text FROM old') AS model"
    same "$(sql "SELECT label || ',' ||
                        spectral_classify(format('SELECT text FROM new WHERE label = %Q', label), model)
                 FROM (SELECT DISTINCT label FROM new), models")" "$(tail -n +2 out | cut -d, -f1,2)"
}

test_the_manual_runs() {
    local page=$PROJECT/docs/sqlite.md
    eval "$(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$page")" 2>/dev/null
    sed -n '/^```sql$/,/^```$/{/^```/!p}' "$page" | sql >out
    same "$(<out)" "$(sed -n 's/^-- //p' "$page")"
}
