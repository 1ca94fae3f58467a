/* Builds two x86-64 objects by hand and links them, with no compiler or assembler. One has add_one and a
 * greeting; the other prints the greeting and exits with add_one(41).
 *
 *     cc two_objects.c -o two_objects $(pkg-config --cflags --libs liblink)
 *     ./two_objects program && ./program */
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>

static const unsigned char ADD_ONE[] = {
    0x8d,
    0x47,
    0x01, /* lea 1(%rdi), %eax */
    0xc3, /* ret */
};

static const char GREETING[] = "Hello from the other object";

static const unsigned char MAIN[] = {
    0x50,                         /*  0: push %rax */
    0x48, 0x8d, 0x3d, 0, 0, 0, 0, /*  1: lea greeting(%rip), %rdi */
    0xe8, 0,    0,    0, 0,       /*  8: call puts */
    0xbf, 41,   0,    0, 0,       /* 13: mov $41, %edi */
    0xe8, 0,    0,    0, 0,       /* 18: call add_one */
    0x59,                         /* 23: pop %rcx */
    0xc3,                         /* 24: ret */
};

static lnk_session *session;

static void check(lnk_status status)
{
    if (status != LNK_OK) {
        fprintf(stderr, "%s: %s\n", lnk_status_text(status), lnk_session_error(session));
        exit(1);
    }
}

/* Adds a section that holds just one global symbol, and returns its number. */
static uint32_t define(lnk_builder *builder, lnk_section_kind kind, const char *name, const void *bytes,
                       size_t size)
{
    uint32_t section;
    check(lnk_builder_add_section(&section, builder, kind, NULL, bytes, size, 16));
    check(lnk_builder_define(NULL, builder, name, 0, section, 0, size));
    return section;
}

static void refer(lnk_builder *builder, uint32_t section, uint64_t offset, lnk_relocation_kind kind,
                  const char *name, int64_t addend)
{
    uint32_t symbol;
    check(lnk_builder_declare(&symbol, builder, name, 0));
    check(lnk_builder_relocate(builder, section, offset, kind, symbol, addend));
}

static void finish(lnk_builder *builder, lnk_symtab *symtab)
{
    lnk_input *object;
    check(lnk_builder_make_object(&object, builder));
    check(lnk_symtab_add_input(symtab, object));
    lnk_input_free(object);
    lnk_builder_free(builder);
}

int main(int count, char **arguments)
{
    lnk_symtab *symtab;
    lnk_builder *builder;
    check(lnk_session_new(&session));
    check(lnk_session_set_option(session, "m", "elf_x86_64"));
    check(lnk_symtab_new(&symtab, session));
    check(lnk_symtab_add_c_runtime(symtab, LNK_RUNTIME_STATIC));

    check(lnk_builder_new(&builder, session, "library.o", 0));
    define(builder, LNK_SECTION_CODE, "add_one", ADD_ONE, sizeof ADD_ONE);
    define(builder, LNK_SECTION_READ_ONLY, "greeting", GREETING, sizeof GREETING);
    finish(builder, symtab);

    check(lnk_builder_new(&builder, session, "main.o", 0));
    uint32_t code = define(builder, LNK_SECTION_CODE, "main", MAIN, sizeof MAIN);
    /* The processor counts from the end of the instruction, four bytes past the field. */
    refer(builder, code, 4, LNK_RELOCATION_RELATIVE_32, "greeting", -4);
    refer(builder, code, 9, LNK_RELOCATION_CALL, "puts", 0);
    refer(builder, code, 19, LNK_RELOCATION_CALL, "add_one", 0);
    finish(builder, symtab);

    lnk_layout *layout;
    lnk_output *output;
    check(lnk_symtab_resolve(symtab));
    check(lnk_layout_new(&layout, symtab));
    check(lnk_output_new(&output, layout));
    check(lnk_output_write_file(output, count > 1 ? arguments[1] : "a.out"));
    lnk_output_free(output);
    lnk_layout_free(layout);
    lnk_symtab_free(symtab);
    lnk_session_free(session);
    return 0;
}
