# --ignore-unresolved-symbol excuses one name, and not the others.
. "$(dirname "$0")/../common.sh"

compile part.c -fPIC <<<'int one(void), two(void); int sum(void) { return one() + two(); }'
link=("$LD" -shared -z defs -o libpart.so part.o --ignore-unresolved-symbol=one)
expect_error 'undefined symbol: two' "${link[@]}"
expect_no_match 'symbol: one' cat stderr.txt
expect_silence "${link[@]}" --ignore-unresolved-symbol=two
expect_output $'one\ntwo' imported_symbols libpart.so
