/* Admission: ranks the inputs, and learns from each archive's index which member would define what. A member
 * is not opened until it is needed. */
#include "resolve/resolver.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/mapped_files.h"
#include "model/symbol_table.h"

enum {
    MANY_SYMBOLS = 100000
};

/* One input, on its way to having positions. */
struct admission {
    const struct link_input *source;
    struct archive *archive;
    keyed_vector members; /* Their offsets, rising. */
    uint32_t first_position;
    bool is_lazy, is_indexed, is_skipped;
    VECTOR(struct file *) opened; /* For a lazy input with no index, its files; some may be NULL. */
    uint64_t symbol_count;
};

struct admissions {
    struct resolver *resolver;
    struct admission *items;
};

static void list_indexed_members(struct worker *worker, struct admission *admission)
{
    keyed_vector *members = &admission->members;
    const struct input *input = &admission->source->input;
    admission->symbol_count = admission->archive->symbol_count;
    struct bytes note = find_note(input->notebook, NOTE_INDEXED_MEMBERS, input->bytes.data);
    if (note.data) {
        members->items = (struct keyed *)note.data;
        members->count = (uint32_t)(note.size / sizeof *members->items);
        return;
    }
    for (uint32_t symbol = 0; symbol < admission->archive->symbol_count; symbol++) {
        uint64_t offset = archive_symbol_member(admission->archive, symbol);
        if (members->count == 0 || members->items[members->count - 1].key != offset)
            PUSH(worker, members, (struct keyed){offset});
    }
    sort_keyed(worker, members->items, members->count);
    uint32_t distinct = 0;
    FOR_EACH (member, members)
        if (distinct == 0 || members->items[distinct - 1].key != member->key)
            members->items[distinct++] = *member;
    members->count = distinct;
    keep_note(worker, input->notebook, NOTE_INDEXED_MEMBERS, input->bytes.data, members->items,
              distinct * sizeof *members->items);
}

static void list_all_members(struct worker *worker, struct admission *admission)
{
    struct archive_member member = {.next = admission->archive->first_member};
    while (archive_continues(admission->archive, member.next)) {
        PUSH(worker, &admission->members, (struct keyed){member.next});
        const char *problem = read_archive_member(&member, admission->archive, member.next);
        if (problem)
            fail_in_input(worker, &admission->source->input, "damaged archive: %s", problem);
    }
}

static void list_members(struct worker *worker, void *context, uint32_t index)
{
    struct admission *admission = &((struct admissions *)context)->items[index];
    const struct link_input *source = admission->source;
    if (admission->is_skipped)
        return;
    if (source->input.kind != LNK_INPUT_ARCHIVE) {
        admission->is_lazy = source->mode.is_lazy && source->input.kind != LNK_INPUT_SHARED_LIBRARY;
        PUSH(worker, &admission->members, (struct keyed){0});
        return;
    }
    admission->archive = NEW(worker, struct archive);
    open_input_archive(worker, admission->archive, &source->input);
    admission->is_lazy = !source->mode.whole_archive;
    admission->is_indexed = admission->is_lazy && admission->archive->index_style != INDEX_NONE;
    if (admission->is_indexed)
        list_indexed_members(worker, admission);
    else
        list_all_members(worker, admission);
}

static void assign_positions(struct worker *worker, struct resolver *resolver, struct admission *admission)
{
    admission->first_position = resolver->positions.count;
    if (admission->is_indexed)
        PUSH(worker, &resolver->indexed_archives, admission->archive);
    if ((uint64_t)resolver->positions.count + admission->members.count >= POSITION_LIMIT)
        fail(worker, LNK_ERROR_LIMIT, "the link has more than %d files", POSITION_LIMIT);
    FOR_EACH (member, &admission->members) {
        if (!admission->is_lazy)
            PUSH(worker, &resolver->pending, resolver->positions.count);
        PUSH(worker, &resolver->link->candidates,
             (struct candidate){admission->source, admission->archive, member->key,
                                admission->first_position});
        PUSH(worker, &resolver->positions, NULL);
    }
    resolver->link->positions = resolver->positions.items;
    resolver->link->position_count = resolver->positions.count;
}

static void open_unindexed(struct worker *worker, void *context, uint32_t index)
{
    struct admissions *admissions = context;
    struct admission *admission = &admissions->items[index];
    if (!admission->is_lazy || admission->is_indexed)
        return;
    for (uint32_t member = 0; member < admission->members.count; member++) {
        struct file *file = open_candidate(worker, admissions->resolver, admission->first_position + member);
        PUSH(worker, &admission->opened, file);
    }
}

static uint64_t count_offers(struct worker *worker, struct resolver *resolver, struct admission *admission)
{
    uint64_t count = admission->symbol_count;
    FOR_EACH (file, &admission->opened) {
        if (*file && (*file)->holds_ir)
            *file = stand_in_for_ir(worker, resolver, *file);
        count += *file ? (*file)->elf.symbol_count - (*file)->elf.first_global : 0;
    }
    return count;
}

/* Names that members provide, waiting to be interned. */
struct offers {
    struct name_batch batch;
    uint32_t positions[NAME_BATCH];
    bool has_version[NAME_BATCH];
    uint32_t *entry_ids; /* NULL if there is no index. */
    uint32_t entry_count;
};

static void flush_offers(struct worker *worker, struct link *link, struct offers *offers)
{
    intern_names(worker, &link->table, &offers->batch);
    for (uint32_t index = 0; index < offers->batch.count; index++) {
        atomic_min_u32(&symbol_at(link, offers->batch.ids[index])->provider, offers->positions[index]);
        if (!offers->entry_ids)
            continue;
        struct candidate *member = &link->candidates.items[offers->positions[index]];
        if (member->entry_count++ == 0)
            member->first_entry = offers->entry_count;
        member->entry_ids = offers->entry_ids;
        offers->entry_ids[offers->entry_count++] = offers->has_version[index] ? 0 : offers->batch.ids[index];
    }
    offers->batch.count = 0;
}

/* A name, and the member of an input that defines it. */
struct index_entry {
    const char *name;
    struct name_key key;
    uint32_t member;
    bool has_version;
};

static struct index_entry make_entry(const char *name, uint32_t member)
{
    bool has_version = false;
    struct name_key key = key_of_name(name, &has_version);
    return (struct index_entry){name, key, member, has_version};
}

ALWAYS_INLINE void add_offer(struct worker *worker, struct link *link, const struct admission *admission,
                             struct offers *offers, struct index_entry entry)
{
    offers->positions[offers->batch.count] = admission->first_position + entry.member;
    offers->has_version[offers->batch.count] = entry.has_version;
    add_to_batch(&link->table, &offers->batch, entry.name, entry.key);
    if (offers->batch.count == NAME_BATCH)
        flush_offers(worker, link, offers);
}

/* An index nearly always lists members in order, so the search starts at the last answer. */
static uint32_t find_member(const keyed_vector *members, uint64_t offset, uint32_t last)
{
    if (members->items[last].key == offset)
        return last;
    if (last + 1 < members->count && members->items[last + 1].key == offset)
        return last + 1;
    return (uint32_t)find_keyed(members->items, members->count, offset);
}

static void offer_index(struct worker *worker, struct link *link, const struct admission *admission,
                        struct offers *offers)
{
    const struct archive *archive = admission->archive;
    const struct input *input = &admission->source->input;
    const struct index_entry *known =
        (const struct index_entry *)find_note(input->notebook, NOTE_INDEX_ENTRIES, input->bytes.data).data;
    if (known) {
        for (uint32_t symbol = 0; symbol < archive->symbol_count; symbol++)
            add_offer(worker, link, admission, offers, known[symbol]);
        return;
    }
    struct index_entry *noted =
        input->notebook ? borrow_room(worker, archive->symbol_count, sizeof *noted) : NULL;
    size_t cursor = 0;
    uint32_t member = 0;
    for (uint32_t symbol = 0; symbol < archive->symbol_count; symbol++) {
        struct bytes name = archive_symbol_name(archive, symbol, &cursor);
        if (!name.data)
            fail_in_input(worker, input, "damaged archive: its index is cut short");
        member = find_member(&admission->members, archive_symbol_member(archive, symbol), member);
        struct index_entry entry = make_entry((const char *)name.data, member);
        add_offer(worker, link, admission, offers, entry);
        if (noted)
            noted[symbol] = entry;
    }
    keep_note(worker, input->notebook, NOTE_INDEX_ENTRIES, input->bytes.data, noted,
              archive->symbol_count * sizeof *noted);
}

static void offer_definitions(struct worker *worker, void *context, uint32_t index)
{
    struct admissions *admissions = context;
    const struct admission *admission = &admissions->items[index];
    struct link *link = admissions->resolver->link;
    struct offers offers;
    offers.batch.count = 0;
    offers.entry_count = 0;
    offers.entry_ids = admission->is_indexed
                           ? NEW_UNCLEARED_ARRAY(worker, uint32_t, admission->archive->symbol_count)
                           : NULL;
    if (admission->is_indexed)
        offer_index(worker, link, admission, &offers);
    FOR_EACH (opened, &admission->opened) {
        const struct file *file = *opened;
        for (uint32_t symbol = file ? file->elf.first_global : 0; file && symbol < file->elf.symbol_count;
             symbol++)
            if (file->elf.symbols[symbol].section != SHN_UNDEF)
                add_offer(worker, link, admission, &offers,
                          make_entry(elf_symbol_name(&file->elf, symbol),
                                     file->position - admission->first_position));
    }
    flush_offers(worker, link, &offers);
}

/* Any member can satisfy a reference from anywhere on the command line, so naming an archive again adds
 * nothing. */
static bool was_seen(struct worker *worker, struct resolver *resolver, const struct link_input *source)
{
    if (source->input.kind != LNK_INPUT_ARCHIVE)
        return false;
    uint32_t count = resolver->seen_archives.count;
    name_map_intern(worker, &resolver->seen_archives, &source->input.bytes, sizeof source->input.bytes, 0);
    return resolver->seen_archives.count == count && !source->mode.whole_archive;
}

/* A symbol that was wanted in vain may be provided by an archive that comes late. */
static void renew_wants(struct worker *worker, struct resolver *resolver)
{
    const struct link *link = resolver->link;
    for (uint32_t id = 1; id < LOAD(link->table.count); id++)
        if (LOAD(symbol_at(link, id)->flags) & SYMBOL_WANTED && !symbol_is_defined(symbol_at(link, id)))
            list_id(worker, &resolver->wanted, id);
}

void admit_inputs(struct worker *worker, struct resolver *resolver)
{
    struct link *link = resolver->link;
    bool is_late = resolver->inputs_admitted > 0;
    uint32_t count = link->inputs.count - resolver->inputs_admitted;
    struct admissions admissions = {resolver, NEW_ARRAY(worker, struct admission, count)};
    uint64_t archive_bytes = 0;
    for (uint32_t index = 0; index < count; index++) {
        const struct link_input *source = &link->inputs.items[resolver->inputs_admitted++];
        admissions.items[index] =
            (struct admission){source, .is_skipped = was_seen(worker, resolver, source)};
        if (source->input.kind == LNK_INPUT_ARCHIVE && !admissions.items[index].is_skipped)
            archive_bytes += source->input.bytes.size;
    }
    parallel_for(worker, count, archive_bytes / 64, list_members, &admissions);
    uint64_t unindexed_count = 0;
    uint64_t member_count = 0;
    for (uint32_t index = 0; index < count; index++)
        member_count += admissions.items[index].members.count;
    RESERVE(worker, &resolver->positions, member_count);
    RESERVE(worker, &link->candidates, member_count);
    for (struct admission *admission = admissions.items; admission < admissions.items + count; admission++) {
        assign_positions(worker, resolver, admission);
        unindexed_count += admission->is_lazy && !admission->is_indexed ? admission->members.count : 0;
    }
    if (unindexed_count > 0)
        parallel_for(worker, count, can_read_in_parallel(worker) ? unindexed_count * 3000 : 0, open_unindexed,
                     &admissions);
    uint64_t symbol_count = 0;
    for (uint32_t index = 0; index < count; index++)
        symbol_count += count_offers(worker, resolver, &admissions.items[index]);
    reserve_symbols(worker, &link->table, symbol_count + symbol_count / 8);
    parallel_for(worker, count, symbol_count * 40, offer_definitions, &admissions);
    if (is_late && symbol_count > 0)
        renew_wants(worker, resolver);
}

static void forget_index(struct worker *worker, void *context, uint32_t index)
{
    const struct archive *archive = ((const struct resolver *)context)->indexed_archives.items[index];
    forget_pages(worker, archive->bytes, archive->bytes.data, archive->first_member);
}

/* Symbols borrow their names from the indexes, but only a table of exports reads many of them again. */
void forget_indexes(struct worker *worker, struct resolver *resolver)
{
    const struct link *link = resolver->link;
    if (makes_program(link) && !link->settings.export_dynamic && LOAD(link->table.count) >= MANY_SYMBOLS)
        parallel_for(worker, resolver->indexed_archives.count, LOAD(link->table.count), forget_index,
                     resolver);
}
