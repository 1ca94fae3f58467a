# A session numbers the strings of its inputs and digests their debug relocations. Whatever changes between its
# links (files, their order, options, the cache limit, a lack of memory), each gives the bytes of a cold link.
. "$(dirname "$0")/../common.sh"
. "$ROOT/tests/e2e/linking-server.sh"

# Parts share some names and literals, and use a name as a literal too. Part c's debug information is cut into slices.
part() {
    local name=$1 version=$2 count=$3 at
    echo "_Thread_local int ${name}_local; int ${name}_global; int ${name}_unused(void) { return 7; }"
    echo "const int *${name}_wide = (const int *)L\"wide $version\"; const char *${name}_texts[] = {"
    for at in {1..60}; do echo "\"member_with_a_name_of_some_length_$((at * version))\","; done
    echo "}; struct ${name}_record {"
    for ((at = 0; at < count; at++)); do echo "int member_with_a_name_of_some_length_$((at * version));"; done
    echo "} ${name}_record; int ${name}_get(void) { return ${name}_local + ${name}_global; }"
}

# What a compiler would not write: references into the middle of strings, and fields that overlap. The versions are
# small files of one size, and the archive's index has the two names in the wrong order.
odd_part() {
    echo ".globl odd_one, odd_two; .data; odd_one: .long $1; here: odd_two: .long 0
        .section .debug_str, \"MS\", %progbits, 1; .string \"version $1\"; .string \"member_with_a_name_of_some_length_0\"
        .section .debug_inner, \"\", %progbits; .rept 40; .long .debug_str + 3, .debug_str + 10; .endr
        .section .debug_overlapping, \"\", %progbits; .rept 40; .reloc ., BFD_RELOC_64, here
        .reloc . + 4, BFD_RELOC_32, .debug_str; .quad 0; .endr" | compile odd.s
    "$AR" rcD odd.a odd.o
    sed '0,/odd_one\x00odd_two\x00/s//odd_two\x00odd_one\x00/' odd.a >"odd.$1"
    ! cmp -s odd.a "odd.$1" || fail 'the index was not found'
}
for version in 1 2 3; do
    odd_part $version
    part a $version 900 | compile a.c -g -O1 -ffunction-sections && mv a.o a.$version
    part b $version 900 | clang_compile b.c -g -O1 -ffunction-sections && mv b.o b.$version
    part c $version 12000 | compile c.c -gdwarf-4 -O1 -ffunction-sections && mv c.o c.$version
    part d $version 40 | compile d.c -g -gz -O1 && "$AR" rcD d.$version d.o
done
compile_start
compile main.c -g <<<'int a_get(void), b_get(void), c_get(void), d_get(void); extern int odd_one;
    int main(void) { return a_get() + b_get() + c_get() + d_get() + odd_one; }'
echo 'SECTIONS { .other_str 0 : { a.in(.debug_str) } } INSERT AFTER .bss' >apart.ld
echo 'SECTIONS { /DISCARD/ : { c.in(.debug_str) } } INSERT AFTER .bss' >discard.ld
names=(a b c d odd)
for name in "${names[@]}"; do cp "$name.1" "$name.in"; done

orders=('a.in b.in c.in d.in' 'c.in b.in a.in d.in' '--whole-archive d.in b.in c.in a.in'
    '-z muldefs b.in c.in a.in c.in d.in')
options=(--build-id --gc-sections '--gc-sections --icf=all' -r --emit-relocs '-T apart.ld' '-T discard.ld' -S
    --gdb-index --compress-debug-sections=zstd --threads=1)
RANDOM=5
starved=0
for round in {1..90}; do
    read -ra arguments <<<"start.o main.o odd.in ${orders[RANDOM % ${#orders[@]}]} ${options[RANDOM % ${#options[@]}]}"
    if ((round % 6 == 0)); then
        name=${names[round / 6 % 5]}
        cp "$name.$((round / 30 % 3 + 1))" "$name.in"
        sleep 0.03 # Only a file that has stood for a moment is remembered.
    fi
    ((round % 31)) || ask limit $((round == 31 ? 6 << 20 : 512 << 20))
    if ((RANDOM % 3 == 0)); then
        ask starve $((RANDOM % 24)) "${arguments[@]}" -o warm
        [[ $ANSWER == 'done' ]] || { expect_equal starved "$ANSWER" && starved=$((starved + 1)); }
    fi
    same_as_cold "${arguments[@]}"
done
((starved > 3)) || fail 'too few links ran out of memory'
stop_server
