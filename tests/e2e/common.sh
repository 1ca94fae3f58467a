# Helpers for the end-to-end tests; docs/testing.md describes them. Sourcing this file moves into a new
# temporary folder, and from then on the first command that fails ends the test.
# shellcheck shell=bash disable=SC2034

set -Eeuo pipefail
shopt -s inherit_errexit
export LC_ALL=C
umask 022

TEST_FOLDER=$(realpath "$(dirname "$0")")
ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILD=$(realpath -m "${BUILD:-$ROOT/build}")

case ${TEST_FOLDER##*/} in
x86_64 | aarch64 | riscv64) TARGET=${TEST_FOLDER##*/} ;;
*) TARGET=${TARGET:-x86_64} ;;
esac

TRIPLE=$TARGET-linux-gnu
CC=$TRIPLE-gcc
CXX=$TRIPLE-g++
AR=$TRIPLE-ar
OBJCOPY=$TRIPLE-objcopy
OBJDUMP=$TRIPLE-objdump
STRIP=$TRIPLE-strip
GNU_LD=$TRIPLE-ld.bfd
RUSTC=${RUSTC:-rustc}
DEBIAN_RUSTC=/usr/bin/rustc # An older one, on the same LLVM as clang.
LDLITE_RUN=$BUILD/tools/ldlite-run
CLANG=(clang-22 "--target=$TRIPLE")

# The compiler's flag for each kind of program. Debian's RISC-V libc has no start file for static PIEs.
STATIC_MODES=(-static -static-pie)
[[ $TARGET != riscv64 ]] || STATIC_MODES=(-static)
DYNAMIC_MODES=(-no-pie -pie)
ALL_MODES=("${STATIC_MODES[@]}" "${DYNAMIC_MODES[@]}")

SCRATCH=$(mktemp -d)

# A failure inside $(...) cannot end the test itself, so it leaves a mark that finish() looks for.
fail() {
    printf 'FAILED at %s:%s: %s\n' "${0##*/}" "${BASH_LINENO[-2]}" "$*" | tee -a "$SCRATCH/.failed" >&2
    exit 1
}

finish() {
    local status=$?
    [[ ! -e $SCRATCH/.failed ]] || status=1
    if [[ -n ${KEEP:-} ]]; then echo "files kept in $SCRATCH" >&2; else rm -rf "$SCRATCH"; fi
    exit "$status"
}

trap finish EXIT
trap 'fail "exit status $? from: $BASH_COMMAND"' ERR

# LD is the linker under test; LD_FOLDER holds it under the name `ld`, for the compilers' -B.
if [[ -n ${LINKER:-} ]]; then
    LD=$(command -v "$TRIPLE-$LINKER" || command -v "$LINKER")
    LD_FOLDER=$SCRATCH/.linker
    mkdir "$LD_FOLDER"
    ln -s "$LD" "$LD_FOLDER/ld"
else
    LD=$BUILD/tools/ldlite
    LD_FOLDER=$BUILD/tools/libexec
fi
# Given an empty -B folder, gcc would quietly use the system's linker.
[[ -x $LD_FOLDER/ld ]] || fail "$LD_FOLDER/ld is missing: build the project, or set BUILD"

# TARGET_BUILD names a build of the library for the target, for the tests that load code into a process.
if [[ -n ${TARGET_BUILD:-} ]]; then
    LDLITE_RUN=$SCRATCH/.ldlite-run
    printf '#!/bin/bash\nexec qemu-%s -L /usr/%s %q "$@"\n' "$TARGET" "$TRIPLE" "$TARGET_BUILD/tools/ldlite-run" \
        >"$LDLITE_RUN"
    chmod +x "$LDLITE_RUN"
fi

cd "$SCRATCH"

# ---- Building and running ----

# compile NAME.{c,cc,s,S} [FLAG...] <SOURCE: saves the source and compiles it to NAME.o.
compile() {
    cat >"$1"
    "$CC" -c -o "${1%.*}.o" -Wa,--noexecstack "$@"
}

clang_compile() {
    cat >"$1"
    "${CLANG[@]}" -c -o "${1%.*}.o" -Wa,--noexecstack "$@"
}

# Makes main.o, a program that prints "hello".
compile_hello() {
    compile main.c "$@" <<<'int puts(const char *); int main(void) { puts("hello"); }'
}

# Makes start.o, an entry point that needs no libc and exits with the result of main().
compile_start() {
    local code
    case $TARGET in
    x86_64) code='call main; movl %eax, %edi; push $ 60; pop %rax; syscall' ;;
    aarch64) code='bl main; mov x8, 93; svc 0' ;;
    riscv64) code='.option norelax; lla gp, __global_pointer$; call main; li a7, 93; ecall' ;;
    esac
    compile start.s <<<".globl _start; .type _start, %function; _start: $code"
}

cc_link() {
    "$CC" -B"$LD_FOLDER" "$@"
}

cxx_link() {
    "$CXX" -B"$LD_FOLDER" "$@"
}

# rustc's own copy of lld would win over the linker under test, so its -fuse-ld is overridden.
rust_link() {
    printf '#!/bin/bash\nexec %q "$@"\n' "$LD" >"$SCRATCH/ld.bfd"
    chmod +x "$SCRATCH/ld.bfd"
    "$RUSTC" --edition 2024 -C link-arg=-B"$SCRATCH" -C link-arg=-fuse-ld=bfd "$@"
}

# shared_library NAME [LINK FLAG...] <SOURCE: compiles C to NAME.o and links libNAME.so from it.
shared_library() {
    compile "$1.c" -fPIC
    cc_link -shared -o "lib$1.so" "$1.o" "${@:2}"
}

# Prints the flag that a program needs to use this build of the library, if it has sanitizers or counts coverage.
sanitizer_flags() {
    ! compgen -G "$BUILD/lib/*/*.gcno" >/dev/null || echo --coverage
    needed_libraries "$BUILD/lib/liblink.so" | sed -n 's/^libasan.*/-fsanitize=address,undefined/p'
}

# liblink_program OUTPUT SOURCE [FLAG...]: builds a program for this machine against liblink.so.
liblink_program() {
    local folder=${TARGET_BUILD:-$BUILD}/lib
    sanitizer_flags | xargs "${TARGET_BUILD:+$TRIPLE-}gcc" -I"$ROOT/include" -o "$@" -L"$folder" -llink \
        -Wl,-rpath,"$folder"
}

# run PROGRAM [ARGUMENT...]: runs a program for the target; it finds libraries in the current folder.
run() {
    if [[ $TARGET == "$HOSTTYPE" ]]; then
        LD_LIBRARY_PATH=${LIBRARY_FOLDER-.} "$@"
    else
        "qemu-$TARGET" -L "/usr/$TRIPLE" -E "LD_LIBRARY_PATH=${LIBRARY_FOLDER-.}" "$@"
    fi
}

# ---- Expectations. Patterns are extended regular expressions, matched against each line. ----

expect_equal() {
    [[ $1 == "$2" ]] || fail $'expected\n'"$1"$'\nbut got\n'"$2"
}

# expect 'ARITHMETIC': for example, expect "$(symbol_address prog table) % 64 == 0".
expect() {
    (($1)) || fail "not true: $1"
}

# expect_output TEXT COMMAND...: the command succeeds and prints exactly this.
expect_output() {
    local output
    output=$("${@:2}")
    expect_equal "$1" "$output"
}

# expect_status NUMBER COMMAND...: leaves what the command printed in stdout.txt and stderr.txt.
expect_status() {
    local status=0
    "${@:2}" >stdout.txt 2>stderr.txt || status=$?
    cat stderr.txt >&2
    # A compiler driver turns any exit status of the linker into 1.
    ! grep -Eq 'Sanitizer|runtime error:|terminated with signal' stderr.txt || fail "crash in: ${*:2}"
    [[ $status == "$1" ]] || fail "exit status $status instead of $1 from: ${*:2}"
}

# expect_match PATTERN COMMAND...: the command succeeds, and a line of its output matches.
expect_match() {
    local output
    output=$("${@:2}")
    grep -Eaq -e "$1" <<<"$output" || fail "no line matches '$1' in the output of ${*:2}:"$'\n'"${output:0:6000}"
}

expect_no_match() {
    local output
    output=$("${@:2}")
    ! grep -Ea -e "$1" <<<"$output" >&2 || fail "a line matches '$1' in the output of ${*:2}"
}

# expect_error PATTERN COMMAND...: the command exits 1, and a line of stderr.txt matches.
expect_error() {
    expect_status 1 "${@:2}"
    expect_match "$1" cat stderr.txt
}

# expect_warning PATTERN COMMAND...: the command succeeds, and a line of stderr.txt matches.
expect_warning() {
    expect_status 0 "${@:2}"
    expect_match "$1" cat stderr.txt
}

# expect_silence COMMAND...: the command succeeds with nothing on its standard error.
expect_silence() {
    expect_status 0 "$@"
    [[ ! -s stderr.txt ]] || fail "unexpected messages from: $*"
}

# ---- Reading ELF files. Lists have one entry a line; single numbers come as 0x..., in full. ----

elf_type() { readelf -h "$1" | awk '$1 == "Type:" { print $2 }'; }
entry_point() { printf '0x%016x\n' "$(readelf -h "$1" | awk '$1 == "Entry" { print $4 }')"; }
relocations() { readelf -rW "$1"; }
dynamic_tags() { readelf -dW "$1"; }
notes() { readelf -nW "$1"; }
build_id() { notes "$1" | sed -n 's/.*Build ID: //p'; }
needed_libraries() { dynamic_tags "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'; }

# NAME TYPE ADDRESS OFFSET SIZE ENTRY_SIZE [FLAGS] LINK INFO ALIGNMENT
sections() { readelf -SW "$1" | sed -n 's/^ *\[ *[1-9][0-9]*\] //p' | tr -s ' '; }

# TYPE OFFSET ADDRESS LOAD_ADDRESS FILE_SIZE MEMORY_SIZE FLAGS ALIGNMENT, with flags such as R, RE and RW
segments() { readelf -lW "$1" | sed -n 's/ R E / RE /; s/^  \([A-Z][^ ]* *0x\)/\1/p' | tr -s ' '; }

# NAME VALUE SIZE TYPE BINDING VISIBILITY SECTION_INDEX
symbols() { symbol_table "$1" .symtab; }
dynamic_symbols() { symbol_table "$1" .dynsym; }

symbol_table() {
    readelf -sW "$1" | sed 's/<OS specific>: /OS/' | awk -v table="'$2'" '
        $1 == "Symbol" { wanted = $3 == table }
        wanted && $1 ~ /^[0-9]+:/ && NF > 7 { print $8, $2, $3, $4, $5, $6, $7 }'
}

# Sorted names, with their versions.
exported_symbols() { dynamic_symbols "$1" | awk '$7 != "UND" && $5 != "LOCAL" { print $1 }' | sort; }
imported_symbols() { dynamic_symbols "$1" | awk '$7 == "UND" { print $1 }' | sort; }

# lookup LIST FILE NAME COLUMN: a hexadecimal column of the first entry with that name.
lookup() {
    local value
    value=$("$1" "$2" | awk -v name="$3" -v column="$4" '$1 == name && !seen++ { print $column }')
    [[ -n $value ]] || fail "$3 is not among the $1 of $2"
    printf '0x%016x\n' "0x${value#0x}"
}

symbol_address() { lookup symbols "$1" "$2" 2; }
section_address() { lookup sections "$1" "$2" 3; }
section_offset() { lookup sections "$1" "$2" 4; }
section_size() { lookup sections "$1" "$2" 5; }

# section_bytes FILE SECTION: the contents, as they are in the file.
section_bytes() {
    dd if="$1" bs=64K iflag=skip_bytes,count_bytes status=none \
        skip=$(($(section_offset "$1" "$2"))) count=$(($(section_size "$1" "$2")))
}

# disassemble FILE FUNCTION
disassemble() { "$OBJDUMP" --no-show-raw-insn "--disassemble=$2" "$1" | sed -n '/^ *[0-9a-f]*:\t/p'; }

# expect_linked_by_ldlite FILE: a toolchain did not fall back on another linker, unless LINKER named one.
expect_linked_by_ldlite() {
    [[ -n ${LINKER:-} ]] || expect_match ldlite readelf -p .comment "$1"
}

# expect_readable FILE: readelf decodes all of it, debug information included, without a complaint.
expect_readable() {
    expect_silence readelf -aW --debug-dump=info,line,ranges,loc,aranges,frames,macro,no-follow-links "$1"
}
