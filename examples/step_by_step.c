/* Links C objects into a static PIE one phase at a time, and asks each phase what it found.
 *
 *     cc step_by_step.c -o step_by_step $(pkg-config --cflags --libs liblink)
 *     ./step_by_step program main.o other.o */
#include <inttypes.h>
#include <liblink.h>
#include <stdio.h>

static void print_message(void *payload, const lnk_diagnostic *diagnostic)
{
    fprintf(payload, "%s\n", diagnostic->message);
}

static lnk_status add_object(lnk_session *session, lnk_symtab *symtab, const char *path)
{
    lnk_input *input;
    lnk_status status = lnk_input_from_file(&input, session, path);
    if (status == LNK_OK)
        status = lnk_symtab_add_input(symtab, input);
    lnk_input_free(input); /* The symbol table keeps it alive. */
    return status;
}

static lnk_status resolve(lnk_session *session, lnk_symtab *symtab, char **paths)
{
    lnk_status status = lnk_symtab_set_option(symtab, "gc-sections", NULL);
    if (status == LNK_OK)
        status = lnk_symtab_add_c_runtime(symtab, LNK_RUNTIME_STATIC);
    for (; *paths && status == LNK_OK; paths++)
        status = add_object(session, symtab, *paths);
    if (status == LNK_OK)
        status = lnk_symtab_resolve(symtab);

    lnk_symbol_info symbol = {.size = sizeof symbol};
    if (status == LNK_OK && lnk_symtab_find_symbol(&symbol, symtab, "main") == LNK_OK &&
        symbol.state == LNK_SYMBOL_DEFINED)
        printf("%s defines main\n", symbol.file);
    return status;
}

static void describe(lnk_layout *layout)
{
    size_t count = 0;
    lnk_section_info section = {.size = sizeof section};
    lnk_layout_section_count(&count, layout);
    for (size_t index = 0; index < count && lnk_layout_section(&section, layout, index) == LNK_OK; index++)
        printf("%-24s at %#8" PRIx64 ", %" PRIu64 " bytes\n", section.name, section.address,
               section.byte_count);

    const char *chain;
    if (lnk_layout_why_live(&chain, layout, "main") == LNK_OK)
        puts(chain);
}

int main(int count, char **arguments)
{
    if (count < 3) {
        fprintf(stderr, "usage: step_by_step OUTPUT OBJECT...\n");
        return 2;
    }
    lnk_session *session;
    lnk_symtab *symtab = NULL;
    lnk_layout *layout = NULL;
    lnk_output *output = NULL;
    if (lnk_session_new(&session) != LNK_OK)
        return 1;
    lnk_session_set_diagnostic_handler(session, print_message, stderr);

    lnk_status status = lnk_symtab_new(&symtab, session);
    if (status == LNK_OK)
        status = resolve(session, symtab, arguments + 2);
    if (status == LNK_OK)
        status = lnk_layout_new(&layout, symtab);
    if (status == LNK_OK) {
        describe(layout);
        status = lnk_output_new(&output, layout);
    }
    if (status == LNK_OK)
        status = lnk_output_write_file(output, arguments[1]);

    lnk_output_free(output);
    lnk_layout_free(layout);
    lnk_symtab_free(symtab);
    lnk_session_free(session);
    return status != LNK_OK;
}
