# -r compiles IR, or with GCC merges it, and keeps every symbol.
. "$(dirname "$0")/../lto.sh"

for kind in gcc-slim clang-full; do
    use_lto $kind
    ir_chain
    ir_link -r -o both.o outer.o inner.o
    ir_link -o prog main.o both.o -Wl,--require-defined=inner
    expect_status 42 run ./prog
done
