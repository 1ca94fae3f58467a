# A library's __start_X serves a program that has no section X, but not one that has.
. "$(dirname "$0")/../common.sh"

items() { echo "__attribute__((used, section(\"items\"))) static char bytes[$1];"; }
count='extern char __start_items[], __stop_items[]; int COUNT(void) { return __stop_items - __start_items; }'

shared_library items -Wl,-z,start-stop-visibility=default <<<"$(items 7) ${count/COUNT/count}"
compile main.c -fPIC <<<"${count/COUNT/main}"
compile own.c <<<"$(items 42)"
cc_link -o prog main.o -Wl,--no-as-needed libitems.so
expect_status 7 run ./prog
cc_link -o prog main.o own.o -Wl,--no-as-needed libitems.so
expect_status 42 run ./prog
