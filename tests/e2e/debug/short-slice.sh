# Relocations that are out of order are noticed even in a slice that is shorter than a field.
. "$(dirname "$0")/../common.sh"

compile_start
compile main.c <<<'int main(void) { return 0; }'

# link_table NAME OFFSET...: links a section with a relocation at each offset.
link_table() {
    {
        echo '.section .debug_info; .balign 4; table: .fill 1200000, 1, 7'
        printf '.reloc table + %d, BFD_RELOC_32, main\n' "${@:2}"
    } | clang_compile "$1.s"
    "$LD" -o "$1" start.o main.o "$1.o"
    section_bytes "$1" .debug_info >"$1.bin"
}

# No cut can fall between fields that touch. So the first slice ends four bytes before the file's first 256 KiB do,
# and the second holds just those.
link_table probe 0
cut=$((262144 - $(section_offset probe .debug_info)))
mapfile -t offsets < <(seq 4 4 $((cut - 12)) && echo $((cut - 4)))
link_table rising 0 "${offsets[@]}"
link_table late "${offsets[@]}" 0
cmp rising.bin late.bin
