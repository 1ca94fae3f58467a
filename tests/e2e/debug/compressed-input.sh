# Debug sections compressed with zlib or zstd link to the same result as plain ones.
. "$(dirname "$0")/../common.sh"

compile main.c -g3 <<<$'#include <stdio.h>\nint main(void) { return 42; }'
cc_link -o plain main.o
for format in zlib zstd zlib-gnu; do
    "$OBJCOPY" --compress-debug-sections=$format main.o $format.o
    expect_match '^\.debug_str .* MSC |^\.zdebug_str ' sections $format.o
    cc_link -o prog $format.o
    expect_status 42 run ./prog
    expect_no_match '^\.debug.* [A-Z]*C |zdebug' sections prog
    cmp <(readelf --debug-dump=info,macro plain) <(readelf --debug-dump=info,macro prog)
done

# Damage shows only when the section is written, and the old output still stays.
cp prog before
printf 'damage' | dd of=zlib.o bs=1 seek=$(($(section_offset zlib.o .debug_info) + 30)) conv=notrunc status=none
expect_error 'zlib.o: section .debug_info: its compressed data is damaged' cc_link -o prog zlib.o
cmp prog before
