/* Lists what an object, a shared library or a program holds. */
#include "input/contents.h"

#include "base/diagnostic.h"
#include "bfd/foreign.h"
#include "format/compiler_ir.h"
#include "format/crate.h"
#include "format/shared_library.h"
#include "input/dependencies.h"

#define GCC_SLIM_MARK "__gnu_lto_slim"

static void list_symbols(struct worker *worker, struct listing *listing, const struct elf_file *elf,
                         uint32_t first)
{
    RESERVE(worker, &listing->symbols, elf->symbol_count > first ? elf->symbol_count - first : 0);
    for (uint32_t index = first; index < elf->symbol_count; index++) {
        const struct elf_symbol *entry = &elf->symbols[index];
        const char *name = elf_symbol_name(elf, index);
        uint32_t section = elf_symbol_section(elf, index);
        uint8_t type = elf_symbol_type(entry);
        if (elf_is_common(entry) && strings_equal(name, GCC_SLIM_MARK))
            listing->ir = LNK_IR_GCC_SLIM;
        else if (name[0] && type != STT_FILE && type != STT_SECTION)
            PUSH(worker, &listing->symbols,
                 (lnk_part_symbol_info){
                     .name = name,
                     .section =
                         section && section < elf->section_count ? elf_section_name(elf, section) : NULL,
                     .value = entry->value,
                     .byte_count = entry->size,
                     .state = entry->section == SHN_UNDEF ? LNK_SYMBOL_UNDEFINED
                              : elf_is_common(entry)      ? LNK_SYMBOL_COMMON
                                                          : LNK_SYMBOL_DEFINED,
                     .type = type,
                     .is_local = elf_symbol_binding(entry) == STB_LOCAL,
                     .is_weak = elf_symbol_binding(entry) == STB_WEAK,
                 });
    }
}

/* A linked file may have a full symbol table, a dynamic one, or both. */
static void choose_symbol_table(struct elf_file *elf)
{
    const struct elf_section *table = find_elf_section(elf, SHT_SYMTAB);
    table = table ? table : find_elf_section(elf, SHT_DYNSYM);
    if (!table || !open_string_table(&elf->symbol_names, elf, table->link)) {
        elf->symbol_count = 0;
        return;
    }
    elf->symbols = (const struct elf_symbol *)elf_contents(elf, table).data;
    elf->symbol_count = (uint32_t)(table->size / sizeof *elf->symbols);
    elf->extended_indices = NULL;
}

static void list_needed_libraries(struct worker *worker, struct listing *listing, const struct elf_file *elf)
{
    struct shared_library library = {elf};
    if (read_dynamic_section(worker, &library) != NULL)
        return;
    listing->soname = library.soname;
    APPEND(worker, &listing->dependencies, &library.needed);
}

static void list_sections(struct worker *worker, struct listing *listing, const struct elf_file *elf)
{
    RESERVE(worker, &listing->sections, elf->section_count);
    for (uint32_t index = 1; index < elf->section_count; index++) {
        const struct elf_section *section = &elf->sections[index];
        const char *name = elf_section_name(elf, index);
        PUSH(worker, &listing->sections,
             (lnk_section_info){0, name, section->type, section->flags, section->address, section->address,
                                section->offset, section->size, section->alignment});
        if (strings_equal(name, ".rmeta") || strings_equal(name, ".rustc"))
            read_crate_metadata(worker, listing, elf_contents(elf, section));
        else if (!listing->ir && starts_with(name, ".gnu.lto_"))
            listing->ir = LNK_IR_GCC_FAT;
        else if (section->size > 0 && (strings_equal(name, ".llvm.lto") || strings_equal(name, ".llvmbc")))
            listing->ir = LNK_IR_LLVM_FAT;
    }
}

static const char *list_elf(struct worker *worker, struct listing *listing, const struct input *input,
                            enum listing_depth depth)
{
    if (input_machine(input->bytes) == UINT16_MAX) {
        listing->target = "32-bit or big-endian ELF";
        return NULL;
    }
    struct elf_file elf;
    const char *problem = open_elf(&elf, input->bytes);
    if (problem)
        return problem;
    listing->target = elf_machine_name(elf.header->machine);
    if (input->kind != LNK_INPUT_OBJECT) {
        choose_symbol_table(&elf);
        list_needed_libraries(worker, listing, &elf);
    }
    list_symbols(worker, listing, &elf, depth == LIST_GLOBALS ? elf.first_global : 1);
    read_object_dependencies(worker, &listing->dependencies, &elf);
    for (uint32_t index = 1; listing->ir == LNK_IR_GCC_SLIM && index < elf.section_count && !problem; index++)
        if (starts_with(elf_section_name(&elf, index), ".gnu.lto_.symtab"))
            problem = list_gcc_symbols(worker, listing, elf_contents(&elf, &elf.sections[index]));
    if (depth == LIST_EVERYTHING)
        list_sections(worker, listing, &elf);
    return problem;
}

void list_contents(struct worker *worker, struct listing *listing, const struct input *input,
                   enum listing_depth depth)
{
    const char *problem = NULL;
    if (input->member && strings_equal(input->member, DEPENDENCY_MEMBER)) {
        read_dependency_record(worker, &listing->dependencies, input->bytes);
    } else if (input->kind == LNK_INPUT_BITCODE) {
        listing->ir = LNK_IR_LLVM;
        problem = list_llvm_symbols(worker, listing, input->bytes);
    } else if (bytes_start_with(input->bytes, ELFMAG)) {
        problem = list_elf(worker, listing, input, depth);
    } else if (input->kind == LNK_INPUT_FOREIGN && depth == LIST_EVERYTHING) {
        read_crate_metadata(worker, listing, input->bytes);
        if (!listing->rustc_version)
            list_foreign_file(worker, listing, describe_input(worker, input), input->bytes);
    }
    if (problem)
        fail_in_input(worker, input, "cannot be read: %s", problem);
}

void open_all_members(struct worker *worker, input_vector *members, const struct input *input)
{
    struct archive archive;
    open_input_archive(worker, &archive, input);
    for (uint64_t offset = archive.first_member; archive_continues(&archive, offset);) {
        struct input member;
        offset = open_input_member(worker, &member, input, &archive, offset);
        PUSH(worker, members, member);
    }
}
