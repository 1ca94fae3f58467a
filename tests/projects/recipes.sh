# shellcheck shell=bash
# The projects. Each has three functions, which run in its own folder:
#
#   prepare_NAME  fetches and configures it, once;
#   build_NAME    compiles what is missing, and links everything anew;
#   test_NAME     runs its tests, and prints "pass TEST" or "fail TEST" for each.

: "${here:?}" "${root:?}" "${cache:?}"

# Both are empty unless the build is for another machine.
declare target triple

# Unpacks a Debian package's upstream source, from the mirrors that apt is set up with. It needs no privileges.
fetch_debian_source() {
    local state=$cache/apt
    local apt=(apt-get -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state")
    mkdir -p "$state/lists/partial"
    # shellcheck disable=SC2016 # These are apt's variables.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Origin: Debian' \
        'Created-By: Packages' | sort -u >"$state/sources.list"
    "${apt[@]}" update
    "${apt[@]}" source --download-only "$1"
    tar --extract --strip-components=1 --file ./*.orig.tar.?z
}

# Unpacks Debian's packages for AArch64 into root/. Only their static libraries are of use there.
fetch_arm64_packages() {
    local package state=$PWD/apt
    local apt=(apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state")
    mkdir -p "$state/lists/partial"
    "${apt[@]}" update
    "${apt[@]}" download "$@"
    for package in ./*.deb; do dpkg-deb --extract "$package" root; done
    rm -r "$state" ./*.deb root/usr/lib/*/*.so
}

remove_linked_files() {
    linked_files | xargs -rd '\n' rm
}

# Runs a test suite, with its output going to the log too. Failures are judged later, from that output.
logged() {
    { timeout 1h "$@" 2>&1 || true; } | tee >(cat >&2)
}

cargo_build() {
    local script
    for script in target/journal/*/relink; do
        [[ ! -e $script ]] || bash -e "$script"
    done
    LINK_JOURNAL=$PWD/target/journal cargo test --no-run --jobs "$JOBS" "$@"
}

cargo_test() {
    logged cargo test --no-fail-fast "$@" | awk '
        $1 == "Running" { suite = $(NF - 1) }
        /^test .* \.\.\. ok$/ { print "pass", suite, $2 }
        /^test .* \.\.\. FAILED$/ { print "fail", suite, $2 }
        /process didn.t exit successfully/ { print "fail", suite }'
}

# liblink: meson.

prepare_liblink() {
    if [[ -z $target ]]; then
        meson setup -Doptimization=1 . "$root"
        return
    fi
    fetch_arm64_packages check libsubunit-dev libxxhash-dev libdeflate-dev libzstd-dev zlib1g-dev libexpat1-dev \
        binutils-dev libiberty-dev
    cat >cross.ini <<END
[binaries]
c = ['$triple-gcc', '-B$cache/linker']
ar = '$triple-ar'
strip = '$triple-strip'
pkgconfig = 'pkg-config'
exe_wrapper = 'qemu-$target'
[properties]
sys_root = '$PWD/root'
pkg_config_libdir = '$PWD/root/usr/lib/$triple/pkgconfig'
[built-in options]
c_args = ['-isystem', '$PWD/root/usr/include', '-B$PWD/root/usr/lib/$triple']
c_link_args = ['-B$PWD/root/usr/lib/$triple']
[host_machine]
system = 'linux'
cpu_family = '$target'
cpu = '$target'
endian = 'little'
END
    env -u CC -u CXX meson setup --cross-file cross.ini -Doptimization=1 -Dtests=enabled . "$root"
}

build_liblink() {
    remove_linked_files
    ninja -j "$JOBS" all meson-test-prereq
}

test_liblink() {
    logged meson test --timeout-multiplier 5 |
        sed -nE 's/^ *[0-9]+\/[0-9]+ +(.*[^ ]) +(OK|FAIL|ERROR|TIMEOUT) +[0-9.]+s.*/\2 \1/p' |
        sed -E 's/^OK/pass/; s/^[A-Z]+/fail/; s/ +/ /g'
    [[ -n $target ]] || return 0
    local name
    for name in exceptions libraries program thread-locals; do
        TARGET=$target TARGET_BUILD=$PWD bash "$root/tests/e2e/load/$name.sh" >&2 && echo "pass $name" ||
            echo "fail $name"
    done
}

# plugins: a proc-macro that rustc loads and a cdylib that a test loads. It is always built from nothing.

prepare_plugins() {
    cargo --version
}

build_plugins() {
    rm -rf target
    cp -RT "$here/plugins" .
    cargo build
    cargo test --no-run --tests
}

test_plugins() {
    cargo_test --tests
}

# jsoncpp: CMake and C++, with exceptions that cross from a shared library.

prepare_jsoncpp() {
    fetch_debian_source libjsoncpp
    cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Debug -DBUILD_SHARED_LIBS=ON -DBUILD_STATIC_LIBS=OFF \
        -DBUILD_OBJECT_LIBS=OFF -DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF -DPYTHON_EXECUTABLE="$(command -v python3)" \
        ${target:+-DCMAKE_SYSTEM_NAME=Linux "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-$target"}
}

build_jsoncpp() {
    remove_linked_files
    ninja -C build -j "$JOBS"
}

test_jsoncpp() {
    # A Python script starts the readerwriter tests, without the emulator.
    logged ctest --test-dir build --verbose ${target:+--exclude-regex readerwriter} | awk '
        / Test +#[0-9]+: / { print (/ Passed / ? "pass" : "fail"), $4 }
        $2 == "Testing" { print ($NF == "OK" ? "pass" : "fail"), $3 }'
}

# libxcrypt: libtool, with a version script, .symver and --wrap. It needs autoconf, automake, libtool and libltdl-dev.

prepare_libxcrypt() {
    fetch_debian_source libxcrypt
    ./autogen.sh
    ./configure --disable-werror --disable-static CFLAGS='-O1 -g' ${triple:+"--host=$triple"}
}

build_libxcrypt() {
    remove_linked_files
    rm -f ./*.la
    make -j "$JOBS" all
    make -j "$JOBS" test-programs
}

test_libxcrypt() {
    local emulated=()
    # Most of the known-answer tests run hashes that are slow by design, too slow for an emulator.
    # shellcheck disable=SC2016 # These are make's variables.
    [[ -z $target ]] || emulated=("LOG_COMPILER=./libtool --mode=execute qemu-$target"
        'TESTS=$(filter-out test/ka-%,$(check_PROGRAMS)) test/ka-nt test/ka-descrypt')
    logged make -j "$JOBS" check "${emulated[@]}" |
        sed -nE 's/^PASS: /pass /p; s/^(FAIL|ERROR): /fail /p'
}

# ripgrep: cargo, as a PIE and as a static PIE.

prepare_ripgrep() {
    "$here/fetch-crate" ripgrep 15.2.0 .
    # Its tests look for the program one folder above their own, which is not where cargo puts it.
    sed -i 's|let rg = self.root.join(.*|let rg = env!("CARGO_BIN_EXE_rg");|' tests/util.rs
}

build_ripgrep() {
    cargo_build --locked
}

test_ripgrep() {
    cargo_test --locked
}

prepare_ripgrep_static() {
    prepare_ripgrep
}

build_ripgrep_static() {
    # Proc-macros cannot be static. Naming the target keeps RUSTFLAGS from them, so a wrapper chooses the linker.
    printf '#!/bin/sh\nexec "$@" %s\n' "$RUSTFLAGS" >.rustc-wrapper
    chmod +x .rustc-wrapper
    CARGO_BUILD_TARGET=$(rustc --print host-tuple)
    export CARGO_BUILD_TARGET RUSTC_WRAPPER=$PWD/.rustc-wrapper RUSTFLAGS=-Ctarget-feature=+crt-static
    build_ripgrep
    file "target/$CARGO_BUILD_TARGET/debug/rg" | grep 'static-pie linked'
}

test_ripgrep_static() {
    test_ripgrep
}

# CPython: a shared libpython and shared extension modules.

prepare_cpython() {
    fetch_debian_source python3.11
    ./configure --enable-shared --without-static-libpython --without-ensurepip OPT='-O1 -g1 -DNDEBUG -fwrapv'
    # With this, make builds the extension modules; setup.py would compile them again for every link.
    cp Modules/Setup.stdlib Modules/Setup.local
}

build_cpython() {
    remove_linked_files
    make -j "$JOBS"
}

test_cpython() {
    LD_LIBRARY_PATH=$PWD logged ./python -m test -j "$JOBS" --timeout 900 --fromfile "$here/cpython-tests.txt" |
        sed -nE 's/.*\] (test_\w+) passed.*/pass \1/p; s/.*\] (test_\w+) (failed|crashed|timed out).*/fail \1/p'
}

# tokio: cargo, proc-macros, threads, TLS, signals and unwinding, in over a hundred test programs.

prepare_tokio() {
    "$here/fetch-crate" tokio 1.55.1 .
    rm Cargo.lock # It pins crates for other systems too, and cargo stops if one of those cannot be had.
    # As in its own workspace, the test helpers must use this tokio and not a second copy.
    printf '[patch.crates-io]\ntokio.path = "."\n[profile.dev]\ndebug = "line-tables-only"\n' >>Cargo.toml
}

# The tests of networking are left out, because they depend on the machine's addresses and resolver.
tokio_targets() {
    printf '%s\n' --features=full,test-util --lib
    grep -LE 'Tcp|Udp|lookup_host' tests/*.rs | sed -E 's|tests/(.*)\.rs|--test=\1|'
}

build_tokio() {
    mapfile -t targets < <(tokio_targets)
    # Compiling one test again makes rustc load the relinked proc-macros.
    touch tests/macros_test.rs
    cargo_build "${targets[@]}"
}

test_tokio() {
    cargo_test "${targets[@]}"
}
