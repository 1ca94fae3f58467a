/* The passes of a partial link. Nothing is collected or relocated, and the linker makes no tables for run
 * time; but strings merge, and unwind records of dropped code go. */
#include "layout/partial.h"

#include "base/diagnostic.h"
#include "layout/debug_tables.h"
#include "layout/passes.h"
#include "model/kept_relocations.h"
#include "reloc/loops.h"
#include "synth/frames.h"
#include "synth/merge.h"
#include "synth/notes.h"

/* Takes the place of applying relocations. Those to what is gone are dropped, and leave a field of zero
 * unless the section needs another tombstone. */
static void write_tombstones(struct worker *worker, const struct layout *layout,
                             const struct section *section, uint8_t *out, uint32_t first, uint32_t count,
                             int64_t bias)
{
    (void)worker, (void)bias;
    uint64_t tombstone = section->flags & SHF_ALLOC ? 0 : choose_tombstone(section).value;
    for (struct site site = start_site(layout, section, first, count);
         tombstone && site.relocation < site.end; site.relocation++) {
        struct form field = {.size =
                                 (uint8_t)min_u64(layout->arch->relocation_size(site.relocation->type), 8)};
        if (enter_site(&site, &field) == FAULT_NONE && site.target->traits & TARGET_DEAD)
            write_number(out + site.relocation->offset, tombstone, field.size);
    }
}

static void keep_cies(struct worker *worker, void *context, uint32_t file)
{
    (void)worker;
    const struct layout *layout = context;
    const struct placed_file *placed = &layout->files[file];
    FOR_EACH (record, &placed->frames)
        if (record->code != 0 && section_is_live(section_at(layout, record->code)))
            STORE(placed->frames.items[record->cie].is_used, true);
}

static void add_own_sections(struct worker *worker, struct layout *layout)
{
    layout->slots = NEW(worker, struct slots);
    add_notes(worker, layout);
    add_constant(worker, layout,
                 (struct synthetic){".note.GNU-stack", SHT_PROGBITS,
                                    layout->has_executable_stack ? SHF_EXECINSTR : 0, 1},
                 "", 0);
    if (layout->arch->prepare)
        layout->arch->prepare(worker, layout);
    parallel_for(worker, layout->link->files.count, layout->link->section_total * 5, keep_cies, layout);
    add_frame_tables(worker, layout);
}

/* Only the name of a signature matters, so a new local symbol can stand in for it. */
static void add_signatures(struct worker *worker, struct layout *layout, const group_vector *groups)
{
    struct kept_relocations *kept = layout->kept_relocations;
    FOR_EACH (group, groups) {
        if (!group->needs_own_symbol)
            continue;
        const char *name = target_name(worker, layout, group->signature);
        PUSH(worker, &kept->leading,
             (struct leading_symbol){section_at(layout, group->section)->output, (uint32_t)strlen(name),
                                     name});
        synthetic_at(layout, group->section)->info = kept->leading.count;
    }
}

struct filling {
    const struct layout *layout;
    const group_vector *groups;
};

/* A group lists its flags, its members, and their tables of relocations. */
static void fill_groups(struct worker *worker, void *context, uint32_t file)
{
    const struct filling *filling = context;
    const struct layout *layout = filling->layout;
    const struct kept_relocations *kept = layout->kept_relocations;
    FOR_EACH (group, &filling->groups[file]) {
        struct section *section = section_at(layout, group->section);
        uint32_t *words = NEW_ARRAY(worker, uint32_t, 1 + (size_t)group->members.count * 2), count = 0;
        words[count++] = group->flags;
        for (uint32_t member = section->output + 1; member <= section->output + group->members.count;
             member++) {
            words[count++] = member;
            if (kept->tables[member] != 0)
                words[count++] = kept->tables[member];
        }
        section->data = (const uint8_t *)words;
        section->size = count * sizeof *words;
        struct synthetic *synthetic = synthetic_at(layout, group->section);
        synthetic->linked_section = layout->roles[ROLE_SYMBOLS];
        if (!group->needs_own_symbol)
            synthetic->info = kept->symbol_indices[group->signature];
    }
}

void lay_out_object(struct worker *worker, struct layout *layout)
{
    struct arch *arch = NEW(worker, struct arch);
    *arch = *layout->arch;
    arch->apply = write_tombstones;
    layout->arch = arch;

    begin_pass(worker, "place sections");
    add_own_sections(worker, layout);
    const group_vector *groups = place_in_object(worker, layout);

    begin_pass(worker, "merge strings");
    merge_sections(worker, layout);

    begin_pass(worker, "choose symbols");
    keep_relocations(worker, layout);
    uint32_t file_count = layout->link->files.count;
    for (uint32_t file = 0; file < file_count; file++)
        add_signatures(worker, layout, &groups[file]);
    append_tables(worker, layout);
    parallel_for(worker, file_count, (uint64_t)layout->outputs.count * 20, fill_groups,
                 &(struct filling){layout, groups});

    begin_pass(worker, "assign addresses");
    assign_object_addresses(worker, layout);
    pack_file_offsets(layout);
    finalize_targets(worker, layout);
    stop_on_error(worker);
}
