/* A calculator that compiles each line to x86-64 code and loads it. "NAME = EXPRESSION" defines a function of
 * x, which later lines can call; any other line is evaluated and unloaded. half comes from the host.
 *
 *     cc jit_prompt.c -o jit_prompt $(pkg-config --cflags --libs liblink)
 *     printf 'square = x * x\nsquare(6) + half(12)\n' | ./jit_prompt */
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LINE_LIMIT = 1000,
    DEFINITION_LIMIT = 1000
};

/* One line, on its way to being a function that takes x and returns its value in xmm0. */
struct function {
    const char *next;    /* The rest of the source. */
    const char *problem; /* NULL while all is well. */
    lnk_builder *builder;
    unsigned char code[LINE_LIMIT * 32];
    size_t code_size, call_count;
    struct call {
        size_t offset;
        uint32_t symbol;
    } calls[LINE_LIMIT];
};

static lnk_session *session;

static double half(double value)
{
    return value / 2;
}

static void *provide(void *payload, const char *name)
{
    (void)payload;
    return strcmp(name, "half") == 0 ? (void *)half : NULL;
}

static void append(struct function *function, const void *bytes, size_t size)
{
    memcpy(function->code + function->code_size, bytes, size);
    function->code_size += size;
}

#define CODE(literal) append(function, literal, sizeof(literal) - 1)

/* Skips spaces, and takes the next character if it is one of `choices`. */
static char take(struct function *function, const char *choices)
{
    function->next += strspn(function->next, " \t\r\n");
    return *function->next && strchr(choices, *function->next) ? *function->next++ : '\0';
}

static bool take_name(struct function *function, char name[64])
{
    int length = 0;
    sscanf(function->next, " %63[a-zA-Z_]%n", name, &length);
    function->next += length;
    return length > 0;
}

static void compile_operators(struct function *function, int level);

static void compile_operand(struct function *function)
{
    char name[64];
    bool has_name = take_name(function, name);
    if (take(function, "(")) {
        compile_operators(function, 0);
        if (!take(function, ")"))
            function->problem = "expected )";
        if (has_name) {
            CODE("\xe8\0\0\0\0"); /* call name */
            struct call *call = &function->calls[function->call_count++];
            call->offset = function->code_size - 4;
            lnk_builder_declare(&call->symbol, function->builder, name, 0);
        }
    } else if (has_name) {
        function->problem = strcmp(name, "x") == 0 ? function->problem : "the only variable is x";
        CODE("\xf2\x0f\x10\x45\xf8"); /* movsd -8(%rbp), %xmm0 */
    } else {
        char *end;
        double number = strtod(function->next, &end);
        function->problem = end > function->next ? function->problem : "expected a number, a name or (";
        function->next = end;
        CODE("\x48\xb8"); /* mov $number, %rax */
        append(function, &number, sizeof number);
        CODE("\x66\x48\x0f\x6e\xc0"); /* movq %rax, %xmm0 */
    }
}

/* Level 0 is sums, level 1 products, and level 2 their operands. */
static void compile_operators(struct function *function, int level)
{
    if (level == 2) {
        compile_operand(function);
        return;
    }
    compile_operators(function, level + 1);
    for (char sign; !function->problem && (sign = take(function, level == 0 ? "+-" : "*/"));) {
        CODE("\x66\x48\x0f\x7e\xc0\x50\x50"); /* movq %xmm0, %rax; push it twice, to stay aligned */
        compile_operators(function, level + 1);
        CODE("\x0f\x28\xc8\x58\x58\x66\x48\x0f\x6e\xc0\xf2\x0f"); /* right to %xmm1, left to %xmm0; then */
        append(function,
               sign == '+'   ? "\x58\xc1"
               : sign == '-' ? "\x5c\xc1"
               : sign == '*' ? "\x59\xc1"
                             : "\x5e\xc1",
               2); /* addsd, subsd, mulsd or divsd */
    }
}

static lnk_status load(lnk_module **module, lnk_loader *loader, const struct function *function,
                       const char *name)
{
    lnk_builder *builder = function->builder;
    lnk_input *object = NULL;
    uint32_t text;
    lnk_status status = lnk_builder_add_section(&text, builder, LNK_SECTION_CODE, NULL, function->code,
                                                function->code_size, 16);
    if (!status)
        status = lnk_builder_define(NULL, builder, name, 0, text, 0, function->code_size);
    for (const struct call *call = function->calls; !status && call < function->calls + function->call_count;
         call++)
        status = lnk_builder_relocate(builder, text, call->offset, LNK_RELOCATION_CALL, call->symbol, 0);
    if (!status && !(status = lnk_builder_make_object(&object, builder)))
        status = lnk_module_load_input(module, loader, object);
    lnk_input_free(object);
    return status;
}

/* Returns the module if the line is a definition. */
static lnk_module *run_line(lnk_loader *loader, struct function *function)
{
    char name[64];
    const char *line = function->next;
    bool is_definition = take_name(function, name) && take(function, "=");
    function->next = is_definition ? function->next : line;
    CODE("\x55\x48\x89\xe5\x66\x48\x0f\x7e\xc0\x50\x50"); /* push %rbp; mov %rsp, %rbp; push x twice */
    compile_operators(function, 0);
    CODE("\xc9\xc3"); /* leave; ret */

    lnk_module *module = NULL;
    void *address;
    if (function->problem || *function->next)
        printf("error: %s\n", function->problem ? function->problem : "expected an operator");
    else if (load(&module, loader, function, is_definition ? name : "<line>") != LNK_OK)
        printf("error: %s\n", lnk_session_error(session));
    else if (!is_definition && lnk_module_find_symbol(&address, module, "<line>") == LNK_OK)
        printf("%g\n", ((double (*)(double))address)(0));
    if (is_definition)
        return module;
    lnk_module_free(module);
    return NULL;
}

int main(void)
{
    static lnk_module *definitions[DEFINITION_LIMIT];
    static struct function function;
    size_t count = 0;
    char line[LINE_LIMIT];
    lnk_loader *loader;
    if (lnk_session_new(&session) || lnk_loader_new(&loader, session, LNK_LOADER_NO_PROCESS))
        return 1;
    lnk_loader_set_symbol_provider(loader, provide, NULL);
    while (count < DEFINITION_LIMIT) {
        fputs(isatty(STDIN_FILENO) ? "> " : "", stdout);
        if (!fgets(line, sizeof line, stdin))
            break;
        function = (struct function){line};
        if (line[strspn(line, " \t\r\n")] &&
            lnk_builder_new(&function.builder, session, "<input>", 0) == LNK_OK &&
            (definitions[count] = run_line(loader, &function)))
            count++;
        lnk_builder_free(function.builder);
    }
    while (count > 0)
        lnk_module_free(definitions[--count]);
    lnk_loader_free(loader);
    lnk_session_free(session);
    return 0;
}
