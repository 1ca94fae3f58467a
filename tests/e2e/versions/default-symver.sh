# --default-symver gives the soname as a version to the exports that have none.
. "$(dirname "$0")/../common.sh"

shared_library answer -Wl,--default-symver,-soname,libanswer.so <<<'int answer(void) { return 42; }'
expect_match '^answer@@libanswer\.so$' exported_symbols libanswer.so
compile main.c <<<'int answer(void); int main(void) { return answer(); }'
cc_link -o prog main.o libanswer.so
expect_match '^answer@libanswer\.so$' imported_symbols prog
expect_status 42 run ./prog
