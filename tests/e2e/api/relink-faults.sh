# What a session has noted about an input does not change how a link of it fails.
. "$(dirname "$0")/../common.sh"
. "$ROOT/tests/e2e/linking-server.sh"

section_index() { readelf -SW "$1" | sed -n "s/^ *\[ *\([0-9]*\)\] $2 .*/\1/p"; }

# set_field FILE SECTION OFFSET BYTES: overwrites part of a section's header.
set_field() {
    local headers
    headers=$(readelf -h "$1" | awk '/Start of section headers/ { print $5 }')
    printf '%b' "$4" | dd of="$1" bs=1 seek=$((headers + $(section_index "$1" "$2") * 64 + $3)) conv=notrunc status=none
}

# fails_as_cold PATTERN ARGUMENT...
fails_as_cold() {
    ask link "${@:2}" -o warm
    expect_equal failed "$ANSWER"
    expect_error "$1" "$LD" "${@:2}" -o cold
    sed 's/^[^ ]*: error: //' stderr.txt | diff - errors || fail "a warm link fails unlike a cold one: ${*:2}"
}

compile_start
compile main.c <<<'int main(void) { return 0; }'

# Two tables relocate one section, each from a group of its own.
compile tables.s <<<'.section .debug_plain, "", %progbits; .fill 4000, 8, 0
    .section .debug_long, "G", %progbits, long, comdat; .rept 4000; .quad main; .endr
    .section .debug_short, "G", %progbits, short, comdat; .rept 40; .quad main; .endr'
for group in long short; do
    set_field tables.o ".rela.debug_$group" 44 "\\x$(printf %x "$(section_index tables.o .debug_plain)")"
    compile $group.s <<<".section .debug_$group, \"G\", %progbits, $group, comdat; .byte 0"
done
sleep 0.03
for group in short short short long; do
    fails_as_cold 'relocations are damaged' start.o main.o $group.o tables.o
done

# Sections whose pieces are too far apart, in two classes, of which the later comes first in the output.
for name in .late .rodata.early; do
    echo ".section $name, \"aMS\", %progbits, 1"
    seq -f ".string \"$name %g\"" 9000
done | compile apart.s
for name in .late .rodata.early; do set_field apart.o $name 48 '\0\0\020'; done
sleep 0.03
for _ in 1 2 3; do
    fails_as_cold 'more than 4 GiB' start.o main.o apart.o
done
stop_server
