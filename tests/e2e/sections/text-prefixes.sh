# -z keep-text-section-prefix keeps hot, cold and start-up code in sections of their own.
. "$(dirname "$0")/../common.sh"

compile_start
compile main.c <<'END'
#define IN(name) __attribute__((section(".text." #name ".f"))) int name(void) { return 14; }
IN(hot) IN(unlikely) IN(startup)
int main(void) { return hot() + unlikely() + startup(); }
END
"$LD" -o prog start.o main.o
expect_no_match '^\.text\.' sections prog
"$LD" -o prog start.o main.o -z keep-text-section-prefix
expect_status 42 run ./prog
for name in hot unlikely startup; do
    expect_equal "$(section_address prog .text.$name)" "$(symbol_address prog $name)"
done
