# Tables of many thousand relocations, into code and into merged strings, survive a partial link.
. "$(dirname "$0")/../common.sh"

for unit in a b; do
    awk -v unit=$unit 'BEGIN { for (n = 0; n < 3000; n++) {
            printf "struct shared_%d { int member_%d; }; static int f%d(struct shared_%d *p) { return p->member_%d; }\n", n, n, n, n, n
            list = list sprintf("{\"%s%d\", f%d},", n % 2 ? unit : "both", n, n) }
        printf "const struct { const char *name; void *code; } %s[] = {%s};\n", unit, list }' | compile $unit.c -g -O1
done
compile main.c <<'END'
#include <stdio.h>
#include <string.h>
extern const struct { const char *name; int (*code)(int *); } a[], b[];
int main(void)
{
    for (int n = 0; n < 3000; n++) {
        char in_a[16], in_b[16];
        sprintf(in_a, "%s%d", n % 2 ? "a" : "both", n);
        sprintf(in_b, "%s%d", n % 2 ? "b" : "both", n);
        if (strcmp(a[n].name, in_a) || strcmp(b[n].name, in_b) || a[n].code(&n) != n || b[n].code(&n) != n)
            return 1;
    }
    return 42;
}
END
"$LD" -r -o part.o a.o b.o
"$LD" -r --threads=1 -o alone.o a.o b.o
cmp part.o alone.o
cc_link -o direct main.o a.o b.o
cc_link -o prog main.o part.o
expect_status 42 run ./prog
names() { llvm-dwarfdump-22 --debug-info "$1" | grep DW_AT_name; }
expect "$(names prog | wc -l) > 18000"
cmp <(names prog) <(names direct)

# Compression replaces a section's members before its table is written.
for method in zlib zstd; do
    "$LD" -r --compress-debug-sections=$method -o packed.o a.o b.o
    expect_match '^\.debug_info .* C ' sections packed.o
    cc_link -o from-packed main.o packed.o
    cmp <(names from-packed) <(names direct)
done
cc_link -Wl,--emit-relocs -o kept main.o a.o b.o
cc_link -Wl,--emit-relocs,--compress-debug-sections=zlib -o kept-packed main.o a.o b.o
cmp <(relocations kept | grep ' R_') <(relocations kept-packed | grep ' R_')
