# Output to real file systems: a full one, a read-only one, one without fallocate, and with no /proc. It mounts
# them in a namespace of its own. Many containers forbid that, so tests/run does not pick this file.
[[ ${1:-} == --inside ]] || exec unshare --user --map-root-user --mount bash "$0" --inside
. "$(dirname "$0")/../common.sh"

compile_start
compile main.c <<<'char data[1 << 20] = {42}; int main(void) { return data[0]; }'
link=("$LD" -o out/prog start.o main.o)
mkdir out

expect_old_file_alone() {
    expect_output old cat out/prog
    expect_output prog ls -A out
}

# Each failure leaves the old file alone, and each success the new one.
try_file_systems() {
    mount -t tmpfs -o size=256k small out
    echo old >out/prog
    expect_error 'out/prog: No space left' "${link[@]}"
    expect_old_file_alone
    mount -o remount,ro out
    expect_error 'out/prog: Read-only file system' "${link[@]}"
    expect_old_file_alone
    umount out

    mount -t ramfs plain out
    expect_error 'not supported' fallocate -l 1 out/prog
    "${link[@]}"
    expect_status 42 run out/prog
    expect_output prog ls -A out
    umount out
}

try_file_systems
# Without /proc, the temporary file has a name from the start.
link=(unshare --mount bash -c 'mount -t tmpfs empty /proc && exec "$@"' - "${link[@]}")
try_file_systems
echo passed
