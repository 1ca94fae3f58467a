# An import library is encoded once for each change, and the bytes from before a change stay as they were.
. "$(dirname "$0")/../common.sh"

liblink_program ask "$TEST_FOLDER/import-library-bytes.c"
expect_output 'added: before no, after yes, kept
listed: before no, after yes, kept
renamed: before no, after yes, kept' ./ask
