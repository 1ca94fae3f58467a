# The answers and errors that the pages quote are those that ldlite gives.
. "$(dirname "$0")/snippets.bash"

compile_start
compile main.c -ffunction-sections <<<'int leaf(void) { return 0; } int main(void) { return leaf(); }'
read -ra arguments < <(snippet why-live | sed -n 's/^\$ ldlite //p')
expect_output "$(snippet why-live | tail -n +2)" "$LD" "${arguments[@]}"

printf 'SECTIONS {\n  .text : { a = ; }\n}\n' >board.ld
expect_status 1 "$LD" -T board.ld main.o
mv stderr.txt errors.txt
compile data.s <<<'.text; .globl _start; _start: .fill 16; .data; .fill 40'
echo 'MEMORY { flash : ORIGIN = 0, LENGTH = 32 } SECTIONS { .text : { *(.text) } >flash .data : { *(.data) } >flash }' >board.ld
expect_status 1 "$LD" -T board.ld data.o
expect_output "$(snippet script-errors)" cat errors.txt stderr.txt
