# Links that number new strings and then run out of memory do not make the session grow without end.
. "$(dirname "$0")/../common.sh"
. "$ROOT/tests/e2e/linking-server.sh"

# Each of these sections wants a block for its note, so the links fail after their strings have numbers.
seq -f '.section .rodata.text%g, "aMS", %%progbits, 1; .fill 600, 1, 65; .byte 0' 4000 | compile lasting.s
{
    echo '.section .rodata.str1.1, "aMS", %progbits, 1'
    seq -f '.string "@@@@ string %g, with enough words after its number to give it some length"' 7000
} | compile pattern.s
compile_start
compile main.c <<<'int main(void) { return 0; }'
same_as_cold start.o main.o pattern.o lasting.o

most=(0 0)
for round in {1000..1079}; do
    sed "s/@@@@/$round/g" pattern.o >changing.o
    ask starve 40 start.o main.o changing.o lasting.o -o warm
    half=$((round >= 1030))
    ((half == 0)) || expect_equal starved "$ANSWER"
    ((HELD <= most[half])) || most[half]=$HELD
done
((most[1] <= most[0] + (8 << 20))) || fail "the session grew from ${most[0]} bytes to ${most[1]}"
same_as_cold start.o main.o changing.o lasting.o
stop_server
