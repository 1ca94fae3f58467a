# The commands for libraries, loading, reports, LTO and other targets do as their pages say.
. "$(dirname "$0")/snippets.bash"

install_for_snippets

compile prices.c -fPIC <<<'int price(void) { return 40; }'
"$AR" rc libprices.a prices.o
compile shop.c -fPIC <<<'int price(void); int total(void) { return price() + 2; }'
run_snippet static-library
expect_output $'__.LIBDEP\nprices.o\nshop.o' sort <("$AR" t libshop.a)
expect_match -lm ldlite-inspect --summary libshop.a

echo 'extern "C" int total(); int main(int count, char **) { return total() + count - 45; }' >main.cc
run_snippet run

compile main.c <<<'int total(void); int main(void) { return total(); }'
run_snippet size-report '^gcc'
expect_status 42 ./a.out
expect_match 'libshop\.a' cat size.html

echo 'int total(void) { return 42; }' >util.c
run_snippet lto
clang -flto=thin --ld-path=ldlite main.c -L. -Wl,--prefer=lto -lutil -Wl,-Bdynamic -o by-library
for program in by-gcc by-clang by-library; do
    expect_linked_by_ldlite $program
    expect_status 42 ./$program
done

write_hello
expect_output hello run_snippet cross
expect_linked_by_ldlite hello
