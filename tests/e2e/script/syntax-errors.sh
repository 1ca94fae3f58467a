# Each construct of a script names what it expected, and where.
. "$(dirname "$0")/../common.sh"

compile parts.s <<<'.text; .skip 32'
while IFS='|' read -r script message; do
    echo "$script" >bad.ld
    expect_error "bad.ld:[12]:[0-9]+: .*$message" "$LD" -e 0 -T bad.ld -o out parts.o
done <<'END'
SECTIONS { PROVIDE(. = 1); }|location counter cannot be provided
a = CONSTANT(SIZE);|expected MAXPAGESIZE or COMMONPAGESIZE
a = ORIGIN(rom);|memory region rom has not been declared
ENTRY("start|quotation is never closed
SECTIONS { .a : { *(SORT(SORT_BY_ALIGNMENT(SORT(.a)))) } }|two keys at most
SECTIONS { .a : { INPUT_SECTION_FLAGS(SHF_ODD) *(.a) } }|expected a section flag
SECTIONS { .a (READONLY (NOLOAD)) : { } }|expected TYPE
MEMORY { a : o = 0, l = 1 } SECTIONS { .a : AT(0) { } AT> a }|both a load address and a load region
MEMORY { a : o = 0, l = 1 a : o = 1, l = 1 }|a is declared twice
MEMORY { a (q) : o = 0, l = 1 }|expected one of the attributes
MEMORY { a : size = 1 }|expected ORIGIN
REGION_ALIAS("text", rom)|memory region rom has not been declared
PHDRS { a PT_ODD; }|expected a segment type
PHDRS { a PT_LOAD ODD; }|expected FILEHDR, PHDRS, AT, FLAGS
SECTIONS { } INSERT BESIDE .text|expected BEFORE or AFTER
TARGET(coff-go32)|TARGET
LD_FEATURE(ODD)|the only LD_FEATURE is SANE_EXPR
VERSION { V1 { extern "Java" { a; }; }; }|the language must be
END
