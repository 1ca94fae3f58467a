# A stub that only lists a library's symbols has no hash table, and can still be linked against.
. "$(dirname "$0")/../common.sh"

shared_library real -Wl,-soname,libreal.so < <(for n in {1..40}; do echo "int f$n(void) { return $n; }"; done)
"$OBJCOPY" -R .hash -R .gnu.hash libreal.so stub.so
expect_no_match HASH sections stub.so
compile main.c < <(printf 'int f%d(void);' {1..40}; echo "int main(void) { return $(printf 'f%d() + ' {1..40}) -800; }")
cc_link -o prog main.o stub.so
expect_status 20 run ./prog
compile other.c <<<'int f41(void); int main(void) { return f41(); }'
expect_error 'undefined symbol: f41' cc_link -o prog other.o stub.so
