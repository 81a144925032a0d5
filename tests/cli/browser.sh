# shellcheck shell=bash
# Opens each verb's report in headless Chromium. Run it with run.sh.

MARKUP='<img src=x onerror=document.title=7><u>'

# Loads a copy of the page that allows scripts, with one that puts what it finds into the title.
inspect() {
    cat <(sed "s/Content-Security-Policy/unused/" "$1") - >inspected.html <<'END'
<script>
const drawn = [...document.querySelectorAll("svg")].filter(svg => {
    const box = svg.getBBox();
    return box.width > 50 && box.height > 10 && !/NaN|="-?inf/i.test(svg.innerHTML);
});
const foreign = document.querySelectorAll("img, u, [src], [href], [onerror], script").length - 1;
const wide = document.documentElement.scrollWidth > innerWidth;
document.title = `drawn ${drawn.length} of ${document.querySelectorAll("svg").length},` +
    ` foreign ${foreign}, wide ${wide}, text ${document.body.textContent.includes("<img")}`;
</script>
END
    chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --user-data-dir="$PWD/profile" --window-size=1000,800 --dump-dom \
        "file://$PWD/inspected.html" 2>/dev/null | sed -n 's/.*<title>\(.*\)<\/title>.*/\1/p'
}

# shows PLOTS ARGUMENT...: the report draws so many plots, and shows the markup as text.
shows() {
    ok "${@:2}" --report page.html
    same "$2: $(inspect page.html)" "$2: drawn $1 of $1, foreign 0, wide false, text true"
}

test_every_report_is_drawn_and_escaped() {
    spectral generate blobs -n 200 --groups 3 -q | sed "1s/^[^,]*/$MARKUP/" >points.csv
    spectral generate blk -n 150 --groups 2 -q -o plain.tsv
    awk -F'\t' -v OFS='\t' -v markup="$MARKUP" '
        NR == 1 { at = $1 == "label" ? 1 : 2 } NR > 1 { $at = markup $at } 1' plain.tsv >texts.tsv
    awk -v markup="$MARKUP" 'BEGIN { print markup ",b,c,d,e,f"
        for (s = 0; s < 100; s++) { skill[0] = rand(); skill[1] = rand()
            for (q = 0; q < 6; q++) printf "%d%s", (skill[q % 2] + rand() > 1), (q < 5 ? "," : "\n") }
    }' >exam.csv

    awk -v markup="${MARKUP// /}" 'BEGIN { print markup ",<img/src=x>,kind"; OFS = ","
        for (i = 0; i < 90; i++) print i % 3 * 9 + rand(), rand(), markup i % 3 }' >kinds.csv
    awk -v markup="${MARKUP// /}" 'BEGIN { for (i = 0; i < 400; i++)
        print markup int(20 * rand()) * 2 + i % 2, markup int(20 * rand()) * 2 + i % 2 }' >links.edges

    shows 4 cluster kinds.csv -k 3 --stability --refits 2
    shows 4 cluster links.edges --as edges --header no -k 2
    shows 5 cluster points.csv -k 3 --truth label --save points.model
    shows 3 cluster points.csv -k 3 --method ward
    shows 5 cluster texts.tsv -k 2 --truth label
    shows 2 predict points.model points.csv --keep all --id 1
    shows 2 embed points.csv
    shows 1 spectrum points.csv --count 9
    shows 3 train texts.tsv --label label -o texts.model
    shows 3 classify texts.model texts.tsv --group label --truth label --method clrl
    shows 1 evaluate texts.tsv --label label --group-size 10 --method clrl
    shows 1 items exam.csv
    shows 0 complete exam.csv
}
