/* Liveness: walks from the roots along relocations, and scans each section that it reaches.
 *
 * The walk goes in rounds. In each, every worker takes some of the frontier and follows it for a
 * while; what it has marked but not yet scanned joins the next frontier. */
#include "layout/passes.h"

#include "base/diagnostic.h"
#include "model/arch.h"
#include "model/pieces.h"
#include "reloc/prefetch.h"
#include "reloc/scan.h"

enum {
    SECTIONS_PER_TURN = 256,
    SECTIONS_PER_STRETCH = 512,
    TURNS_PER_WORKER = 16,
    COST_OF_RELOCATION = 15,
    TARGETS_PER_RUN = 4096
};

struct walk {
    struct layout *layout;
    struct scanner *scanners;
    id_vector frontier;
    uint32_t turn_count;
    uint64_t *unusual;
};

static void finish_fixups(struct scanner *scanner, uint32_t id)
{
    uint32_t *sites = NEW_ARRAY(scanner->worker, uint32_t, scanner->sites.count);
    struct fixup_run run = {id, scanner->sites.count, .sites = sites};
    FOR_EACH (site, &scanner->sites) {
        run.counts[*site % 4]++;
        *sites++ = *site;
    }
    PUSH(scanner->worker, &scanner->runs, run);
    scanner->sites.count = 0;
    if (!(section_at(scanner->layout, id)->flags & SHF_WRITE))
        scanner->findings |= FOUND_TEXT_RELOCATION;
}

/* Code keeps what its unwind records refer to: its exception table and its personality routine. An FDE's
 * first relocation points back at the code. */
static void scan_frames(struct scanner *scanner, const struct placed_file *placed, uint32_t first)
{
    const struct layout *layout = scanner->layout;
    for (uint32_t next = first; next != 0; next = placed->frames.items[next - 1].next) {
        const struct frame_record *fde = &placed->frames.items[next - 1];
        struct frame_record *cie = &placed->frames.items[fde->cie];
        if (fde->relocation_count > 1)
            layout->arch->scan(scanner, section_at(layout, fde->section), fde->first_relocation + 1,
                               fde->relocation_count - 1);
        if (!LOAD(cie->is_used) && !atomic_exchange(&cie->is_used, true) && cie->relocation_count > 0)
            layout->arch->scan(scanner, section_at(layout, cie->section), cie->first_relocation,
                               cie->relocation_count);
    }
}

/* Older glibc relies on the bounds to keep its sections, even under start-stop-gc. */
static void mark_bounded_sections(struct scanner *scanner, const struct section *anchor)
{
    const struct layout *layout = scanner->layout;
    FOR_EACH (id, &layout->bounded_sections[anchor->detail]) {
        const struct section *section = section_at(layout, *id);
        bool is_collected =
            layout->settings->start_stop_gc && !starts_with(section_name(layout, section), "__libc_");
        if (!is_collected && !(section->flags & SHF_LINK_ORDER && section_header(layout, section)->link != 0))
            mark_section(scanner, *id);
    }
}

static void scan_section(struct scanner *scanner, uint32_t id)
{
    const struct layout *layout = scanner->layout;
    const struct section *section = section_at(layout, id);
    if (UNLIKELY(section->kind == SECTION_ANCHOR))
        mark_bounded_sections(scanner, section);
    if (section->kind != SECTION_PLAIN || !(section->flags & SHF_ALLOC))
        return;
    const struct placed_file *placed = &layout->files[section->file];
    if (section->relocation_count > 0)
        layout->arch->scan(scanner, section, 0, section->relocation_count);
    if (scanner->sites.count > 0)
        finish_fixups(scanner, id);
    scan_frames(scanner, placed, section->detail);
    if (UNLIKELY(placed->dependents != NULL))
        for (uint32_t next = placed->dependents[id - placed->first_section].first; next != 0;
             next = placed->dependents[next - placed->first_section].next)
            mark_section(scanner, next);
}

static struct scanner *scanner_of(struct worker *worker, const struct walk *walk)
{
    struct scanner *scanner = &walk->scanners[worker->index];
    scanner->worker = worker;
    return scanner;
}

static void find_unusual_targets(struct worker *worker, void *context, uint32_t run)
{
    (void)worker;
    const struct walk *walk = context;
    const struct layout *layout = walk->layout;
    uint32_t first = run * TARGETS_PER_RUN,
             end = (uint32_t)min_u64(first + TARGETS_PER_RUN, layout->target_count);
    for (uint32_t word = first / 64; word * 64 < end; word++) {
        uint64_t bits = 0;
        for (uint32_t id = word * 64; id < min_u64(word * 64 + 64, end); id++)
            bits |= (uint64_t)((layout->targets[id].traits & UNUSUAL_TARGET) != 0) << id % 64;
        walk->unusual[word] = bits;
    }
}

/* One file may hold most of a link, so the stretches ignore where files end. */
static void scan_stretch(struct worker *worker, void *context, uint32_t turn)
{
    const struct walk *walk = context;
    uint64_t count = walk->layout->first_common;
    struct scanner *scanner = scanner_of(worker, walk);
    id_vector *queue = &scanner->queue;
    queue->count = 0;
    for (uint32_t id = (uint32_t)(count * turn / walk->turn_count);
         id < count * (turn + 1) / walk->turn_count; id++)
        if (section_is_live(section_at(walk->layout, id)) && section_at(walk->layout, id)->flags & SHF_ALLOC)
            PUSH(worker, queue, id);
    for (uint32_t at = 0, end = queue->count; at < end; at++) {
        prefetch_sections(walk->layout, queue->items + at, end - at, USE_TO_SCAN);
        scan_section(scanner, queue->items[at]);
    }
}

static void scan_all_sections(struct worker *worker, struct walk *walk)
{
    const struct layout *layout = walk->layout;
    if (layout->arch->distance_types)
        parallel_for(worker, layout->target_count / TARGETS_PER_RUN + 1, layout->target_count,
                     find_unusual_targets, walk);
    walk->turn_count = (uint32_t)max_u64(
        layout->first_common / SECTIONS_PER_STRETCH,
        min_u64(layout->link->files.count, (uint64_t)worker_count(worker) * TURNS_PER_WORKER));
    parallel_for(worker, walk->turn_count, layout->relocation_total * COST_OF_RELOCATION, scan_stretch, walk);
}

static void take_turn(struct worker *worker, void *context, uint32_t turn)
{
    const struct walk *walk = context;
    const struct layout *layout = walk->layout;
    struct scanner *scanner = scanner_of(worker, walk);
    id_vector *queue = &scanner->queue;
    uint64_t count = walk->frontier.count;
    for (uint64_t at = count * turn / walk->turn_count; at < count * (turn + 1) / walk->turn_count; at++)
        PUSH(worker, queue, walk->frontier.items[at]);
    uint64_t end = queue->count + SECTIONS_PER_TURN;
    for (; scanner->done < min_u64(queue->count, end); scanner->done++) {
        prefetch_sections(layout, queue->items + scanner->done, queue->count - scanner->done, USE_TO_MARK);
        struct section *section = section_at(layout, queue->items[scanner->done]);
        uint8_t state = LOAD(section->state);
        if (state == SECTION_DEAD && atomic_compare_exchange_strong(&section->state, &state, SECTION_LIVE))
            scan_section(scanner, section_id(layout, section));
    }
}

static void mark_roots(struct worker *worker, const struct walk *walk)
{
    const struct layout *layout = walk->layout;
    const struct link *link = layout->link;
    struct scanner *scanner = scanner_of(worker, walk);
    for (uint32_t file = 0; file < link->files.count; file++)
        FOR_EACH (id, &layout->files[file].roots)
            mark_section(scanner, *id);
    FOR_EACH (id, &layout->root_symbols)
        mark_section(scanner, layout->targets[*id].section);
    if (link->is_dynamic) {
        mark_section(scanner, layout->targets[find_symbol(link, "_init")].section);
        mark_section(scanner, layout->targets[find_symbol(link, "_fini")].section);
    }
}

static void walk_from_roots(struct worker *worker, struct walk *walk)
{
    mark_roots(worker, walk);
    for (;;) {
        walk->frontier.count = 0;
        for (unsigned index = 0; index < worker_count(worker); index++) {
            struct scanner *scanner = &walk->scanners[index];
            for (; scanner->done < scanner->queue.count; scanner->done++)
                PUSH(worker, &walk->frontier, scanner->queue.items[scanner->done]);
            scanner->done = scanner->queue.count = 0;
        }
        if (walk->frontier.count == 0)
            return;
        walk->turn_count =
            (uint32_t)min_u64(walk->frontier.count, (uint64_t)worker_count(worker) * TURNS_PER_WORKER);
        parallel_for(worker, walk->turn_count, walk->layout->relocation_total * COST_OF_RELOCATION, take_turn,
                     walk);
    }
}

/* Sorts records that start with a section id and then a second number, and returns them in a new array. */
static void *sort_records(struct worker *worker, const void *records, uint32_t count, size_t size)
{
    struct keyed *order = NEW_UNCLEARED_ARRAY(worker, struct keyed, count);
    for (uint32_t index = 0; index < count; index++) {
        const uint8_t *record = (const uint8_t *)records + index * size;
        order[index] = (struct keyed){(uint64_t)read32(record) << 32 | read32(record + 4), index};
    }
    sort_keyed(worker, order, count);
    uint8_t *sorted = allocate_uncleared(worker, count, size);
    for (uint32_t index = 0; index < count; index++)
        memcpy(sorted + index * size, (const uint8_t *)records + order[index].value * size, size);
    give_back(worker, order, count * sizeof *order);
    return sorted;
}

static struct scan *join_scanners(struct worker *worker, struct scanner *scanners)
{
    struct scan *scan = NEW(worker, struct scan);
    for (struct scanner *scanner = scanners; scanner < scanners + worker_count(worker); scanner++) {
        scan->findings |= scanner->findings;
        APPEND(worker, &scan->needy, &scanner->needy);
        APPEND(worker, &scan->runs, &scanner->runs);
        APPEND(worker, &scan->problems, &scanner->problems);
        DISCARD(worker, &scanner->runs);
        DISCARD(worker, &scanner->queue);
    }
    scan->runs.items = sort_records(worker, scan->runs.items, scan->runs.count, sizeof(struct fixup_run));
    scan->problems.items =
        sort_records(worker, scan->problems.items, scan->problems.count, sizeof(struct problem));
    scan->runs.capacity = scan->problems.capacity = 0;
    return scan;
}

void find_live_sections(struct worker *worker, struct layout *layout)
{
    struct walk walk = {layout, NEW_ARRAY(worker, struct scanner, worker_count(worker))};
    walk.unusual = NEW_UNCLEARED_ARRAY(worker, uint64_t, layout->target_count / 64 + 1);
    for (unsigned index = 0; index < worker_count(worker); index++)
        walk.scanners[index] =
            (struct scanner){.layout = layout,
                             .reached = NEW_ARRAY(worker, uint64_t, layout->sections.count / 64 + 1),
                             .unusual = walk.unusual,
                             .marks = layout->settings->gc_sections};
    if (layout->settings->gc_sections)
        walk_from_roots(worker, &walk);
    else
        scan_all_sections(worker, &walk);
    layout->scan = join_scanners(worker, walk.scanners);
    report_problems(worker, layout);
    stop_on_error(worker);
}
