/* AArch64: its relocations, and the instruction sequences that a linker may replace ("ELF for the Arm 64-bit
 * Architecture", and its System V supplement). */
#include "arch/aarch64.h"

#include "arch/list.h"
#include "reloc/loops.h"

/* Where an instruction keeps the value. The members of a family are in order of their shift. */
enum encoding {
    LOW_12 = ENCODING_SPECIAL, /* Of an addition, or of an access to a byte; */
    LOW_12_BY_2,               /* larger accesses scale it. */
    LOW_12_BY_4,
    LOW_12_BY_8,
    LOW_12_BY_16,
    LOW_15_BY_8,
    HIGH_12,
    ADR,
    PAGE,
    WORDS_14,
    WORDS_19,
    WORDS_26,
    MOVE_0, /* Sixteen bits, for the instruction that is there. */
    MOVE_1,
    MOVE_2,
    MOVE_3,
    SIGNED_0, /* Likewise, but the sign chooses between MOVZ and MOVN. */
    SIGNED_1,
    SIGNED_2,
    SIGNED_3,
    MARKER,
    /* These replace instructions. */
    TO_NOP,
    TO_CONSTANT,
    TO_MOVE_HIGH,
    TO_MOVE_LOW,
    TO_LOAD,
    TO_LITERAL_LOAD,
    TO_INDEXED_LOAD,
    TO_COPY_OF_INDEX,
    TO_ADD,
    PAIR_TO_ADR,
};

#define SIGNED(bits, encoding) 4, bits, RANGE_SIGNED, encoding
#define UNSIGNED(bits, encoding) 4, bits, RANGE_UNSIGNED, encoding
#define UNCHECKED(encoding) 4, 0, RANGE_SIGNED, encoding

/* The offsets of thread-locals have the same relocations, whatever they are counted from. */
#define TLS_OFFSETS(X, first, wide, MODEL, KIND, base)                              \
    X(first, MODEL##_MOVW_##KIND##_G2, base, FROM_ZERO, SIGNED(49, SIGNED_2))       \
    X(first + 1, MODEL##_MOVW_##KIND##_G1, base, FROM_ZERO, SIGNED(33, SIGNED_1))   \
    X(first + 2, MODEL##_MOVW_##KIND##_G1_NC, base, FROM_ZERO, UNCHECKED(MOVE_1))   \
    X(first + 3, MODEL##_MOVW_##KIND##_G0, base, FROM_ZERO, SIGNED(17, SIGNED_0))   \
    X(first + 4, MODEL##_MOVW_##KIND##_G0_NC, base, FROM_ZERO, UNCHECKED(MOVE_0))   \
    X(first + 5, MODEL##_ADD_##KIND##_HI12, base, FROM_ZERO, UNSIGNED(24, HIGH_12)) \
    TLS_LOW_PARTS(X, first + 6, MODEL##_ADD_##KIND, base, LOW_12)                   \
    TLS_LOW_PARTS(X, first + 8, MODEL##_LDST8_##KIND, base, LOW_12)                 \
    TLS_LOW_PARTS(X, first + 10, MODEL##_LDST16_##KIND, base, LOW_12_BY_2)          \
    TLS_LOW_PARTS(X, first + 12, MODEL##_LDST32_##KIND, base, LOW_12_BY_4)          \
    TLS_LOW_PARTS(X, first + 14, MODEL##_LDST64_##KIND, base, LOW_12_BY_8)          \
    TLS_LOW_PARTS(X, wide, MODEL##_LDST128_##KIND, base, LOW_12_BY_16)

#define TLS_LOW_PARTS(X, number, NAME, base, encoding)              \
    X(number, NAME##_LO12, base, FROM_ZERO, UNSIGNED(12, encoding)) \
    X(number + 1, NAME##_LO12_NC, base, FROM_ZERO, UNCHECKED(encoding))

#define RELOCATIONS(X)                                                                          \
    X(256, NONE, BASE_NONE, FROM_ZERO, 0)                                                       \
    X(257, ABS64, BASE_SYMBOL, FROM_ZERO, 8)                                                    \
    X(258, ABS32, BASE_SYMBOL, FROM_ZERO, 4, 32, RANGE_EITHER)                                  \
    X(259, ABS16, BASE_SYMBOL, FROM_ZERO, 2, 16, RANGE_EITHER)                                  \
    X(260, PREL64, BASE_SYMBOL, FROM_PLACE, 8)                                                  \
    X(261, PREL32, BASE_SYMBOL, FROM_PLACE, 4, 32, RANGE_EITHER)                                \
    X(262, PREL16, BASE_SYMBOL, FROM_PLACE, 2, 16, RANGE_EITHER)                                \
    X(263, MOVW_UABS_G0, BASE_SYMBOL, FROM_ZERO, UNSIGNED(16, MOVE_0))                          \
    X(264, MOVW_UABS_G0_NC, BASE_SYMBOL, FROM_ZERO, UNCHECKED(MOVE_0))                          \
    X(265, MOVW_UABS_G1, BASE_SYMBOL, FROM_ZERO, UNSIGNED(32, MOVE_1))                          \
    X(266, MOVW_UABS_G1_NC, BASE_SYMBOL, FROM_ZERO, UNCHECKED(MOVE_1))                          \
    X(267, MOVW_UABS_G2, BASE_SYMBOL, FROM_ZERO, UNSIGNED(48, MOVE_2))                          \
    X(268, MOVW_UABS_G2_NC, BASE_SYMBOL, FROM_ZERO, UNCHECKED(MOVE_2))                          \
    X(269, MOVW_UABS_G3, BASE_SYMBOL, FROM_ZERO, UNCHECKED(MOVE_3))                             \
    X(270, MOVW_SABS_G0, BASE_SYMBOL, FROM_ZERO, SIGNED(17, SIGNED_0))                          \
    X(271, MOVW_SABS_G1, BASE_SYMBOL, FROM_ZERO, SIGNED(33, SIGNED_1))                          \
    X(272, MOVW_SABS_G2, BASE_SYMBOL, FROM_ZERO, SIGNED(49, SIGNED_2))                          \
    X(273, LD_PREL_LO19, BASE_SYMBOL, FROM_PLACE, SIGNED(21, WORDS_19))                         \
    X(274, ADR_PREL_LO21, BASE_SYMBOL, FROM_PLACE, SIGNED(21, ADR))                             \
    X(275, ADR_PREL_PG_HI21, BASE_SYMBOL, FROM_PAGE, SIGNED(33, PAGE))                          \
    X(276, ADR_PREL_PG_HI21_NC, BASE_SYMBOL, FROM_PAGE, UNCHECKED(PAGE))                        \
    X(277, ADD_ABS_LO12_NC, BASE_SYMBOL, FROM_ANY, UNCHECKED(LOW_12))                           \
    X(278, LDST8_ABS_LO12_NC, BASE_SYMBOL, FROM_ANY, UNCHECKED(LOW_12))                         \
    X(279, TSTBR14, BASE_CALL, FROM_PLACE, SIGNED(16, WORDS_14))                                \
    X(280, CONDBR19, BASE_CALL, FROM_PLACE, SIGNED(21, WORDS_19))                               \
    X(282, JUMP26, BASE_CALL, FROM_PLACE, SIGNED(28, WORDS_26))                                 \
    X(283, CALL26, BASE_CALL, FROM_PLACE, SIGNED(28, WORDS_26))                                 \
    X(284, LDST16_ABS_LO12_NC, BASE_SYMBOL, FROM_ANY, UNCHECKED(LOW_12_BY_2))                   \
    X(285, LDST32_ABS_LO12_NC, BASE_SYMBOL, FROM_ANY, UNCHECKED(LOW_12_BY_4))                   \
    X(286, LDST64_ABS_LO12_NC, BASE_SYMBOL, FROM_ANY, UNCHECKED(LOW_12_BY_8))                   \
    X(287, MOVW_PREL_G0, BASE_SYMBOL, FROM_PLACE, SIGNED(17, SIGNED_0))                         \
    X(288, MOVW_PREL_G0_NC, BASE_SYMBOL, FROM_PLACE, UNCHECKED(MOVE_0))                         \
    X(289, MOVW_PREL_G1, BASE_SYMBOL, FROM_PLACE, SIGNED(33, SIGNED_1))                         \
    X(290, MOVW_PREL_G1_NC, BASE_SYMBOL, FROM_PLACE, UNCHECKED(MOVE_1))                         \
    X(291, MOVW_PREL_G2, BASE_SYMBOL, FROM_PLACE, SIGNED(49, SIGNED_2))                         \
    X(292, MOVW_PREL_G2_NC, BASE_SYMBOL, FROM_PLACE, UNCHECKED(MOVE_2))                         \
    X(293, MOVW_PREL_G3, BASE_SYMBOL, FROM_PLACE, UNCHECKED(SIGNED_3))                          \
    X(299, LDST128_ABS_LO12_NC, BASE_SYMBOL, FROM_ANY, UNCHECKED(LOW_12_BY_16))                 \
    X(300, MOVW_GOTOFF_G0, BASE_GOT, FROM_GOT, SIGNED(17, SIGNED_0))                            \
    X(301, MOVW_GOTOFF_G0_NC, BASE_GOT, FROM_GOT, UNCHECKED(MOVE_0))                            \
    X(302, MOVW_GOTOFF_G1, BASE_GOT, FROM_GOT, SIGNED(33, SIGNED_1))                            \
    X(303, MOVW_GOTOFF_G1_NC, BASE_GOT, FROM_GOT, UNCHECKED(MOVE_1))                            \
    X(304, MOVW_GOTOFF_G2, BASE_GOT, FROM_GOT, SIGNED(49, SIGNED_2))                            \
    X(305, MOVW_GOTOFF_G2_NC, BASE_GOT, FROM_GOT, UNCHECKED(MOVE_2))                            \
    X(306, MOVW_GOTOFF_G3, BASE_GOT, FROM_GOT, UNCHECKED(SIGNED_3))                             \
    X(307, GOTREL64, BASE_SYMBOL, FROM_GOT, 8)                                                  \
    X(308, GOTREL32, BASE_SYMBOL, FROM_GOT, 4, 32)                                              \
    X(309, GOT_LD_PREL19, BASE_GOT, FROM_PLACE, SIGNED(21, WORDS_19))                           \
    X(310, LD64_GOTOFF_LO15, BASE_GOT, FROM_GOT, UNSIGNED(15, LOW_15_BY_8))                     \
    X(311, ADR_GOT_PAGE, BASE_GOT, FROM_PAGE, SIGNED(33, PAGE))                                 \
    X(312, LD64_GOT_LO12_NC, BASE_GOT, FROM_ANY, UNCHECKED(LOW_12_BY_8))                        \
    X(313, LD64_GOTPAGE_LO15, BASE_GOT, FROM_GOT_PAGE, UNSIGNED(15, LOW_15_BY_8))               \
    X(314, PLT32, BASE_CALL, FROM_PLACE, 4, 32)                                                 \
    X(315, GOTPCREL32, BASE_GOT, FROM_PLACE, 4, 32)                                             \
    X(512, TLSGD_ADR_PREL21, BASE_TLS_PAIR, FROM_PLACE, SIGNED(21, ADR))                        \
    X(513, TLSGD_ADR_PAGE21, BASE_TLS_PAIR, FROM_PAGE, SIGNED(33, PAGE))                        \
    X(514, TLSGD_ADD_LO12_NC, BASE_TLS_PAIR, FROM_ANY, UNCHECKED(LOW_12))                       \
    X(515, TLSGD_MOVW_G1, BASE_TLS_PAIR, FROM_GOT, SIGNED(33, SIGNED_1))                        \
    X(516, TLSGD_MOVW_G0_NC, BASE_TLS_PAIR, FROM_GOT, UNCHECKED(MOVE_0))                        \
    X(517, TLSLD_ADR_PREL21, BASE_TLS_MODULE, FROM_PLACE, SIGNED(21, ADR))                      \
    X(518, TLSLD_ADR_PAGE21, BASE_TLS_MODULE, FROM_PAGE, SIGNED(33, PAGE))                      \
    X(519, TLSLD_ADD_LO12_NC, BASE_TLS_MODULE, FROM_ANY, UNCHECKED(LOW_12))                     \
    X(520, TLSLD_MOVW_G1, BASE_TLS_MODULE, FROM_GOT, SIGNED(33, SIGNED_1))                      \
    X(521, TLSLD_MOVW_G0_NC, BASE_TLS_MODULE, FROM_GOT, UNCHECKED(MOVE_0))                      \
    X(522, TLSLD_LD_PREL19, BASE_TLS_MODULE, FROM_PLACE, SIGNED(21, WORDS_19))                  \
    TLS_OFFSETS(X, 523, 572, TLSLD, DTPREL, BASE_MODULE_OFFSET)                                 \
    X(539, TLSIE_MOVW_GOTTPREL_G1, BASE_TLS_OFFSET_SLOT, FROM_GOT, SIGNED(33, SIGNED_1))        \
    X(540, TLSIE_MOVW_GOTTPREL_G0_NC, BASE_TLS_OFFSET_SLOT, FROM_GOT, UNCHECKED(MOVE_0))        \
    X(541, TLSIE_ADR_GOTTPREL_PAGE21, BASE_TLS_OFFSET_SLOT, FROM_PAGE, SIGNED(33, PAGE))        \
    X(542, TLSIE_LD64_GOTTPREL_LO12_NC, BASE_TLS_OFFSET_SLOT, FROM_ANY, UNCHECKED(LOW_12_BY_8)) \
    X(543, TLSIE_LD_GOTTPREL_PREL19, BASE_TLS_OFFSET_SLOT, FROM_PLACE, SIGNED(21, WORDS_19))    \
    TLS_OFFSETS(X, 544, 570, TLSLE, TPREL, BASE_THREAD_OFFSET)                                  \
    X(560, TLSDESC_LD_PREL19, BASE_TLS_DESCRIPTOR, FROM_PLACE, SIGNED(21, WORDS_19))            \
    X(561, TLSDESC_ADR_PREL21, BASE_TLS_DESCRIPTOR, FROM_PLACE, SIGNED(21, ADR))                \
    X(562, TLSDESC_ADR_PAGE21, BASE_TLS_DESCRIPTOR, FROM_PAGE, SIGNED(33, PAGE))                \
    X(563, TLSDESC_LD64_LO12, BASE_TLS_DESCRIPTOR, FROM_ANY, UNCHECKED(LOW_12_BY_8))            \
    X(564, TLSDESC_ADD_LO12, BASE_TLS_DESCRIPTOR, FROM_ANY, UNCHECKED(LOW_12))                  \
    X(565, TLSDESC_OFF_G1, BASE_TLS_DESCRIPTOR, FROM_GOT, SIGNED(33, SIGNED_1))                 \
    X(566, TLSDESC_OFF_G0_NC, BASE_TLS_DESCRIPTOR, FROM_GOT, UNCHECKED(MOVE_0))                 \
    X(567, TLSDESC_LDR, BASE_NONE, FROM_ZERO, UNCHECKED(MARKER))                                \
    X(568, TLSDESC_ADD, BASE_NONE, FROM_ZERO, UNCHECKED(MARKER))                                \
    X(569, TLSDESC_CALL, BASE_NONE, FROM_ZERO, UNCHECKED(MARKER))

enum {
    FIRST_TYPE = 256 /* Which, like zero, means no relocation. */
};

#define AS_FORM(number, name, ...) [(number) - FIRST_TYPE] = {__VA_ARGS__},
#define AS_NAME(number, name, ...) [(number) - FIRST_TYPE] = "R_AARCH64_" #name,

static const struct form FORMS[] = {RELOCATIONS(AS_FORM)};
static const char *const NAMES[] = {RELOCATIONS(AS_NAME)};

#define NOTHING {BASE_NONE, FROM_ZERO, UNCHECKED(TO_NOP)}
#define AT(type) [R_AARCH64_TLSDESC_##type - R_AARCH64_TLSDESC_LD_PREL19]

/* In a program, each instruction of a call through a descriptor has a replacement that does not depend on
 * the others, wherever the compiler put them. Together they leave the same offset in x0: as a constant if
 * the program defines the variable, else from the GOT. */
static const struct form WITHOUT_DESCRIPTOR[][2] = {
    AT(LD_PREL19) = {{BASE_THREAD_OFFSET, FROM_ZERO, UNSIGNED(32, TO_MOVE_HIGH)},
                     {BASE_TLS_OFFSET_SLOT, FROM_PLACE, SIGNED(21, TO_LITERAL_LOAD)}},
    AT(ADR_PREL21) = {{BASE_THREAD_OFFSET, FROM_ZERO, UNCHECKED(TO_MOVE_LOW)}, NOTHING},
    AT(ADR_PAGE21) = {{BASE_THREAD_OFFSET, FROM_ZERO, UNSIGNED(32, TO_MOVE_HIGH)},
                      {BASE_TLS_OFFSET_SLOT, FROM_PAGE, SIGNED(33, PAGE)}},
    AT(LD64_LO12) = {{BASE_THREAD_OFFSET, FROM_ZERO, UNCHECKED(TO_MOVE_LOW)},
                     {BASE_TLS_OFFSET_SLOT, FROM_ANY, UNCHECKED(TO_LOAD)}},
    AT(ADD_LO12) = {NOTHING, NOTHING},
    AT(OFF_G1) = {{BASE_THREAD_OFFSET, FROM_ZERO, SIGNED(33, SIGNED_1)},
                  {BASE_TLS_OFFSET_SLOT, FROM_GOT, SIGNED(33, SIGNED_1)}},
    AT(OFF_G0_NC) = {{BASE_THREAD_OFFSET, FROM_ZERO, UNCHECKED(MOVE_0)},
                     {BASE_TLS_OFFSET_SLOT, FROM_GOT, UNCHECKED(MOVE_0)}},
    AT(LDR) = {NOTHING, NOTHING},
    AT(ADD) = {{BASE_NONE, FROM_ZERO, UNCHECKED(TO_COPY_OF_INDEX)},
               {BASE_NONE, FROM_ZERO, UNCHECKED(TO_INDEXED_LOAD)}},
    AT(CALL) = {NOTHING, NOTHING},
};

static const struct form *form_of(uint32_t type)
{
    static const struct form UNKNOWN = {BASE_UNKNOWN}, MODULE_OFFSET = {BASE_MODULE_OFFSET, FROM_ZERO, 8};
    if (LIKELY(type - FIRST_TYPE < COUNT_OF(FORMS)))
        return &FORMS[type - FIRST_TYPE];
    return type == R_AARCH64_NONE ? &FORMS[0] : type == R_AARCH64_TLS_DTPREL ? &MODULE_OFFSET : &UNKNOWN;
}

/* Whether the site is an ADRP, and the next instruction finishes the same address in the same register. */
static bool starts_pair(const struct site *site, uint32_t type, uint32_t opcode)
{
    const struct elf_relocation *first = site->relocation, *second = first + 1;
    if (second == site->end || second->type != type || second->offset != first->offset + 4 ||
        second->symbol != first->symbol || second->addend != first->addend || !site_has_room(site, 0, 8))
        return false;
    const uint8_t *code = site->section->data + first->offset;
    uint32_t result = result_register(read32(code));
    return is_adrp(read32(code)) && with_bits(read32(code + 4), 10, 12, 0) == (opcode | result << 5 | result);
}

ALWAYS_INLINE const struct form *relax(const struct site *site, const struct form *form)
{
    static const struct form NO_CALL = NOTHING, ZERO = {BASE_NONE, FROM_ZERO, UNCHECKED(TO_CONSTANT)};
    uint32_t type = site->relocation->type;
    bool is_imported = site->target->traits & TARGET_IMPORTED;
    if (UNLIKELY(type >= R_AARCH64_TLSDESC_LD_PREL19 && type <= R_AARCH64_TLSDESC_CALL))
        return site_is_in_program(site) ? &WITHOUT_DESCRIPTOR[type - R_AARCH64_TLSDESC_LD_PREL19][is_imported]
                                        : form;
    if (LIKELY(!(site->target->traits & TARGET_UNDEFINED)))
        return form;
    /* A call to an undefined weak symbol does nothing, and its address is zero wherever the code is. */
    if (form->base == BASE_CALL && form->encoding != ENCODING_DATA && !is_imported)
        return &NO_CALL;
    bool takes_address = form->base == BASE_SYMBOL && (form->encoding == PAGE || form->encoding == ADR);
    return takes_address && (!is_imported || site_is_in_program(site)) ? &ZERO : form;
}

/* Whether loads of a symbol's address from the GOT compute it instead. This depends on the symbol alone, so
 * the ADRP and the load agree however far apart they are. Code that reaches the GOT reaches what is near it.
 */
static bool bypasses_got(const struct site *site, uint64_t address)
{
    const uint64_t near = (uint64_t)1 << 30;
    return !(site->target->traits & (TARGET_IMPORTED | TARGET_ABSOLUTE)) && site->relocation->addend == 0 &&
           address - role_address(site->layout, ROLE_GOT) + near < 2 * near;
}

/* What takes the address of a symbol gets cheaper once that address is known. */
ALWAYS_INLINE uint64_t shorten_address(const struct site *site, const struct form **form, uint64_t place,
                                       uint64_t value)
{
    static const struct form AS_ADD = {BASE_SYMBOL, FROM_ANY, UNCHECKED(TO_ADD)};
    static const struct form AS_ADR = {BASE_SYMBOL, FROM_PLACE, 8, 21, RANGE_SIGNED, PAIR_TO_ADR, .skips = 1};
    uint64_t address = referenced_address(site->layout, site->target, site->relocation->addend);
    bool is_load = (*form)->base == BASE_GOT;
    if (is_load && !bypasses_got(site, address))
        return value;
    if ((*form)->encoding != PAGE) {
        *form = &AS_ADD;
        return address;
    }
    if (value_fits(&AS_ADR, address - (place + 4)) &&
        starts_pair(site, is_load ? R_AARCH64_LD64_GOT_LO12_NC : R_AARCH64_ADD_ABS_LO12_NC,
                    is_load ? A64_LOAD : A64_ADD)) {
        *form = &AS_ADR;
        return address - (place + 4);
    }
    return (address & A64_PAGE_MASK) - (place & A64_PAGE_MASK);
}

/* A program's own thread-local needs no load of its offset if one instruction can hold that. Several ADRPs
 * may lead to one load, so again the choice depends on the symbol alone. */
static uint64_t shorten_thread_offset(const struct site *site, const struct form **form, uint64_t value)
{
    static const struct form NO_PAGE = NOTHING,
                             OFFSET = {BASE_THREAD_OFFSET, FROM_ZERO, UNSIGNED(16, TO_CONSTANT)};
    uint64_t offset = base_plus_addend(site, &OFFSET);
    if (!site_is_in_program(site) || site->target->traits & TARGET_IMPORTED || !value_fits(&OFFSET, offset))
        return value;
    *form = (*form)->encoding == PAGE ? &NO_PAGE : &OFFSET;
    return offset;
}

ALWAYS_INLINE bool may_shorten(const struct site *site)
{
    const struct settings *settings = site->layout->settings;
    return !settings->no_relax && !settings->emit_relocations && site->section->kind == SECTION_PLAIN &&
           site->section->flags & SHF_ALLOC;
}

static uint64_t through_thunk(const struct site *site, uint64_t place, uint64_t value)
{
    uint64_t thunk =
        find_veneer(site->layout, section_id(site->layout, site->section), site->relocation->offset,
                    (struct veneer){VENEER_THUNK, site->target_id, site->relocation->addend});
    return thunk ? thunk - place : value;
}

ALWAYS_INLINE uint64_t adapt(struct worker *worker, const struct site *site, const struct form **form,
                             uint64_t place, uint64_t value)
{
    (void)worker;
    if ((*form)->encoding == ENCODING_DATA)
        return value;
    if ((*form)->encoding == WORDS_26)
        return LIKELY(value_fits(*form, value)) ? value : through_thunk(site, place, value);
    bool takes_address = *form == form_of(R_AARCH64_ADR_PREL_PG_HI21) ||
                         *form == form_of(R_AARCH64_ADR_GOT_PAGE) ||
                         *form == form_of(R_AARCH64_LD64_GOT_LO12_NC);
    if (takes_address)
        return may_shorten(site) ? shorten_address(site, form, place, value) : value;
    bool loads_offset = *form == form_of(R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21) ||
                        *form == form_of(R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC);
    return UNLIKELY(loads_offset) && may_shorten(site) ? shorten_thread_offset(site, form, value) : value;
}

#define MOVZ 0xd2800000u
#define MOVK 0xf2800000u
#define SHIFTED_BY_16 (1u << 21)

static uint32_t with_signed_move(uint32_t instruction, unsigned shift, uint64_t value)
{
    enum {
        OPCODE_MOVN = 0,
        OPCODE_MOVZ = 2,
        OPCODE_MOVK = 3
    };
    if ((instruction >> 29 & 3) == OPCODE_MOVK)
        return with_bits(instruction, 5, 16, value >> shift);
    bool is_negative = (int64_t)value < 0;
    return with_bits(with_bits(instruction, 29, 2, is_negative ? OPCODE_MOVN : OPCODE_MOVZ), 5, 16,
                     (is_negative ? ~value : value) >> shift);
}

/* Returns the first of the instructions that replace those at the field. */
static uint32_t rewrite(enum encoding encoding, uint8_t *field, uint64_t value)
{
    uint32_t old = read32(field), result = result_register(old);
    uint32_t base = base_register(old) << 5, index = old & 31 << 16;
    switch (encoding) {
    case TO_CONSTANT:
        return with_bits(MOVZ | result, 5, 16, value);
    case TO_MOVE_HIGH:
        return with_bits(MOVZ | SHIFTED_BY_16, 5, 16, value >> 16);
    case TO_MOVE_LOW:
        return with_bits(MOVK, 5, 16, value);
    case TO_LOAD:
        return with_bits(A64_LOAD | base, 10, 9, value >> 3);
    case TO_LITERAL_LOAD:
        return with_bits(0x58000000, 5, 19, value >> 2); /* ldr x0, label */
    case TO_INDEXED_LOAD:
        return 0xf8606800 | index | base | result; /* ldr result, [base, index] */
    case TO_COPY_OF_INDEX:
        return 0xaa0003e0 | index | result; /* mov result, index */
    case TO_ADD:
        return with_bits(A64_ADD | base | result, 10, 12, value);
    case PAIR_TO_ADR:
        /* The work goes last, because other code may branch to the second instruction. */
        write32(field + 4, with_adr_operand(A64_ADR | result, value));
        return A64_NOP;
    default:
        return A64_NOP;
    }
}

ALWAYS_INLINE bool put_scaled(uint8_t *field, unsigned at, unsigned width, unsigned shift, uint64_t value)
{
    write32(field, with_bits(read32(field), at, width, value >> shift));
    return value % (1u << shift) == 0;
}

ALWAYS_INLINE bool encode(const struct site *site, const struct form *form, uint8_t *field, uint64_t value)
{
    (void)site;
    unsigned encoding = form->encoding;
    if (encoding == WORDS_26)
        return put_scaled(field, 0, 26, 2, value);
    if (encoding <= LOW_12_BY_16)
        return put_scaled(field, 10, 12, encoding - LOW_12, value & 0xfff);
    if (encoding == LOW_15_BY_8)
        return put_scaled(field, 10, 12, 3, value);
    if (encoding == WORDS_14 || encoding == WORDS_19)
        return put_scaled(field, 5, encoding == WORDS_14 ? 14 : 19, 2, value);
    uint32_t instruction = read32(field);
    if (encoding == ADR || encoding == PAGE)
        instruction = with_adr_operand(instruction, encoding == PAGE ? value >> 12 : value);
    else if (encoding == HIGH_12)
        instruction = with_bits(instruction, 10, 12, value >> 12);
    else if (encoding <= MOVE_3)
        instruction = with_bits(instruction, 5, 16, value >> (encoding - MOVE_0) * 16);
    else if (encoding <= SIGNED_3)
        instruction = with_signed_move(instruction, (encoding - SIGNED_0) * 16, value);
    else if (encoding != MARKER)
        instruction = rewrite(encoding, field, value);
    write32(field, instruction);
    return true;
}

static const struct machine MACHINE = {form_of, relax, adapt, encode, .has_thunks = true};

DEFINE_LOOPS(MACHINE)

static const char *relocation_name(uint32_t type)
{
    if (type == R_AARCH64_NONE || type == R_AARCH64_TLS_DTPREL)
        return type == R_AARCH64_NONE ? NAMES[0] : "R_AARCH64_TLS_DTPREL64";
    return type - FIRST_TYPE < COUNT_OF(NAMES) ? NAMES[type - FIRST_TYPE] : NULL;
}

static bool only_jumps(const struct section *section, const struct elf_relocation *relocation)
{
    (void)section;
    const struct form *form = form_of(relocation->type);
    return form->base == BASE_CALL && form->encoding != ENCODING_DATA;
}

const struct arch AARCH64 = {
    .machine = EM_AARCH64,
    .format_name = "elf64-littleaarch64",
    .multiarch = "aarch64-linux-gnu",
    .interpreter = "/lib/ld-linux-aarch64.so.1",
    .image_base = 0x400000,
    .max_page_size = 65536,
    .common_page_size = 4096,
    .feature_property = GNU_PROPERTY_AARCH64_FEATURE_1_AND,
    .dynamic = {R_AARCH64_ABS64, R_AARCH64_RELATIVE, R_AARCH64_IRELATIVE, R_AARCH64_GLOB_DAT,
                R_AARCH64_JUMP_SLOT, R_AARCH64_COPY, R_AARCH64_TLS_DTPMOD, R_AARCH64_TLS_DTPREL,
                R_AARCH64_TLS_TPREL, R_AARCH64_TLSDESC},
    .variant_call_tag = DT_AARCH64_VARIANT_PCS,
    .tls_control_size = 16,
    .got_reserved = 1,
    .plt_got_reserved = 3,
    .absolute_32 = R_AARCH64_ABS32,
    .plt_shape = aarch64_plt_shape,
    .write_plt_header = aarch64_write_plt_header,
    .write_plt_entry = aarch64_write_plt_entry,
    .start_stub_size = AARCH64_START_STUB_SIZE,
    .write_start_stub = aarch64_write_start_stub,
    .scan = scan,
    .apply = apply,
    .relocation_name = relocation_name,
    .only_jumps = only_jumps,
    .relocation_size = relocation_size,
    .prepare = aarch64_prepare,
    .veneers = &AARCH64_VENEERS,
    .edited_offset = aarch64_edited_offset,
    .write_edited = aarch64_write_edited,
};
