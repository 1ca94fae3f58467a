# Where new pages are slow, a link gets them in other ways, and the output stays the same.
# Where writes fail, it says so once.
. "$(dirname "$0")/../common.sh"

liblink_program host "$ROOT/tests/e2e/api/writing-host.c"
compile_start
compile main.c <<<'int main(void) { return 0; }'
seq 1000000 >numbers.txt
compile data.s <<<'.data; .incbin "numbers.txt"; .quad main; .section .rodata; .incbin "numbers.txt"'
inputs=(start.o main.o data.o --build-id)
"$LD" "${inputs[@]}" -o usual

expect_match ', pages ahead$' ./host "${inputs[@]}" --threads=2 -o slow
cmp usual slow
expect_output 'small writes, no pages ahead' ./host "${inputs[@]}" --threads=1 -o slow
cmp usual slow

for kind in -static --static-library; do
    DISK_IS_FULL=1 expect_status 1 ./host "$kind" start.o main.o data.o --threads=2 -o slow
    expect_equal 'cannot write slow: No space left on device' "$(<stdout.txt)"
    cmp usual slow
done
