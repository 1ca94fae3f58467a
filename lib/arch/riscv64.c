/* RISC-V: its relocations ("RISC-V ELF Specification"). Those that delete bytes are in riscv64_relax.c. */
#include "arch/riscv64.h"

#include "arch/list.h"
#include "reloc/loops.h"

enum encoding {
    /* The first three are rounded. */
    U_TYPE = ENCODING_SPECIAL,
    CALL_PAIR,
    TO_LUI,
    I_TYPE,
    S_TYPE,
    B_TYPE,
    J_TYPE,
    CB_TYPE,
    CJ_TYPE,
    ADDED,
    SUBTRACTED,
    SET_6,
    SUBTRACTED_6,
    MARKER,
    TO_NOP,
    /* From here on, the value depends on another relocation. */
    ULEB128,
    PAIRED_I,
    PAIRED_S,
    PAIRED_TO_LOAD,
};

#define FIELD(size, bits, encoding) size, bits, RANGE_SIGNED, encoding
#define HIGH_PART FIELD(4, 32, U_TYPE)

/* The two halves of a difference are each FROM_ANY, since the load address cancels out. */
#define RELOCATIONS(X)                                                      \
    X(0, NONE, BASE_NONE, FROM_ZERO, 0)                                     \
    X(1, 32, BASE_SYMBOL, FROM_ZERO, 4, 32, RANGE_EITHER)                   \
    X(2, 64, BASE_SYMBOL, FROM_ZERO, 8)                                     \
    X(8, TLS_DTPREL32, BASE_MODULE_OFFSET, FROM_ZERO, 4, 32, RANGE_EITHER)  \
    X(9, TLS_DTPREL64, BASE_MODULE_OFFSET, FROM_ZERO, 8)                    \
    X(16, BRANCH, BASE_CALL, FROM_PLACE, FIELD(4, 13, B_TYPE))              \
    X(17, JAL, BASE_CALL, FROM_PLACE, FIELD(4, 21, J_TYPE))                 \
    X(18, CALL, BASE_CALL, FROM_PLACE, FIELD(8, 32, CALL_PAIR))             \
    X(19, CALL_PLT, BASE_CALL, FROM_PLACE, FIELD(8, 32, CALL_PAIR))         \
    X(20, GOT_HI20, BASE_GOT, FROM_PLACE, HIGH_PART)                        \
    X(21, TLS_GOT_HI20, BASE_TLS_OFFSET_SLOT, FROM_PLACE, HIGH_PART)        \
    X(22, TLS_GD_HI20, BASE_TLS_PAIR, FROM_PLACE, HIGH_PART)                \
    X(23, PCREL_HI20, BASE_SYMBOL, FROM_PLACE, HIGH_PART)                   \
    X(24, PCREL_LO12_I, BASE_NONE, FROM_ZERO, FIELD(4, 0, PAIRED_I))        \
    X(25, PCREL_LO12_S, BASE_NONE, FROM_ZERO, FIELD(4, 0, PAIRED_S))        \
    X(26, HI20, BASE_SYMBOL, FROM_ZERO, HIGH_PART)                          \
    X(27, LO12_I, BASE_SYMBOL, FROM_ZERO, FIELD(4, 0, I_TYPE))              \
    X(28, LO12_S, BASE_SYMBOL, FROM_ZERO, FIELD(4, 0, S_TYPE))              \
    X(29, TPREL_HI20, BASE_THREAD_OFFSET, FROM_ZERO, HIGH_PART)             \
    X(30, TPREL_LO12_I, BASE_THREAD_OFFSET, FROM_ZERO, FIELD(4, 0, I_TYPE)) \
    X(31, TPREL_LO12_S, BASE_THREAD_OFFSET, FROM_ZERO, FIELD(4, 0, S_TYPE)) \
    X(32, TPREL_ADD, BASE_NONE, FROM_ZERO, FIELD(4, 0, MARKER))             \
    X(33, ADD8, BASE_SYMBOL, FROM_ANY, FIELD(1, 0, ADDED))                  \
    X(34, ADD16, BASE_SYMBOL, FROM_ANY, FIELD(2, 0, ADDED))                 \
    X(35, ADD32, BASE_SYMBOL, FROM_ANY, FIELD(4, 0, ADDED))                 \
    X(36, ADD64, BASE_SYMBOL, FROM_ANY, FIELD(8, 0, ADDED))                 \
    X(37, SUB8, BASE_SYMBOL, FROM_ANY, FIELD(1, 0, SUBTRACTED))             \
    X(38, SUB16, BASE_SYMBOL, FROM_ANY, FIELD(2, 0, SUBTRACTED))            \
    X(39, SUB32, BASE_SYMBOL, FROM_ANY, FIELD(4, 0, SUBTRACTED))            \
    X(40, SUB64, BASE_SYMBOL, FROM_ANY, FIELD(8, 0, SUBTRACTED))            \
    X(41, GOT32_PCREL, BASE_GOT, FROM_PLACE, 4, 32)                         \
    X(43, ALIGN, BASE_NONE, FROM_ZERO, 0)                                   \
    X(44, RVC_BRANCH, BASE_CALL, FROM_PLACE, FIELD(2, 9, CB_TYPE))          \
    X(45, RVC_JUMP, BASE_CALL, FROM_PLACE, FIELD(2, 12, CJ_TYPE))           \
    X(51, RELAX, BASE_NONE, FROM_ZERO, 0)                                   \
    X(52, SUB6, BASE_SYMBOL, FROM_ANY, FIELD(1, 0, SUBTRACTED_6))           \
    X(53, SET6, BASE_SYMBOL, FROM_ANY, FIELD(1, 0, SET_6))                  \
    X(54, SET8, BASE_SYMBOL, FROM_ANY, 1)                                   \
    X(55, SET16, BASE_SYMBOL, FROM_ANY, 2)                                  \
    X(56, SET32, BASE_SYMBOL, FROM_ANY, 4)                                  \
    X(57, 32_PCREL, BASE_SYMBOL, FROM_PLACE, 4, 32)                         \
    X(59, PLT32, BASE_CALL, FROM_PLACE, 4, 32)                              \
    X(60, SET_ULEB128, BASE_SYMBOL, FROM_ANY, FIELD(1, 0, ULEB128))         \
    X(61, SUB_ULEB128, BASE_SYMBOL, FROM_ANY, FIELD(1, 0, MARKER))          \
    X(62, TLSDESC_HI20, BASE_TLS_DESCRIPTOR, FROM_PLACE, HIGH_PART)         \
    X(63, TLSDESC_LOAD_LO12, BASE_NONE, FROM_ZERO, FIELD(4, 0, PAIRED_I))   \
    X(64, TLSDESC_ADD_LO12, BASE_NONE, FROM_ZERO, FIELD(4, 0, PAIRED_I))    \
    X(65, TLSDESC_CALL, BASE_NONE, FROM_ZERO, FIELD(4, 0, MARKER))

#define AS_FORM(number, name, ...) [number] = {__VA_ARGS__},
#define AS_NAME(number, name, ...) [number] = "R_RISCV_" #name,

static const struct form FORMS[] = {RELOCATIONS(AS_FORM)};
static const char *const NAMES[] = {RELOCATIONS(AS_NAME)};

static const struct form *form_of(uint32_t type)
{
    static const struct form UNKNOWN = {BASE_UNKNOWN};
    return type < COUNT_OF(FORMS) ? &FORMS[type] : &UNKNOWN;
}

const struct elf_relocation *riscv64_find_high_part(const struct layout *layout,
                                                    const struct section *section,
                                                    const struct elf_relocation *low)
{
    const struct elf_file *elf = &section_file(layout, section)->elf;
    if (low->symbol >= elf->symbol_count || elf_symbol_section(elf, low->symbol) != section->index)
        return NULL;
    const struct elf_symbol *label = &elf->symbols[low->symbol];
    uint64_t offset = label->value + (elf_symbol_type(label) == STT_SECTION ? (uint64_t)low->addend : 0);
    /* It is nearly always a few relocations back, so the search starts there and widens. */
    const struct elf_relocation *all = section->relocations;
    size_t first = (size_t)(low - all), end = low->offset >= offset ? first : section->relocation_count;
    for (size_t step = 2; first > 0 && all[first].offset >= offset; step *= 2)
        first -= min_u64(first, step);
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (all[middle].offset < offset)
            first = middle + 1;
        else
            end = middle;
    }
    for (end = min_u64(first + 4, section->relocation_count); first < end && all[first].offset == offset;
         first++) {
        const struct form *form = form_of(all[first].type);
        if (form->encoding == U_TYPE && form->origin == FROM_PLACE && all[first].symbol < elf->symbol_count)
            return &all[first];
    }
    return NULL;
}

static struct site site_of(const struct site *site, const struct elf_relocation *relocation)
{
    struct site other = *site;
    other.relocation = relocation;
    other.target_id = target_id(site->placed, relocation->symbol);
    other.target = &site->layout->targets[other.target_id];
    return other;
}

/* A program needs no descriptors. The high part goes to the variable's offset, or to its GOT slot if it is
 * imported; the instruction that pointed a0 at the descriptor finishes that; and the call goes. */
static const struct form *relax_descriptor(const struct site *site, const struct form *form)
{
    static const struct form OFFSET = {BASE_THREAD_OFFSET, FROM_ZERO, FIELD(4, 32, TO_LUI)};
    static const struct form LOAD = {BASE_NONE, FROM_ZERO, FIELD(4, 0, PAIRED_TO_LOAD)};
    static const struct form NOTHING = {BASE_NONE, FROM_ZERO, FIELD(4, 0, TO_NOP)};
    if (site->relocation->type == RISCV_TLSDESC_HI20)
        return site->target->traits & TARGET_IMPORTED ? &FORMS[R_RISCV_TLS_GOT_HI20] : &OFFSET;
    if (site->relocation->type != RISCV_TLSDESC_ADD_LO12)
        return &NOTHING;
    const struct elf_relocation *high = riscv64_find_high_part(site->layout, site->section, site->relocation);
    return high && site_of(site, high).target->traits & TARGET_IMPORTED ? &LOAD : form;
}

ALWAYS_INLINE const struct form *relax(const struct site *site, const struct form *form)
{
    static const struct form ABSOLUTE = {BASE_SYMBOL, FROM_ZERO, FIELD(4, 32, TO_LUI)};
    static const struct form ZERO = {BASE_NONE, FROM_ZERO, FIELD(4, 32, TO_LUI)};
    uint32_t type = site->relocation->type;
    uint16_t traits = site->target->traits;
    if (UNLIKELY(type >= RISCV_TLSDESC_HI20 && type <= RISCV_TLSDESC_CALL))
        return site_is_in_program(site) ? relax_descriptor(site, form) : form;
    /* An undefined weak symbol is zero, which is out of reach of code that moves or lies high. */
    if (type != R_RISCV_PCREL_HI20 || !(traits & TARGET_UNDEFINED))
        return form;
    return traits & TARGET_ABSOLUTE ? &ABSOLUTE : site_is_in_program(site) ? &ZERO : form;
}

static uint64_t value_of_high_part(struct worker *worker, const struct site *site)
{
    const struct elf_relocation *relocation =
        riscv64_find_high_part(site->layout, site->section, site->relocation);
    if (!relocation) {
        report_fault(worker, site, FAULT_UNPAIRED);
        return 0;
    }
    struct site high = site_of(site, relocation);
    int64_t addend = site->relocation->addend;
    bool names_section =
        elf_symbol_type(&site->placed->file->elf.symbols[site->relocation->symbol]) == STT_SECTION;
    uint64_t place = referenced_address(site->layout, site->target, names_section ? addend : 0);
    return compute_value(&high, relax(&high, form_of(relocation->type)), place) +
           (names_section ? 0 : (uint64_t)addend);
}

/* The number keeps the length that the assembler gave it. Zero if it has no end, or lies where bytes move. */
static unsigned uleb128_length(const struct site *site)
{
    const uint8_t *number = site->section->data + site->relocation->offset;
    for (unsigned length = 1; length <= 10 && site_has_room(site, 0, length); length++)
        if (number[length - 1] < 0x80)
            return site->section->is_edited ? 0 : length;
    return 0;
}

static uint64_t uleb128_difference(struct worker *worker, const struct site *site, uint64_t value)
{
    const struct elf_relocation *next = site->relocation + 1;
    if (next == site->end || next->type != RISCV_SUB_ULEB128 || next->offset != site->relocation->offset ||
        next->symbol >= site->placed->symbol_count) {
        report_fault(worker, site, FAULT_UNPAIRED);
        return 0;
    }
    value -= referenced_address(site->layout, site_of(site, next).target, next->addend);
    unsigned length = uleb128_length(site);
    struct form form = {.bits = (uint8_t)(length < 9 ? length * 7 : 0), .range = RANGE_UNSIGNED};
    if (length == 0)
        report_fault(worker, site, FAULT_OUTSIDE_SECTION);
    else if (!value_fits(&form, value))
        report_out_of_range(worker, site, &form, value);
    return value;
}

ALWAYS_INLINE uint64_t adapt(struct worker *worker, const struct site *site, const struct form **form,
                             uint64_t place, uint64_t value)
{
    (void)place;
    unsigned encoding = (*form)->encoding;
    if (encoding < ULEB128)
        return encoding >= U_TYPE && encoding <= TO_LUI ? value + RISCV_ROUNDING : value;
    return encoding == ULEB128 ? uleb128_difference(worker, site, value) : value_of_high_part(worker, site);
}

ALWAYS_INLINE void add_to_field(uint8_t *field, unsigned size, uint64_t value)
{
    if (size == 2)
        write16(field, read16(field) + value);
    else if (size == 4)
        write32(field, read32(field) + value);
    else if (size == 8)
        write64(field, read64(field) + value);
    else
        *field = (uint8_t)(*field + value);
}

static void write_uleb128(uint8_t *field, unsigned length, uint64_t value)
{
    for (; length > 0; length--, value >>= 7)
        *field++ = (uint8_t)((value & 0x7f) | (length > 1 ? 0x80 : 0));
}

ALWAYS_INLINE bool encode(const struct site *site, const struct form *form, uint8_t *field, uint64_t value)
{
    enum {
        LUI = 0x37,
        LOAD_DOUBLEWORD = 0x3003
    };
    switch ((enum encoding)form->encoding) {
    case CALL_PAIR:
        write32(field + 4, as_i_type(read32(field + 4), value - RISCV_ROUNDING));
        /* Fall through. */
    case U_TYPE:
        write32(field, as_u_type(read32(field), value));
        break;
    case TO_LUI:
        write32(field, as_u_type((read32(field) & ~0x7fu) | LUI, value));
        break;
    case I_TYPE:
    case PAIRED_I:
        write32(field, as_i_type(read32(field), value));
        break;
    case S_TYPE:
    case PAIRED_S:
        write32(field, as_s_type(read32(field), value));
        break;
    case PAIRED_TO_LOAD:
        write32(field, as_i_type((read32(field) & ~0x707fu) | LOAD_DOUBLEWORD, value));
        break;
    case B_TYPE:
        write32(field, as_b_type(read32(field), value));
        return value % 2 == 0;
    case J_TYPE:
        write32(field, as_j_type(read32(field), value));
        return value % 2 == 0;
    case CB_TYPE:
        write16(field, as_cb_type(read16(field), value));
        return value % 2 == 0;
    case CJ_TYPE:
        write16(field, as_cj_type(read16(field), value));
        return value % 2 == 0;
    case ADDED:
    case SUBTRACTED:
        add_to_field(field, form->size, form->encoding == ADDED ? value : -value);
        break;
    case SET_6:
    case SUBTRACTED_6:
        *field = (uint8_t)((*field & 0xc0) | ((form->encoding == SET_6 ? value : *field - value) & 0x3f));
        break;
    case ULEB128:
        write_uleb128(field, uleb128_length(site), value);
        break;
    case TO_NOP:
        write32(field, RISCV_NOP);
        break;
    case MARKER:
        break;
    }
    return true;
}

static const struct machine MACHINE = {form_of, relax, adapt, encode};

DEFINE_LOOPS(MACHINE)

static const char *relocation_name(uint32_t type)
{
    return type < COUNT_OF(NAMES) ? NAMES[type] : NULL;
}

static bool only_jumps(const struct section *section, const struct elf_relocation *relocation)
{
    (void)section;
    const struct form *form = form_of(relocation->type);
    /* A low part names only the label of its high part, whose relocation is the one that takes an address. */
    return (form->base == BASE_CALL && form->encoding != ENCODING_DATA) || form->base == BASE_NONE;
}

const struct arch RISCV64 = {
    .machine = EM_RISCV,
    .format_name = "elf64-littleriscv",
    .multiarch = "riscv64-linux-gnu",
    .interpreter = "/lib/ld-linux-riscv64-lp64d.so.1",
    .image_base = 0x10000,
    .max_page_size = 4096,
    .common_page_size = 4096,
    .dynamic = {R_RISCV_64, R_RISCV_RELATIVE, R_RISCV_IRELATIVE, R_RISCV_64, R_RISCV_JUMP_SLOT, R_RISCV_COPY,
                R_RISCV_TLS_DTPMOD64, R_RISCV_TLS_DTPREL64, R_RISCV_TLS_TPREL64, RISCV_TLSDESC},
    .variant_call_tag = DT_RISCV_VARIANT_CC,
    .sorts_code_relocations = true,
    .tls_module_bias = 0x800,
    .got_reserved = 1,
    .plt_got_reserved = 2,
    .groups_relocations = true,
    .absolute_32 = R_RISCV_32,
    .plt_shape = riscv64_plt_shape,
    .write_plt_header = riscv64_write_plt_header,
    .write_plt_entry = riscv64_write_plt_entry,
    .start_stub_size = RISCV64_START_STUB_SIZE,
    .write_start_stub = riscv64_write_start_stub,
    .scan = scan,
    .apply = apply,
    .relocation_name = relocation_name,
    .only_jumps = only_jumps,
    .relocation_size = relocation_size,
    .prepare = riscv64_prepare,
    .adjust = riscv64_relax,
    .edited_offset = riscv64_edited_offset,
    .write_edited = riscv64_write_edited,
};
