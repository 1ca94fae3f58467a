# --static-library makes an LTO library, which -l prefers where asked, and whose recorded dependency holds IR too.
. "$(dirname "$0")/../lto.sh"

for kind in gcc-slim clang-full; do
    use_lto $kind
    ir_chain
    compile other.c <<<'int outer(int x) { return 7; }'
    "$LD" --static-library -o libinner.lto.a inner.o
    "$LD" --static-library -o libouter.lto.a outer.o -L. --no-bundle -linner
    "$LD" --static-library -o libouter.a other.o
    ir_link -o prog main.o -L. -Wl,--prefer=lto:dynamic:static -louter
    expect_status 42 run ./prog
    expect_no_match '^(outer|inner) ' symbols prog
done
