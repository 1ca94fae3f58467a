/* .dynsym, .dynstr, .gnu.hash and .hash. */
#include "synth/dynamic_tables.h"

#include "base/diagnostic.h"
#include "reloc/prefetch.h"
#include "synth/symbols.h"

enum {
    SYMBOLS_PER_PART = 1024,
    LOOKAHEAD = 12,
    SYMBOLS_PER_BUCKET = 4,
    FILTER_BITS_PER_SYMBOL = 12,
    FILTER_SHIFT = 26,
    GNU_HASH_HEADER_SIZE = 16,
};

uint32_t add_dynamic_string(struct worker *worker, struct dynamic_tables *tables, const char *string)
{
    uint32_t offset = (uint32_t)tables->strings.size;
    buffer_append(worker, &tables->strings, string, strlen(string) + 1);
    return offset;
}

static uint32_t part_count(const struct dynamic_tables *tables)
{
    return (tables->symbols.count + SYMBOLS_PER_PART - 1) / SYMBOLS_PER_PART;
}

static struct dynamic_symbol *part_start(const struct dynamic_tables *tables, uint32_t part)
{
    return tables->symbols.items + min_u64((uint64_t)part * SYMBOLS_PER_PART, tables->symbols.count);
}

static void name_symbols(struct worker *worker, void *context, uint32_t part)
{
    (void)worker;
    const struct layout *layout = context;
    for (struct dynamic_symbol *symbol = part_start(layout->dynamic, part);
         symbol < part_start(layout->dynamic, part + 1); symbol++) {
        if (part_start(layout->dynamic, part + 1) - symbol > 2 * LOOKAHEAD) {
            __builtin_prefetch(symbol_at(layout->link, symbol[2 * LOOKAHEAD].target));
            prefetch_range(symbol_at(layout->link, symbol[LOOKAHEAD].target)->name, 64, 128);
        }
        symbol->name = symbol->copy ? elf_symbol_name(&symbol->copy->library->elf, symbol->copy->index)
                                    : symbol_at(layout->link, symbol->target)->name;
        symbol->length = (uint32_t)(strchrnul(symbol->name, '@') - symbol->name);
        symbol->hash = elf_gnu_hash(symbol->name, symbol->length);
    }
}

static void sort_into_buckets(struct worker *worker, struct dynamic_tables *tables)
{
    uint32_t *starts = NEW_ARRAY(worker, uint32_t, tables->bucket_count + 1);
    const struct dynamic_symbol *first = tables->symbols.items + tables->first_hashed,
                                *end = tables->symbols.items + tables->symbols.count;
    starts[0] = tables->first_hashed;
    for (const struct dynamic_symbol *symbol = first; symbol < end; symbol++)
        starts[symbol->hash % tables->bucket_count + 1]++;
    for (uint32_t bucket = 1; bucket < tables->bucket_count; bucket++)
        starts[bucket] += starts[bucket - 1];
    struct dynamic_symbol *sorted = NEW_SHARED_ARRAY(worker, struct dynamic_symbol, tables->symbols.count);
    memcpy(sorted, tables->symbols.items, tables->first_hashed * sizeof *sorted);
    for (const struct dynamic_symbol *symbol = first; symbol < end; symbol++)
        sorted[starts[symbol->hash % tables->bucket_count]++] = *symbol;
    give_back(worker, tables->symbols.items, tables->symbols.capacity * sizeof *sorted);
    tables->symbols.items = sorted;
    tables->symbols.capacity = tables->symbols.count;
}

/* An imported function whose PLT entry is its address is undefined, yet must be found by its hash. */
static void add_imports(struct worker *worker, const struct layout *layout, uint16_t canonical)
{
    FOR_EACH (set, &layout->slots->sets) {
        const struct target *target = &layout->targets[set->target];
        if ((target->traits & (TARGET_IMPORTED | TARGET_EXPORTED)) == TARGET_IMPORTED &&
            target->section == 0 && (LOAD(target->needs) & NEED_CANONICAL_PLT) == canonical)
            PUSH(worker, &layout->dynamic->symbols, (struct dynamic_symbol){.target = set->target});
    }
}

void choose_dynamic_symbols(struct worker *worker, struct layout *layout)
{
    struct dynamic_tables *tables = layout->dynamic;
    RESERVE_SHARED(worker, &tables->symbols, layout->root_symbols.count + layout->slots->sets.count,
                   layout->root_symbols.count);
    PUSH(worker, &tables->symbols, (struct dynamic_symbol){0});
    add_imports(worker, layout, 0);
    tables->first_hashed = tables->symbols.count;
    add_imports(worker, layout, NEED_CANONICAL_PLT);
    FOR_EACH (copy, &layout->slots->copied_symbols)
        PUSH(worker, &tables->symbols, (struct dynamic_symbol){.target = copy->target, .copy = copy});
    FOR_EACH (id, &layout->root_symbols)
        if (layout->targets[*id].traits & TARGET_EXPORTED)
            PUSH(worker, &tables->symbols, (struct dynamic_symbol){.target = *id});

    parallel_for(worker, part_count(tables), (uint64_t)tables->symbols.count * 80, name_symbols, layout);
    tables->bucket_count = (tables->symbols.count - tables->first_hashed) / SYMBOLS_PER_BUCKET + 1;
    sort_into_buckets(worker, tables);
    for (uint32_t index = 1; index < tables->symbols.count; index++) {
        const struct dynamic_symbol *symbol = &tables->symbols.items[index];
        if (tables->symbols.count - index > 2 * LOOKAHEAD)
            __builtin_prefetch(&layout->slots->set_of_target[symbol[2 * LOOKAHEAD].target]);
        if (layout->slots->set_of_target[symbol->target] != 0)
            slots_of(layout, symbol->target)->dynamic_symbol = index;
        if (symbol->copy)
            symbol->copy->dynamic_symbol = index;
    }
}

static struct elf_symbol describe(const struct layout *layout, const struct dynamic_symbol *dynamic)
{
    if (dynamic->copy) {
        struct output_symbol symbol = {dynamic->copy->library->elf.symbols[dynamic->copy->index]};
        locate_symbol(layout, &symbol, &(struct target){.section = dynamic->copy->section},
                      section_at(layout, dynamic->copy->section)->address);
        return symbol.entry;
    }
    struct output_symbol symbol = describe_global(layout, dynamic->target);
    /* Others must see the same address for an indirect function as we do. */
    const struct target *target = &layout->targets[dynamic->target];
    if (target->traits & TARGET_IFUNC && LOAD(target->needs) & NEED_CANONICAL_PLT) {
        locate_symbol(layout, &symbol, &(struct target){.section = layout->roles[ROLE_PLT]}, target->value);
        symbol.entry.info = elf_symbol_info(elf_symbol_binding(&symbol.entry), STT_FUNC);
        symbol.entry.size = 0;
    }
    return symbol.entry;
}

/* The order of the hash table is as good as random, so what describes each symbol is fetched in two steps
 * ahead. */
ALWAYS_INLINE void prefetch_symbols(const struct layout *layout, const struct dynamic_symbol *next,
                                    const struct dynamic_symbol *end)
{
    if (end - next <= 2 * LOOKAHEAD)
        return;
    __builtin_prefetch(symbol_at(layout->link, next[2 * LOOKAHEAD].target));
    __builtin_prefetch(&layout->targets[next[2 * LOOKAHEAD].target]);
    __builtin_prefetch(symbol_entry(layout->link, symbol_at(layout->link, next[LOOKAHEAD].target)));
    __builtin_prefetch(section_at(layout, layout->targets[next[LOOKAHEAD].target].section));
}

static void write_symbols(struct worker *worker, const struct layout *layout,
                          const struct synthetic *synthetic, uint32_t part, uint8_t *bytes)
{
    (void)worker, (void)synthetic;
    struct elf_symbol *out = (struct elf_symbol *)bytes;
    for (const struct dynamic_symbol *symbol = part_start(layout->dynamic, part);
         symbol < part_start(layout->dynamic, part + 1); symbol++, out++) {
        prefetch_symbols(layout, symbol, part_start(layout->dynamic, part + 1));
        if (symbol == layout->dynamic->symbols.items)
            continue;
        *out = describe(layout, symbol);
        out->name = symbol->name_offset;
    }
}

/* The null symbol's name stands for the strings that come before the symbols' names. */
static void write_strings(struct worker *worker, const struct layout *layout,
                          const struct synthetic *synthetic, uint32_t part, uint8_t *out)
{
    (void)worker;
    for (const struct dynamic_symbol *symbol = part_start(layout->dynamic, part);
         symbol < part_start(layout->dynamic, part + 1); symbol++) {
        if (part_start(layout->dynamic, part + 1) - symbol > LOOKAHEAD)
            prefetch_range(symbol[LOOKAHEAD].name, symbol[LOOKAHEAD].length, 256);
        memcpy(out + (symbol->name_offset - synthetic->part_offsets[part]), symbol->name, symbol->length);
    }
}

static uint32_t filter_word_count(const struct dynamic_tables *tables)
{
    uint32_t count = 1;
    while ((uint64_t)count * 64 <
           (uint64_t)(tables->symbols.count - tables->first_hashed) * FILTER_BITS_PER_SYMBOL)
        count *= 2;
    return count;
}

/* A header, a Bloom filter, the first symbol of each bucket, and each symbol's hash, whose low bit marks the
 * last of its bucket. */
static void write_gnu_hash(struct worker *worker, const struct layout *layout,
                           const struct synthetic *synthetic, uint32_t part, uint8_t *out)
{
    (void)worker, (void)synthetic, (void)part;
    const struct dynamic_tables *tables = layout->dynamic;
    uint32_t words = filter_word_count(tables);
    memcpy(out, (uint32_t[]){tables->bucket_count, tables->first_hashed, words, FILTER_SHIFT},
           GNU_HASH_HEADER_SIZE);
    uint8_t *filter = out + GNU_HASH_HEADER_SIZE, *buckets = filter + (size_t)words * 8,
            *chains = buckets + (size_t)tables->bucket_count * 4;
    uint32_t later_bucket = UINT32_MAX;
    for (uint32_t index = tables->symbols.count; index-- > tables->first_hashed;) {
        uint32_t hash = tables->symbols.items[index].hash, bucket = hash % tables->bucket_count;
        uint8_t *word = filter + (size_t)(hash / 64 & (words - 1)) * 8;
        write64(word, read64(word) | (uint64_t)1 << hash % 64 | (uint64_t)1 << (hash >> FILTER_SHIFT) % 64);
        write32(buckets + (size_t)bucket * 4, index);
        write32(chains + (size_t)(index - tables->first_hashed) * 4, (hash & ~1U) | (bucket != later_bucket));
        later_bucket = bucket;
    }
}

/* As many buckets as symbols, then a chain link for each symbol. */
static void write_sysv_hash(struct worker *worker, const struct layout *layout,
                            const struct synthetic *synthetic, uint32_t part, uint8_t *out)
{
    (void)worker, (void)synthetic, (void)part;
    uint32_t count = layout->dynamic->symbols.count;
    write32(out, count);
    write32(out + 4, count);
    uint8_t *buckets = out + 8, *chains = buckets + (size_t)count * 4;
    for (uint32_t index = 1; index < count; index++) {
        const struct dynamic_symbol *symbol = &layout->dynamic->symbols.items[index];
        uint8_t *bucket = buckets + (size_t)(elf_sysv_hash(symbol->name, symbol->length) % count) * 4;
        write32(chains + (size_t)index * 4, read32(bucket));
        write32(bucket, index);
    }
}

static void add_symbols_and_strings(struct worker *worker, struct layout *layout)
{
    struct dynamic_tables *tables = layout->dynamic;
    tables->symbols.items[0].name = tables->strings.data;
    tables->symbols.items[0].length = (uint32_t)tables->strings.size - 1;
    uint32_t parts = part_count(tables);
    uint64_t *symbol_offsets = NEW_ARRAY(worker, uint64_t, parts + 1),
             *string_offsets = NEW_ARRAY(worker, uint64_t, parts + 1);
    uint64_t size = 0;
    for (uint32_t part = 0; part < parts; part++) {
        for (struct dynamic_symbol *symbol = part_start(tables, part); symbol < part_start(tables, part + 1);
             symbol++) {
            symbol->name_offset = (uint32_t)size;
            size += symbol->length + 1;
        }
        string_offsets[part + 1] = size;
        symbol_offsets[part + 1] =
            (uint64_t)(part_start(tables, part + 1) - tables->symbols.items) * sizeof(struct elf_symbol);
    }
    if (size > UINT32_MAX)
        fail(worker, LNK_ERROR_LIMIT, "the names of the dynamic symbols take more than 4 GiB");
    uint32_t strings = add_synthetic(worker, layout,
                                     (struct synthetic){".dynstr", SHT_STRTAB, SHF_ALLOC, 1, 0, write_strings,
                                                        NULL, parts, string_offsets},
                                     size);
    layout->roles[ROLE_DYNAMIC_STRINGS] = strings;
    layout->roles[ROLE_DYNAMIC_SYMBOLS] =
        add_synthetic(worker, layout,
                      (struct synthetic){".dynsym", SHT_DYNSYM, SHF_ALLOC, 8, sizeof(struct elf_symbol),
                                         write_symbols, NULL, parts, symbol_offsets, strings, 1},
                      symbol_offsets[parts]);
}

void add_dynamic_symbol_tables(struct worker *worker, struct layout *layout)
{
    const struct dynamic_tables *tables = layout->dynamic;
    add_symbols_and_strings(worker, layout);
    uint64_t count = tables->symbols.count;
    if (layout->settings->hash_style != HASH_GNU)
        layout->roles[ROLE_SYSV_HASH] = add_synthetic(
            worker, layout, (struct synthetic){".hash", SHT_HASH, SHF_ALLOC, 8, 4, write_sysv_hash},
            8 + count * 8);
    if (layout->settings->hash_style != HASH_SYSV)
        layout->roles[ROLE_GNU_HASH] = add_synthetic(
            worker, layout, (struct synthetic){".gnu.hash", SHT_GNU_HASH, SHF_ALLOC, 8, 0, write_gnu_hash},
            GNU_HASH_HEADER_SIZE + (uint64_t)filter_word_count(tables) * 8 +
                (tables->bucket_count + count - tables->first_hashed) * 4);
}
