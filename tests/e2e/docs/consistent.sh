# Some test takes each snippet; the pages name only calls that exist, and their links lead somewhere.
. "$(dirname "$0")/snippets.bash"

pages=("$ROOT/README.md" "$ROOT"/docs/*.md)

# The commands on these pages, and these snippets, run the tests and benchmarks themselves.
for_developers='/(architecture|benchmark|limits|performance|testing)\.md$'
too_long='^(first-commands|linux|lto-build)$'
awk -v skipped="$for_developers" '/^```/ && (inside = !inside) && FILENAME !~ skipped {
    print $2 ? $2 : "with-no-name:" FILENAME ":" FNR }' "${pages[@]}" | grep -Ev "$too_long" | sort >written.txt
grep -Eoh '(run_|^|[( ])snippet [a-z-]+' "$TEST_FOLDER"/*.sh "$ROOT"/tests/adoption/*.*sh | sed 's/.* //' | sort -u >taken.txt
expect_match '^use$' cat written.txt
expect_output '' comm -23 written.txt taken.txt

api_names() { grep -Eohw '(lnk|LNK)_\w*[a-zA-Z0-9]' "$@" | sort -u; }
expect_output '' comm -23 <(api_names "${pages[@]}") <(api_names "$ROOT/include/liblink.h")

anchors() { sed -En 's/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }
for page in "${pages[@]}"; do
    [[ $page == "$ROOT/README.md" ]] || expect_match "\(docs/${page##*/}\)" cat "$ROOT/README.md"
    while IFS='#' read -r path anchor; do
        target=${page%/*}/${path:-${page##*/}}
        [[ -e $target ]] || fail "$page links to $path, which is missing"
        [[ -z $anchor ]] || expect_match "^$anchor$" anchors "$target"
    done < <(grep -Po '\]\(\K[^):]+(?=\))' "$page" || true)
done
