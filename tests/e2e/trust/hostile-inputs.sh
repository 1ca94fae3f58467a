# Small inputs that ask for huge amounts are refused within 1 GiB of memory and a second of processor time.
. "$(dirname "$0")/../common.sh"

# A sanitizer reserves terabytes, and is slow.
capped() (
    [[ -n $(sanitizer_flags) ]] || ulimit -v 1048576 -t 1
    exec "$LD" --threads=1 -o prog "$@"
)
limited() { capped start.o main.o "$@"; }

# set_field FILE OFFSET VALUE: overwrites eight bytes.
set_field() {
    python3 -c 'import sys; sys.stdout.buffer.write(int(sys.argv[1], 0).to_bytes(8, "little"))' "$3" |
        dd of="$1" bs=1 seek=$(($2)) conv=notrunc status=none
}

# The offset of a section's header.
header_of() {
    readelf -hSW "$1" | tr -d '[]' |
        awk -v name="$2" '/Start of section headers/ { start = $5 } $2 == name { print start + 64 * $1 }'
}

repeat() { printf "%$2s" '' | sed "s/ /$1/g"; }

compile_start
compile main.c <<<'int main(void) { return 42; }'
limited

compile data.s <<<'.data; .byte 1; .bss; .zero 1'
cp data.o aligned.o
set_field aligned.o "$(header_of data.o .data) + 48" $((1 << 40))
expect_error 'aligned.o.*alignment' limited aligned.o
cp data.o zeros.o
set_field zeros.o "$(header_of data.o .bss) + 32" $((1 << 60))
expect_error 'zeros.o.*\.bss' limited zeros.o
compile common.s <<<'.comm huge, 1 << 50, 8'
expect_error 'common.o.*huge.*size' limited common.o

compile packed.s -Wa,--compress-debug-sections=zlib <<<'.section .debug_info; .zero 1000'
set_field packed.o "$(section_offset packed.o .debug_info) + 8" $((1 << 36))
expect_error 'packed.o.*past the limit' limited packed.o

# Each copy is within the limit for compressed sections, but all of them come to 6 GiB.
compile dense.s -Wa,--compress-debug-sections=zstd <<<'.section .debug_info; .zero 64 << 20'
mapfile -t copies < <(repeat 'dense.o\n' 100)
expect_error 'dense.o.*past the limit' limited "${copies[@]}"

echo 'SECTIONS { .text 0 : { *(.text) } .data 1 << 40 : { *(.data) } }' >apart.ld
expect_error '4 GiB' limited -T apart.ld data.o --oformat=binary

entities='<!ENTITY e0 "text">'
for level in {1..12}; do entities+="<!ENTITY e$level \"$(repeat "\\&e$((level - 1));" 10)\">"; done
echo "<!DOCTYPE package [$entities]><package name=\"&e12;\"/>" >laughs.xmlo
expect_error 'laughs.xmlo.*entities expand' capped laughs.xmlo

echo "x = $(repeat '(' 100000)1;" >parentheses.ld
expect_error 'parentheses.ld.*nests more than' limited parentheses.ld
echo "x = 1$(repeat +y 100000);" >sum.ld
expect_error 'sum.ld.*nests more than' limited sum.ld
echo 'SECTIONS { .text : { *(.text) . += 1 << 45; BYTE(1) } }' >gap.ld
expect_error 'larger than' limited -T gap.ld

# Each file names the next ten times.
for level in {0..11}; do
    repeat "INCLUDE $((level + 1)).include\\n" 10 >"$level.include"
    repeat "INPUT($((level + 1)).input)\\n" 10 >"$level.input"
    repeat "@$((level + 1)).list\\n" 10 >"$level.list"
done
echo | tee 12.include 12.input >12.list
expect_error 'includes more than' limited 0.include
expect_error 'more than [0-9]+ times' limited 0.input
expect_error 'response files come to more than' limited @0.list
expect_status 42 run ./prog

# A pattern that would make a naive matcher try every split.
compile long.c -fPIC <<<"int $(repeat a 200)(void) { return 0; }"
echo "{ global: $(repeat 'a*' 60)b; local: *; };" >stars.map
limited long.o --version-script=stars.map
