# --print-sysroot and --print-output-format answer without linking.
. "$(dirname "$0")/../common.sh"

expect_output /some/root "$LD" --sysroot=/some/root --print-sysroot
expect_output elf64-littleaarch64 "$LD" -m aarch64linux --print-output-format
expect_output elf64-littleriscv "$LD" -m elf64lriscv --print-output-format
expect_output srec "$LD" --oformat=srec --print-output-format
[[ ! -e a.out ]] || fail 'a question made an output'
