# Sections that describe others are joined where those are, even if those describe others and come later.
. "$(dirname "$0")/../common.sh"

compile chain.s <<'END'
.section code, "ax", %progbits; start: .byte 0
.section first, "ao", %progbits, middle; .byte 1
.section second, "ao", %progbits, start; middle: .byte 2
.section ping, "ao", %progbits, b; a: .byte 3
.section pong, "ao", %progbits, a; b: .byte 4
END
"$LD" -r -o part.o chain.o chain.o chain.o
expect "$(section_size part.o first) == 3 && $(section_size part.o second) == 3"
expect_match '^ping ' sections part.o
