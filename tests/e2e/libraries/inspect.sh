# ldlite-inspect shows each kind of file, as text and as JSON.
. "$(dirname "$0")/../common.sh"

inspect() { "$BUILD/tools/ldlite-inspect" "$@"; }
# field FILE EXPRESSION: evaluates Python on the JSON, which is `it`.
field() { inspect --json "$1" | python3 -c "import json, sys; it = json.load(sys.stdin); print($2)"; }

compile shop.cc -fPIC <<<'int price(); int tax(); namespace shop { int total(long) { return price() + tax(); } }'
compile price.cc -fPIC <<<'int price() { return 1; }'
"$AR" rcs --record-libdeps=-ltax libshop.a shop.o price.o
expect_match 'global +function +shop::total\(long\)$' inspect libshop.a
expect_match ' _ZN4shop5totalEl$' inspect --no-demangle libshop.a
expect_match 'AX +\.text$' inspect shop.o
expect_no_match 'shop::total' inspect --summary libshop.a
expect_output "archive ['-ltax'] True False" \
    field libshop.a 'it["kind"], it["dependencies"], "tax()" in it["needs"], "price()" in it["needs"]'
expect_output "['__.LIBDEP', 'price.o', 'shop.o']" field libshop.a 'sorted(member["name"] for member in it["members"])'

cc_link -shared -o libshop.so shop.o -Wl,-soname,libshop.so.1,--no-as-needed,-s
expect_output "libshop.so.1 ['libc.so.6'] ['price()', 'tax()']" field libshop.so 'it["soname"], it["dependencies"], sorted(it["needs"])'
compile_hello
cc_link -no-pie -o prog main.o
expect_output "program $(($(symbol_address prog main)))" \
    field prog 'it["kind"], *(symbol["value"] for symbol in it["symbols"] if symbol["name"] == "main")'

echo 'pub fn total() -> i32 { 42 }' >till.rs
for compiler in "$RUSTC" "$DEBIAN_RUSTC"; do
    for kind in rlib dylib; do
        "$compiler" --crate-type=$kind --crate-name=my_till -Cprefer-dynamic till.rs -o renamed
        expect_output "my_till $("$compiler" --version | cut -d' ' -f2-)" field renamed 'it["crate"], it["rustc"]'
        expect_match 'my_till::total' inspect renamed
    done
done
"$RUSTC" --crate-type=rlib -Clinker-plugin-lto till.rs -o ir.rlib
expect_output llvm field ir.rlib 'it["ir"]'
expect_match 'till::total' inspect ir.rlib

source='int outside(void); int inside(void) { return outside(); }'
compile slim.c -flto <<<"$source"
compile fat.c -flto -ffat-lto-objects -fno-pie <<<"$source"
clang_compile llvm.c -flto <<<"$source"
clang_compile coff.c --target=x86_64-windows-gnu <<<"$source"
for pair in slim:gcc-slim fat:gcc-fat llvm:llvm coff:None; do
    expect_output "${pair#*:} ['outside']" field "${pair%:*}.o" 'it["ir"], it["needs"]'
done
expect_match 'target: pe-x86-64' inspect coff.o

# Names stay text, whatever their bytes.
cp shop.o $'odd"\\\n\xff\xc3\xa9.o'
expect_output "'odd\"\\\\\\n\\xff\\xe9.o'" field odd*.o 'ascii(it["name"])'

head -c 200 shop.o >cut.o
printf '\0\1\2' >noise
for file in cut.o noise absent; do expect_error "error: .*$file" inspect $file; done
expect_error 'unknown option' inspect --jsno shop.o
