# The global pointer lies 2 KiB into .sdata even when there is no small data, which is what eu-elflint expects.
. "$(dirname "$0")/../common.sh"

compile main.c <<<'int main(void) { return 42; }'
compile_start
cc_link -pie -o pie main.o -Wl,--gc-sections
"$LD" -o bare start.o main.o
for program in pie bare; do
    expect_status 42 run ./$program
    expect "$(symbol_address $program '__global_pointer$') == $(section_address $program .sdata) + 0x800"
    expect_output 'No errors' eu-elflint --gnu-ld $program
done

# Nothing refers to it here.
shared_library plain <<<'int plain(void) { return 1; }'
expect_no_match '^\.sdata [^ ]+ [^ ]+ [^ ]+ 0+ ' sections libplain.so
