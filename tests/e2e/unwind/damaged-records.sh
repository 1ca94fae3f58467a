# A record of .eh_frame that is cut short, or that points at no CIE, is an error that names the file.
. "$(dirname "$0")/../common.sh"

compile_start
compile main.c <<<'int main(void) { return 42; }'
for record in '.long 1000, 0' '.long 12, 4000, code - ., 4'; do
    compile damaged.s <<<".text; code: nop; .section .eh_frame, \"a\"; $record"
    expect_error 'damaged.o: .*\.eh_frame' "$LD" -o prog start.o main.o damaged.o
done
