# A symbol of a built object is hidden if any of its declarations says so, before or after the definition.
. "$(dirname "$0")/../common.sh"

cat >build.c <<'EOF'
#include <liblink.h>
int main(void) {
    lnk_session *session;
    lnk_builder *builder;
    lnk_input *object;
    uint32_t data, symbol;
    if (lnk_session_new(&session) || lnk_builder_new(&builder, session, "built.o", 0) ||
        lnk_builder_add_section(&data, builder, LNK_SECTION_DATA, 0, "abc", 3, 1) ||
        lnk_builder_declare(&symbol, builder, "before", LNK_BUILD_HIDDEN) ||
        lnk_builder_define(0, builder, "before", 0, data, 0, 1) ||
        lnk_builder_define(0, builder, "after", 0, data, 1, 1) ||
        lnk_builder_declare(&symbol, builder, "after", LNK_BUILD_HIDDEN) ||
        lnk_builder_define(0, builder, "never", 0, data, 2, 1) || lnk_builder_declare(&symbol, builder, "never", 0) ||
        lnk_builder_make_object(&object, builder) || lnk_input_write_file(object, "built.o"))
        return 1;
    lnk_input_free(object), lnk_builder_free(builder), lnk_session_free(session);
}
EOF
liblink_program build build.c
./build
"$LD" -shared -o built.so built.o
expect_output never exported_symbols built.so
