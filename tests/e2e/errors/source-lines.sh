# An error gives the source line from each form of debug information, compressed or not.
. "$(dirname "$0")/../common.sh"

compile_start
source=$'int absent(void);\nint main(void) {\n    return absent();\n}'
expect_line() {
    expect_error 'referenced by .*main\.c:3' "$LD" -o prog start.o main.o
}

for flags in -gdwarf-2 -gdwarf-4 '-gdwarf-5 -gdwarf64' '-g -O2 -ffunction-sections'; do
    read -ra words <<<"$flags"
    compile main.c "${words[@]}" <<<"$source"
    expect_line
    clang_compile main.c "${words[@]}" <<<"$source"
    expect_line
done

for format in zlib zstd; do
    compile main.c -g <<<"$source"
    llvm-objcopy-22 --compress-debug-sections=$format main.o
    expect_match '^\.debug_line .* C ' sections main.o
    expect_line
done
