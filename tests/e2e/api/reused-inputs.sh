# Inputs that one session links again and again give the same bytes each time, though the later links read notes.
# Any allocation may fail, which spoils no note and leaks nothing.
. "$(dirname "$0")/../common.sh"

# Enough strings to be noted, half of which the parts share.
strings_of() {
    echo "const char *$1[] = {"
    printf '"the shared string %s",\n' {1..30}
    printf "\"$1's own string %s\",\n" {1..30}
    echo '};'
}
for name in first second spare; do
    strings_of $name | compile $name.c -O1
done
ar rcD parts.a first.o spare.o second.o
{
    strings_of own
    echo 'extern const char *first[], *second[]; const void *parts[] = {first, second};'
    echo 'char bulk[60000] = {1}; void _start(void) {}'
} | compile main.c -O1

liblink_program reused-inputs "$TEST_FOLDER/reused-inputs.c"
sleep 0.03 # Only a file that has stood for a moment gets notes.
./reused-inputs main.o parts.a
