# A member's own symbol table says what it defines, whatever the archive's index lists and in whatever order.
. "$(dirname "$0")/../common.sh"

compile main.c <<<'int wanted(void), value_a(void), value_b(void); int main(void) { return wanted() + value_a() * value_b(); }'
compile member.c <<<'int wanted(void) { return 2; } int value_a(void) { return 4; } int value_b(void) { return 10; }'
compile other.c <<<'int value_x(void) { return 0; } int value(void) { return 0; }'
"$AR" rcs good.a member.o
cc_link -o good main.o good.a other.o

# The index comes first in the file, so these change only its names: to each other's, to those of another file, and
# to the start of the true one.
python3 - <<'END'
good = open("good.a", "rb").read()
names = b"wanted\0value_a\0value_b\0"
assert 0 < good.index(names) < good.index(b"\x7fELF")
for number, wrong in enumerate([b"value_b\0value_a\0wanted\0", b"wanted\0value_x\0value_a\0", b"wanted\0value\0value_bcd\0"]):
    open(f"stale{number}.a", "wb").write(good.replace(names, wrong, 1))
END
for archive in stale?.a; do
    cc_link -o prog main.o "$archive" other.o
    expect_status 42 run ./prog
    cmp prog good
done
