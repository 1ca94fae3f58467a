# Helpers for the tests of ldlite-xmle. They write one element a line, so that tests can name lines.
# shellcheck shell=bash
. "$(dirname "$0")/../common.sh"

XMLE=${XMLE:-$BUILD/tools/ldlite-xmle}
export PYTHONDONTWRITEBYTECODE=1

# package NAME [ROOT ATTRIBUTES] <ENTRIES: writes NAME.xmlo. The first symbol is on its line 3. An entry is
#   sym NAME ATTRIBUTE=VALUE...   |   use NAME TARGET...   |   code NAME TEXT
package() {
    local verb name rest word table='' lists='' fragments=''
    while read -r verb name rest; do
        case $verb in
        sym)
            table+="<preproc:sym name=\"$name\""
            for word in $rest; do table+=" ${word%%=*}=\"${word#*=}\""; done
            table+=$'/>\n'
            ;;
        use)
            lists+="<preproc:sym-dep name=\"$name\">"
            for word in $rest; do lists+="<preproc:sym-ref name=\"$word\"/>"; done
            lists+=$'</preproc:sym-dep>\n'
            ;;
        code) fragments+="<preproc:fragment id=\"$name\">$rest</preproc:fragment>"$'\n' ;;
        *) fail "unknown entry: $verb" ;;
        esac
    done
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "<package name=\"$1\" ${2-__rootpath=\"\"}>" '<preproc:symtable>' "$table</preproc:symtable>" \
        '<preproc:sym-deps>' "$lists</preproc:sym-deps>" '<preproc:fragments>' \
        "$fragments</preproc:fragments>" '</package>' >"$1.xmlo"
}

# Writes main.xmlo, a program of two symbols.
small_program() {
    package main <<'END'
sym out type=retmap
sym rate type=rate dtype=float
use out rate
code out out;
code rate rate;
END
}

# expect_link [FILE]: links out.xmle without a word.
expect_link() {
    expect_silence "$XMLE" -o out.xmle "${1-main.xmlo}"
    expect_output '' cat stdout.txt
}

# expect_refusal PATTERN [FILE]: one error, which matches; then the fatal line; and no output.
expect_refusal() {
    expect_status 1 "$XMLE" -o refused.xmle "${2-main.xmlo}"
    expect_match "^error: $1" cat stdout.txt
    expect_output 1 grep -c '^error: ' stdout.txt
    expect_output 'fatal: failed to link refused.xmle' tail -n 1 stdout.txt
    expect_output '' cat stderr.txt
    [[ ! -e refused.xmle ]] || fail "a failed link left its output"
}

# The names in out.xmle's l:dep, on one line.
linked_symbols() {
    grep -o '<preproc:sym [^>]*>' out.xmle | sed 's/.* name="\([^"]*\)".*/\1/' | paste -sd ' '
}

# code_of SECTION: its text in out.xmle, as spelled.
code_of() {
    sed -z "s|.*<l:$1>\(.*\)</l:$1>.*|\1|" out.xmle
}
