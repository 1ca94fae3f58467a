/* A kept relocation has its old type, its place in the output, and the output's index of its symbol. Where
 * the symbol was a section's, it becomes the output section's, and the addend makes up the difference. */
#include "model/kept_relocations.h"

#include "base/diagnostic.h"
#include "layout/engine.h"
#include "layout/passes.h"
#include "reloc/loops.h"

enum {
    RELOCATIONS_PER_PART = 4096,
    PREFETCH_DISTANCE = 4
};

/* Some of one section's relocations. The runs of an .eh_frame are whole. */
struct run {
    uint32_t section, first, count;
};

struct table {
    VECTOR(struct run) runs;
    id_vector first_runs; /* Of each part, with one more at the end, like the next. */
    VECTOR(uint64_t) offsets;
};

struct keeper {
    const struct layout *layout;
    struct table *tables;
};

/* In debug information a tombstone stands for what is gone. Loaded sections can refer to such things only in
 * an object, where a stray exception table is usual and anything else is suspect. */
static struct elf_relocation refer_to_nothing(struct worker *worker, const struct site *site)
{
    const struct layout *layout = site->layout;
    if (makes_object(layout->link) && site->section->kind == SECTION_PLAIN &&
        site->section->flags & SHF_ALLOC &&
        !starts_with(section_name(layout, site->section), ".gcc_except_table"))
        report_warning(worker, LNK_ERROR_UNDEFINED_SYMBOL, "%s refers to %s, whose section was discarded",
                       describe_section(worker, layout, site->section),
                       target_name(worker, layout, site->target_id));
    return (struct elf_relocation){0};
}

/* `gone` holds the traits of the targets that count as gone. The offset is left to the caller. */
ALWAYS_INLINE struct elf_relocation translate(struct worker *worker, struct site *site, uint16_t gone)
{
    static const struct form NO_FIELD = {BASE_NONE};
    const struct layout *layout = site->layout;
    const struct kept_relocations *kept = layout->kept_relocations;
    struct elf_relocation relocation = *site->relocation;
    enum fault fault = enter_site(site, &NO_FIELD);
    if (UNLIKELY(fault)) {
        report_fault(worker, site, fault);
        return relocation;
    }
    if (relocation.symbol == 0)
        return relocation;
    relocation.symbol = kept->symbol_indices[site->target_id];
    if (relocation.symbol != 0 && !(gone & TARGET_FOLDED))
        return relocation;
    if (site->target->traits & gone)
        return refer_to_nothing(worker, site);
    if (relocation.symbol != 0)
        return relocation;
    uint32_t output = section_at(layout, site->target->section)->output;
    relocation.symbol = kept->section_symbols[output];
    relocation.addend = (int64_t)(referenced_address(layout, site->target, relocation.addend) -
                                  layout->outputs.items[output].address);
    return relocation;
}

/* Starts to fetch the word that leads to the string that a relocation names or, a while later, its piece. */
ALWAYS_INLINE void prefetch_string(const struct site *site, const struct elf_relocation *relocation,
                                   bool has_word)
{
    const struct layout *layout = site->layout;
    if (relocation->symbol >= site->placed->first_global)
        return;
    const struct target *target = &layout->targets[site->placed->first_local + relocation->symbol];
    const struct section *section = section_at(layout, target->section);
    if (!(target->traits & TARGET_PIECEWISE) || section->kind != SECTION_MERGED)
        return;
    const struct merged_section *merged = &layout->merging->sections.items[section->detail];
    uint64_t offset = target->value + (uint64_t)relocation->addend;
    if (has_word)
        __builtin_prefetch(piece_at(merged, offset));
    else if (merged->words && offset < merged->input_size)
        __builtin_prefetch(&merged->words[offset / 64]);
}

static struct elf_relocation *write_run(struct worker *worker, const struct layout *layout, struct run run,
                                        uint64_t base, struct elf_relocation *out)
{
    const struct section *section = section_at(layout, run.section);
    uint16_t gone = section->flags & SHF_ALLOC ? TARGET_DEAD : choose_tombstone(section).traits;
    bool moves =
        section->kind == SECTION_PLAIN && (section->is_edited || section_is_reversed(layout, section));
    for (struct site site = start_site(layout, section, run.first, run.count); site.relocation < site.end;
         site.relocation++) {
        if (!(section->flags & SHF_ALLOC) && site.end - site.relocation > 2 * RELOCATION_LOOKAHEAD) {
            prefetch_string(&site, &site.relocation[(size_t)2 * RELOCATION_LOOKAHEAD], false);
            prefetch_string(&site, &site.relocation[RELOCATION_LOOKAHEAD], true);
        }
        struct elf_relocation relocation = translate(worker, &site, gone);
        relocation.offset = UNLIKELY(moves) ? pointer_address(layout, section, site.relocation->offset)
                                            : base + site.relocation->offset;
        *out++ = relocation;
    }
    return out;
}

/* Returns how many relocations the written records of an .eh_frame have, and with `out` writes them. */
static uint32_t visit_frames(struct worker *worker, const struct layout *layout, uint32_t id,
                             struct elf_relocation *out)
{
    const struct section *section = section_at(layout, id);
    const struct placed_file *placed = &layout->files[section->file];
    uint32_t count = 0;
    for (uint32_t index = section->detail;
         index < placed->frames.count && placed->frames.items[index].section == id; index++) {
        const struct frame_record *record = &placed->frames.items[index];
        if (!record->is_written)
            continue;
        if (out)
            write_run(worker, layout, (struct run){id, record->first_relocation, record->relocation_count},
                      section->address + record->output_offset - record->offset, out + count);
        count += record->relocation_count;
    }
    return count;
}

static void write_table(struct worker *worker, const struct layout *layout, const struct synthetic *synthetic,
                        uint32_t part, uint8_t *out)
{
    const struct table *table = synthetic->context;
    struct elf_relocation *next = (struct elf_relocation *)out;
    const struct run *end = table->runs.items + table->first_runs.items[part + 1];
    for (const struct run *run = table->runs.items + table->first_runs.items[part]; run < end; run++) {
        if (end - run > 2 * PREFETCH_DISTANCE) {
            __builtin_prefetch(section_at(layout, run[2 * PREFETCH_DISTANCE].section));
            __builtin_prefetch(section_at(layout, run[PREFETCH_DISTANCE].section)->relocations);
        }
        const struct section *section = section_at(layout, run->section);
        if (section->kind == SECTION_FRAMES)
            next += visit_frames(worker, layout, run->section, next);
        else
            next = write_run(worker, layout, *run, section->address, next);
    }
}

static void list_runs(struct worker *worker, const struct layout *layout, const struct output_section *output,
                      struct table *table)
{
    RESERVE(worker, &table->runs, output->members.count);
    FOR_EACH (id, &output->members) {
        const struct section *section = section_at(layout, *id);
        if (section->kind == SECTION_FRAMES) {
            struct run run = {*id, 0, visit_frames(worker, layout, *id, NULL)};
            if (run.count > 0)
                PUSH(worker, &table->runs, run);
        }
        for (uint32_t first = 0; section->kind == SECTION_PLAIN && first < section->relocation_count;
             first += RELOCATIONS_PER_PART)
            PUSH(worker, &table->runs,
                 (struct run){*id, first,
                              (uint32_t)min_u64(section->relocation_count - first, RELOCATIONS_PER_PART)});
    }
}

static void plan_table(struct worker *worker, void *context, uint32_t index)
{
    const struct keeper *keeper = context;
    const struct output_section *output = &keeper->layout->outputs.items[index];
    struct table *table = &keeper->tables[index];
    if (output->type != SHT_NOBITS)
        list_runs(worker, keeper->layout, output, table);
    uint64_t total = 0, part_end = 0;
    for (uint32_t run = 0; table->runs.count > 0 && run <= table->runs.count; run++) {
        if (total >= part_end || run == table->runs.count) {
            PUSH(worker, &table->first_runs, run);
            PUSH(worker, &table->offsets, total * sizeof(struct elf_relocation));
            part_end = total + RELOCATIONS_PER_PART;
        }
        total += run < table->runs.count ? table->runs.items[run].count : 0;
    }
}

static void append_table(struct worker *worker, struct layout *layout, uint32_t index,
                         const struct table *table)
{
    const struct output_section *output = &layout->outputs.items[index];
    size_t length = strlen(output->name);
    char *name = allocate(worker, sizeof ".rela" + length);
    memcpy(stpcpy(name, ".rela"), output->name, length + 1);
    uint32_t part_count = table->offsets.count - 1;
    struct synthetic synthetic = {name,
                                  SHT_RELA,
                                  SHF_INFO_LINK | (output->flags & SHF_GROUP),
                                  8,
                                  sizeof(struct elf_relocation),
                                  write_table,
                                  table,
                                  part_count,
                                  table->offsets.items,
                                  .info = table->runs.items[0].section};
    layout->kept_relocations->tables[index] = layout->outputs.count;
    append_output_section(worker, layout,
                          add_synthetic(worker, layout, synthetic, table->offsets.items[part_count]));
    layout->outputs.items[layout->outputs.count - 1].flags = synthetic.flags;
}

static void find_named_locals(struct worker *worker, void *context, uint32_t file)
{
    (void)worker;
    const struct layout *layout = context;
    const struct placed_file *placed = &layout->files[file];
    for (uint32_t local = 0; local < placed->section_count; local++) {
        const struct section *section = section_at(layout, placed->first_section + local);
        for (uint32_t index = 0; section_is_live(section) && index < section->relocation_count; index++)
            if (section->relocations[index].symbol < placed->first_global)
                layout->kept_relocations->is_named[placed->first_local + section->relocations[index].symbol] =
                    true;
    }
}

static void refuse_stripping(struct worker *worker, const struct settings *settings)
{
    if (settings->strip == STRIP_ALL || settings->retain_symbols_path)
        fail(worker, LNK_ERROR_OPTION, "%s cannot be used with %s, since relocations need their symbols",
             settings->retain_symbols_path ? "--retain-symbols-file" : "--strip-all",
             settings->output_kind == LNK_OUTPUT_OBJECT ? "-r" : "--emit-relocs");
}

void keep_relocations(struct worker *worker, struct layout *layout)
{
    refuse_stripping(worker, layout->settings);
    uint32_t count = layout->outputs.count;
    struct kept_relocations *kept = layout->kept_relocations = NEW(worker, struct kept_relocations);
    kept->section_symbols = NEW_ARRAY(worker, uint32_t, count);
    kept->tables = NEW_ARRAY(worker, uint32_t, count);
    kept->symbol_indices = NEW_ARRAY(worker, uint32_t, layout->target_count);
    if (layout->settings->discard > DISCARD_NONE) {
        kept->is_named = NEW_ARRAY(worker, bool, layout->target_count);
        parallel_for(worker, layout->link->files.count, layout->relocation_total * 3, find_named_locals,
                     layout);
    }
    struct keeper keeper = {layout, NEW_ARRAY(worker, struct table, count)};
    parallel_for(worker, count, (uint64_t)layout->sections.count * 10, plan_table, &keeper);
    RESERVE(worker, &kept->leading, count);
    for (uint32_t index = 1; index < count; index++) {
        if (layout->outputs.items[index].type != SHT_GROUP) {
            PUSH(worker, &kept->leading, (struct leading_symbol){index, 0, ""});
            kept->section_symbols[index] = kept->leading.count;
        }
        if (keeper.tables[index].runs.count > 0)
            append_table(worker, layout, index, &keeper.tables[index]);
    }
}
