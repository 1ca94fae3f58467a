/* What the Check programs of embedding share: objects for the host, links of them, and the size of the
 * process. */
#pragma once

#include "suite.h"

#include <dirent.h>
#include <elf.h>
#include <unistd.h>

/* For any thread and any session. Check's own assertions each write to a file, which is too slow for loops.
 */
#define MUST(condition) ((condition) ? (void)0 : ck_abort_msg("not true: %s", #condition))
#define DO(call) MUST((call) == LNK_OK)

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

enum use {
    USE_NOTHING,
    USE_CALL, /* Through the PLT if need be. */
    USE_NEAR_CALL,
    USE_NEAR_VARIABLE
};

/* qemu-user has a thread and memory of its own, and puts the program next to its libraries. */
static inline bool is_emulated(void)
{
    return getenv("QEMU_LD_PREFIX") != NULL;
}

/* Returns the section. */
static inline uint32_t add_code(lnk_builder *builder, const char *name, const void *code, size_t size)
{
    uint32_t section;
    DO(lnk_builder_add_section(&section, builder, LNK_SECTION_CODE, NULL, code, size, 16));
    DO(lnk_builder_define(NULL, builder, name, 0, section, 0, size));
    return section;
}

/* add_adder adds a function that returns `amount` plus what it gets from `other`. */
#ifdef __aarch64__
static inline void add_adder(lnk_builder *builder, const char *name, int amount, enum use use,
                             const char *other)
{
    const uint32_t nop = 0xd503201f, adrp = 0x90000000;
    const uint32_t uses[][3] = {[USE_NOTHING] = {0x52800000, nop, nop},                /* mov w0, 0 */
                                [USE_CALL] = {0x94000000, nop, nop},                   /* bl */
                                [USE_NEAR_CALL] = {adrp, 0x91000000, 0xd63f0000},      /* add x0; blr x0 */
                                [USE_NEAR_VARIABLE] = {adrp, 0x91000000, 0xb9400000}}; /* add x0; ldr w0 */
    const uint32_t code[] = {0xa9bf7bfd, /* stp x29, x30, [sp, -16]! */
                             uses[use][0],    uses[use][1], uses[use][2], 0x18000081, /* ldr w1, amount */
                             0x0b010000,                                              /* add w0, w0, w1 */
                             0xa8c17bfd, /* ldp x29, x30, [sp], 16 */
                             0xd65f03c0, /* ret */
                             (uint32_t)amount};
    uint32_t section = add_code(builder, name, code, sizeof code), symbol;
    if (use == USE_NOTHING)
        return;
    DO(lnk_builder_declare(&symbol, builder, other, 0));
    DO(lnk_builder_relocate_elf(builder, section, 4,
                                use == USE_CALL ? R_AARCH64_CALL26 : R_AARCH64_ADR_PREL_PG_HI21, symbol, 0));
    if (use != USE_CALL)
        DO(lnk_builder_relocate_elf(builder, section, 8, R_AARCH64_ADD_ABS_LO12_NC, symbol, 0));
}
#else
static inline void add_adder(lnk_builder *builder, const char *name, int amount, enum use use,
                             const char *other)
{
    uint8_t code[] = {0x50,                                                 /* push %rax */
                      0x31, 0xc0,                                           /* xor %eax, %eax */
                      0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x05, 0, 0, 0, 0, /* add $amount, %eax */
                      0x59, 0xc3};                                          /* pop %rcx; ret */
    static const uint8_t OPCODES[][2] = {[USE_NOTHING] = {0x90, 0x90},
                                         [USE_CALL] = {0x90, 0xe8},
                                         [USE_NEAR_CALL] = {0x90, 0xe8},
                                         [USE_NEAR_VARIABLE] = {0x8b, 0x05}};
    memcpy(code + 3, OPCODES[use], 2);
    memcpy(code + 10, &amount, 4);
    uint32_t section = add_code(builder, name, code, sizeof code), symbol;
    if (use == USE_NOTHING)
        return;
    DO(lnk_builder_declare(&symbol, builder, other, 0));
    DO(use == USE_CALL ? lnk_builder_relocate(builder, section, 5, LNK_RELOCATION_CALL, symbol, 0)
                       : lnk_builder_relocate(builder, section, 5, LNK_RELOCATION_RELATIVE_32, symbol, -4));
}
#endif

static inline void add_zeros(lnk_builder *builder, const char *name, lnk_section_kind kind, size_t size)
{
    uint32_t section;
    DO(lnk_builder_add_section(&section, builder, kind, NULL, NULL, size, 8));
    DO(lnk_builder_define(NULL, builder, name, 0, section, 0, size));
}

static inline lnk_builder *start_object(lnk_session *owner)
{
    lnk_builder *builder;
    DO(lnk_builder_new(&builder, owner, "built.o", EM_NONE));
    return builder;
}

static inline lnk_input *finish_object(lnk_builder *builder)
{
    lnk_input *input;
    DO(lnk_builder_make_object(&input, builder));
    lnk_builder_free(builder);
    return input;
}

/* One function, with a variable and a thread-local one. */
static inline lnk_input *build_adder(lnk_session *owner, const char *name, int amount, enum use use,
                                     const char *other)
{
    lnk_builder *builder = start_object(owner);
    add_adder(builder, name, amount, use, other);
    add_zeros(builder, "variable", LNK_SECTION_ZEROED, 100);
    add_zeros(builder, "own", LNK_SECTION_THREAD_ZEROED, 1000);
    return finish_object(builder);
}

/* _start, the last of a chain of `count` functions, returns `count`. Some thousands are work for many
 * threads. */
static inline lnk_input *build_chain(lnk_session *owner, int count)
{
    lnk_builder *builder = start_object(owner);
    char name[16], other[16];
    for (int index = 0; index < count; index++) {
        snprintf(name, sizeof name, index == count - 1 ? "_start" : "f%d", index);
        snprintf(other, sizeof other, "f%d", index - 1);
        add_adder(builder, name, 1, index > 0 ? USE_CALL : USE_NOTHING, other);
    }
    return finish_object(builder);
}

static inline int *variable_in(lnk_module *module, const char *name)
{
    void *address;
    DO(lnk_module_find_symbol(&address, module, name));
    return address;
}

/* UBSan would look for a signature before the function, where there may be no page. */
__attribute__((no_sanitize("undefined"))) static inline int call_in(lnk_module *module, const char *name)
{
    return ((int (*)(void))(uintptr_t)variable_in(module, name))();
}

/* Links a table's inputs, frees it, and hashes the output. */
static inline lnk_status link_and_hash(uint64_t *hash, lnk_symtab *symtab)
{
    lnk_layout *layout = NULL;
    lnk_output *output = NULL;
    const void *bytes = NULL;
    size_t size = 0;
    lnk_status status = lnk_symtab_resolve(symtab);
    if (!status && !(status = lnk_layout_new(&layout, symtab)) && !(status = lnk_output_new(&output, layout)))
        status = lnk_output_bytes(&bytes, &size, output);
    *hash = size;
    for (size_t index = 0; index < size; index++)
        *hash = *hash * 1099511628211 + ((const uint8_t *)bytes)[index];
    lnk_output_free(output);
    lnk_layout_free(layout);
    lnk_symtab_free(symtab);
    return status;
}

static inline lnk_symtab *symtab_of(lnk_session *owner, lnk_input *input)
{
    lnk_symtab *symtab;
    DO(lnk_symtab_new(&symtab, owner));
    DO(lnk_symtab_add_input(symtab, input));
    return symtab;
}

static inline uint64_t hash_of_link(lnk_session *owner, lnk_input *input)
{
    uint64_t hash;
    DO(link_and_hash(&hash, symtab_of(owner, input)));
    return hash;
}

struct footprint {
    long resident_pages, mappings, descriptors;
};

static inline long count_entries(const char *path)
{
    long count = 0;
    DIR *folder = opendir(path);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static inline struct footprint measure_process(void)
{
    struct footprint now = {.descriptors = count_entries("/proc/self/fd")};
    char line[4096];
    FILE *file = fopen("/proc/self/statm", "r");
    MUST(fgets(line, sizeof line, file));
    now.resident_pages = strtol(strchr(line, ' '), NULL, 10);
    fclose(file);
    file = fopen("/proc/self/maps", "r");
    for (; fgets(line, sizeof line, file); now.mappings++)
        MUST(!strstr(line, " rwx"));
    fclose(file);
    return now;
}

/* A sanitizer holds on to freed memory, and has its own check for leaks. */
static inline void expect_flat(struct footprint before)
{
    struct footprint after = measure_process();
    ck_assert_int_eq(after.descriptors, before.descriptors);
    if (!IS_SANITIZED && !is_emulated()) {
        ck_assert_int_le(after.mappings, before.mappings);
        ck_assert_int_le(after.resident_pages, before.resident_pages + 64);
    }
}
