# The README's commands for gcc and clang link with ldlite, and its C program links another.
. "$(dirname "$0")/snippets.bash"

install_for_snippets
write_hello
run_snippet use '^(gcc|clang)'

snippet readme-host >host.c
run_snippet build-host
expect_error 'hello\.o' ./host
gcc -c hello.c
./host
for program in hello-gcc hello-clang hello; do
    expect_linked_by_ldlite $program
    expect_output hello ./$program
done

# A sanitized program cannot be static.
if [[ -z $(sanitizer_flags) ]]; then
    run_snippet shared-and-static
    expect_match '^liblink\.so\.1$' needed_libraries shared
    rm hello
    ./static
    expect_output hello ./hello
fi
