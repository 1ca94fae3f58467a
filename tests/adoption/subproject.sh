# A meson project takes liblink through a wrap file: shared, static, and as a program.
. "$(dirname "$0")/installed.bash"

mkdir subprojects
snippet wrap | sed "s|URL|file://$ROOT|" >subprojects/liblink.wrap
cat >meson.build <<'MESON'
project('host', 'c')
executable('shared', 'one_call.c', dependencies: dependency('liblink'))
executable('static', 'one_call.c', dependencies: dependency('liblink', static: true))
custom_target(output: 'version.txt', command: [find_program('ldlite'), '--version'], capture: true)
MESON
cp "$ROOT/examples/one_call.c" .

meson setup build --buildtype=plain --wrap-mode=forcefallback
ninja -C build -j "$(nproc)" shared static version.txt
make_objects
expect_links build/shared
expect_links build/static
expect_match '^liblink\.so' needed_libraries build/shared
expect_no_match '^liblink' needed_libraries build/static
expect_match ldlite cat build/version.txt
