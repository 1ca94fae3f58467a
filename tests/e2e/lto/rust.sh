# With -Clinker-plugin-lto, C is inlined into Rust.
. "$(dirname "$0")/../lto.sh"

use_lto clang-thin
ir twice.c <<<'int twice_in_c(int x) { return 2 * x; }'
"$LD" --static-library -o libtwice.a twice.o
cat >main.rs <<'END'
unsafe extern "C" { safe fn twice_in_c(x: i32) -> i32; }
fn main() { println!("{}", twice_in_c(std::env::args().count() as i32 + 20)); }
END
link_by_gcc() { rust_link -O -Clinker-plugin-lto="$LLVM_PLUGIN" -L. -ltwice -o by-gcc main.rs; }

# The latest rustc's IR is too new for the plugin.
expect_error 'ldlite: error: .*rcgu\.o' link_by_gcc

RUSTC=$DEBIAN_RUSTC
link_by_gcc
"$RUSTC" --edition 2024 -O -Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=-flto -Clink-arg=--ld-path="$LD" \
    -Clink-arg=-fuse-ld=bfd -Clink-arg=-Qunused-arguments -L. -ltwice -o by-clang main.rs
for program in by-gcc by-clang; do
    expect_output 42 run ./$program
    expect_linked_by_ldlite $program
    expect_no_match 'call.*twice_in_c' "$OBJDUMP" -d $program
    expect_no_match '^twice_in_c ' symbols $program
done
