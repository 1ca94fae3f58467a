# An error gives the source line when relocations are compact, and when file names are compressed in GNU's old way.
. "$(dirname "$0")/../common.sh"

compile_start
source=$'int absent(void);\nint main(void) {\n    return absent();\n}'

clang_compile main.c -g -Wa,--crel,--allow-experimental-crel <<<"$source"
expect_match '^\.crel\.debug_line ' sections main.o
expect_error 'referenced by .*main\.c:3' "$LD" -o prog start.o main.o

compile main.c -gdwarf-5 <<<"$source"
section_bytes main.o .debug_line_str | python3 -c '
import sys, zlib
plain = sys.stdin.buffer.read()
sys.stdout.buffer.write(b"ZLIB" + len(plain).to_bytes(8, "big") + zlib.compress(plain))' >names
llvm-objcopy-22 --update-section .debug_line_str=names --rename-section .debug_line_str=.zdebug_line_str main.o
expect_match '^\.zdebug_line_str ' sections main.o
expect_error 'referenced by .*main\.c:3' "$LD" -o prog start.o main.o

compile main.c -gdwarf-4 <<<"$source"$'\nint other(void) {'"$(printf '\n    absent();%.0s' {1..200})"'}'
"$OBJCOPY" --compress-debug-sections=zlib-gnu main.o
expect_match '^\.zdebug_line ' sections main.o
expect_error 'referenced by .*main\.c:3' "$LD" -o prog start.o main.o
