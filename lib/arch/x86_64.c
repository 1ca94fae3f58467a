/* x86-64: its relocations, and the instruction sequences that the psABI lets a linker replace. */
#include "arch/x86_64.h"

#include "arch/list.h"
#include "reloc/loops.h"

/* The types that we relax among those for APX instructions with a REX2 or an EVEX prefix. */
enum {
    APX_GOTPCRELX = 43,
    APX_GOTTPOFF = 44,
    APX_TLSDESC = 45,
    APX_EVEX_GOTTPOFF = 50,
};

#define RELOCATIONS(X)                                                    \
    X(0, NONE, BASE_NONE, FROM_ZERO, 0)                                   \
    X(1, 64, BASE_SYMBOL, FROM_ZERO, 8)                                   \
    X(2, PC32, BASE_SYMBOL, FROM_PLACE, 4, 32)                            \
    X(3, GOT32, BASE_GOT, FROM_GOT, 4, 32)                                \
    X(4, PLT32, BASE_CALL, FROM_PLACE, 4, 32)                             \
    X(9, GOTPCREL, BASE_GOT, FROM_PLACE, 4, 32)                           \
    X(10, 32, BASE_SYMBOL, FROM_ZERO, 4, 32, RANGE_UNSIGNED)              \
    X(11, 32S, BASE_SYMBOL, FROM_ZERO, 4, 32)                             \
    X(12, 16, BASE_SYMBOL, FROM_ZERO, 2, 16, RANGE_EITHER)                \
    X(13, PC16, BASE_SYMBOL, FROM_PLACE, 2, 16, RANGE_EITHER)             \
    X(14, 8, BASE_SYMBOL, FROM_ZERO, 1, 8, RANGE_EITHER)                  \
    X(15, PC8, BASE_SYMBOL, FROM_PLACE, 1, 8)                             \
    X(17, DTPOFF64, BASE_MODULE_OFFSET, FROM_ZERO, 8)                     \
    X(18, TPOFF64, BASE_THREAD_OFFSET, FROM_ZERO, 8)                      \
    X(19, TLSGD, BASE_TLS_PAIR, FROM_PLACE, 4, 32)                        \
    X(20, TLSLD, BASE_TLS_MODULE, FROM_PLACE, 4, 32)                      \
    X(21, DTPOFF32, BASE_MODULE_OFFSET, FROM_ZERO, 4, 32)                 \
    X(22, GOTTPOFF, BASE_TLS_OFFSET_SLOT, FROM_PLACE, 4, 32)              \
    X(23, TPOFF32, BASE_THREAD_OFFSET, FROM_ZERO, 4, 32)                  \
    X(24, PC64, BASE_SYMBOL, FROM_PLACE, 8)                               \
    X(25, GOTOFF64, BASE_SYMBOL, FROM_GOT, 8)                             \
    X(26, GOTPC32, BASE_GOT_BASE, FROM_PLACE, 4, 32)                      \
    X(27, GOT64, BASE_GOT, FROM_GOT, 8)                                   \
    X(28, GOTPCREL64, BASE_GOT, FROM_PLACE, 8)                            \
    X(29, GOTPC64, BASE_GOT_BASE, FROM_PLACE, 8)                          \
    X(30, GOTPLT64, BASE_GOT, FROM_GOT, 8)                                \
    X(31, PLTOFF64, BASE_CALL, FROM_GOT, 8)                               \
    X(32, SIZE32, BASE_SIZE, FROM_ZERO, 4, 32, RANGE_EITHER)              \
    X(33, SIZE64, BASE_SIZE, FROM_ZERO, 8)                                \
    X(34, GOTPC32_TLSDESC, BASE_TLS_DESCRIPTOR, FROM_PLACE, 4, 32)        \
    X(35, TLSDESC_CALL, BASE_NONE, FROM_ZERO, 0)                          \
    X(41, GOTPCRELX, BASE_GOT, FROM_PLACE, 4, 32)                         \
    X(42, REX_GOTPCRELX, BASE_GOT, FROM_PLACE, 4, 32)                     \
    X(43, CODE_4_GOTPCRELX, BASE_GOT, FROM_PLACE, 4, 32)                  \
    X(44, CODE_4_GOTTPOFF, BASE_TLS_OFFSET_SLOT, FROM_PLACE, 4, 32)       \
    X(45, CODE_4_GOTPC32_TLSDESC, BASE_TLS_DESCRIPTOR, FROM_PLACE, 4, 32) \
    X(46, CODE_5_GOTPCRELX, BASE_GOT, FROM_PLACE, 4, 32)                  \
    X(47, CODE_5_GOTTPOFF, BASE_TLS_OFFSET_SLOT, FROM_PLACE, 4, 32)       \
    X(49, CODE_6_GOTPCRELX, BASE_GOT, FROM_PLACE, 4, 32)                  \
    X(50, CODE_6_GOTTPOFF, BASE_TLS_OFFSET_SLOT, FROM_PLACE, 4, 32)

#define AS_FORM(number, name, ...) [number] = {__VA_ARGS__},
#define AS_NAME(number, name, ...) [number] = "R_X86_64_" #name,

static const struct form FORMS[] = {RELOCATIONS(AS_FORM)};
static const char NAMES[][32] = {RELOCATIONS(AS_NAME)};

enum rewrite {
    LOAD_TO_LEA = ENCODING_SPECIAL,
    CALL_TO_DIRECT,
    JUMP_TO_DIRECT,
    TO_MOVE_IMMEDIATE,
    TO_ADD_IMMEDIATE,
    EVEX_TO_ADD_IMMEDIATE,
    DESCRIPTOR_TO_LOAD,
    CALL_TO_NOTHING,
    GENERAL_TO_LOCAL_EXEC,
    GENERAL_TO_INITIAL_EXEC,
    LOCAL_TO_LOCAL_EXEC,
    AS_THREAD_OFFSET_32,
    AS_THREAD_OFFSET_64,
    WEAK_TO_ZERO,
};

/* The addend of a field that the processor adds to the next instruction's address is -4; a form that makes
 * the field an immediate takes that back. */
static const struct form RELAXED[] = {
    [LOAD_TO_LEA] = {BASE_SYMBOL, FROM_PLACE, 4, 32, .encoding = LOAD_TO_LEA},
    [CALL_TO_DIRECT] = {BASE_SYMBOL, FROM_PLACE, 4, 32, .encoding = CALL_TO_DIRECT},
    [JUMP_TO_DIRECT] = {BASE_SYMBOL, FROM_PLACE, 4, 32, .encoding = JUMP_TO_DIRECT},
    [TO_MOVE_IMMEDIATE] = {BASE_THREAD_OFFSET, FROM_ZERO, 4, 32, .encoding = TO_MOVE_IMMEDIATE, .bias = 4},
    [TO_ADD_IMMEDIATE] = {BASE_THREAD_OFFSET, FROM_ZERO, 4, 32, .encoding = TO_ADD_IMMEDIATE, .bias = 4},
    [EVEX_TO_ADD_IMMEDIATE] = {BASE_THREAD_OFFSET, FROM_ZERO, 4, 32, .encoding = EVEX_TO_ADD_IMMEDIATE,
                               .bias = 4},
    [DESCRIPTOR_TO_LOAD] = {BASE_TLS_OFFSET_SLOT, FROM_PLACE, 4, 32, .encoding = DESCRIPTOR_TO_LOAD},
    [CALL_TO_NOTHING] = {BASE_NONE, FROM_ZERO, 2, .encoding = CALL_TO_NOTHING},
    [GENERAL_TO_LOCAL_EXEC] = {BASE_THREAD_OFFSET, FROM_ZERO, 4, 32, .encoding = GENERAL_TO_LOCAL_EXEC,
                               .skips = 1, .bias = 4},
    [GENERAL_TO_INITIAL_EXEC] = {BASE_TLS_OFFSET_SLOT, FROM_PLACE, 4, 32, .encoding = GENERAL_TO_INITIAL_EXEC,
                                 .skips = 1},
    [LOCAL_TO_LOCAL_EXEC] = {BASE_NONE, FROM_ZERO, 4, .encoding = LOCAL_TO_LOCAL_EXEC, .skips = 1},
    [AS_THREAD_OFFSET_32] = {BASE_THREAD_OFFSET, FROM_ZERO, 4, 32},
    [AS_THREAD_OFFSET_64] = {BASE_THREAD_OFFSET, FROM_ZERO, 8},
    [WEAK_TO_ZERO] = {BASE_SYMBOL, FROM_ZERO, 4, 32, .encoding = TO_MOVE_IMMEDIATE, .bias = 4},
};

enum {
    OPCODE_ADD = 0x03,
    OPCODE_LOAD = 0x8b,
    OPCODE_LEA = 0x8d,
    PREFIX_EVEX = 0x62,
    PREFIX_REX2 = 0xd5
};

static const struct form *form_of(uint32_t type)
{
    static const struct form UNKNOWN = {BASE_UNKNOWN};
    return type < COUNT_OF(FORMS) ? &FORMS[type] : &UNKNOWN;
}

static const uint8_t *input_field(const struct site *site)
{
    return site->section->data + site->relocation->offset;
}

static bool has_rex2_prefix(const struct site *site)
{
    uint32_t type = site->relocation->type;
    return type == APX_GOTTPOFF || type == APX_TLSDESC;
}

/* The opcode of "OPCODE field(%rip), REGISTER" with a 64-bit prefix, or zero for any other instruction. */
static uint8_t wide_opcode(const struct site *site)
{
    const uint8_t *field = input_field(site);
    bool has_prefix = has_rex2_prefix(site) ? site_has_room(site, 4, 4) && field[-4] == PREFIX_REX2
                                            : site_has_room(site, 3, 4) && (field[-3] & 0xf8) == 0x48;
    return has_prefix && (field[-1] & 0xc7) == 0x05 ? field[-2] : 0;
}

/* "add field(%rip), REGISTER, REGISTER", with the first two in either order. */
static bool is_evex_addition(const struct site *site)
{
    const uint8_t *field = input_field(site);
    return site_has_room(site, 6, 4) && field[-6] == PREFIX_EVEX && (field[-2] | 2) == OPCODE_ADD &&
           (field[-1] & 0xc7) == 0x05;
}

/* A load from the GOT becomes a direct reference. Start-up code makes such loads before the GOT is
 * relocated, so a program without an interpreter gets this even under no-relax. */
ALWAYS_INLINE const struct form *relax_got_load(const struct site *site, const struct form *form)
{
    const struct link *link = site->layout->link;
    if (site->target->traits & (TARGET_IMPORTED | TARGET_IFUNC | TARGET_ABSOLUTE | TARGET_FAR) ||
        site->relocation->addend != -4 || !site_has_room(site, 2, 4) ||
        site->section->flags & SECTION_LARGE ||
        (link->settings.no_relax && (link->interpreter || !makes_program(link))))
        return form;
    const uint8_t *field = input_field(site);
    if (field[-2] == OPCODE_LOAD)
        return &RELAXED[LOAD_TO_LEA];
    if (field[-2] != 0xff || site->relocation->type != R_X86_64_GOTPCRELX)
        return form;
    return field[-1] == 0x15 ? &RELAXED[CALL_TO_DIRECT] : field[-1] == 0x25 ? &RELAXED[JUMP_TO_DIRECT] : form;
}

/* The bytes of "lea field(%rip), %rdi" and the call to __tls_get_addr after it, around the field. */
struct sequence {
    size_t before, length;
};

/* The call goes through the PLT, the GOT, or in the large model a register; the general model pads the first
 * two to 16 bytes. The length is zero for anything else. */
static struct sequence find_tls_call(const struct site *site)
{
    const struct elf_relocation *call = site->relocation + 1;
    if (call == site->end)
        return (struct sequence){0};
    bool is_general = site->relocation->type == R_X86_64_TLSGD;
    uint64_t distance = call->offset - site->relocation->offset;
    struct sequence sequence = {0};
    if (call->type == R_X86_64_PLTOFF64)
        sequence = (struct sequence){3, distance == 6 ? 22 : 0};
    else if (is_general)
        sequence = (struct sequence){4, distance == 8 ? 16 : 0};
    else if (distance == 5 || distance == 6)
        sequence = (struct sequence){3, distance + 7};
    bool is_whole =
        sequence.length > 0 && site_has_room(site, sequence.before, sequence.length - sequence.before);
    return is_whole && memcmp(input_field(site) - 3, "\x48\x8d\x3d", 3) == 0 ? sequence
                                                                             : (struct sequence){0};
}

static const struct form *relax_thread_local(const struct site *site, const struct form *form)
{
    static const struct form UNRECOGNIZED = {BASE_UNKNOWN};
    bool is_imported = site->target->traits & TARGET_IMPORTED;
    switch (site->relocation->type) {
    case R_X86_64_TLSGD:
        if (!find_tls_call(site).length)
            return form;
        return &RELAXED[is_imported ? GENERAL_TO_INITIAL_EXEC : GENERAL_TO_LOCAL_EXEC];
    case R_X86_64_TLSLD:
        /* The offsets that go with it are relaxed on their own, so this one must be too. */
        return find_tls_call(site).length ? &RELAXED[LOCAL_TO_LOCAL_EXEC] : &UNRECOGNIZED;
    case R_X86_64_DTPOFF32:
        return &RELAXED[AS_THREAD_OFFSET_32];
    case R_X86_64_DTPOFF64:
        return &RELAXED[AS_THREAD_OFFSET_64];
    case R_X86_64_GOTTPOFF:
    case APX_GOTTPOFF:
        if (is_imported || (wide_opcode(site) != OPCODE_LOAD && wide_opcode(site) != OPCODE_ADD))
            return form;
        return &RELAXED[wide_opcode(site) == OPCODE_LOAD ? TO_MOVE_IMMEDIATE : TO_ADD_IMMEDIATE];
    case APX_EVEX_GOTTPOFF:
        return !is_imported && is_evex_addition(site) ? &RELAXED[EVEX_TO_ADD_IMMEDIATE] : form;
    case R_X86_64_GOTPC32_TLSDESC:
    case APX_TLSDESC:
        if (wide_opcode(site) != OPCODE_LEA)
            return &UNRECOGNIZED;
        return &RELAXED[is_imported ? DESCRIPTOR_TO_LOAD : TO_MOVE_IMMEDIATE];
    case R_X86_64_TLSDESC_CALL:
        return site_has_room(site, 0, 2) ? &RELAXED[CALL_TO_NOTHING] : &UNRECOGNIZED;
    default:
        return form;
    }
}

ALWAYS_INLINE const struct form *relax(const struct site *site, const struct form *form)
{
    uint32_t type = site->relocation->type;
    if (type == R_X86_64_GOTPCRELX || type == R_X86_64_REX_GOTPCRELX || type == APX_GOTPCRELX)
        return relax_got_load(site, form);
    /* Older assemblers, and rustc, do not mark the loads that may be relaxed; a plain move always may. */
    if (type == R_X86_64_GOTPCREL)
        return wide_opcode(site) == OPCODE_LOAD ? relax_got_load(site, form) : form;
    if (form->base >= BASE_NONE)
        return site_is_in_program(site) ? relax_thread_local(site, form) : form;
    /* An undefined weak symbol is zero, which no distance from moving code can express. */
    if (type == R_X86_64_PC32 &&
        (site->target->traits & (TARGET_ABSOLUTE | TARGET_UNDEFINED)) ==
            (TARGET_ABSOLUTE | TARGET_UNDEFINED) &&
        wide_opcode(site) == OPCODE_LEA)
        return &RELAXED[WEAK_TO_ZERO];
    return form;
}

/* Turns "OPCODE field(%rip), REGISTER" into "opcode $field, REGISTER", where the register is named by
 * another field of the instruction and so by other bits of the prefix. */
static void make_immediate(const struct site *site, uint8_t *field, uint8_t opcode)
{
    uint8_t high_bits = has_rex2_prefix(site) ? 0x44 : 0x04;
    /* EVEX stores R3, R4 and B3 inverted, as 0x80, 0x10 and 0x20, and B4 as it is, as 0x08. */
    if (site->relocation->type == APX_EVEX_GOTTPOFF)
        field[-5] = (uint8_t)((field[-5] & 0x47) | 0x90 | (field[-5] & 0x80) >> 2 | (~field[-5] & 0x10) >> 1);
    else
        field[-3] = (uint8_t)((field[-3] & ~(high_bits | high_bits >> 2)) | (field[-3] & high_bits) >> 2);
    field[-2] = opcode;
    field[-1] = 0xc0 | (field[-1] >> 3 & 7);
}

static void fill_with_no_operation(uint8_t *code, size_t size)
{
    static const char NOPS[][7] = {
        "", "", "", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "", "\x66\x0f\x1f\x44\x00\x00"};
    while (size > 0) {
        size_t step = size == 13 ? 3 : min_u64(size, 6);
        memcpy(code, NOPS[step], step);
        code += step;
        size -= step;
    }
}

/* Replaces the whole call with code that leaves the same address in rax. */
static void rewrite_tls_call(const struct site *site, enum rewrite rewrite, uint8_t *field, uint64_t value)
{
    static const char LOAD_THREAD_POINTER[] = "\x64\x48\x8b\x04\x25\0\0\0\0"; /* mov %fs:0, %rax */
    struct sequence sequence = find_tls_call(site);
    uint8_t *code = field - sequence.before;
    size_t used = sizeof LOAD_THREAD_POINTER - 1;
    memcpy(code, LOAD_THREAD_POINTER, used);
    if (rewrite != LOCAL_TO_LOCAL_EXEC) {
        /* lea offset(%rax), %rax; or add slot(%rip), %rax */
        bool is_local = rewrite == GENERAL_TO_LOCAL_EXEC;
        write_number(code + used, is_local ? 0x808d48 : 0x050348, 3);
        write32(code + used + 3, is_local ? value : value - (used + 3 - sequence.before));
        used += 7;
    }
    fill_with_no_operation(code + used, sequence.length - used);
}

ALWAYS_INLINE bool encode(const struct site *site, const struct form *form, uint8_t *field, uint64_t value)
{
    switch ((enum rewrite)form->encoding) {
    case LOAD_TO_LEA:
        field[-2] = OPCODE_LEA;
        break;
    case CALL_TO_DIRECT:
        write16(field - 2, 0xe867); /* addr32 call */
        break;
    case JUMP_TO_DIRECT:
        write16(field - 2, 0xe990); /* nop; jmp */
        break;
    case TO_MOVE_IMMEDIATE:
        make_immediate(site, field, 0xc7);
        break;
    case TO_ADD_IMMEDIATE:
    case EVEX_TO_ADD_IMMEDIATE:
        make_immediate(site, field, 0x81);
        break;
    case DESCRIPTOR_TO_LOAD:
        field[-2] = OPCODE_LOAD;
        break;
    case CALL_TO_NOTHING:
        write16(field, 0x9066);
        return true;
    default:
        rewrite_tls_call(site, form->encoding, field, value);
        return true;
    }
    write32(field, value);
    return true;
}

enum {
    DISTANCE_TYPES = 1 << R_X86_64_PC32 | 1 << R_X86_64_PLT32
};

static const struct machine MACHINE = {
    .distance_types = DISTANCE_TYPES, .form_of = form_of, .relax = relax, .encode = encode};

DEFINE_LOOPS(MACHINE)

static const char *relocation_name(uint32_t type)
{
    return type < COUNT_OF(NAMES) && NAMES[type][0] ? NAMES[type] : NULL;
}

/* The last byte before a displacement in memory is never one of these opcodes, so it tells the two apart. */
static bool only_jumps(const struct section *section, const struct elf_relocation *relocation)
{
    if (relocation->offset == 0 || relocation->offset > section->size)
        return false;
    uint8_t last = section->data[relocation->offset - 1];
    uint8_t before = relocation->offset > 1 ? section->data[relocation->offset - 2] : 0;
    if (relocation->type == R_X86_64_PC32 || relocation->type == R_X86_64_PLT32)
        return last == 0xe8 || last == 0xe9 || (before == 0x0f && (last & 0xf0) == 0x80);
    return (relocation->type == R_X86_64_GOTPCRELX || relocation->type == R_X86_64_GOTPCREL) &&
           before == 0xff && (last == 0x15 || last == 0x25);
}

const struct arch X86_64 = {
    .machine = EM_X86_64,
    .format_name = "elf64-x86-64",
    .multiarch = "x86_64-linux-gnu",
    .interpreter = "/lib64/ld-linux-x86-64.so.2",
    .image_base = 0x400000,
    .max_page_size = 4096,
    .common_page_size = 4096,
    .separates_code = true,
    .code_filler = 0xcc,
    .feature_property = GNU_PROPERTY_X86_FEATURE_1_AND,
    .dynamic = {R_X86_64_64, R_X86_64_RELATIVE, R_X86_64_IRELATIVE, R_X86_64_GLOB_DAT, R_X86_64_JUMP_SLOT,
                R_X86_64_COPY, R_X86_64_DTPMOD64, R_X86_64_DTPOFF64, R_X86_64_TPOFF64, R_X86_64_TLSDESC},
    .relaxed_types = 1ULL << R_X86_64_GOTPCREL | 1ULL << R_X86_64_GOTPCRELX | 1ULL << R_X86_64_REX_GOTPCRELX,
    .distance_types = DISTANCE_TYPES,
    .absolute_32 = R_X86_64_32,
    .tls_is_below = true,
    .plt_got_reserved = 3,
    .got_base_is_plt_got = true,
    .plt_shape = x86_64_plt_shape,
    .write_plt_header = x86_64_write_plt_header,
    .write_plt_entry = x86_64_write_plt_entry,
    .start_stub_size = X86_64_START_STUB_SIZE,
    .write_start_stub = x86_64_write_start_stub,
    .scan = scan,
    .apply = apply,
    .relocation_name = relocation_name,
    .only_jumps = only_jumps,
    .relocation_size = relocation_size,
};
