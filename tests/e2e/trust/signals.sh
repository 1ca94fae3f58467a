# Whenever a signal ends a link, the path holds the old file or the whole new one.
. "$(dirname "$0")/../xmle/xmlo.bash"

# interrupt SIGNAL ARGUMENT...
interrupt() {
    "$BUILD/tests/fuzz/fail-each" --signal="$(kill -l "$1")" "${@:2}" -o out/file >steps.txt
    expect_match '^pwrite64$' cat steps.txt
    expect_match '^rename' cat steps.txt
}

compile_start
compile main.c -fPIC <<<'char data[1 << 20] = {42}; int main(void) { return data[0]; }'
small_program
for link in 'start.o main.o' '-shared main.o' '--static-library main.o' main.xmlo; do
    read -ra words <<<"$link"
    interrupt INT "${words[@]}"
    expect_no_match 'leaves' cat steps.txt

    # Linux cannot give an unnamed file the name of another in one step, and SIGKILL cannot wait.
    interrupt KILL "${words[@]}"
    expect_no_match 'leaves' grep -v '^rename' steps.txt
done
