# The commands that break a cycle make two DLLs that import from each other.
. "$(dirname "$0")/snippets.bash"

PATH=$BUILD/tools:$PATH
x86_64-w64-mingw32-gcc -c "$ROOT"/examples/dll_cycle/{rts,internal}.c
run_snippet dll-cycle
expect_match 'DLL Name: internal\.dll' x86_64-w64-mingw32-objdump -p rts.dll
expect_match 'DLL Name: rts\.dll' x86_64-w64-mingw32-objdump -p internal.dll
