# A link at a limit on counts succeeds, and one past it names the limit.
. "$(dirname "$0")/../common.sh"

compile part.s <<<'.data; .byte 1'

define_versions() {
    seq -f 'V%g { };' "$1" >versions.map
    "$LD" -shared -o libpart.so part.o --version-script=versions.map
}
define_versions 16384
expect_match 'VERDEFNUM.* 16385$' dynamic_tags libpart.so
expect_error 'more than 16384 symbol versions' define_versions 16385

make_segments() {
    echo "PHDRS { all PT_LOAD; $(seq -f 'p%g PT_NULL;' 2 "$1") } SECTIONS { .data : { *(.data) } :all }" >segments.ld
    "$LD" -e 0 -T segments.ld -o out part.o
}
make_segments 65534
expect_match 'Number of program headers: +65534' readelf -h out
expect_error 'more than 65534 segments' make_segments 65535
