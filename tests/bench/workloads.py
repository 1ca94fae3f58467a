"""The table of links to time. To add one, add a row.

A recipe is a shell snippet that runs in an empty folder and makes exactly one link through `-B"$SHIM"`,
which records it. `$SOURCES` is the folder of that name here, and `$BASE` is the folder in which the row's
base was recorded. A row with a base and no recipe replays the base's link with more flags.

A check is a shell snippet that runs in the recording's folder, and must succeed and print the expected
text. `$OUT` is the linker's output and `$LOG` holds its messages.
"""

from dataclasses import dataclass, replace

from places import BenchError


@dataclass(frozen=True)
class Workload:
    name: str
    group: str
    summary: str
    recipe: str = ""
    expected: str = ""
    check: str = '"$OUT"'
    base: str = ""
    flags: tuple[str, ...] = ()  # {out} stands for the output's path.
    must_fail: bool = False
    on_tmpfs: bool = False


def variant(base: Workload, name: str, summary: str, *flags: str, proof: str = "true") -> Workload:
    """The same link with more flags. `proof` catches a linker that accepts a flag and ignores it."""
    check = f"{proof}\n{base.check}"
    return replace(
        base, name=name, group="wide", summary=summary, recipe="", base=base.name, flags=flags, check=check
    )


def section_matches(pattern: str) -> str:
    return f"""readelf -SW "$OUT" | grep -E '{pattern}' || {{ echo 'no section like {pattern}'; false; }}"""


def cross_workload(target: str, mode: str) -> Workload:
    return Workload(
        f"cxx-{target}",
        "medium",
        f"cxx-exceptions for {target}, with {mode}",
        f'{target}-linux-gnu-g++ -B"$SHIM" -O1 {mode} "$SOURCES/exceptions.cc"',
        "caught: too large: 42",
        f'qemu-{target} "$OUT"',
    )


RUST_LINK = '-Clinker-features=-lld -Clink-arg=-B"$SHIM"'
RUST_STATIC = "-Ctarget-feature=+crt-static"
RIPGREP_BUILD = (
    f"cargo rustc --locked --bin rg --target-dir target --manifest-path ripgrep/Cargo.toml -- {RUST_LINK}"
)
RIPGREP_CHECK = '"$OUT" --count "^int m[a-z]+n" --with-filename "$SOURCES/hello.c"'

LINK_COMPILER = """
llvm=$(llvm-config-22 --libdir)
g++ -B"$SHIM" {} -Wl,--start-group "$llvm"/libclang[A-Z]*.a "$llvm"/libLLVM*.a \\
    "$llvm"/libPolly.a "$llvm"/libPollyISL.a -Wl,--end-group -lz -lzstd
"""
# Debian has no static Z3, and only the static analyser would call it.
BUILD_COMPILER = """
g++ $(llvm-config-22 --cxxflags) -c "$SOURCES/compiler.cc"
nm --quiet --undefined-only "$(llvm-config-22 --libdir)/libLLVMSupport.a" |
    awk '$2 ~ /^Z3_/ { print "void " $2 "(void) { __builtin_trap(); }" }' | gcc -x c -c - -o no_z3.o
"""
COMPILER_CHECK = """
echo 'int f(int x) { return x * 42; }' | "$OUT" -triple aarch64-linux-gnu -O2 -S -x c - -o -
"""

LLVM_ARCHIVES = "$(llvm-config-22 --link-static --libfiles all-targets passes lto orcjit)"
LINK_LLVM = f"""
g++ -B"$SHIM" -shared -Wl,-soname,libLLVM.so {{}} \\
    -Wl,--whole-archive {LLVM_ARCHIVES} -Wl,--no-whole-archive -lz -lzstd -l:libz3.so.4
"""
WRITE_VERSION_SCRIPT = f"""
echo 'BENCH_1 {{ global:' >exports.map
nm --quiet --defined-only --extern-only {LLVM_ARCHIVES} |
    awk '$2 ~ /[TDBR]/ && $3 ~ /^_Z/ {{ print $3 ";" }}' | sort -u >>exports.map
echo '}}; BENCH_2 {{ global: LLVM*; extern "C++" {{ llvm::cl::*; }}; local: *; }} BENCH_1;' >>exports.map
"""
FINISH_PARTIAL_LINK = """
clang++-22 -fuse-ld=lld -Wl,-S -DLAST={} -x c "$SOURCES/chain.c" -x none "$OUT" -o "$OUT.program"
"$OUT.program"
"""

BUILD_LINKER = """
g++ $(llvm-config-22 --cxxflags) -c "$SOURCES/linker.cc"
llvm=$(llvm-config-22 --libdir)
g++ -B"$SHIM" linker.o -Wl,--start-group "$llvm"/liblld[A-Z]*.a "$llvm"/libLLVM*.a \\
    "$llvm"/libPolly.a "$llvm"/libPollyISL.a -Wl,--end-group -lz -lzstd -l:libz3.so.4 -l:libxml2.so.2
"""
# The program is bitcode, so that the linker's code generator runs too.
LINKER_CHECK = """
clang-22 -O2 -flto -fuse-ld=lld --ld-path="$OUT" "$SOURCES/hello.c" -o "$OUT.program"
"$OUT.program"
"""

BUILD_OPTIMIZER = """
g++ $(llvm-config-22 --cxxflags) -c "$SOURCES/optimizer.cc"
llvm=$(llvm-config-22 --libdir)
g++ -B"$SHIM" optimizer.o -Wl,--gc-sections,--start-group "$llvm"/libMLIR*.a "$llvm"/libLLVM*.a \\
    "$llvm"/libPolly.a "$llvm"/libPollyISL.a -Wl,--end-group -lz -lzstd -l:libz3.so.4 -l:libxml2.so.2
"""
OPTIMIZER_CHECK = """
echo 'func.func @f() -> i32 { %a = arith.constant 21 : i32  %b = arith.addi %a, %a : i32  return %b : i32 }' |
    "$OUT" --canonicalize
"""

BUILD_LINTER = """
g++ $(llvm-config-22 --cxxflags) -c "$SOURCES/linter.cc"
llvm=$(llvm-config-22 --libdir)
g++ -B"$SHIM" linter.o -Wl,--gc-sections,--start-group "$llvm"/libclang[A-Z]*.a "$llvm"/libLLVM*.a \\
    -Wl,--end-group -lz -lzstd -l:libz3.so.4 -l:libxml2.so.2
"""
LINTER_CHECK = """
echo 'int f(int x) { return x * 42; }' >"$OUT.c"
"$OUT" '--config={Checks: "-*,readability-magic-numbers"}' "$OUT.c" --
"""

# The last of the kernel's three links. Its archives are thin, so the recording gets ones with absolute paths.
LINK_LINUX = """
folder=${XDG_CACHE_HOME:-$HOME/.cache}/liblink/linux
"$BENCH/../linux/build" "$folder" ld.bfd
linux=$folder/linux-source-6.1
ar cDPrST whole.a $(ar t "$linux/vmlinux.a") "$linux/init/version-timestamp.o"
ar cDPrsT lib.a $(ar t "$linux/lib/lib.a") $(ar t "$linux/arch/x86/lib/lib.a")
"$SHIM/ld" -m elf_x86_64 -z noexecstack --emit-relocs --discard-none -z max-page-size=0x200000 \\
    --build-id=sha1 --orphan-handling=warn -T "$linux/arch/x86/kernel/vmlinux.lds" \\
    --whole-archive whole.a --no-whole-archive lib.a "$linux/.tmp_vmlinux.kallsyms2.o"
"""
LINUX_CHECK = """
readelf -h "$OUT" | grep -q 'Entry point address: *0x1000000$'
readelf -SW "$OUT" | grep -q rela.init.text
nm "$OUT" | grep ' _text$'
"""
JUST_CHECK = """
printf 'answer:\\n  @echo answer=$((6 * 7))\\n' >"$OUT.just"
"$OUT" --justfile "$OUT.just" answer
"""
BOOK_CHECK = """
mkdir -p "$OUT.book/src"
echo '- [Answer](answer.md)' >"$OUT.book/src/SUMMARY.md"
echo 'It is *42*.' >"$OUT.book/src/answer.md"
"$OUT" build "$OUT.book"
grep 'It is' "$OUT.book/book/answer.html"
"""

CXX_DWARF = Workload(
    "cxx-dwarf",
    "large",
    "96 template-heavy C++ units with full DWARF, PIE",
    """g++ -g -c "$SOURCES/template_unit.cc" -o unit.o
    "$BENCH/clone-unit" unit.o 96 units
    g++ -B"$SHIM" -DLAST=unit00096 -x c "$SOURCES/chain.c" -x none units/*.o""",
    "visited 96 units",
)
RIPGREP = Workload(
    "ripgrep-dynamic",
    "large",
    "Debug build of ripgrep, PIE",
    f'"$BENCH/../projects/fetch-crate" ripgrep 15.2.0 ripgrep\n{RIPGREP_BUILD}',
    "hello.c:1",
    RIPGREP_CHECK,
)
CLANG = Workload(
    "clang-static",
    "large",
    "A C and C++ compiler from the static clang and LLVM libraries, static-PIE",
    BUILD_COMPILER + LINK_COMPILER.format("-static-pie compiler.o no_z3.o"),
    "#42",
    COMPILER_CHECK,
)
LLVM_SHARED = Workload(
    "llvm-shared",
    "large",
    "The LLVM libraries, whole, as one shared library",
    LINK_LLVM.format(""),
    'source_filename = "loaded"',
    'python3 "$SOURCES/load_llvm.py" "$OUT"',
)

WORKLOADS = [
    Workload(
        "c-static",
        "small",
        "C hello, static-PIE",
        'gcc -B"$SHIM" -O2 -static-pie "$SOURCES/hello.c"',
        "hello 42",
    ),
    Workload("c-dynamic", "small", "C hello, PIE", 'gcc -B"$SHIM" -O2 "$SOURCES/hello.c"', "hello 42"),
    Workload(
        "cxx-exceptions",
        "medium",
        "C++ with exceptions, streams and a thread, static-PIE",
        'g++ -B"$SHIM" -O1 -static-pie "$SOURCES/exceptions.cc"',
        "caught: too large: 42",
    ),
    cross_workload("aarch64", "-static-pie"),
    cross_workload("riscv64", "-static"),
    Workload(
        "rust-hello",
        "medium",
        "Rust hello with debug info, static-PIE",
        f'rustc -g {RUST_STATIC} {RUST_LINK} "$SOURCES/hello.rs"',
        "hello 42",
    ),
    Workload(
        "c-archives",
        "medium",
        "C on the OpenSSL, SQLite, zstd and zlib archives, static-PIE",
        'gcc -B"$SHIM" -O2 -static-pie "$SOURCES/archives.c" -lssl -lcrypto -lsqlite3 -lzstd -lz -lm',
        "sum=42 sha256=73475cb4 packed=yes tls=yes",
    ),
    RIPGREP,
    Workload(
        "ripgrep-static",
        "large",
        "Debug build of ripgrep, static-PIE",
        f'cd "$BASE"\n{RIPGREP_BUILD} {RUST_STATIC}',
        RIPGREP.expected,
        RIPGREP_CHECK,
        base=RIPGREP.name,
    ),
    CXX_DWARF,
    CLANG,
    Workload(
        "clang-dynamic",
        "large",
        "The same compiler as a PIE that exports its symbols",
        LINK_COMPILER.format('-rdynamic "$BASE/compiler.o" "$BASE/no_z3.o"'),
        CLANG.expected,
        COMPILER_CHECK,
        base=CLANG.name,
    ),
    LLVM_SHARED,
    Workload(
        "python",
        "medium",
        "CPython from Debian's static library, exporting its symbols",
        """parts=$(echo /usr/lib/python3.*/config-3.*)
        # The objects hold IR beside their code, which not every linker accepts.
        objcopy -R '.gnu.*lto_*' "$parts"/python.o python.o
        objcopy -R '.gnu.*lto_*' "$parts"/libpython3.??.a libpython.a
        gcc -B"$SHIM" -no-pie -rdynamic python.o libpython.a -lm -lz -lexpat""",
        "[42]",
        """PYTHONHOME=/usr "$OUT" -c 'import json; print(json.dumps([6 * 7]))'""",
    ),
    Workload(
        "protoc",
        "medium",
        "A compiler of .proto files from the static Protocol Buffers libraries, static-PIE",
        'g++ -B"$SHIM" -static-pie "$SOURCES/protocol_compiler.cc" -lprotoc -lprotobuf -lz',
        "1: 42",
        r"""printf '\010\052' | "$OUT" --decode_raw""",
    ),
    Workload(
        "fd",
        "large",
        "Debug build of fd, PIE",
        '"$BENCH/../projects/fetch-crate" fd-find 10.5.0 fd\n'
        f"cargo rustc --locked --no-default-features --bin fd --manifest-path fd/Cargo.toml -- {RUST_LINK}",
        "hello.rs",
        '"$OUT" --extension rs hello "$SOURCES"',
    ),
    Workload(
        "mdbook",
        "large",
        "Debug build of mdBook, PIE",
        '"$BENCH/../projects/fetch-crate" mdbook 0.5.4 mdbook\n'
        f"cargo rustc --locked --bin mdbook --manifest-path mdbook/Cargo.toml -- {RUST_LINK}",
        "<em>42</em>",
        BOOK_CHECK,
    ),
    Workload(
        "lld-pie",
        "large",
        "LLD with all its drivers, from the static LLD and LLVM libraries, PIE",
        BUILD_LINKER,
        "hello 42",
        LINKER_CHECK,
    ),
    Workload(
        "rocksdb",
        "medium",
        "A key-value store on the static RocksDB library, PIE",
        'g++ -B"$SHIM" -O1 "$SOURCES/store.cc" -l:librocksdb.a -lsnappy -lgflags -llz4 -lzstd -lbz2 -lz',
        "answer=42",
        'rm -rf "$OUT.store"\n"$OUT" "$OUT.store"',
    ),
    Workload(
        "perl",
        "medium",
        "Perl from Debian's static library, exporting its symbols",
        'g++ -B"$SHIM" -rdynamic $(perl -MExtUtils::Embed -e ccopts) "$SOURCES/interpreter.cc" '
        "-l:libperl.a -lcrypt",
        "answer=42",
        """"$OUT" -e 'print "answer=", 6 * 7'""",
    ),
    Workload(
        "just",
        "large",
        "Debug build of just, PIE",
        '"$BENCH/../projects/fetch-crate" just 1.59.0 just\n'
        f"cargo rustc --locked --bin just --manifest-path just/Cargo.toml -- {RUST_LINK}",
        "answer=42",
        JUST_CHECK,
    ),
    Workload(
        "mlir-opt",
        "large",
        "MLIR's optimizer from the static MLIR and LLVM libraries, PIE, collecting garbage",
        BUILD_OPTIMIZER,
        "arith.constant 42",
        OPTIMIZER_CHECK,
    ),
    Workload(
        "icu",
        "medium",
        "A speller of numbers on the static ICU libraries and their data, PIE",
        'g++ -B"$SHIM" -O1 "$SOURCES/numbers.cc" -l:libicui18n.a -l:libicuuc.a -l:libicudata.a',
        "quarante-deux",
    ),
    Workload(
        "bat",
        "large",
        "Debug build of bat, PIE",
        '"$BENCH/../projects/fetch-crate" bat 0.27.0 bat\n'
        f"cargo rustc --locked --bin bat --manifest-path bat/Cargo.toml -- {RUST_LINK}",
        "main",
        '"$OUT" --color=always --paging=never "$SOURCES/hello.c"',
    ),
    Workload(
        "clang-tidy",
        "large",
        "clang-tidy from the static clang and LLVM libraries, PIE, collecting garbage",
        BUILD_LINTER,
        "42 is a magic number",
        LINTER_CHECK,
    ),
    Workload(
        "vmlinux",
        "wide",
        "A small Linux 6.1, by its own linker script",
        LINK_LINUX,
        "ffffffff81000000 T _text",
        LINUX_CHECK,
    ),
    variant(
        CLANG,
        "icf",
        "clang-static with identical code folded",
        "--gc-sections",
        "--icf=all",
        proof='"$OUT" | tee /dev/stderr | grep -q "twins: folded"',
    ),
    variant(
        CXX_DWARF,
        "gdb-index",
        "cxx-dwarf with an index for GDB",
        "--gdb-index",
        proof=section_matches("gdb_index"),
    ),
    variant(
        CXX_DWARF,
        "zlib-out",
        "cxx-dwarf writing zlib debug sections",
        "--compress-debug-sections=zlib",
        proof=section_matches("debug_info .* C "),
    ),
    variant(
        CXX_DWARF,
        "zstd-out",
        "cxx-dwarf writing zstd debug sections",
        "--compress-debug-sections=zstd",
        proof=section_matches("debug_info .* C "),
    ),
    Workload(
        "zlib-in",
        "wide",
        "cxx-dwarf reading zlib debug sections",
        """for unit in "$BASE"/units/*.o; do objcopy --compress-debug-sections "$unit" "${unit##*/}"; done
        g++ -B"$SHIM" -DLAST=unit00096 -x c "$SOURCES/chain.c" -x none unit*.o""",
        CXX_DWARF.expected,
        base=CXX_DWARF.name,
    ),
    variant(
        CLANG, "map", "clang-static with a link map", "-Map={out}.map", proof='grep -q compiler.o "$OUT.map"'
    ),
    variant(
        CLANG,
        "emit-relocs",
        "clang-static keeping its relocations",
        "--emit-relocs",
        proof=section_matches("rela.text"),
    ),
    Workload(
        "version-script",
        "wide",
        "llvm-shared with every export named in a version script",
        WRITE_VERSION_SCRIPT + LINK_LLVM.format('-Wl,--version-script="$PWD/exports.map"'),
        LLVM_SHARED.expected,
        f'readelf -V "$OUT" | grep -q "Name: BENCH_2"\n{LLVM_SHARED.check}',
    ),
    Workload(
        "many-objects",
        "wide",
        "10,000 small C objects with debug info",
        """gcc -g -O1 -ffunction-sections -fdata-sections -c "$SOURCES/small_unit.c" -o unit.o
        "$BENCH/clone-unit" unit.o 10000 units
        gcc -B"$SHIM" -DLAST=unit10000 "$SOURCES/chain.c" units/*.o""",
        "visited 10000 units",
    ),
    Workload(
        "huge-object",
        "wide",
        "many-objects as one object",
        """(cd "$BASE" && ld.lld-22 -r units/*.o -o "$OLDPWD/huge.o")
        gcc -B"$SHIM" -DLAST=unit10000 "$SOURCES/chain.c" huge.o""",
        "visited 10000 units",
        base="many-objects",
    ),
    Workload(
        "partial",
        "wide",
        "The units of cxx-dwarf as one object, with -r",
        'gcc -B"$SHIM" -r "$BASE"/units/*.o',
        CXX_DWARF.expected,
        FINISH_PARTIAL_LINK.format("unit00096"),
        base=CXX_DWARF.name,
    ),
    Workload(
        "partial-many",
        "wide",
        "The units of many-objects as one object, with -r",
        'gcc -B"$SHIM" -r "$BASE"/units/*.o',
        "visited 10000 units",
        FINISH_PARTIAL_LINK.format("unit10000"),
        base="many-objects",
    ),
    Workload(
        "undefined",
        "wide",
        "A link that fails with 5,000 undefined symbols",
        'gcc -B"$SHIM" -DLAST=unit10000 "$SOURCES/chain.c" "$BASE"/units/*[02468].o',
        "unit0",
        'grep -i undefined "$LOG"',
        base="many-objects",
        must_fail=True,
    ),
    variant(RIPGREP, "one-thread", "ripgrep-dynamic on one thread", "--threads=1"),
    replace(variant(CLANG, "tmpfs", "clang-static written to tmpfs"), on_tmpfs=True),
]


def named(name: str) -> Workload:
    for workload in WORKLOADS:
        if workload.name == name:
            return workload
    raise BenchError(f"no workload is called '{name}'; 'bench list' shows them")


def select(names: list[str]) -> list[Workload]:
    """Each name is a workload's, a group's, 'main' (all but 'wide') or 'all'."""
    chosen: list[Workload] = []
    for name in names:
        members = [w for w in WORKLOADS if name in ("all", w.group) or (name == "main" and w.group != "wide")]
        chosen += members or [named(name)]
    return list(dict.fromkeys(chosen))
