# A script may not part the thread-local sections, or put them out of order.
. "$(dirname "$0")/../common.sh"

compile parts.s <<<'.section .first, "awT"; .quad 1; .section .second, "awT"; .quad 2; .data; .quad 3'
echo 'SECTIONS { .first : { *(.first) } .data : { *(.data) } .second : { *(.second) } }' >parted.ld
expect_error 'section .data parts the thread-local sections .first and .second' "$LD" -e 0 -T parted.ld parts.o
echo 'SECTIONS { .first 0x2000 : { *(.first) } .second 0x1000 : { *(.second) } .data 0x3000 : { *(.data) } }' >back.ld
expect_error 'thread-local section .second must come before .first' "$LD" -e 0 -T back.ld parts.o
