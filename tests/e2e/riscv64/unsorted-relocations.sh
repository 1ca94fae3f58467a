# Relocations in any order are relaxed and applied as if they were sorted.
. "$(dirname "$0")/../common.sh"

compile_start
clang_compile main.s <<'END'
    .globl main
main:
    mv s1, ra
    li a0, 0
    .option norelax
    .option norvc
    .irp n, 1, 2, 3
call\n: auipc ra, 0
    jalr ra, 0(ra)
    .endr
    .option relax
    jr s1
    .irp n, 3, 2, 1
    .reloc call\n, R_RISCV_CALL_PLT, add\n
    .reloc call\n, R_RISCV_RELAX
    .endr
    .irp n, 1, 2, 3
    .globl add\n
add\n: addi a0, a0, 7 * \n
    ret
    .endr
END
expect_output 'add3 add2 add1' xargs < <(relocations main.o | grep -o 'add[0-9]')
"$LD" -o prog start.o main.o
expect_status 42 run ./prog
expect_no_match auipc "$OBJDUMP" -d --start-address="$(symbol_address prog main)" prog
