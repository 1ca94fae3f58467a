# -lNAME names a library even where the whole word is the name of an option.
. "$(dirname "$0")/../common.sh"

compile_start
compile main.c <<<'int main(void) { return 7; }'
for name in to to-O2 ibrary ibrary-path; do
    "$AR" rcs lib$name.a main.o
    "$LD" -o prog start.o -L. -l$name
    expect_status 7 run ./prog
done
