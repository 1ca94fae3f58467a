/* Damage is never reported here: what cannot be read is left out, and the answer is "no line". */
#include "bfd/line_tables.h"

#include "base/endian.h"
#include "format/compression.h"

enum {
    DW_LNS_SET_FILE = 4,
    DW_LNS_FIXED_ADVANCE_PC = 9,
    DW_LNE_END_SEQUENCE = 1
};

struct object {
    struct worker *worker;
    struct elf_file elf;
    uint64_t *addresses;
};

/* The relocations that line tables use. RISC-V states each distance as a pair, since its code can shrink. */
static const struct line_relocation {
    uint16_t machine, type;
    uint8_t size;
    int8_t sign; /* Zero to store the value; else add or subtract it. */
} line_relocations[] = {
    {EM_X86_64, R_X86_64_64, 8},      {EM_X86_64, R_X86_64_32, 4},      {EM_AARCH64, R_AARCH64_ABS64, 8},
    {EM_AARCH64, R_AARCH64_ABS32, 4}, {EM_RISCV, R_RISCV_64, 8},        {EM_RISCV, R_RISCV_32, 4},
    {EM_RISCV, R_RISCV_ADD16, 2, 1},  {EM_RISCV, R_RISCV_SUB16, 2, -1}, {EM_RISCV, R_RISCV_ADD32, 4, 1},
    {EM_RISCV, R_RISCV_SUB32, 4, -1},
};

/* Code sections get successive addresses, from above zero; the others stay empty, so that a reference to
 * one of them is an offset within it. */
static void assign_addresses(struct object *object)
{
    const struct elf_file *elf = &object->elf;
    object->addresses = NEW_ARRAY(object->worker, uint64_t, (size_t)elf->section_count + 1);
    object->addresses[0] = 1;
    for (uint32_t i = 0; i < elf->section_count; i++) {
        bool is_code = elf->sections[i].flags & SHF_EXECINSTR;
        object->addresses[i + 1] =
            object->addresses[i] + (is_code ? elf_contents(elf, &elf->sections[i]).size : 0);
    }
}

/* Returns zero if there is none. */
static uint32_t find_section(const struct object *object, const char *name)
{
    for (uint32_t i = 1; i < object->elf.section_count; i++)
        if (strings_equal(expanded_name(elf_section_name(&object->elf, i)), name))
            return i;
    return 0;
}

/* Returns a copy that may be changed. */
static struct buffer load_section(const struct object *object, uint32_t index)
{
    struct buffer copy = {0};
    if (index == 0)
        return copy;
    const struct elf_section *section = &object->elf.sections[index];
    const char *name = elf_section_name(&object->elf, index), *problem = NULL;
    struct bytes contents = elf_contents(&object->elf, section);
    if (section->flags & SHF_COMPRESSED)
        problem = decompress_section(object->worker, &contents, &(uint64_t){0});
    else if (expanded_name(name) != name)
        problem = decompress_old_section(object->worker, &contents);
    if (!problem)
        buffer_append(object->worker, &copy, contents.data, contents.size);
    return copy;
}

static struct bytes find_relocations(const struct object *object, uint32_t index)
{
    for (uint32_t i = 1; i < object->elf.section_count; i++) {
        const struct elf_section *list = &object->elf.sections[i];
        struct bytes contents = elf_contents(&object->elf, list);
        if (list->info == index &&
            (list->type == SHT_RELA ||
             (list->type == ELF_SECTION_CREL && !decode_compact_relocations(object->worker, &contents))))
            return contents;
    }
    return (struct bytes){0};
}

static void apply_relocation(const struct object *object, struct buffer contents,
                             const struct elf_relocation *relocation, uint64_t value)
{
    for (size_t i = 0; i < COUNT_OF(line_relocations); i++) {
        struct line_relocation kind = line_relocations[i];
        if (kind.machine != object->elf.header->machine || kind.type != relocation->type ||
            relocation->offset > contents.size || kind.size > contents.size - relocation->offset)
            continue;
        char *place = contents.data + relocation->offset;
        if (kind.sign)
            value = read_number(place, kind.size) + (kind.sign > 0 ? value : -value);
        write_number(place, value, kind.size);
    }
}

static void relocate(const struct object *object, uint32_t index, struct buffer contents)
{
    const struct elf_file *elf = &object->elf;
    struct bytes list = find_relocations(object, index);
    for (size_t i = 0; i < list.size / sizeof(struct elf_relocation); i++) {
        const struct elf_relocation *relocation = (const struct elf_relocation *)list.data + i;
        if (relocation->symbol >= elf->symbol_count)
            continue;
        uint32_t section = elf_symbol_section(elf, relocation->symbol);
        uint64_t value = elf->symbols[relocation->symbol].value + (uint64_t)relocation->addend;
        if (section < elf->section_count && (elf->sections[section].flags & SHF_EXECINSTR))
            value += object->addresses[section];
        apply_relocation(object, contents, relocation, value);
    }
}

/* Returns the end of the sequence of rows that starts at `cursor`. */
static const uint8_t *skip_sequence(const uint8_t *cursor, const uint8_t *end, struct bytes operand_counts)
{
    while (cursor < end) {
        uint8_t opcode = *cursor++;
        if (opcode == 0) {
            uint64_t size = read_uleb128(&cursor, end);
            bool is_last = cursor < end && *cursor == DW_LNE_END_SEQUENCE;
            cursor += min_u64(size, (uint64_t)(end - cursor));
            if (is_last)
                break;
        } else if (opcode == DW_LNS_FIXED_ADVANCE_PC) {
            cursor += min_u64(2, (uint64_t)(end - cursor));
        } else if (opcode <= operand_counts.size) {
            for (unsigned i = 0; i < operand_counts.data[opcode - 1] && cursor < end; i++)
                read_uleb128(&cursor, end);
        }
    }
    return cursor;
}

/* Copies one line table, making each sequence name its first file. That is file 1 in every version of
 * DWARF, but libbfd 2.40 takes file 0 in version 5. */
static void copy_unit(struct worker *worker, struct buffer *lines, struct bytes unit, size_t word)
{
    size_t version_at = word == 8 ? 12 : 4;
    if (unit.size < version_at + word + 10)
        return;
    uint16_t version = read16(unit.data + version_at);
    size_t fields_at = version_at + (version >= 5 ? 4 : 2) + word;
    struct bytes header = slice_bytes(unit, fields_at, read_number(unit.data + fields_at - word, word));
    size_t counts_at = version >= 4 ? 6 : 5;
    if (header.size < counts_at)
        return;
    struct bytes operand_counts = slice_bytes(header, counts_at, (uint8_t)(header.data[counts_at - 1] - 1));

    size_t start = lines->size;
    const uint8_t *cursor = header.data + header.size, *end = unit.data + unit.size;
    buffer_append(worker, lines, unit.data, fields_at + header.size);
    while (cursor < end) {
        const uint8_t *next = skip_sequence(cursor, end, operand_counts);
        buffer_append(worker, lines, (const uint8_t[]){DW_LNS_SET_FILE, 1}, 2);
        buffer_append(worker, lines, cursor, (size_t)(next - cursor));
        cursor = next;
    }
    write_number(lines->data + start + version_at - word, lines->size - start - version_at, word);
}

/* libbfd reaches a line table through its compilation unit, so each gets one that says nothing else. */
static void describe_unit(struct worker *worker, struct buffer *units, uint64_t table_offset, size_t word)
{
    const struct {
        uint64_t value;
        size_t size;
    } fields[] = {
        {UINT32_MAX, word - 4}, /* The mark of 64-bit DWARF. */
        {4 + 2 * word, word},   /* Length. */
        {4, 2},                 /* Version. */
        {0, word},              /* Where the abbreviations are. */
        {8, 1},                 /* The size of an address. */
        {1, 1},                 /* The one abbreviation. */
        {table_offset, word},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_append(worker, units, &fields[i].value, fields[i].size);
}

static void copy_units(struct worker *worker, struct buffer *lines, struct buffer *units, struct bytes tables)
{
    while (tables.size >= 12) {
        bool is_wide = read32(tables.data) == UINT32_MAX;
        uint64_t size = is_wide ? read64(tables.data + 4) + 12 : (uint64_t)read32(tables.data) + 4;
        if (size < 12 || size > tables.size)
            return;
        size_t start = lines->size, word = is_wide ? 8 : 4;
        copy_unit(worker, lines, slice_bytes(tables, 0, size), word);
        if (lines->size > start)
            describe_unit(worker, units, start, word);
        tables = slice_bytes(tables, size, tables.size - size);
    }
}

static struct bytes assemble_file(const struct object *object, struct buffer lines, struct buffer units)
{
    /* Abbreviation 1: DW_TAG_compile_unit, no children, DW_AT_stmt_list as DW_FORM_sec_offset. */
    char abbreviations[] = {1, 0x11, 0, 0x10, 0x17, 0, 0, 0};
    struct buffer names = {0};
    const struct {
        const char *name;
        uint32_t type;
        struct buffer contents;
    } parts[] = {
        {"", SHT_NULL},
        {LINE_TABLES_CODE, SHT_NOBITS},
        {".debug_abbrev", SHT_PROGBITS, {abbreviations, sizeof abbreviations}},
        {".debug_info", SHT_PROGBITS, units},
        {".debug_line", SHT_PROGBITS, lines},
        {".debug_line_str", SHT_PROGBITS, load_section(object, find_section(object, ".debug_line_str"))},
        {".shstrtab", SHT_STRTAB},
    };
    enum {
        COUNT = COUNT_OF(parts)
    };
    struct worker *worker = object->worker;
    struct {
        Elf64_Ehdr header;
        Elf64_Shdr sections[COUNT];
    } head = {{.e_ident = ELFMAG "\2\1\1",
               .e_type = ET_EXEC,
               .e_version = EV_CURRENT,
               .e_shoff = sizeof(Elf64_Ehdr),
               .e_ehsize = sizeof(Elf64_Ehdr),
               .e_shentsize = sizeof(Elf64_Shdr),
               .e_shnum = COUNT,
               .e_shstrndx = COUNT - 1}};
    struct buffer file = {0};
    buffer_extend(worker, &file, sizeof head);
    buffer_extend(worker, &names, 1);
    for (size_t i = 1; i < COUNT; i++) {
        head.sections[i] =
            (Elf64_Shdr){.sh_name = (uint32_t)names.size, .sh_type = parts[i].type, .sh_offset = file.size};
        buffer_append(worker, &names, parts[i].name, strlen(parts[i].name) + 1);
        struct buffer contents = parts[i].type == SHT_STRTAB ? names : parts[i].contents;
        head.sections[i].sh_size = contents.size;
        buffer_append(worker, &file, contents.data, contents.size);
    }
    head.sections[1].sh_flags = SHF_ALLOC | SHF_EXECINSTR;
    head.sections[1].sh_size = object->addresses[object->elf.section_count];
    memcpy(file.data, &head, sizeof head);
    return (struct bytes){(const uint8_t *)file.data, file.size};
}

struct line_tables extract_line_tables(struct worker *worker, struct bytes bytes)
{
    struct object object = {.worker = worker};
    uint32_t index = open_elf(&object.elf, bytes) ? 0 : find_section(&object, ".debug_line");
    if (index == 0)
        return (struct line_tables){0};
    assign_addresses(&object);
    struct buffer tables = load_section(&object, index), lines = {0}, units = {0};
    relocate(&object, index, tables);
    copy_units(worker, &lines, &units, (struct bytes){(const uint8_t *)tables.data, tables.size});
    if (units.size == 0)
        return (struct line_tables){0};
    return (struct line_tables){assemble_file(&object, lines, units), object.addresses,
                                object.elf.section_count};
}
