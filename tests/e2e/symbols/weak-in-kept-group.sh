# The definition in a kept group wins, even if it is weak and that of a dropped copy is strong.
. "$(dirname "$0")/../common.sh"

# copy NAME BINDING VALUE
copy() {
    compile "$1.s" <<<".section .data.value, \"awG\", %progbits, pair, comdat; .$2 value; .balign 4; value: .long $3"
}
copy first weak 42
copy second globl 7
compile_start
compile main.c <<<'extern int value; int main(void) { return value; }'
"$LD" -o prog start.o main.o first.o second.o
expect_status 42 run ./prog
expect_match '^value .* WEAK ' symbols prog
