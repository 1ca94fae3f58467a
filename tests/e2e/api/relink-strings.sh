# A session that meets new strings in every link forgets the old ones, and its links stay right when it does.
. "$(dirname "$0")/../common.sh"
. "$ROOT/tests/e2e/linking-server.sh"

strings_of() {
    echo '.section .rodata.str1.1, "aMS", %progbits, 1'
    seq -f ".string \"$1 string %g, with enough words after its number to give it some length\"" "$2"
}
strings_of lasting 8000 | compile lasting.s
{ strings_of @@@@ 7000 && strings_of lasting 100; } | compile pattern.s
compile_start
compile main.c <<<'int main(void) { return 0; }'

most=(0 0)
for round in {1000..1079}; do
    sed "s/@@@@/$round/g" pattern.o >changing.o
    same_as_cold start.o main.o changing.o lasting.o
    half=$((round >= 1030))
    ((HELD <= most[half])) || most[half]=$HELD
done
((most[1] <= most[0] + (1 << 20))) || fail "the session grew from ${most[0]} bytes to ${most[1]}"
stop_server
