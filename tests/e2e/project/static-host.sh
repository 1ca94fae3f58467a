# liblink.a takes no name from its host, which can have its own libbfd, before or after it on the command line.
. "$(dirname "$0")/../common.sh"

archive=$BUILD/lib/liblink.a
nm --extern-only --defined-only "$archive" | awk 'NF == 3 { print $3 }' >names.txt
expect_match '^lnk_session_new$' cat names.txt
expect_output '' sed -E '/^(lnk_|__jit_debug_)/d' names.txt

compile_start
compile main.c <<<'int main(void) { return 42; }'
compile lacking.cc -g <<<'namespace shop { int total(long); } int main() { return shop::total(1); }'
"$CC" -I"$ROOT/include" -c -o host.o "$TEST_FOLDER/static-host.c"
read -ra ours < <(PKG_CONFIG_PATH=$BUILD/meson-private pkg-config --static --libs-only-l --libs-only-other liblink)
ours=("${ours[@]/#-llink/$archive}")
theirs=(-l:libbfd.a -l:libsframe.a -l:libiberty.a -lz -lzstd)
sanitizer_flags | xargs "$CC" -o bfd-first host.o "${theirs[@]}" "${ours[@]}"
sanitizer_flags | xargs "$CC" -o bfd-last host.o "${ours[@]}" "${theirs[@]}"

for host in ./bfd-first ./bfd-last; do
    expect_output $'elf64-x86-64\n\nelf64-x86-64' $host main.o start.o -o prog
    expect_status 42 run ./prog
    # The demangled name and the source line come from liblink's own copy.
    expect_status 1 $host lacking.o start.o -o prog
    expect_match 'undefined symbol: shop::total\(long\)' cat stdout.txt
    expect_match 'lacking\.cc:1' cat stdout.txt
    expect_output 2 grep -c '^elf64-x86-64$' stdout.txt
done
