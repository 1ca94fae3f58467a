# liblink.so has the ABI that liblink.abi records. After an addition, record it anew by running this with RECORD=1.
. "$(dirname "$0")/../common.sh"

record=$TEST_FOLDER/liblink.abi
header=$ROOT/include/liblink.h
exported_symbols "$BUILD/lib/liblink.so" | grep '^lnk_' >exports.txt
soname=$(dynamic_tags "$BUILD/lib/liblink.so" | sed -n 's/.*(SONAME).*\[\(.*\)\]/\1/p')

# describe HEADER EXPORTS SONAME: prints the ABI. A release has no debug information, so abidw reads a twin of the
# library, with its soname, exports and versions, in which each call of the header has an empty body. The twin also
# has a variable of each enum, since flags are passed as plain numbers and would be missed.
describe() {
    sed -Ez 's/(\nLNK_API [^;]*);/\1 { __builtin_trap(); }/g' "$1" >twin.c
    sed -En 's/^typedef enum (lnk_\w+) .*/\1 enum_\1;/p' "$1" >>twin.c
    awk -F '@+' '{ names[$2] = names[$2] $1 "; " }
        END { for (version in names) print version " { " names[version] "};" }' "$2" >twin.map
    echo 'ENUMS { global: enum_*; local: *; };' >>twin.map
    "$CC" -g -shared -fPIC -nostdlib -Wl,--version-script=twin.map,-soname,"$3" -o twin.so twin.c
    abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-architecture --no-parameter-names \
        --type-id-style hash twin.so
}

describe "$header" exports.txt "$soname" >present.abi
[[ -z ${RECORD:-} ]] || cp present.abi "$record"
# Even a harmless addition has to be recorded, or nothing would guard it afterwards.
abidiff --harmless "$record" present.abi

# expect_break PATTERN HEADER EXPORTS SONAME: abidiff sees a change, and names it.
expect_break() {
    local status=0
    describe "${@:2}" >broken.abi
    abidiff --harmless "$record" broken.abi >changes.txt || status=$?
    expect "($status & 7) == 4"
    expect_match "$1" cat changes.txt
}

while IFS='|' read -r pattern edit; do
    sed "$edit" "$header" >edited.h
    expect_break "$pattern" edited.h exports.txt "$soname"
done <<'EDITS'
LNK_ERROR_IO' from value '3' to '99'|s/LNK_ERROR_IO = 3/LNK_ERROR_IO = 99/
LNK_LOADER_GDB' from value '2' to '8'|s/LNK_LOADER_GDB = 2/LNK_LOADER_GDB = 8/
source_line' offset changed|s/uint32_t source_line;/uint64_t first; &/
file_size' offset changed|s/uint64_t file_size;//; s/uint64_t memory_size;/& uint64_t file_size;/
lnk_session_set_threads|/lnk_session_set_threads/s/unsigned count/uint64_t count/
EDITS
grep -v '^lnk_session_link@' exports.txt >fewer.txt
expect_break '1 Removed function' "$header" fewer.txt "$soname"
expect_break 'SONAME changed' "$header" exports.txt liblink.so.0
