# NOCROSSREFS, NEXT, SEGMENT_START, TARGET, LD_FEATURE and numbered segment types do what they say.
. "$(dirname "$0")/../common.sh"

compile parts.s <<<'.section .one, "a"; one: .quad two; .section .two, "a"; two: .quad 0'
link() {
    cat >script.ld
    "$LD" -e 0 -T script.ld -o out parts.o "$@"
}
both='.one 0x1000 : { *(.one) } .two : { *(.two) }'

expect_error '\.one.*\.two|\.two.*\.one' link <<<"NOCROSSREFS(.two .one) SECTIONS { $both }"
expect_silence link <<<"TARGET($("$GNU_LD" --print-output-format)) NOCROSSREFS_TO(.one .two) SECTIONS { $both }"

link -Tdata=0x5000 <<<"SECTIONS { $both next = NEXT(0x100); given = SEGMENT_START(\"data\", 1); }"
expect "$(symbol_address out next) == 0x1100 && $(symbol_address out given) == 0x5000"

# Within a section, an absolute symbol counts as a plain number only with SANE_EXPR.
link <<<'LD_FEATURE(SANE_EXPR) size = 0x20; SECTIONS { .one 0x1000 : { *(.one .two) . += size; } }'
expect "$(section_size out .one) == 0x30"

link <<<'PHDRS { all PT_LOAD; own 0x60000001; } SECTIONS { .one 0x1000 : { *(.one .two) } :all :own }'
expect_match '^LOOS\+0x1 .* 0x000010 0x000010 ' segments out
