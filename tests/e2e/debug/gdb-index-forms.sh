# --gdb-index reads 64-bit DWARF and lists of ranges, and names a section that is damaged.
. "$(dirname "$0")/../common.sh"

compile_start
for flags in '-gdwarf-4 -gdwarf64' '-gdwarf-5 -gdwarf64' '-gdwarf-5 -ffunction-sections' '-gdwarf-4 -ffunction-sections'; do
    read -ra words <<<"$flags"
    clang_compile main.c "${words[@]}" -ggnu-pubnames <<<'int half(void) { return 21; } int main(void) { return 2 * half(); }'
    "$LD" -o prog start.o main.o --gdb-index
    expect_status 42 run ./prog
    expect_silence readelf --debug-dump=gdb_index prog
    expect_match '\] half: 0 \[global, function\]' cat stdout.txt
    expect_match "^$(symbol_address prog half | cut -c3-) [0-9a-f]+ 0$" cat stdout.txt
done

compile damaged.s <<<'.section .debug_info; .long 1000; .short 5'
expect_error 'damaged.o: section .debug_info: it is damaged' "$LD" -o prog start.o main.o damaged.o --gdb-index
