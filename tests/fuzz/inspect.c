/* Inspection of each file: ELF, archives, crates, the symbol tables of IR, and what libbfd reads for us. */
#include "harness.h"

static void read_part(lnk_inspection *inspection, size_t index)
{
    lnk_part_info part = {.size = sizeof part};
    lnk_section_info section = {.size = sizeof section};
    lnk_part_symbol_info symbol = {.size = sizeof symbol};
    lnk_inspection_part(&part, inspection, index);
    const char *texts[] = {part.name, part.target, part.soname, part.crate_name, part.rustc_version};
    for (size_t at = 0; at < sizeof texts / sizeof *texts; at++)
        touch(texts[at]);
    for (size_t at = 0; at < part.dependency_count; at++)
        touch(part.dependencies[at]);
    for (size_t at = 0; lnk_inspection_section(&section, inspection, index, at) == LNK_OK; at++)
        touch(section.name);
    for (size_t at = 0; lnk_inspection_symbol(&symbol, inspection, index, at) == LNK_OK; at++) {
        touch(symbol.readable_name);
        touch(symbol.section);
    }
}

void run_case(struct fuzz_case *given)
{
    for (const struct case_file *file = given->files; file < given->files + given->file_count; file++) {
        lnk_input *input;
        lnk_inspection *inspection;
        lnk_input_from_memory(&input, given->session, file->name, file->bytes, file->size);
        lnk_inspection_new(&inspection, input);
        size_t count = 0;
        lnk_inspection_part_count(&count, inspection);
        for (size_t part = 0; part < count; part++)
            read_part(inspection, part);
        lnk_inspection_free(inspection);
        lnk_input_free(input);
    }
}
