# No control character in a name reaches the terminal, whether it takes one byte or two.
. "$(dirname "$0")/../common.sh"

compile_hello
cp main.o $'a\x1b\xc2\x80\xc2\x9f\xc2\xa0.o'
expect_match '^file: a\\x1b\\xc2\\x80\\xc2\\x9f'$'\xc2\xa0''\.o$' "$BUILD/tools/ldlite-inspect" a*.o
# To JSON they are characters like any other, and keep their value.
expect_match '"a\\u001b'$'\xc2\x80\xc2\x9f\xc2\xa0''\.o"' "$BUILD/tools/ldlite-inspect" --json a*.o
