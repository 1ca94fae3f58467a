# Helpers for the tests in lto/, on top of common.sh.
# shellcheck shell=bash disable=SC2034
. "$(dirname "$0")/../common.sh"

GCC_PLUGIN=$("$CC" -print-file-name=liblto_plugin.so)
LLVM_PLUGIN=$(llvm-config-22 --libdir)/LLVMgold.so

# use_lto KIND: from here on, ir and ir_link use that kind of LTO.
use_lto() {
    echo "LTO of kind $1" >&2
    case $1 in
    gcc-slim) LTO=("$CC" -flto -B"$LD_FOLDER") ;;
    gcc-fat) LTO=("$CC" -flto -ffat-lto-objects -B"$LD_FOLDER") ;;
    clang-full) LTO=("${CLANG[@]}" -flto=full --ld-path="$LD" -Qunused-arguments) ;;
    clang-thin) LTO=("${CLANG[@]}" -flto=thin --ld-path="$LD" -Qunused-arguments) ;;
    clang-fat) LTO=("${CLANG[@]}" -flto=full -ffat-lto-objects --ld-path="$LD" -Qunused-arguments) ;;
    *) fail "no such kind" ;;
    esac
    if [[ $1 == gcc-* ]]; then IR_AR=$TRIPLE-gcc-ar; else IR_AR=llvm-ar-22; fi
    rm -f ./*.a
}

# ir NAME.{c,cc} [FLAG...] <SOURCE: saves the source and compiles it to IR in NAME.o.
ir() {
    cat >"$1"
    "${LTO[@]}" -O2 -c -o "${1%.*}.o" "$@"
}

# Makes main.o, outer.o and inner.o, of which each calls the next; the program exits with 42.
ir_chain() {
    ir main.c <<<'int outer(int); int main(int count, char **values) { return outer(count); }'
    ir outer.c <<<'int inner(int); int outer(int x) { return inner(x) + 1; }'
    ir inner.c <<<'int inner(int x) { return x + 40; }'
}

ir_link() {
    "${LTO[@]}" -O2 "$@"
}
