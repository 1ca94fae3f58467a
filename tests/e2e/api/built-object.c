/* built-object MACHINE CODE_FILE CALL_OFFSET: builds built.o, whose function `forward` jumps to `answer`, and
 * whose `fields` name `answer` by the portable kinds of relocation. */
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    char code[16], zeros[16] = {0};
    FILE *file = count == 4 ? fopen(arguments[2], "rb") : NULL;
    if (!file)
        return 2;
    size_t size = fread(code, 1, sizeof code, file);
    fclose(file);

    lnk_session *session;
    lnk_builder *builder = NULL;
    lnk_input *object = NULL;
    uint32_t text, data, answer;
    bool has_failed =
        lnk_session_new(&session) ||
        lnk_builder_new(&builder, session, "built.o", (uint16_t)strtoul(arguments[1], NULL, 10)) ||
        lnk_builder_add_section(&text, builder, LNK_SECTION_CODE, NULL, code, size, 4) ||
        lnk_builder_add_section(&data, builder, LNK_SECTION_DATA, NULL, zeros, sizeof zeros, 8) ||
        lnk_builder_define(NULL, builder, "forward", 0, text, 0, size) ||
        lnk_builder_define(NULL, builder, "fields", 0, data, 0, sizeof zeros) ||
        lnk_builder_declare(&answer, builder, "answer", 0) ||
        lnk_builder_relocate(builder, text, strtoul(arguments[3], NULL, 10), LNK_RELOCATION_CALL, answer,
                             0) ||
        lnk_builder_relocate(builder, data, 0, LNK_RELOCATION_ABSOLUTE_64, answer, 0) ||
        lnk_builder_relocate(builder, data, 8, LNK_RELOCATION_RELATIVE_32, answer, 0) ||
        lnk_builder_relocate(builder, data, 12, LNK_RELOCATION_GOT_RELATIVE_32, answer, 0) ||
        lnk_builder_make_object(&object, builder) || lnk_input_write_file(object, "built.o");
    lnk_input_free(object);
    lnk_builder_free(builder);
    lnk_session_free(session);
    return has_failed;
}
