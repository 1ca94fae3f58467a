/* Compiles arithmetic on one variable, x, to a static-PIE program for x86-64, with no assembler and no cc.
 *
 *     cc expression_compiler.c -o expression_compiler $(pkg-config --cflags --libs liblink)
 *     ./expression_compiler '(x + 1) * 6' program && ./program 6 */
#include <ctype.h>
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LENGTH_LIMIT = 1000
};

static lnk_session *session;
static const char *next; /* The rest of the source. */
static unsigned char code[LENGTH_LIMIT * 16];
static size_t code_size;

static void give_up(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    exit(1);
}

static void check(lnk_status status)
{
    if (status != LNK_OK)
        give_up(lnk_session_error(session));
}

/* Returns the offset of the last four bytes, which is where an instruction has its address. */
static size_t emit(const void *bytes, size_t size)
{
    memcpy(code + code_size, bytes, size);
    code_size += size;
    return code_size - 4;
}

#define EMIT(literal) emit(literal, sizeof(literal) - 1)

static bool accept(char wanted)
{
    while (isspace((unsigned char)*next))
        next++;
    bool is_there = *next == wanted;
    next += is_there;
    return is_there;
}

/* Each of these leaves its value in rax. x is in rdi. */
static void compile_sum(void);

static void compile_factor(void)
{
    if (accept('(')) {
        compile_sum();
        if (!accept(')'))
            give_up("expected )");
    } else if (accept('-')) {
        compile_factor();
        EMIT("\x48\xf7\xd8"); /* neg %rax */
    } else if (accept('x')) {
        EMIT("\x48\x89\xf8"); /* mov %rdi, %rax */
    } else if (isdigit((unsigned char)*next)) {
        long long number = strtoll(next, (char **)&next, 10);
        EMIT("\x48\xb8"); /* mov $number, %rax */
        emit(&number, sizeof number);
    } else {
        give_up("expected a number, x or (");
    }
}

static void compile_product(void)
{
    compile_factor();
    for (bool divides; (divides = accept('/')) || accept('*');) {
        EMIT("\x50"); /* push %rax */
        compile_factor();
        EMIT("\x59\x48\x91"); /* pop %rcx; xchg %rax, %rcx */
        if (divides)
            EMIT("\x48\x99\x48\xf7\xf9"); /* cqto; idiv %rcx */
        else
            EMIT("\x48\x0f\xaf\xc1"); /* imul %rcx, %rax */
    }
}

static void compile_sum(void)
{
    compile_product();
    for (bool subtracts; (subtracts = accept('-')) || accept('+');) {
        EMIT("\x50"); /* push %rax */
        compile_product();
        if (subtracts)
            EMIT("\x48\xf7\xd8"); /* neg %rax */
        EMIT("\x59\x48\x01\xc8"); /* pop %rcx; add %rcx, %rax */
    }
}

/* main prints the value, for the x of its first argument or else for zero. */
static lnk_input *compile_program(void)
{
    EMIT("\x50\x31\xc0\x83\xff\x02\x7c\x09"); /* push %rax; xor %eax, %eax; cmp $2, %edi; jl 1f */
    size_t to_atol = EMIT("\x48\x8b\x7e\x08\xe8\0\0\0\0"); /* mov 8(%rsi), %rdi; call atol */
    EMIT("\x48\x89\xc7");                                  /* 1: mov %rax, %rdi */
    compile_sum();
    if (!accept('\0'))
        give_up("expected an operator");
    size_t to_format = EMIT("\x48\x89\xc6\x48\x8d\x3d\0\0\0\0"); /* mov %rax, %rsi; lea format(%rip), %rdi */
    size_t to_printf = EMIT("\x31\xc0\xe8\0\0\0\0");             /* xor %eax, %eax; call printf */
    EMIT("\x31\xc0\x59\xc3");                                    /* xor %eax, %eax; pop %rcx; ret */

    lnk_builder *builder;
    lnk_input *object;
    uint32_t text, constants, symbol;
    check(lnk_builder_new(&builder, session, "expression.o", 0));
    check(lnk_builder_add_section(&text, builder, LNK_SECTION_CODE, NULL, code, code_size, 16));
    check(lnk_builder_define(NULL, builder, "main", 0, text, 0, code_size));
    check(lnk_builder_add_section(&constants, builder, LNK_SECTION_READ_ONLY, NULL, "%ld\n", 5, 1));
    check(lnk_builder_define(&symbol, builder, "format", LNK_BUILD_LOCAL, constants, 0, 5));
    check(lnk_builder_relocate(builder, text, to_format, LNK_RELOCATION_RELATIVE_32, symbol, -4));
    check(lnk_builder_declare(&symbol, builder, "atol", 0));
    check(lnk_builder_relocate(builder, text, to_atol, LNK_RELOCATION_CALL, symbol, 0));
    check(lnk_builder_declare(&symbol, builder, "printf", 0));
    check(lnk_builder_relocate(builder, text, to_printf, LNK_RELOCATION_CALL, symbol, 0));
    check(lnk_builder_make_object(&object, builder));
    lnk_builder_free(builder);
    return object;
}

int main(int count, char **arguments)
{
    if (count != 3 || strlen(arguments[1]) > LENGTH_LIMIT)
        give_up("usage: expression_compiler EXPRESSION PROGRAM, with at most 1000 characters of expression");
    next = arguments[1];
    check(lnk_session_new(&session));
    check(lnk_session_set_option(session, "m", "elf_x86_64"));
    check(lnk_session_set_output_kind(session, LNK_OUTPUT_PIE));
    lnk_input *object = compile_program();

    lnk_symtab *symtab;
    lnk_layout *layout;
    lnk_output *output;
    check(lnk_symtab_new(&symtab, session));
    check(lnk_symtab_add_c_runtime(symtab, LNK_RUNTIME_STATIC));
    check(lnk_symtab_add_input(symtab, object));
    check(lnk_symtab_resolve(symtab));
    check(lnk_layout_new(&layout, symtab));
    check(lnk_output_new(&output, layout));
    check(lnk_output_write_file(output, arguments[2]));

    lnk_output_free(output);
    lnk_layout_free(layout);
    lnk_symtab_free(symtab);
    lnk_input_free(object);
    lnk_session_free(session);
    return 0;
}
