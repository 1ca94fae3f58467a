/* A kept relocation has its old type, its place in the output, and the output's index of its symbol. Where
 * the symbol was a section's, it becomes the output section's, and the addend makes up the difference. */
#include "model/kept_relocations.h"

#include "base/diagnostic.h"
#include "layout/engine.h"
#include "layout/passes.h"
#include "reloc/loops.h"

enum {
    RELOCATIONS_PER_PART = 4096
};

/* A place in a table's relocations. Those of an .eh_frame are never parted. */
struct cursor {
    uint32_t member, relocation;
};

struct table {
    const char *name;
    uint32_t output;
    /* Those with relocations. The output's own list changes later, with veneers and compression. */
    id_vector members;
    uint32_t part_count;
    uint64_t size;
    struct cursor
        *starts; /* Of each part, with one more at the end, like the next. NULL if it is written whole. */
    uint64_t *offsets;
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
static struct elf_relocation translate(struct worker *worker, struct site *site, uint16_t gone)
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
    bool has_own_symbol = relocation.symbol > kept->leading.count;
    if (site->target->traits & gone && (!has_own_symbol || gone & TARGET_FOLDED))
        return refer_to_nothing(worker, site);
    if (has_own_symbol)
        return relocation;
    uint32_t output = section_at(layout, site->target->section)->output;
    relocation.symbol = kept->section_symbols[output];
    relocation.addend = (int64_t)(referenced_address(layout, site->target, relocation.addend) -
                                  layout->outputs.items[output].address);
    return relocation;
}

/* Does what `translate` would, for as long as the targets have symbols or are gone from debug information,
 * and returns the first relocation that it leaves. Until their pieces are found, addends lack their
 * addresses. */
static const struct elf_relocation *translate_plain(const struct site *site, uint16_t gone, uint64_t base,
                                                    struct deferrals *deferrals,
                                                    struct elf_relocation *restrict out)
{
    const struct layout *layout = site->layout;
    const struct kept_relocations kept = *layout->kept_relocations;
    const struct placed_file *placed = site->placed;
    const struct elf_relocation *next = site->relocation,
                                *end = next + min_u64((uint64_t)(site->end - next), DEFERRED_LIMIT);
    bool is_loaded = site->section->flags & SHF_ALLOC, has_addresses = !makes_object(layout->link);
    size_t count = 0;
    for (struct elf_relocation *result = out; next < end; next++, result++) {
        if (next->symbol - 1 >= placed->symbol_count - 1 || placed->symbol_count == 0 ||
            next->offset > site->input_size)
            break;
        __builtin_prefetch((const char *)next + 1536);
        uint32_t id = target_id(placed, next->symbol), symbol = kept.symbol_indices[id];
        const struct target *target = &layout->targets[id];
        if (target->traits & gone && !is_loaded) {
            *result = (struct elf_relocation){.offset = base + next->offset};
            continue;
        }
        if (symbol == 0)
            break;
        uint64_t addend = (uint64_t)next->addend;
        if (symbol <= kept.leading.count) {
            count += defer_if_piecewise(deferrals, count, next, target, target->value + addend);
            addend = target->traits & TARGET_PIECEWISE ? 0 : target->value + addend;
            addend -=
                has_addresses ? layout->outputs.items[kept.leading.items[symbol - 1].output].address : 0;
        }
        *result = (struct elf_relocation){
            .offset = base + next->offset, .type = next->type, .symbol = symbol, .addend = (int64_t)addend};
    }
    size_t found = find_deferred_pieces(layout, deferrals, count);
    for (const struct deferred *deferred = deferrals->items; deferred < deferrals->items + found;
         deferred++) {
        struct elf_relocation *result = out + (deferred->relocation - site->relocation);
        result->addend =
            (int64_t)((uint64_t)result->addend +
                      address_in_piece(layout->sections.items, deferred->piece, deferred->offset));
    }
    return found < count ? deferrals->items[found].relocation : next;
}

static void write_run(struct worker *worker, const struct layout *layout, const struct section *section,
                      uint32_t first, uint32_t count, uint64_t base, struct elf_relocation *out)
{
    uint16_t gone = section->flags & SHF_ALLOC ? TARGET_DEAD : choose_tombstone(section).traits;
    bool moves =
        section->kind == SECTION_PLAIN && (section->is_edited || section_is_reversed(layout, section));
    /* Where code shrinks, a batch would often stop at a reference into it. */
    bool is_plain = !moves && !layout->arch->write_edited;
    struct deferrals deferrals;
    deferrals.merged = (struct merged_section){0};
    struct site site = start_site(layout, section, first, count);
    for (const struct elf_relocation *start = site.relocation; site.relocation < site.end;
         site.relocation++) {
        if (is_plain)
            site.relocation = translate_plain(&site, gone, base, &deferrals, out + (site.relocation - start));
        if (site.relocation == site.end)
            return;
        struct elf_relocation relocation = translate(worker, &site, gone);
        relocation.offset = moves ? pointer_address(layout, section, site.relocation->offset)
                                  : base + site.relocation->offset;
        out[site.relocation - start] = relocation;
    }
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
            write_run(worker, layout, section, record->first_relocation, record->relocation_count,
                      section->address + record->output_offset - record->offset, out + count);
        count += record->relocation_count;
    }
    return count;
}

static void write_table(struct worker *worker, const struct layout *layout, const struct synthetic *synthetic,
                        uint32_t part, uint8_t *out)
{
    const struct table *table = synthetic->context;
    const id_vector *members = &table->members;
    struct cursor at = table->starts ? table->starts[part] : (struct cursor){0},
                  end = table->starts ? table->starts[part + 1] : (struct cursor){members->count};
    struct elf_relocation *next = (struct elf_relocation *)out;
    for (; at.member < end.member + (end.relocation > 0); at = (struct cursor){at.member + 1}) {
        prefetch_sections(layout, members->items + at.member, members->count - at.member, USE_RELOCATIONS);
        const struct section *section = section_at(layout, members->items[at.member]);
        uint32_t count =
            (at.member == end.member ? end.relocation : section->relocation_count) - at.relocation;
        if (section->kind == SECTION_FRAMES) {
            next += visit_frames(worker, layout, members->items[at.member], next);
        } else {
            write_run(worker, layout, section, at.relocation, count, section->address, next);
            next += count;
        }
    }
}

static uint32_t count_relocations(struct worker *worker, const struct layout *layout, uint32_t id)
{
    const struct section *section = section_at(layout, id);
    return section->kind == SECTION_FRAMES  ? visit_frames(worker, layout, id, NULL)
           : section->kind == SECTION_PLAIN ? section->relocation_count
                                            : 0;
}

/* Every part but the last has at least RELOCATIONS_PER_PART. */
static void cut_table(struct worker *worker, const struct layout *layout, struct table *table, uint64_t total)
{
    const id_vector *members = &table->members;
    table->starts = NEW_ARRAY(worker, struct cursor, total / RELOCATIONS_PER_PART + 2);
    table->offsets = NEW_ARRAY(worker, uint64_t, total / RELOCATIONS_PER_PART + 2);
    uint64_t done = 0, cut = RELOCATIONS_PER_PART;
    for (uint32_t member = 0; member < members->count; member++) {
        uint32_t id = members->items[member], count = count_relocations(worker, layout, id);
        bool stays_whole = section_at(layout, id)->kind == SECTION_FRAMES;
        for (; cut <= done || (cut < done + count && !stays_whole); cut += RELOCATIONS_PER_PART) {
            cut = max_u64(cut, done);
            table->starts[++table->part_count] = (struct cursor){member, (uint32_t)(cut - done)};
            table->offsets[table->part_count] = cut * sizeof(struct elf_relocation);
        }
        done += count;
    }
    table->starts[++table->part_count] = (struct cursor){members->count};
    table->offsets[table->part_count] = table->size;
}

static void plan_table(struct worker *worker, void *context, uint32_t index)
{
    const struct keeper *keeper = context;
    const struct output_section *output = &keeper->layout->outputs.items[index];
    struct table *table = &keeper->tables[index];
    uint64_t total = 0;
    FOR_EACH (id, &output->members) {
        uint32_t count = count_relocations(worker, keeper->layout, *id);
        if (count > 0)
            PUSH(worker, &table->members, *id);
        total += count;
    }
    if (total == 0 || output->type == SHT_NOBITS)
        return;
    size_t length = strlen(output->name);
    char *name = allocate(worker, sizeof TABLE_PREFIX + length);
    memcpy(stpcpy(name, TABLE_PREFIX), output->name, length + 1);
    *table = (struct table){name, index, table->members, .size = total * sizeof(struct elf_relocation)};
    if (total > RELOCATIONS_PER_PART)
        cut_table(worker, keeper->layout, table, total);
}

static void append_table(struct worker *worker, struct layout *layout, const struct table *table)
{
    const struct output_section *output = &layout->outputs.items[table->output];
    struct synthetic synthetic = {table->name,
                                  SHT_RELA,
                                  SHF_INFO_LINK | (output->flags & SHF_GROUP),
                                  8,
                                  sizeof(struct elf_relocation),
                                  write_table,
                                  table,
                                  table->part_count,
                                  table->offsets,
                                  .info = table->members.items[0]};
    layout->kept_relocations->tables[table->output] = layout->outputs.count;
    append_output_section(worker, layout, add_synthetic(worker, layout, synthetic, table->size));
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
    kept->output_count = count;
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
        __builtin_prefetch(&layout->outputs.items[min_u64(index + 16, count - 1)]);
        if (layout->outputs.items[index].type != SHT_GROUP) {
            PUSH(worker, &kept->leading, (struct leading_symbol){index, 0, ""});
            kept->section_symbols[index] = kept->leading.count;
        }
        if (keeper.tables[index].size > 0)
            append_table(worker, layout, &keeper.tables[index]);
    }
}
