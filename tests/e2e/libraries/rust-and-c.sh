# GNU ld links a C program against one library made of a crate and its C dependency, and an assembly object
# goes into a Rust program.
. "$(dirname "$0")/../common.sh"

compile helper.c <<<'int helper(void) { return 20; }'
"$AR" rcs libhelper.a helper.o
cat >shop.rs <<'EOF'
#![no_std]
unsafe extern "C" { fn helper() -> i32; }
#[unsafe(no_mangle)]
pub extern "C" fn total() -> i32 { unsafe { helper() }.wrapping_add(22) }
EOF
"$RUSTC" --edition 2024 -O --crate-type=rlib shop.rs
"$LD" --static-library -L. -lshop -lhelper -o libboth.a
expect_no_match rmeta "$AR" t libboth.a
compile main.c <<<'int total(void); int main(void) { return total(); }'
"$CC" -fuse-ld=bfd -o prog main.o libboth.a
expect_status 42 run ./prog

compile answer.s <<<'.globl answer; answer: mov $ 42, %eax; ret'
echo 'unsafe extern "C" { fn answer() -> i32; } fn main() { std::process::exit(unsafe { answer() }) }' >user.rs
rust_link user.rs -C link-arg=answer.o
expect_linked_by_ldlite user
expect_status 42 run ./user
