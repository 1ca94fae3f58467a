# A losing section group that lists another group is refused. It would make that one seem dropped already, with
# its members still in the link.
. "$(dirname "$0")/../common.sh"

compile_start
compile main.c <<<'int main(void) { return 0; }'
compile first.s <<'S'
.section .rodata.outer, "aG", %progbits, outer, comdat; .byte 1
.section .rodata.inner, "aG", %progbits, inner, comdat; .byte 2
S
cp first.o second.o
"$LD" -o prog start.o main.o first.o second.o

# The groups are sections 1 and 2, and a group's members follow its word of flags.
outer=$(readelf -SW second.o | awk '/\[ 1\] \.group/ { print $6 }')
printf '\2' | dd of=second.o bs=1 seek=$((0x$outer + 4)) conv=notrunc status=none
expect_error 'second.o: a section group holds another group' "$LD" -o prog start.o main.o first.o second.o
