/* .rela.dyn has the relative relocations first, so that a loader can run through them, and the indirect ones
 * last, because their resolvers may use everything else. */
#include "synth/fixups.h"

#include "base/diagnostic.h"
#include "model/pieces.h"
#include "reloc/scan.h"
#include "synth/fixup_runs.h"
#include "synth/slots.h"

enum {
    ENTRY_SIZE = sizeof(struct elf_relocation),
    ENTRIES_PER_PART = 4096
};

enum source {
    FROM_GOT_WORDS,
    FROM_RUNS,
    FROM_COPIES,
    FROM_PLT
};

/* One part of a table. */
struct fixup_part {
    enum source source;
    enum fixup fixup;
    uint32_t first, end; /* Runs, or PLT entries. */
};

struct fixup_table {
    VECTOR(struct fixup_part) parts;
    VECTOR(uint64_t) offsets;
    uint64_t count;
};

struct fixups {
    struct fixup_table general, plt;
    uint64_t relative_count;
};

static uint32_t dynamic_symbol_of(const struct layout *layout, uint32_t target)
{
    return slots_of(layout, target)->dynamic_symbol;
}

/* Counts the GOT's fixups of one kind, and writes them if there is somewhere to. */
static uint64_t list_got_fixups(const struct layout *layout, enum fixup fixup, struct elf_relocation *out)
{
    uint64_t count = 0;
    for (uint32_t index = 0; index < layout->slots->got.count; index++) {
        struct got_word word = layout->slots->got.items[index];
        struct got_contents contents = got_contents(layout, word);
        if (contents.fixup == fixup && out)
            out[count] = (struct elf_relocation){
                got_word_address(layout, index), contents.type,
                contents.names_symbol ? dynamic_symbol_of(layout, word.target) : 0, (int64_t)contents.value};
        count += contents.fixup == fixup;
    }
    return count;
}

static struct elf_relocation *write_run(const struct layout *layout, const struct fixup_run *run,
                                        enum fixup fixup, struct elf_relocation *out)
{
    const struct section *section = section_at(layout, run->section);
    const struct placed_file *placed = &layout->files[section->file];
    for (const uint32_t *site = run->sites; site < run->sites + run->count; site++) {
        if (*site % 4 != fixup)
            continue;
        const struct elf_relocation *relocation = &section->relocations[*site / 4];
        uint32_t target = target_id(placed, relocation->symbol);
        uint64_t place = pointer_address(layout, section, relocation->offset);
        if (fixup == FIXUP_SYMBOLIC)
            *out++ = (struct elf_relocation){place, layout->arch->dynamic.absolute,
                                             dynamic_symbol_of(layout, target), relocation->addend};
        else
            *out++ = (struct elf_relocation){
                place, layout->arch->dynamic.relative, 0,
                (int64_t)referenced_address(layout, &layout->targets[target], relocation->addend)};
    }
    return out;
}

static struct elf_relocation plt_fixup(const struct layout *layout, uint32_t entry)
{
    const struct slot_set *set = slots_of(layout, layout->slots->plt.items[entry]);
    if (entry < layout->slots->imported_count)
        return (struct elf_relocation){plt_slot_address(layout, entry), layout->arch->dynamic.plt,
                                       set->dynamic_symbol};
    return (struct elf_relocation){plt_slot_address(layout, entry), layout->arch->dynamic.indirect, 0,
                                   (int64_t)set->own_address};
}

static void write_part(struct worker *worker, const struct layout *layout, const struct synthetic *synthetic,
                       uint32_t index, uint8_t *bytes)
{
    (void)worker;
    const struct fixup_part *part = &((const struct fixup_table *)synthetic->context)->parts.items[index];
    struct elf_relocation *out = (struct elf_relocation *)bytes;
    if (part->source == FROM_GOT_WORDS)
        list_got_fixups(layout, part->fixup, out);
    for (uint32_t at = part->first; at < part->end; at++) {
        if (part->source == FROM_PLT) {
            *out++ = plt_fixup(layout, at);
        } else if (part->source == FROM_COPIES) {
            const struct copied_symbol *copy =
                &layout->slots->copied_symbols.items[layout->slots->copies.items[at]];
            *out++ = (struct elf_relocation){section_at(layout, copy->section)->address,
                                             layout->arch->dynamic.copy, copy->dynamic_symbol};
        } else {
            const struct fixup_run *run = &layout->scan->runs.items[at];
            if (part->end - at > 3 * RUN_LOOKAHEAD) {
                prefetch_run(layout, run + (size_t)3 * RUN_LOOKAHEAD);
                prefetch_sites(layout, run + (size_t)2 * RUN_LOOKAHEAD, false);
                prefetch_sites(layout, run + RUN_LOOKAHEAD, true);
            }
            if (run_count(layout, run, part->fixup) > 0)
                out = write_run(layout, run, part->fixup, out);
        }
    }
}

static void add_part(struct worker *worker, struct fixup_table *table, struct fixup_part part, uint64_t count)
{
    if (count == 0)
        return;
    PUSH(worker, &table->parts, part);
    PUSH(worker, &table->offsets, table->count * ENTRY_SIZE);
    table->count += count;
}

static void add_parts(struct worker *worker, const struct layout *layout, struct fixup_table *table,
                      enum fixup fixup)
{
    add_part(worker, table, (struct fixup_part){FROM_GOT_WORDS, fixup}, list_got_fixups(layout, fixup, NULL));
    for (uint32_t first = 0, end = 0; first < layout->scan->runs.count; first = end) {
        uint64_t count = 0;
        while (end < layout->scan->runs.count && count < ENTRIES_PER_PART)
            count += run_count(layout, &layout->scan->runs.items[end++], fixup);
        add_part(worker, table, (struct fixup_part){FROM_RUNS, fixup, first, end}, count);
    }
}

static uint32_t add_table(struct worker *worker, struct layout *layout, const char *name,
                          struct fixup_table *table)
{
    if (table->count == 0)
        return 0;
    PUSH(worker, &table->offsets, table->count * ENTRY_SIZE);
    struct synthetic synthetic = {name,       SHT_RELA, SHF_ALLOC,          WORD_SIZE,           ENTRY_SIZE,
                                  write_part, table,    table->parts.count, table->offsets.items};
    if (table == &layout->fixups->plt) {
        synthetic.flags |= SHF_INFO_LINK;
        synthetic.info = layout->roles[ROLE_PLT_GOT];
    }
    return add_synthetic(worker, layout, synthetic, table->count * ENTRY_SIZE);
}

static void write_start_stub(struct worker *worker, const struct layout *layout,
                             const struct synthetic *synthetic, uint32_t part, uint8_t *out)
{
    (void)worker, (void)synthetic, (void)part;
    uint64_t table = role_address(layout, ROLE_DYNAMIC_RELOCATIONS);
    layout->arch->write_start_stub(out, role_address(layout, ROLE_START_STUB), table,
                                   table + role_size(layout, ROLE_DYNAMIC_RELOCATIONS), layout->entry);
}

static void warn_of_text_relocations(struct worker *worker, const struct layout *layout)
{
    const struct settings *settings = layout->settings;
    if (!(layout->scan->findings & FOUND_TEXT_RELOCATION) ||
        (settings->text_relocations == CHOICE_YES && !settings->warn_text_relocations))
        return;
    FOR_EACH (run, &layout->scan->runs) {
        const struct section *section = section_at(layout, run->section);
        if (section->flags & SHF_WRITE)
            continue;
        uint32_t target =
            target_id(&layout->files[section->file], section->relocations[run->sites[0] / 4].symbol);
        report_warning(worker, LNK_ERROR_RELOCATION,
                       "%s: a relocation against %s changes this read-only section at run time (DT_TEXTREL); "
                       "recompile with -fPIC",
                       describe_section(worker, layout, section), target_name(worker, layout, target));
        return;
    }
}

static bool has_packed_fixups(const struct layout *layout)
{
    FOR_EACH (run, &layout->scan->runs)
        if (run_count(layout, run, FIXUP_PACKED) > 0)
            return true;
    return list_got_fixups(layout, FIXUP_PACKED, NULL) > 0;
}

void add_fixup_tables(struct worker *worker, struct layout *layout)
{
    const struct link *link = layout->link;
    const struct slots *slots = layout->slots;
    struct fixups *fixups = layout->fixups = NEW(worker, struct fixups);
    warn_of_text_relocations(worker, layout);
    add_parts(worker, layout, &fixups->general, FIXUP_RELATIVE);
    fixups->relative_count = fixups->general.count;
    add_parts(worker, layout, &fixups->general, FIXUP_SYMBOLIC);
    add_part(worker, &fixups->general, (struct fixup_part){FROM_COPIES, .end = slots->copies.count},
             slots->copies.count);
    /* A static program at a fixed address finds its indirect relocations between __rela_iplt_start and _end.
     */
    bool is_relocated = link->is_dynamic || link->is_position_independent;
    add_part(worker, slots->imported_count == 0 && is_relocated ? &fixups->general : &fixups->plt,
             (struct fixup_part){FROM_PLT, .end = slots->plt.count}, slots->plt.count);
    layout->roles[ROLE_DYNAMIC_RELOCATIONS] = add_table(worker, layout, ".rela.dyn", &fixups->general);
    layout->roles[ROLE_PLT_RELOCATIONS] =
        add_table(worker, layout, is_relocated ? ".rela.plt" : ".rela.iplt", &fixups->plt);
    if (layout->packs_relocations && has_packed_fixups(layout))
        layout->roles[ROLE_PACKED_RELOCATIONS] = add_synthetic(
            worker, layout,
            (struct synthetic){".relr.dyn", ELF_SECTION_RELR, SHF_ALLOC, WORD_SIZE, WORD_SIZE}, WORD_SIZE);
    if (link->relocates_itself && fixups->general.count > 0)
        layout->roles[ROLE_START_STUB] =
            add_synthetic(worker, layout,
                          (struct synthetic){".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 16,
                                             .write = write_start_stub},
                          layout->arch->start_stub_size);
}

uint64_t relative_fixup_count(const struct layout *layout)
{
    return layout->fixups->relative_count;
}
