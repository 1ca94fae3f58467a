# A dependency that cannot be found when a library is bundled stays recorded in the result.
. "$(dirname "$0")/../common.sh"

compile_start
compile main.c <<<'int outer(void); int main(void) { return outer(); }'
compile outer.c <<<'int inner(void); int outer(void) { return inner() + 2; }'
compile inner.c <<<'int inner(void) { return 40; }'
"$AR" rcsl '-L. -linner' libouter.a outer.o
"$LD" --static-library -o libbundle.a libouter.a
expect_match -linner "$AR" p libbundle.a __.LIBDEP

"$AR" rcs libinner.a inner.o
"$LD" -o prog start.o main.o libbundle.a
expect_status 42 run ./prog

clang-22 --target=aarch64-linux-gnu -c -o foreign.o inner.c
expect_error 'foreign.o: .*(not for x86-64|AArch64)' "$LD" --static-library -o libmixed.a outer.o foreign.o
