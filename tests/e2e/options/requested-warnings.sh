# Text relocations, an executable stack and a warning section are each reported where asked.
. "$(dirname "$0")/../common.sh"

compile table.s <<<'.section .table, "a"; .balign 8; .quad elsewhere'
expect_silence "$LD" -shared -z notext -o libtable.so table.o
expect_warning 'table.o.*elsewhere.*DT_TEXTREL' "$LD" -shared -z notext --warn-textrel -o libtable.so table.o
expect_match TEXTREL dynamic_tags libtable.so

compile plain.s <<<'.data; .byte 1'
"$CC" -c -Wa,--execstack -o asker.o plain.s
expect_silence "$LD" -shared --warn-execstack -o libstack.so plain.o
expect_warning 'asker.o asks for an executable stack' "$LD" -shared --warn-execstack -o libstack.so plain.o asker.o
expect_warning '-z execstack asks' "$LD" -shared --warn-execstack -z execstack -o libstack.so plain.o

compile old.s <<<'.section .gnu.warning; .string "this file is obsolete"'
expect_warning 'old.o: this file is obsolete' "$LD" -shared -o libold.so old.o
