/* The passes of layout, in order. */
#include "layout/lay_out.h"

#include "base/diagnostic.h"
#include "layout/anchors.h"
#include "layout/debug_tables.h"
#include "layout/engine.h"
#include "layout/folding.h"
#include "layout/partial.h"
#include "layout/passes.h"
#include "layout/veneers.h"
#include "model/arch.h"
#include "synth/dynamic.h"
#include "synth/fixups.h"
#include "synth/frames.h"
#include "synth/merge.h"
#include "synth/notes.h"
#include "synth/section_names.h"
#include "synth/slots.h"
#include "synth/symbols.h"

enum {
    ROUND_LIMIT = 64
};

static struct layout *start_layout(struct worker *worker, const struct link *link)
{
    struct layout *layout = NEW(worker, struct layout);
    layout->link = link;
    layout->settings = &link->settings;
    layout->arch = link->arch;
    /* Only a dynamic linker can make text writable for a while, and our stub applies no packed relocations.
     */
    bool has_loader = link->interpreter || makes_shared_library(link);
    layout->allows_text_relocations = choose(link->settings.text_relocations, has_loader);
    layout->packs_relocations = link->settings.pack_relative_relocations && !link->relocates_itself;
    return layout;
}

static void add_own_sections(struct worker *worker, struct layout *layout)
{
    add_notes(worker, layout);
    if (layout->arch->prepare)
        layout->arch->prepare(worker, layout);
    allot_slots(worker, layout);
    if (!makes_module(layout->link))
        add_fixup_tables(worker, layout);
    if (layout->link->is_dynamic)
        add_dynamic_tables(worker, layout);
    add_frame_tables(worker, layout);
}

void append_tables(struct worker *worker, struct layout *layout)
{
    id_vector tables = add_symbol_tables(worker, layout);
    FOR_EACH (table, &tables)
        append_output_section(worker, layout, *table);
    append_output_section(worker, layout, add_section_names(worker, layout));
    size_section_names(worker, layout);
}

/* Some sizes depend on addresses: thunks, relaxed code and packed relocations. */
static void settle_addresses(struct worker *worker, struct layout *layout)
{
    for (unsigned round = 0;; round++) {
        assign_addresses(worker, layout);
        bool has_changed = layout->arch->adjust && layout->arch->adjust(worker, layout, round);
        has_changed |= layout->arch->veneers && add_veneers(worker, layout);
        if (!pack_fixups(worker, layout) && !has_changed)
            return;
        if (round == ROUND_LIMIT)
            fail(worker, LNK_ERROR_LAYOUT, "addresses do not settle after %d rounds", ROUND_LIMIT);
    }
}

struct layout *lay_out_for_host(struct worker *worker, const struct link *link, struct layout_host *host)
{
    expect_large_allocations(worker);
    struct layout *layout = start_layout(worker, link);

    begin_pass(worker, "read sections");
    compile_rules(worker, layout);
    create_sections(worker, layout);

    begin_pass(worker, "bind symbols");
    create_targets(worker, layout);
    if (makes_object(link)) {
        lay_out_object(worker, layout);
        return layout;
    }
    if (host)
        host->bind(worker, host, layout);

    begin_pass(worker, "scan live sections");
    find_live_sections(worker, layout);
    if (host)
        host->reach(worker, host, layout);
    if (link->settings.folding != FOLD_NONE)
        fold_identical_sections(worker, layout);
    if (link->settings.gdb_index)
        discard_public_names(worker, layout);

    begin_pass(worker, "make tables");
    add_own_sections(worker, layout);

    begin_pass(worker, "place sections");
    place_sections(worker, layout);
    size_dynamic_section(worker, layout);

    begin_pass(worker, "merge strings");
    merge_sections(worker, layout);

    begin_pass(worker, "choose symbols");
    if (link->settings.emit_relocations)
        keep_relocations(worker, layout);
    if (link->settings.gdb_index)
        append_gdb_index(worker, layout);
    append_tables(worker, layout);

    begin_pass(worker, "assign addresses");
    settle_addresses(worker, layout);
    check_addresses(worker, layout);
    if (host)
        host->place(worker, host, layout);
    finalize_targets(worker, layout);
    choose_entry(worker, layout);
    stop_on_error(worker);
    return layout;
}

struct layout *lay_out(struct worker *worker, const struct link *link)
{
    if (makes_module(link))
        fail(worker, LNK_ERROR_MISUSE, "a module has no layout until lnk_module_load gives it one");
    return lay_out_for_host(worker, link, NULL);
}
