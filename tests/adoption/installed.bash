# Installs liblink as a user would, and uses all that was installed.
# shellcheck shell=bash
. "$(dirname "$0")/../e2e/docs/snippets.bash"

# build_and_install SOURCE PREFIX [MESON OPTION...]: keeps the examples, and deletes the source and its build.
build_and_install() {
    snippet install | sed "/^meson setup/s/$/ --buildtype=plain -Dwerror=true ${*:3}/" >install.sh
    (cd "$1" && PREFIX=$2 bash -e ../install.sh)
    cp -r "$1/examples" .
    rm -rf "$1"
}

# expect_links COMMAND...: it takes ld's command line, and both links and refuses.
expect_links() {
    rm -f prog
    "$@" -o prog start.o main.o
    expect_status 42 ./prog
    expect_error 'undefined symbol: main' "$@" -o prog start.o
}

make_objects() {
    compile_start
    compile main.c <<<'int main(void) { return 42; }'
}

check_tools() {
    expect_links ldlite
    expect_status 42 ldlite-run main.o
    expect_match main ldlite-inspect main.o
    "$CC" -B"$1/libexec/liblink" -flto -o prog main.c
    expect_linked_by_ldlite prog
    expect_status 42 ./prog
    for tool in "$1"/bin/*; do
        expect_match --help man "${tool##*/}"
    done
    test -s "$1/share/bash-completion/completions/ldlite"
}

# pkg-config escapes spaces, which xargs undoes.
check_c_examples() {
    for source in examples/*.c; do
        name=$(basename "$source" .c)
        pkg-config --cflags --libs liblink | xargs "$1" -o "shared-$name" "$source"
        pkg-config --static --cflags --libs liblink | xargs "$1" -static -o "static-$name" "$source"
    done
    expect_match '^liblink\.so' needed_libraries shared-one_call
    expect_output '' needed_libraries static-one_call
    for kind in shared static; do
        expect_links "./$kind-one_call"
        "./$kind-two_objects" prog
        expect_status 42 ./prog
        expect_match '^42' "./$kind-jit_prompt" <<<'6 * 7'
    done
}

check_other_languages() {
    compile square.c <<<'long square(long x) { return x * x; }'
    expect_output 144 python3 examples/load_object.py square.o square 12
    expect_error cube python3 examples/load_object.py square.o cube 12
    "$RUSTC" --edition 2024 -D warnings examples/link_from_rust.rs -L "$1"
    expect_links ./link_from_rust
}

check_cmake() {
    env -u PKG_CONFIG_PATH cmake -S examples/cmake -B cmake -DCMAKE_PREFIX_PATH="$1"
    cmake --build cmake
    expect_links cmake/one_call
    expect_links cmake/one_call_static
}

# The snippets that need cargo or CMake.
check_build_systems() (
    mkdir -p project/src
    cd project || exit
    printf '[package]\nname = "hello"\nedition = "2024"\n' >Cargo.toml
    echo 'fn main() { println!("hello"); }' >src/main.rs
    echo 'int puts(const char *); int main(void) { puts("hello"); }' >hello.c
    printf 'cmake_minimum_required(VERSION 3.13)\nproject(hello C)\nadd_executable(hello hello.c)\n' >CMakeLists.txt
    # RUSTFLAGS and LDFLAGS cannot hold a space.
    ln -s "$1/libexec/liblink" linker
    export DIR=$PWD/linker CARGO_TARGET_DIR=target
    run_snippet use 'cargo|cmake'
    for program in target/debug/hello build/hello; do
        expect_linked_by_ldlite $program
        expect_output hello $program
    done
    run_snippet size-report cargo
    expect_match hello cat size.html
)

# check_installation PREFIX COMPILER
check_installation() {
    local libraries
    libraries=$(find "$1" -name liblink.so -printf %h)
    export PATH=$1/bin:$PATH PKG_CONFIG_PATH=$libraries/pkgconfig LD_LIBRARY_PATH=$libraries MANPATH=$1/share/man
    make_objects
    check_tools "$1"
    check_c_examples "$2"
    check_other_languages "$libraries"
    check_cmake "$1"
    check_build_systems "$1"
}
