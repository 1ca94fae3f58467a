/* Builds an ELF object piece by piece. */
#include "input/object_builder.h"

#include "base/diagnostic.h"

#include <inttypes.h>

/* Each section may have a second for its relocations, and all must have ordinary indices. */
enum {
    SECTION_LIMIT = 32000,
    ALIGNMENT_LIMIT = 1 << 30,
    TABLE_COUNT = 4 /* The null section, the stack note, the symbols and the strings. */
};

uint32_t build_section(struct worker *worker, struct object_builder *builder, struct built_section section)
{
    if (__builtin_popcountll(section.alignment) != 1 || section.alignment > ALIGNMENT_LIMIT)
        fail(worker, LNK_ERROR_MISUSE, "section %s: alignment %" PRIu64 " is not a power of two up to 2^30",
             section.name, section.alignment);
    if (section.type != SHT_NOBITS && section.size > 0 && !section.data)
        fail(worker, LNK_ERROR_MISUSE, "section %s has a size but no bytes", section.name);
    if (builder->sections.count == SECTION_LIMIT)
        fail(worker, LNK_ERROR_LIMIT, "a built object holds at most %d sections", SECTION_LIMIT);
    PUSH(worker, &builder->sections, section);
    return builder->sections.count;
}

/* Returns the section that holds a range. */
static struct built_section *check_range(struct worker *worker, const struct object_builder *builder,
                                         const char *what, uint32_t number, uint64_t offset, uint64_t size)
{
    if (number == 0 || number > builder->sections.count)
        fail(worker, LNK_ERROR_MISUSE, "%s: there is no section %u", what, number);
    struct built_section *section = &builder->sections.items[number - 1];
    if (offset > section->size || size > section->size - offset)
        fail(worker, LNK_ERROR_MISUSE,
             "%s: %" PRIu64 " bytes at offset %" PRIu64 " lie outside section %s, which has %" PRIu64, what,
             size, offset, section->name, section->size);
    return section;
}

uint32_t build_symbol(struct worker *worker, struct object_builder *builder, struct built_symbol symbol)
{
    bool is_local = symbol.binding == STB_LOCAL;
    if (!is_local && !symbol.name[0])
        fail(worker, LNK_ERROR_MISUSE, "only a local symbol can lack a name");
    if (symbol.section != BUILT_ABSOLUTE && (symbol.section || is_local)) {
        uint64_t flags =
            check_range(worker, builder, symbol.name, symbol.section, symbol.value, symbol.size)->flags;
        symbol.type = flags & SHF_TLS ? STT_TLS : flags & SHF_EXECINSTR ? STT_FUNC : symbol.type;
    }
    RESERVE(worker, &builder->symbols, 1);
    uint32_t number = builder->symbols.count + 1;
    if (!is_local)
        number = name_map_intern(worker, &builder->globals, symbol.name, strlen(symbol.name), number);
    struct built_symbol *known = &builder->symbols.items[number - 1];
    if (number > builder->symbols.count) {
        builder->symbols.count++;
        *known = symbol;
        return number;
    }
    if (known->section && symbol.section)
        fail(worker, LNK_ERROR_MISUSE, "%s is already defined in this object", symbol.name);
    /* One mention that hides a symbol hides it for good (gABI, "Symbol Visibility"). */
    uint8_t visibility = known->visibility != STV_DEFAULT ? known->visibility : symbol.visibility;
    if (symbol.section || (!known->section && symbol.binding != STB_WEAK))
        *known = symbol;
    known->visibility = visibility;
    return number;
}

void build_relocation(struct worker *worker, struct object_builder *builder, uint32_t section,
                      struct elf_relocation relocation, unsigned width)
{
    struct built_section *patched =
        check_range(worker, builder, "relocation", section, relocation.offset, width);
    if (patched->type == SHT_NOBITS)
        fail(worker, LNK_ERROR_MISUSE, "relocation: section %s is zero-filled", patched->name);
    if (relocation.symbol == 0 || relocation.symbol > builder->symbols.count)
        fail(worker, LNK_ERROR_MISUSE, "relocation: there is no symbol %u", relocation.symbol);
    PUSH(worker, &patched->relocations, relocation);
}

/* A built section's index is its number. The stack note, symbols, relocations and strings follow. */
struct encoder {
    struct worker *worker;
    const struct object_builder *builder;
    struct buffer strings;
    VECTOR(struct elf_section) headers;
    VECTOR(const void *) contents;
    uint64_t size;
    uint32_t *symbol_indices; /* By number. */
};

static uint32_t add_string(struct encoder *encoder, const char *prefix, const char *string)
{
    size_t offset = encoder->strings.size;
    if (offset > UINT32_MAX)
        fail(encoder->worker, LNK_ERROR_LIMIT, "a built object holds at most 4 GiB of names");
    buffer_append_string(encoder->worker, &encoder->strings, prefix);
    buffer_append(encoder->worker, &encoder->strings, string, strlen(string) + 1);
    return (uint32_t)offset;
}

static void add_section(struct encoder *encoder, struct elf_section header, const void *contents)
{
    header.offset = align_up(encoder->size, 16);
    encoder->size = header.offset + (contents ? header.size : 0);
    PUSH(encoder->worker, &encoder->headers, header);
    PUSH(encoder->worker, &encoder->contents, contents);
}

/* ELF wants the local symbols first. */
static void add_symbols(struct encoder *encoder)
{
    const struct object_builder *builder = encoder->builder;
    struct elf_symbol *entries = NEW_ARRAY(encoder->worker, struct elf_symbol, builder->symbols.count + 1);
    encoder->symbol_indices = NEW_ARRAY(encoder->worker, uint32_t, builder->symbols.count + 1);
    uint32_t first_global = builder->symbols.count - builder->globals.count + 1;
    uint32_t next_local = 1, next_global = first_global;
    FOR_EACH (symbol, &builder->symbols) {
        uint32_t index = symbol->binding == STB_LOCAL ? next_local++ : next_global++;
        encoder->symbol_indices[symbol - builder->symbols.items + 1] = index;
        entries[index] =
            (struct elf_symbol){add_string(encoder, "", symbol->name),
                                elf_symbol_info(symbol->binding, symbol->type),
                                symbol->visibility,
                                symbol->section == BUILT_ABSOLUTE ? SHN_ABS : (uint16_t)symbol->section,
                                symbol->value,
                                symbol->size};
    }
    add_section(encoder,
                (struct elf_section){add_string(encoder, "", ".symtab"), SHT_SYMTAB,
                                     .size = next_global * sizeof *entries, .info = first_global,
                                     .alignment = 8, .entry_size = sizeof *entries},
                entries);
}

static void add_relocations(struct encoder *encoder, uint32_t number, uint32_t symbols_index)
{
    const struct built_section *section = &encoder->builder->sections.items[number - 1];
    uint32_t count = section->relocations.count;
    if (count == 0)
        return;
    struct elf_relocation *entries = NEW_ARRAY(encoder->worker, struct elf_relocation, count);
    for (uint32_t index = 0; index < count; index++) {
        entries[index] = section->relocations.items[index];
        entries[index].symbol = encoder->symbol_indices[entries[index].symbol];
    }
    add_section(encoder,
                (struct elf_section){add_string(encoder, ".rela", section->name), SHT_RELA, SHF_INFO_LINK,
                                     .size = count * sizeof *entries, .link = symbols_index, .info = number,
                                     .alignment = 8, .entry_size = sizeof *entries},
                entries);
}

static void add_all_sections(struct encoder *encoder)
{
    const struct object_builder *builder = encoder->builder;
    RESERVE(encoder->worker, &encoder->headers, builder->sections.count * 2 + TABLE_COUNT);
    add_section(encoder, (struct elf_section){.name = add_string(encoder, "", "")}, NULL);
    encoder->size = sizeof(struct elf_header);
    FOR_EACH (section, &builder->sections)
        add_section(encoder,
                    (struct elf_section){add_string(encoder, "", section->name), section->type,
                                         section->flags, .size = section->size,
                                         .alignment = section->alignment},
                    section->type == SHT_NOBITS ? NULL : section->data);
    add_section(
        encoder,
        (struct elf_section){add_string(encoder, "", ".note.GNU-stack"), SHT_PROGBITS, .alignment = 1}, NULL);
    uint32_t symbols_index = encoder->headers.count;
    add_symbols(encoder);
    for (uint32_t number = 1; number <= builder->sections.count; number++)
        add_relocations(encoder, number, symbols_index);
    encoder->headers.items[symbols_index].link = encoder->headers.count;
    uint32_t name = add_string(encoder, "", ".strtab");
    add_section(encoder,
                (struct elf_section){name, SHT_STRTAB, .size = encoder->strings.size, .alignment = 1},
                encoder->strings.data);
}

struct bytes encode_object(struct worker *worker, const struct object_builder *builder)
{
    struct encoder encoder = {worker, builder};
    add_all_sections(&encoder);
    uint32_t count = encoder.headers.count;
    struct elf_header header = {
        .identity = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .type = ET_REL,
        .machine = builder->machine,
        .version = EV_CURRENT,
        .sections_offset = align_up(encoder.size, 8),
        .flags = builder->machine == EM_RISCV ? EF_RISCV_FLOAT_ABI_DOUBLE : 0,
        .header_size = sizeof header,
        .section_size = sizeof(struct elf_section),
        .section_count = (uint16_t)count,
        .names_index = (uint16_t)(count - 1),
    };
    size_t size = header.sections_offset + count * sizeof(struct elf_section);
    uint8_t *file = allocate(worker, size);
    memcpy(file, &header, sizeof header);
    memcpy(file + header.sections_offset, encoder.headers.items, size - header.sections_offset);
    for (uint32_t index = 0; index < count; index++)
        if (encoder.contents.items[index])
            memcpy(file + encoder.headers.items[index].offset, encoder.contents.items[index],
                   encoder.headers.items[index].size);
    return (struct bytes){file, size};
}
