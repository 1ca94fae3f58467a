# Thunks that land among a section's members leave its long table of relocations whole.
. "$(dirname "$0")/../common.sh"

compile main.s <<'EOF'
.globl _start, far
.section .text.a, "ax"
_start: bl far
.space 40 << 20
.section .text.b, "ax"
.space 40 << 20
.section .text.c, "ax"
.rept 5000
bl _start
.endr
.section .far, "ax"
far: ret
EOF
"$LD" --emit-relocs -o prog main.o --section-start=.far=0x40000000
expect_output 5000 grep -c 'R_AARCH64_CALL26 .* _start' <(relocations prog)
expect_output 1 grep -c 'R_AARCH64_CALL26 .* far' <(relocations prog)
