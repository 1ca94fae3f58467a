# Sections may expand further than zlib ever does only by 64 MiB in all, however many of them there are.
. "$(dirname "$0")/../common.sh"

compile zeros.s -Wa,--compress-debug-sections=zstd <<<'.section .debug_info; .zero 40 << 20'
"$LD" -shared -o one.so zeros.o
expect_error 'zeros.o.*past the limit' "$LD" -shared -o two.so zeros.o zeros.o
