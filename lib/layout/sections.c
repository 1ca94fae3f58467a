/* Turns the section headers of objects into sections, and sets aside those that only speak to the linker. */
#include "layout/passes.h"

#include "base/diagnostic.h"
#include "format/compression.h"
#include "layout/dependents.h"
#include "layout/engine.h"
#include "model/arch.h"
#include "synth/frames.h"
#include "synth/notes.h"

enum {
    NAME_LOOKAHEAD = 24,
    SYNTHETIC_ROOM = 256,
    RELOCATION_LIMIT = 1 << 30
};

/* One object being read. */
struct reading {
    struct worker *worker;
    struct layout *layout;
    const struct file *file;
    struct placed_file *placed;
    bool has_link_order, has_companions;
};

static noreturn void reject(const struct reading *reading, uint32_t index, const char *problem)
{
    fail_in_input(reading->worker, &reading->file->input, "section %s: %s",
                  elf_section_name(&reading->file->elf, index), problem);
}

static bool is_debug_name(const char *name)
{
    return starts_with(name, ".debug") || starts_with(name, ".zdebug") || starts_with(name, ".stab");
}

/* Takes note of a section that is a message to the linker, and returns whether it is one. */
static bool consume_message(struct reading *reading, uint32_t index, const char *name)
{
    const struct elf_section *header = &reading->file->elf.sections[index];
    const struct settings *settings = reading->layout->settings;
    if (strings_equal(name, ".note.GNU-stack"))
        reading->placed->wants_executable_stack = header->flags & SHF_EXECINSTR;
    else if (strings_equal(name, ".note.gnu.property"))
        read_properties(reading->layout, reading->placed, elf_contents(&reading->file->elf, header));
    else if (starts_with(name, ".gnu.warning"))
        PUSH(reading->worker, &reading->placed->warning_sections, index);
    else
        return starts_with(name, ".gnu.lto_") || strings_equal(name, ".gnu_debuglink") ||
               starts_with(name, ".note.GNU-") ||
               (strings_equal(name, ".note.gnu.build-id") && settings->build_id != BUILD_ID_NONE);
    return true;
}

/* An object passes on the messages that only a final link can act on. */
static bool is_for_next_link(const struct elf_section *header, const char *name)
{
    return header->type == ELF_SECTION_LLVM_DEPLIBS ||
           (header->flags & SHF_EXCLUDE && header->type < SHT_LOOS) || starts_with(name, ".gnu.warning");
}

static bool is_left_out(struct reading *reading, uint32_t index, const char *name)
{
    const struct elf_section *header = &reading->file->elf.sections[index];
    bool is_loaded = header->flags & SHF_ALLOC;
    if (UNLIKELY(makes_object(reading->layout->link)) && is_for_next_link(header, name))
        return false;
    if (header->flags & SHF_EXCLUDE || header->type == ELF_SECTION_GNU_SFRAME)
        return true;
    if (!is_loaded && header->type >= SHT_LOOS)
        return header->type != ELF_SECTION_LLVM_BLOCK_MAP && header->type < SHT_LOUSER;
    if (!is_loaded && reading->layout->settings->strip != STRIP_NOTHING && is_debug_name(name))
        return true;
    return name[0] == '.' && (name[1] == 'n' || (name[1] == 'g' && name[2] == 'n')) &&
           consume_message(reading, index, name);
}

static bool is_root(const struct elf_section *header)
{
    bool is_note = header->type == SHT_NOTE && !(header->flags & SHF_GROUP);
    return is_note || header->flags & ELF_FLAG_RETAIN ||
           (header->type >= SHT_INIT_ARRAY && header->type <= SHT_PREINIT_ARRAY);
}

/* A tombstone of zero would end a list of ranges early. Line tables keep pointing at folded code, for
 * breakpoints. */
static uint16_t tombstone_flags(const struct elf_section *header, const char *name)
{
    if (header->flags & SHF_ALLOC || !starts_with(name, ".debug_") || strings_equal(name, ".debug_line"))
        return 0;
    bool lists_ranges = strings_equal(name, ".debug_ranges") || strings_equal(name, ".debug_loc");
    return SECTION_SHUNS_FOLDED | (lists_ranges ? SECTION_LISTS_RANGES : 0);
}

static bool is_mergeable(const struct section *section, const struct elf_section *header)
{
    return (section->flags & (SHF_MERGE | SHF_WRITE | SHF_TLS | SECTION_ZEROED)) == SHF_MERGE &&
           header->entry_size > 0 && section->size > 0 && section->size < UINT32_MAX &&
           section->size % header->entry_size == 0;
}

/* Whether a compressed section can wait to be expanded where it is written, since nothing reads it earlier.
 */
static bool can_stay_packed(const struct layout *layout, const struct elf_section *header)
{
    return (header->flags & (SHF_COMPRESSED | SHF_ALLOC | SHF_EXECINSTR | SHF_MERGE)) == SHF_COMPRESSED &&
           header->type == SHT_PROGBITS && !layout->settings->gdb_index && !layout->arch->write_edited;
}

static void fill_contents(const struct reading *reading, struct section *section,
                          const struct elf_section *header, bool has_old_name)
{
    struct bytes contents = elf_contents(&reading->file->elf, header);
    uint64_t alignment = header->alignment;
    if (UNLIKELY(can_stay_packed(reading->layout, header))) {
        const char *problem = check_compressed_section(reading->worker, contents);
        if (problem)
            reject(reading, section->index, problem);
        const struct elf_compression *compression = (const struct elf_compression *)contents.data;
        contents.size = compression->size;
        alignment = compression->alignment;
        section->flags |= SECTION_PACKED;
    } else if (UNLIKELY(header->flags & SHF_COMPRESSED || has_old_name)) {
        const char *problem = header->flags & SHF_COMPRESSED
                                  ? decompress_section(reading->worker, &contents, &alignment)
                                  : decompress_old_section(reading->worker, &contents);
        if (problem)
            reject(reading, section->index, problem);
    }
    section->data = contents.data;
    section->entry_size = (uint16_t)min_u64(header->entry_size, UINT16_MAX);
    section->size = header->type == SHT_NOBITS ? header->size : contents.size;
    if (UNLIKELY(alignment > ALIGNMENT_LIMIT || (alignment & (alignment - 1))))
        reject(reading, section->index, "its alignment is not a power of two up to 1 GiB");
    if (UNLIKELY(section->size > SECTION_SIZE_LIMIT))
        reject(reading, section->index, "it is larger than the limit of 1 TiB");
    section->alignment_shift = alignment_shift_of(alignment);
}

/* Only loaded sections are collected as garbage. Debug information would keep everything alive. */
static void set_first_state(struct reading *reading, struct section *section, uint32_t id)
{
    bool is_loaded = section->flags & SHF_ALLOC;
    reading->has_link_order |= section->flags & SHF_LINK_ORDER;
    if (section->kind == SECTION_FRAMES || !reading->layout->settings->gc_sections ||
        (!is_loaded && !(section->flags & SHF_LINK_ORDER)))
        STORE(section->state, SECTION_LIVE);
    else if (section->flags & SECTION_KEPT)
        PUSH(reading->worker, &reading->placed->roots, id);
}

static void read_section(struct reading *reading, uint32_t index)
{
    const struct file *file = reading->file;
    struct placed_file *placed = reading->placed;
    const struct elf_section *header = &file->elf.sections[index];
    const char *given_name = string_at(file->elf.section_names, header->name),
               *name = expanded_name(given_name);
    if (is_left_out(reading, index, name))
        return;
    struct rule_match match = match_input_rule(reading->worker, reading->layout, file, name, header->flags);
    if (match.is_discarded)
        return;
    uint32_t id = placed->first_section + placed->section_count++;
    placed->section_ids[index] = id;
    struct section *section = section_at(reading->layout, id);
    section->file = file->id;
    section->index = index;
    section->rule = match.rule;
    section->flags =
        section_flags_of(header->type, header->flags) | tombstone_flags(header, name) |
        (match.is_kept || is_root(header) ? SECTION_KEPT : 0) |
        (header->flags & ELF_FLAG_X86_64_LARGE && file->elf.header->machine == EM_X86_64 ? SECTION_LARGE : 0);
    fill_contents(reading, section, header, name != given_name);
    if (name[0] == '.' && name[1] == 'e' && strings_equal(name, ".eh_frame") && header->flags & SHF_ALLOC &&
        !(header->flags & SHF_COMPRESSED) && header->type != SHT_NOBITS)
        section->kind = SECTION_FRAMES;
    else if (is_mergeable(section, header))
        section->kind = SECTION_MERGED;
    section->is_edited = section->kind != SECTION_PLAIN;
    if (section->is_edited)
        PUSH(reading->worker, &placed->special_sections, id);
    if (name[0] != '.')
        PUSH(reading->worker, &placed->named_sections, id);
    reading->has_companions |= reading->layout->settings->gc_sections && is_companion(header, name);
    set_first_state(reading, section, id);
}

static void attach_relocations(struct reading *reading, uint32_t index)
{
    const struct elf_file *elf = &reading->file->elf;
    const struct elf_section *header = &elf->sections[index];
    if (header->info >= elf->section_count)
        reject(reading, index, "it relocates a section that does not exist");
    uint32_t id = reading->placed->section_ids[header->info];
    struct bytes contents = elf_contents(elf, header);
    if (id == 0 || contents.size == 0)
        return;
    struct section *section = section_at(reading->layout, id);
    const char *problem =
        header->type == ELF_SECTION_CREL ? decode_compact_relocations(reading->worker, &contents) : NULL;
    if (header->type == SHT_REL)
        problem = "its relocations have no addends, which no supported target allows";
    else if (section->relocations || section->flags & SECTION_ZEROED || header->flags & SHF_COMPRESSED ||
             contents.size % sizeof(struct elf_relocation) != 0 ||
             contents.size / sizeof(struct elf_relocation) >= RELOCATION_LIMIT)
        problem = "its relocations are damaged";
    if (problem)
        reject(reading, index, problem);
    section->relocations = (const struct elf_relocation *)contents.data;
    section->relocation_count = (uint32_t)(contents.size / sizeof(struct elf_relocation));
    reading->placed->relocation_count += section->flags & SHF_ALLOC ? section->relocation_count : 0;
    if (reading->layout->arch->sorts_code_relocations && section->flags & SHF_EXECINSTR)
        sort_relocations(reading->worker, section);
    if (section->kind == SECTION_MERGED) {
        section->kind = SECTION_PLAIN;
        section->is_edited = false;
    }
}

static bool holds_relocations(const struct elf_section *header)
{
    return header->type == SHT_RELA || header->type == ELF_SECTION_CREL || header->type == SHT_REL;
}

/* Relocations go only with their section, whatever group they are in. Otherwise those of a section would
 * depend on the other inputs, and its digest would not hold. */
static bool is_dropped(const struct file *file, uint32_t index)
{
    const struct elf_section *header = &file->elf.sections[index];
    return file->dropped[index] && (!holds_relocations(header) || header->info >= file->elf.section_count ||
                                    file->dropped[header->info]);
}

static void read_file_sections(struct worker *worker, void *context, uint32_t id)
{
    struct layout *layout = context;
    struct reading reading = {worker, layout, layout->files[id].file, &layout->files[id]};
    const struct file *file = reading.file;
    if (file->kind != FILE_OBJECT)
        return;
    reading.placed->section_ids = NEW_ARRAY(worker, uint32_t, file->elf.section_count);
    for (uint32_t index = 1; index <= NAME_LOOKAHEAD && index < file->elf.section_count; index++)
        __builtin_prefetch(elf_section_name(&file->elf, index));
    /* Relocations nearly always follow their section, so one walk does for both. */
    id_vector early_relocations = {0};
    for (uint32_t index = 1; index < file->elf.section_count; index++) {
        const struct elf_section *header = &file->elf.sections[index];
        if (index + NAME_LOOKAHEAD < file->elf.section_count) {
            __builtin_prefetch((const char *)header + 3072);
            const char *name = string_at(file->elf.section_names, header[NAME_LOOKAHEAD].name);
            __builtin_prefetch(name);
            __builtin_prefetch(name + 23); /* As far as match_input_rule reads at first. */
        }
        if (file->dropped && is_dropped(file, index))
            continue;
        if (elf_holds_content(header->type))
            read_section(&reading, index);
        else if (!holds_relocations(header))
            continue;
        else if (header->info < index)
            attach_relocations(&reading, index);
        else
            PUSH(worker, &early_relocations, index);
    }
    FOR_EACH (index, &early_relocations)
        attach_relocations(&reading, *index);
    if (reading.has_link_order || reading.has_companions)
        chain_dependents(worker, layout, reading.placed, reading.has_companions);
    bind_file_symbols(worker, layout, reading.placed);
    split_frames(worker, layout, reading.placed);
}

/* Gives each object a range of section ids and of targets. A file may not fill its range; the rest stays
 * dead. */
static uint32_t allot_ids(struct worker *worker, struct layout *layout)
{
    const struct link *link = layout->link;
    layout->files = NEW_ARRAY(worker, struct placed_file, link->files.count);
    uint64_t sections = 1, targets = layout->first_local_target = LOAD(link->table.count);
    for (uint32_t id = 0; id < link->files.count; id++) {
        const struct file *file = link->files.items[id];
        layout->files[id] = (struct placed_file){.file = file,
                                                 .first_section = (uint32_t)sections,
                                                 .first_local = (uint32_t)targets,
                                                 .first_global = file->elf.first_global,
                                                 .symbol_count = file->elf.symbol_count,
                                                 .symbol_ids = file->symbol_ids};
        sections += file->kind == FILE_OBJECT ? file->elf.content_count - file->dropped_count : 0;
        targets += file->kind == FILE_OBJECT ? file->elf.first_global : 0;
    }
    if (sections > UINT32_MAX / 2 || targets > UINT32_MAX / 2)
        fail(worker, LNK_ERROR_LIMIT, "the link has more than %u sections or symbols", UINT32_MAX / 2);
    layout->target_count = (uint32_t)targets;
    return (uint32_t)sections;
}

static void add_common_sections(struct worker *worker, struct layout *layout)
{
    const struct link *link = layout->link;
    FOR_EACH (common, &link->commons) {
        const struct symbol *symbol = symbol_at(link, common->symbol);
        const struct elf_symbol *entry = symbol_entry(link, symbol);
        struct section section = {
            .size = common->size,
            .file = symbol_file(link, symbol)->id,
            .flags = SHF_ALLOC | SHF_WRITE | SECTION_ZEROED |
                     (elf_symbol_type(entry) == STT_TLS ? SHF_TLS : 0) |
                     (entry->section == ELF_INDEX_X86_64_LARGE_COMMON ? SECTION_LARGE : 0),
            .kind = SECTION_COMMON,
            .alignment_shift = alignment_shift_of(common->alignment),
        };
        struct rule_match match =
            match_rule(layout, symbol_file(link, symbol), section_name(layout, &section),
                       section.flags & SECTION_ELF_FLAGS);
        section.rule = match.rule;
        section.state = match.is_discarded                             ? SECTION_DISCARDED
                        : match.is_kept || !link->settings.gc_sections ? SECTION_LIVE
                                                                       : SECTION_DEAD;
        PUSH(worker, &layout->sections, section);
    }
}

void create_sections(struct worker *worker, struct layout *layout)
{
    const struct link *link = layout->link;
    uint32_t count = allot_ids(worker, layout);
    /* In an object, each section may get a table of relocations and a group. */
    uint64_t synthetic_count =
        (makes_object(link) ? (uint64_t)count * 2 : 0) + min_u64(count / 4 + 12, SYNTHETIC_ROOM);
    RESERVE_SHARED(worker, &layout->sections,
                   (uint64_t)count + link->commons.count + link->linker_symbols.count + synthetic_count,
                   count + synthetic_count / 4);
    layout->first_common = layout->sections.count = count;
    layout->targets = NEW_SHARED_ARRAY(worker, struct target, layout->target_count);
    layout->sections.items[0] = (struct section){.kind = SECTION_ANCHOR, .state = SECTION_LIVE};
    parallel_for(worker, link->files.count, link->section_total * 80 + link->symbol_total * 12,
                 read_file_sections, layout);
    for (uint32_t id = 0; id < link->files.count; id++)
        layout->relocation_total += layout->files[id].relocation_count;
    add_common_sections(worker, layout);
    layout->first_anchor = layout->sections.count;
    for (uint32_t index = 0; index < link->linker_symbols.count; index++)
        PUSH(worker, &layout->sections,
             (struct section){.detail = index,
                              .kind = SECTION_ANCHOR,
                              .state = link->settings.gc_sections ? SECTION_DEAD : SECTION_LIVE});
}
