/* build-object MACHINE OUTPUT: saves an object in which main jumps to `answer`, and `table` holds the address
 * of `answer` and its distance. */
#include <elf.h>
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    static const uint8_t X86_64[8] = {0xe9};                /* jmp */
    static const uint32_t AARCH64[2] = {0x14000000};        /* b */
    static const uint32_t RISCV[2] = {0x00000317, 0x30067}; /* auipc t1; jr t1 */
    static const uint8_t TABLE[12] = {0};
    if (count != 3)
        return 2;
    uint16_t machine = (uint16_t)strtoul(arguments[1], NULL, 10);
    const void *jump = machine == EM_X86_64 ? (const void *)X86_64 : machine == EM_AARCH64 ? AARCH64 : RISCV;
    lnk_session *session;
    lnk_builder *builder = NULL;
    lnk_input *object = NULL;
    uint32_t code, data, answer;
    bool has_failed =
        lnk_session_new(&session) || lnk_builder_new(&builder, session, "built.o", machine) ||
        lnk_builder_add_section(&code, builder, LNK_SECTION_CODE, NULL, jump, 8, 4) ||
        lnk_builder_add_section(&data, builder, LNK_SECTION_READ_ONLY, NULL, TABLE, sizeof TABLE, 8) ||
        lnk_builder_define(NULL, builder, "main", 0, code, 0, 8) ||
        lnk_builder_define(NULL, builder, "table", 0, data, 0, sizeof TABLE) ||
        lnk_builder_declare(&answer, builder, "answer", 0) ||
        lnk_builder_relocate(builder, code, machine == EM_X86_64, LNK_RELOCATION_CALL, answer, 0) ||
        lnk_builder_relocate(builder, data, 0, LNK_RELOCATION_ABSOLUTE_64, answer, 0) ||
        lnk_builder_relocate(builder, data, 8, LNK_RELOCATION_RELATIVE_32, answer, 0) ||
        lnk_builder_make_object(&object, builder) || lnk_input_write_file(object, arguments[2]);
    if (has_failed)
        fprintf(stderr, "%s\n", lnk_session_error(session));
    lnk_input_free(object);
    lnk_builder_free(builder);
    lnk_session_free(session);
    return has_failed;
}
