/* Makes and applies digests. Whatever is out of the ordinary is left to the loops of reloc/loops.h, which
 * also report all faults. */
#include "reloc/digest.h"

#include "model/arch.h"
#include "model/pieces.h"
#include "reloc/tombstone.h"

enum list {
    LIST_STRINGS, /* Each entry is an offset and the index of a piece. */
    LIST_SHORT,   /* An offset, a local symbol and an addend, for a field of 32 bits, */
    LIST_LONG,    /* or of 64. */
    LIST_OTHERS,  /* An offset and the index of a relocation. */
    LIST_COUNT
};

enum {
    WORDS_AHEAD = 128
};

static const uint8_t ENTRY_WORDS[LIST_COUNT] = {2, 3, 3, 2};

struct digest {
    bool is_usable;
    uint32_t string_symbol;          /* The section symbol of those pieces. */
    uint32_t starts[LIST_COUNT + 1]; /* Of each list in `words`. */
    uint32_t words[];
};

struct entries {
    const uint32_t *next, *end;
};

static const struct digest *find_digest(const struct layout *layout, const struct section *section)
{
    const struct notebook *notebook = section_notebook(layout, section);
    return notebook
               ? (const struct digest *)find_note(notebook, NOTE_DIGEST, section_header(layout, section)).data
               : NULL;
}

bool has_digest(const struct layout *layout, const struct section *section)
{
    const struct digest *digest = find_digest(layout, section);
    return digest && digest->is_usable;
}

static const struct target *local_target(const struct site *site, uint32_t symbol)
{
    return &site->layout->targets[site->placed->first_local + symbol];
}

/* The pieces that a local symbol stands for the start of, or NULL. */
static const struct merged_section *pieces_of(const struct site *site, uint32_t symbol)
{
    const struct target *target = local_target(site, symbol);
    const struct section *section = section_at(site->layout, target->section);
    bool names_pieces = (target->traits & (TARGET_PIECEWISE | TARGET_FOLDED)) == TARGET_PIECEWISE &&
                        target->value == 0 && section->kind == SECTION_MERGED;
    return names_pieces ? &site->layout->merging->sections.items[section->detail] : NULL;
}

/* Fields that overlap would have to be written in order. */
static bool can_digest(const struct site *site)
{
    const struct section *section = site->section;
    uint64_t end = 0;
    for (const struct elf_relocation *next = section->relocations;
         next < section->relocations + section->relocation_count; next++) {
        if (next->offset < end || next->offset > section->size)
            return false;
        end = next->offset + max_u64(site->layout->arch->relocation_size(next->type), 1);
    }
    return end <= min_u64(section->size, UINT32_MAX);
}

/* Of the sections of strings, the one that most relocations name, if any has a majority. */
static uint32_t elect_string_symbol(const struct site *site)
{
    uint32_t leader = 0, lead = 0;
    for (uint32_t index = 0; index < site->section->relocation_count; index++) {
        uint32_t symbol = site->section->relocations[index].symbol;
        if (symbol >= site->placed->first_global || !pieces_of(site, symbol))
            continue;
        leader = lead == 0 ? symbol : leader;
        lead = symbol == leader ? lead + 1 : lead - 1;
    }
    return leader;
}

static enum list make_entry(const struct site *site, uint32_t string_symbol, uint32_t index,
                            uint32_t entry[3])
{
    const struct elf_relocation *relocation = &site->section->relocations[index];
    const struct arch *arch = site->layout->arch;
    uint64_t addend = (uint64_t)relocation->addend;
    bool is_short = relocation->type == arch->absolute_32;
    entry[0] = (uint32_t)relocation->offset;
    entry[1] = index;
    if (relocation->symbol >= site->placed->first_global || addend > UINT32_MAX ||
        (!is_short && relocation->type != arch->dynamic.absolute))
        return LIST_OTHERS;
    if (is_short && relocation->symbol == string_symbol && string_symbol != 0) {
        const struct merged_section *merged = pieces_of(site, string_symbol);
        const struct piece *piece = piece_at(merged, addend);
        entry[1] = (uint32_t)(piece - merged->pieces);
        if (piece->start == addend)
            return LIST_STRINGS;
    }
    entry[1] = relocation->symbol;
    entry[2] = (uint32_t)addend;
    return is_short ? LIST_SHORT : LIST_LONG;
}

static void take_note(struct worker *worker, const struct site *site)
{
    struct digest head = {can_digest(site)};
    uint32_t count = head.is_usable ? site->section->relocation_count : 0, entry[3], ends[LIST_COUNT];
    head.string_symbol = elect_string_symbol(site);
    for (uint32_t index = 0; index < count; index++) {
        enum list list = make_entry(site, head.string_symbol, index, entry);
        head.starts[list + 1] += ENTRY_WORDS[list];
    }
    for (unsigned list = 0; list < LIST_COUNT; list++)
        head.starts[list + 1] += ends[list] = head.starts[list];
    size_t size = sizeof head + head.starts[LIST_COUNT] * sizeof *head.words;
    struct digest *digest = borrow_room(worker, size, 1);
    *digest = head;
    for (uint32_t index = 0; index < count; index++) {
        enum list list = make_entry(site, head.string_symbol, index, entry);
        for (unsigned word = 0; word < ENTRY_WORDS[list]; word++)
            digest->words[ends[list]++] = entry[word];
    }
    keep_note(worker, site->placed->file->input.notebook, NOTE_DIGEST,
              section_header(site->layout, site->section), digest, size);
}

/* The first entry of a list that lies at or after `offset`. */
static const uint32_t *find_entry(const struct digest *digest, enum list list, uint64_t offset)
{
    const uint32_t *words = digest->words + digest->starts[list];
    size_t step = ENTRY_WORDS[list], first = 0;
    for (size_t end = (digest->starts[list + 1] - digest->starts[list]) / step; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (words[middle * step] < offset)
            first = middle + 1;
        else
            end = middle;
    }
    return words + first * step;
}

/* A site may cover only a slice of its section. */
static struct entries entries_of(const struct digest *digest, enum list list, const struct site *site)
{
    const struct elf_relocation *all = site->section->relocations;
    return (struct entries){site->relocation == all ? digest->words + digest->starts[list]
                                                    : find_entry(digest, list, site->relocation->offset),
                            site->end == all + site->section->relocation_count
                                ? digest->words + digest->starts[list + 1]
                                : find_entry(digest, list, site->end->offset)};
}

/* These two return whether all values fit. */
static bool apply_strings(const struct digest *digest, const struct site *site, uint8_t *restrict out)
{
    struct entries entries = entries_of(digest, LIST_STRINGS, site);
    if (entries.next == entries.end)
        return true;
    const struct merged_section *merged = pieces_of(site, digest->string_symbol);
    if (!merged)
        return false;
    const struct section *sections = site->layout->sections.items;
    const struct piece *pieces = merged->pieces;
    uint64_t all_bits = 0;
    for (const uint32_t *entry = entries.next; entry < entries.end; entry += ENTRY_WORDS[LIST_STRINGS]) {
        const struct piece *piece = &pieces[entry[1]];
        __builtin_prefetch((const char *)entry + 1024);
        __builtin_prefetch(&pieces[entries.end - entry > WORDS_AHEAD ? entry[WORDS_AHEAD + 1] : 0]);
        uint64_t value = address_in_piece(sections, piece, piece->start);
        write32(out + entry[0], value);
        all_bits |= value;
    }
    return all_bits <= UINT32_MAX;
}

ALWAYS_INLINE bool apply_addresses(const struct digest *digest, enum list list, const struct site *site,
                                   uint8_t *restrict out)
{
    struct entries entries = entries_of(digest, list, site);
    struct tombstone tombstone = choose_tombstone(site->section);
    const struct target *locals = local_target(site, 0);
    uint64_t all_bits = 0;
    for (const uint32_t *entry = entries.next; entry < entries.end; entry += ENTRY_WORDS[list]) {
        const struct target *target = &locals[entry[1]];
        __builtin_prefetch((const char *)entry + 1024);
        uint64_t value = referenced_address(site->layout, target, entry[2]);
        value = target->traits & tombstone.traits ? tombstone.value : value;
        (list == LIST_SHORT ? write32 : write64)(out + entry[0], value);
        all_bits |= value;
    }
    return list == LIST_LONG || all_bits <= UINT32_MAX;
}

bool apply_digest(struct worker *worker, const struct site *site, uint8_t *out)
{
    const struct layout *layout = site->layout;
    const struct section *section = site->section;
    if (!section_notebook(layout, section) || layout->arch->groups_relocations ||
        !layout->has_final_addresses)
        return false;
    const struct digest *digest = find_digest(layout, section);
    if (!digest && site->relocation == section->relocations)
        take_note(worker, site);
    if (!digest || !digest->is_usable || !apply_strings(digest, site, out) ||
        !apply_addresses(digest, LIST_SHORT, site, out) || !apply_addresses(digest, LIST_LONG, site, out))
        return false;
    struct entries others = entries_of(digest, LIST_OTHERS, site);
    for (const uint32_t *entry = others.next; entry < others.end; entry += ENTRY_WORDS[LIST_OTHERS])
        layout->arch->apply(worker, layout, section, out, entry[1], 1, 0);
    return true;
}
