/* The object builder's handle. */
#include "api/links.h"
#include "base/diagnostic.h"
#include "input/object_builder.h"
#include "resolve/library_path.h"

struct lnk_builder {
    struct handle handle;
    const char *name;
    const struct arch *arch;
    struct object_builder object;
};

static const struct {
    char name[12];
    uint32_t type;
    uint32_t flags;
} SECTION_KINDS[] = {
    [LNK_SECTION_CODE] = {".text", SHT_PROGBITS, SHF_EXECINSTR},
    [LNK_SECTION_DATA] = {".data", SHT_PROGBITS, SHF_WRITE},
    [LNK_SECTION_READ_ONLY] = {".rodata", SHT_PROGBITS, 0},
    [LNK_SECTION_ZEROED] = {".bss", SHT_NOBITS, SHF_WRITE},
    [LNK_SECTION_THREAD_DATA] = {".tdata", SHT_PROGBITS, SHF_WRITE | SHF_TLS},
    [LNK_SECTION_THREAD_ZEROED] = {".tbss", SHT_NOBITS, SHF_WRITE | SHF_TLS},
    [LNK_SECTION_CONSTRUCTORS] = {".init_array", SHT_INIT_ARRAY, SHF_WRITE},
    [LNK_SECTION_DESTRUCTORS] = {".fini_array", SHT_FINI_ARRAY, SHF_WRITE},
};

/* Types that the C library's <elf.h> may lack. */
enum {
    AARCH64_GOTPCREL32 = 315,
    RISCV_GOT32_PCREL = 41
};

/* The ELF type of each lnk_relocation_kind, or zero. */
static const struct {
    uint16_t machine;
    uint16_t types[LNK_RELOCATION_CALL + 1];
    int8_t call_bias; /* x86-64 counts from the end of the instruction. */
} PORTABLE_KINDS[] = {
    {EM_X86_64,
     {R_X86_64_64, R_X86_64_32, R_X86_64_PC32, R_X86_64_PC64, R_X86_64_GOTPCREL, R_X86_64_PLT32},
     -4},
    {EM_AARCH64,
     {R_AARCH64_ABS64, R_AARCH64_ABS32, R_AARCH64_PREL32, R_AARCH64_PREL64, AARCH64_GOTPCREL32,
      R_AARCH64_CALL26}},
    {EM_RISCV, {R_RISCV_64, R_RISCV_32, R_RISCV_32_PCREL, 0, RISCV_GOT32_PCREL, R_RISCV_CALL_PLT}},
};

/* The arguments of one call. */
struct request {
    lnk_builder *builder;
    void *result;
    const char *name;
    uint32_t kind; /* Of a section or a relocation; a symbol's flags; a machine. */
    const void *bytes;
    uint32_t section, symbol;
    uint64_t offset, size, alignment;
    int64_t addend;
};

static void start(struct worker *worker, void *context)
{
    const struct request *request = context;
    lnk_builder *builder = *(lnk_builder **)request->result;
    struct settings settings;
    inherit_settings(&settings, session_of(builder));
    settings.machine = request->kind ? (uint16_t)request->kind : settings.machine;
    builder->name = copy_string(worker, request->name);
    builder->arch = default_arch(worker, &settings);
    builder->object.machine = builder->arch->machine;
}

lnk_status lnk_builder_new(lnk_builder **builder, lnk_session *session, const char *name, uint16_t machine)
{
    if (!clear_result((void *)builder) || !session || !name)
        return refuse_null(session);
    return create_handle((void *)builder, &session->handle, sizeof **builder, start,
                         &(struct request){NULL, (void *)builder, name, machine});
}

void lnk_builder_free(lnk_builder *builder)
{
    release_handle((struct handle *)builder);
}

static void add_section(struct worker *worker, void *context)
{
    const struct request *request = context;
    uint32_t kind = request->kind;
    if (kind >= COUNT_OF(SECTION_KINDS))
        fail(worker, LNK_ERROR_MISUSE, "there is no kind of section %u", kind);
    if (SECTION_KINDS[kind].type == SHT_NOBITS && request->bytes)
        fail(worker, LNK_ERROR_MISUSE, "a zeroed section takes no bytes");
    if (request->size > SECTION_SIZE_LIMIT)
        fail(worker, LNK_ERROR_LIMIT, "a section holds at most 2^40 bytes");
    struct built_section section = {
        request->name ? copy_string(worker, request->name) : SECTION_KINDS[kind].name,
        SECTION_KINDS[kind].type,
        SECTION_KINDS[kind].flags | SHF_ALLOC,
        request->alignment,
        request->size,
        request->bytes ? (const uint8_t *)copy_bytes(worker, request->bytes, request->size) : NULL,
    };
    *(uint32_t *)request->result = build_section(worker, &request->builder->object, section);
}

lnk_status lnk_builder_add_section(uint32_t *section, lnk_builder *builder, lnk_section_kind kind,
                                   const char *name, const void *bytes, size_t size, uint64_t alignment)
{
    if (!section || !builder)
        return refuse_null(builder);
    *section = 0;
    return call_on_handle(
        &builder->handle, add_section,
        &(struct request){builder, section, name, kind, bytes, .size = size, .alignment = alignment});
}

static void add_symbol(struct worker *worker, void *context)
{
    const struct request *request = context;
    uint32_t flags = request->kind;
    if (flags >= LNK_BUILD_THREAD_LOCAL * 2 || (flags & LNK_BUILD_LOCAL && flags & LNK_BUILD_WEAK))
        fail(worker, LNK_ERROR_MISUSE, "%s: a symbol cannot have the flags %#x", request->name, flags);
    struct built_symbol symbol = {
        copy_string(worker, request->name),
        flags & LNK_BUILD_LOCAL  ? STB_LOCAL
        : flags & LNK_BUILD_WEAK ? STB_WEAK
                                 : STB_GLOBAL,
        request->section                 ? STT_OBJECT
        : flags & LNK_BUILD_THREAD_LOCAL ? STT_TLS
                                         : STT_NOTYPE,
        flags & LNK_BUILD_HIDDEN ? STV_HIDDEN : STV_DEFAULT,
        request->section,
        request->offset,
        request->size,
    };
    *(uint32_t *)request->result = build_symbol(worker, &request->builder->object, symbol);
}

lnk_status lnk_builder_declare(uint32_t *symbol, lnk_builder *builder, const char *name, unsigned flags)
{
    if (!symbol || !builder || !name)
        return refuse_null(builder);
    *symbol = 0;
    return call_on_handle(&builder->handle, add_symbol, &(struct request){builder, symbol, name, flags});
}

lnk_status lnk_builder_define(uint32_t *symbol, lnk_builder *builder, const char *name, unsigned flags,
                              uint32_t section, uint64_t offset, uint64_t size)
{
    if (!builder || !name)
        return refuse_null(builder);
    uint32_t number = 0;
    struct request request = {builder,          &number,     name, flags, .section = section,
                              .offset = offset, .size = size};
    lnk_status status = section == 0 || section == BUILT_ABSOLUTE
                            ? refuse_misuse(session_of(builder), "a definition needs the number of a section")
                            : call_on_handle(&builder->handle, add_symbol, &request);
    if (symbol)
        *symbol = number;
    return status;
}

static void add_elf_relocation(struct worker *worker, void *context)
{
    const struct request *request = context;
    const struct arch *arch = request->builder->arch;
    struct object_builder *object = &request->builder->object;
    if (!arch->relocation_name(request->kind))
        fail(worker, LNK_ERROR_MISUSE, "%s has no relocation of type %u", elf_machine_name(arch->machine),
             request->kind);
    build_relocation(
        worker, object, request->section,
        (struct elf_relocation){request->offset, request->kind, request->symbol, request->addend},
        arch->relocation_size(request->kind));
    /* Whoever relocates a position-independent output has to write the addresses. */
    struct built_section *section = &object->sections.items[request->section - 1];
    if (section->flags == SHF_ALLOC && request->kind == arch->dynamic.absolute) {
        if (starts_with(section->name, ".rodata"))
            section->name = format_string(worker, ".data.rel.ro%s", section->name + strlen(".rodata"));
        section->flags |= SHF_WRITE;
    }
}

static void add_portable_relocation(struct worker *worker, void *context)
{
    struct request request = *(struct request *)context;
    uint16_t machine = request.builder->arch->machine;
    for (size_t row = 0; row < COUNT_OF(PORTABLE_KINDS) && request.kind <= LNK_RELOCATION_CALL; row++) {
        if (PORTABLE_KINDS[row].machine != machine || !PORTABLE_KINDS[row].types[request.kind])
            continue;
        if (request.kind == LNK_RELOCATION_CALL)
            request.addend = (int64_t)((uint64_t)request.addend + (uint64_t)PORTABLE_KINDS[row].call_bias);
        request.kind = PORTABLE_KINDS[row].types[request.kind];
        add_elf_relocation(worker, &request);
        return;
    }
    fail(worker, LNK_ERROR_MISUSE, "%s has no relocation of kind %u", elf_machine_name(machine),
         request.kind);
}

static lnk_status relocate(call_body *body, lnk_builder *builder, uint32_t section, uint64_t offset,
                           uint32_t kind, uint32_t symbol, int64_t addend)
{
    struct request request = {builder,          .kind = kind,     .section = section,
                              .symbol = symbol, .offset = offset, .addend = addend};
    return builder ? call_on_handle(&builder->handle, body, &request) : LNK_ERROR_MISUSE;
}

lnk_status lnk_builder_relocate(lnk_builder *builder, uint32_t section, uint64_t offset,
                                lnk_relocation_kind kind, uint32_t symbol, int64_t addend)
{
    return relocate(add_portable_relocation, builder, section, offset, kind, symbol, addend);
}

lnk_status lnk_builder_relocate_elf(lnk_builder *builder, uint32_t section, uint64_t offset, uint32_t type,
                                    uint32_t symbol, int64_t addend)
{
    return relocate(add_elf_relocation, builder, section, offset, type, symbol, addend);
}

static void finish(struct worker *worker, void *context)
{
    const struct request *request = context;
    (*(lnk_input **)request->result)->input =
        (struct input){copy_string(worker, request->builder->name), NULL,
                       encode_object(worker, &request->builder->object), LNK_INPUT_OBJECT};
}

lnk_status lnk_builder_make_object(lnk_input **input, lnk_builder *builder)
{
    if (!clear_result((void *)input) || !builder)
        return refuse_null(builder);
    return create_handle((void *)input, &session_of(builder)->handle, sizeof **input, finish,
                         &(struct request){builder, (void *)input});
}
