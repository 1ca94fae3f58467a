# Each allocation and system call of a link fails in turn; tests/fuzz/fail_each.c says what must hold.
. "$(dirname "$0")/../xmle/xmlo.bash"

# try FAULTS ARGUMENT...: each of the faults must be among those that were tried.
try() {
    local fault
    "$BUILD/tests/fuzz/fail-each" "${@:2}" >faults.txt
    for fault in allocation open64 $1; do expect_match "^$fault$" sort -u faults.txt; done
}

compile_start
compile main.cc -g -O1 -fPIC -ffunction-sections <<'END'
extern "C" int part();
inline int shared() { static int n = 20; return n; }
thread_local int own; int unused() { return own; }
extern "C" int answer() { return shared() + part() + *"\2"; }
int main() { return answer(); }
END
compile part.c -fPIC <<<'char large[1 << 16] = {20}; int part(void) { return large[0]; }'
"$AR" rcs libpart.a part.o
echo 'V1 { global: part; local: *; };' >part.map
echo 'start.o main.o -L. -nostdlib -o out/file' >arguments

writing='pwrite64 linkat rename'
[[ $(stat -fc %T .) == tmpfs ]] || writing+=' fallocate64'
try "read mmap64 $writing" @arguments -static -lpart --gc-sections --build-id -Map=map.txt
expect_status 42 run out/file
try "$writing" -shared part.o --version-script=part.map -o out/file
cp out/file libpart.so
try "$writing" @arguments -pie -lpart --dynamic-linker=/lib64/ld-linux-x86-64.so.2 --eh-frame-hdr
try "$writing" -r main.o part.o -o out/file
try "$writing" --static-library main.o libpart.a -o out/file
try "write $writing" -shared part.o --oformat=srec -Map=/dev/null -o out/file
try "$writing" -shared main.o --compress-debug-sections=zstd --gdb-index --icf=all -o out/file
try 'mmap64 mprotect' --load main.o libpart.a
package rates <<<$'sym rate type=rate dtype=float\ncode rate rate;'
package main <<<$'sym out type=retmap\nsym rate src=rates\nuse out rate\ncode out out;'
try "read $writing" main.xmlo -o out/file
