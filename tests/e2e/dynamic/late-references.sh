# A member that only a PROVIDE pulls in comes late, and still binds to the shared libraries.
. "$(dirname "$0")/../common.sh"

shared_library base <<<'int base(void) { return 40; }'
shared_library more <<<'int more(void) { return 2; }'
compile late.c -fPIC <<<'int more(void); int late(void) { return more(); }'
"$AR" rcs liblate.a late.o
compile main.c -fPIC <<<'int base(void), alias(void); int main(void) { return base() + alias(); }'
echo 'PROVIDE(alias = late);' >alias.ld
inputs=(main.o alias.ld liblate.a -L. '-Wl,--as-needed' -lbase -lmore)

cc_link -o prog "${inputs[@]}"
expect_status 42 run ./prog
cc_link -o prog "${inputs[@]}" -Wl,--no-dependent-libraries
expect_status 42 run ./prog
cc_link -shared -o libmain.so "${inputs[@]}"
expect_match libmore needed_libraries libmain.so
