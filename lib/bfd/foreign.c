/* Files in formats that only libbfd reads: COFF objects, and x86-64's PE images and short imports. */
#include "bfd/foreign.h"

#include "base/diagnostic.h"
#include "bfd/coff_input.h"

#include <elf.h>

struct foreign_job {
    struct listing *listing;
    const char *name;
    struct bytes contents;
};

static void list_sections(struct visit *visit, struct listing *listing)
{
    for (const asection *section = visit->input->sections; section; section = section->next) {
        flagword flags = section->flags;
        PUSH(visit->worker, &listing->sections,
             (lnk_section_info){
                 .name = copy_string(visit->worker, section->name),
                 .type = flags & SEC_HAS_CONTENTS ? SHT_PROGBITS : SHT_NOBITS,
                 .flags = (flags & SEC_ALLOC ? SHF_ALLOC : 0U) | (flags & SEC_READONLY ? 0U : SHF_WRITE) |
                          (flags & SEC_CODE ? SHF_EXECINSTR : 0U),
                 .address = section->vma,
                 .load_address = section->lma,
                 .file_offset = (uint64_t)section->filepos,
                 .byte_count = section->size,
                 .alignment = (uint64_t)1 << section->alignment_power % 64,
             });
    }
}

static void list_symbol(struct worker *worker, struct listing *listing, const asymbol *symbol)
{
    const asection *section = symbol->section;
    if (!symbol->name || !symbol->name[0] || symbol->flags & (BSF_SECTION_SYM | BSF_FILE | BSF_DEBUGGING) ||
        strings_equal(symbol->name, section->name))
        return;
    lnk_part_symbol_info listed = {.name = copy_string(worker, symbol->name),
                                   .is_local = symbol->flags & BSF_LOCAL,
                                   .is_weak = symbol->flags & BSF_WEAK};
    if (bfd_is_com_section(section)) {
        listed.state = LNK_SYMBOL_COMMON;
        listed.byte_count = symbol->value;
    } else if (!bfd_is_und_section(section)) {
        listed.state = LNK_SYMBOL_DEFINED;
        listed.section = bfd_is_abs_section(section) ? NULL : copy_string(worker, section->name);
        listed.value = bfd_asymbol_value(symbol);
        listed.type = section->flags & SEC_CODE ? STT_FUNC : STT_OBJECT;
    }
    PUSH(worker, &listing->symbols, listed);
}

static void list_file(struct visit *visit, void *context)
{
    const struct foreign_job *job = context;
    uint16_t machine = coff_machine(job->contents);
    bool is_open = machine ? open_coff_input(visit, job->contents)
                           : open_input(visit, "pei-x86-64", (struct stream){job->contents});
    asymbol **symbols;
    long count = is_open ? read_input_symbols(visit, &symbols) : -1;
    if (count < 0 && bfd_get_error() == bfd_error_no_memory)
        stop(visit->worker, LNK_ERROR_MEMORY);
    if (count < 0 && (is_open || machine))
        fail_in_file(visit->worker, LNK_ERROR_BAD_INPUT, job->name, NULL, "damaged or truncated COFF file");
    if (!is_open)
        return;
    job->listing->target = machine == LNK_COFF_I386    ? "pe-i386"
                           : machine == LNK_COFF_ARM64 ? "pe-aarch64"
                                                       : bfd_get_target(visit->input);
    list_sections(visit, job->listing);
    for (long index = 0; index < count; index++)
        list_symbol(visit->worker, job->listing, symbols[index]);
}

void list_foreign_file(struct worker *worker, struct listing *listing, const char *name,
                       struct bytes contents)
{
    visit_bfd(worker, list_file, &(struct foreign_job){listing, name, contents});
}
