# In links large enough for threads, each start of a thread and each other system call fails in turn.
. "$(dirname "$0")/../xmle/xmlo.bash"

try() {
    expect_match '^pthread_create$' "$BUILD/tests/fuzz/fail-each" --calls "$@"
}

compile_start
compile main.c -fPIC <<<'int answer(void) { return 42; } int main(void) { return answer(); }'
compile filler.s < <(seq -f '.weak filler%g' 3000 && seq -f 'filler%g: .byte 0' 3000)
for index in {1..30}; do
    cp filler.o "filler$index.o"
    printf '%s\n' "sym s$index."{1..20}" type=meta" "code s$index."{1..20}" $index;" | package "filler$index"
done
try -static start.o main.o filler*.o -o out/file
expect_status 42 run out/file
try -shared main.o filler*.o -o out/file
try --load main.o filler*.o
try filler*.xmlo -o out/file
