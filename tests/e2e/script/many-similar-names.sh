# Thousands of names that start alike each find their own rule.
. "$(dirname "$0")/../common.sh"

awk 'BEGIN { split(".data.k .data.key .data.keys .data.key.x .data.key.y .data.keyed.tail .data.keyed.tall " \
        ".data.a_name_that_is_longer_than_most.1 .data.a_name_that_is_longer_than_most.2 .d .odd", names)
    for (n = 0; n < 1100; n++)
        printf ".section %s, \"a%s\", %%progbits, unique, %d; .byte 1\n", names[n * 7 % 11 + 1], n % 3 ? "" : "w", n
    print ".text; .globl _start; _start:" }' >names.txt
clang_compile one.s <names.txt
grep -v _start names.txt | clang_compile two.s
cat >script.ld <<'END'
SECTIONS {
    .text : { *(.text) }
    exact : { *(.data.key) *(.d) }
    of_one_file : { two.o(.data.key.x) }
    by_flags : { INPUT_SECTION_FLAGS(SHF_WRITE) *(.odd) }
    glob : { *(.data.keyed.*il) }
    long : { *(.data.a_name_that_is_longer_than_most.2) }
    prefix : { *(.data.key*) }
    rest : { *(.data.*) *(.odd) }
}
END
"$LD" -T script.ld -o ours one.o two.o
for row in exact:400 of_one_file:100 by_flags:68 glob:200 long:200 prefix:700 rest:532; do
    expect "$(section_size ours "${row%:*}") == ${row#*:}"
done
