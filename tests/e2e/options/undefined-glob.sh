# --undefined-glob extracts and keeps each symbol that matches, and no other.
. "$(dirname "$0")/../common.sh"

compile_start
compile main.c -ffunction-sections <<<'int main(void) { return 42; } void hook_own(void) {} void idle(void) {}'
for name in hook_b hook_a other; do compile $name.c <<<"void $name(void) {}"; done
"$AR" rcs libhooks.a hook_b.o hook_a.o other.o
"$LD" -o prog start.o main.o libhooks.a --gc-sections --undefined-glob='hook_*' --undefined-glob='absent*'
expect_status 42 run ./prog
for name in hook_a hook_b hook_own; do expect_match "^$name .* FUNC " symbols prog; done
expect_no_match '^(other|idle|absent)' symbols prog
