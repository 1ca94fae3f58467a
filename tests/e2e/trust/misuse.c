/* Makes the wrong calls that misuse_calls.py lists, each with fresh handles of every kind, which it then
 * frees in a new order. */
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HANDLES(X) \
    X(session)     \
    X(arguments)   \
    X(invocation)  \
    X(input) X(symtab) X(layout) X(output) X(loader) X(module) X(inspection) X(builder) X(implib) X(dll_graph)
#define FIELD(name) lnk_##name *name;

static struct handles {
    HANDLES(FIELD)
} ours, theirs;

static const char *const arguments[] = {"main.o"};
static const char *current;
static size_t results[4][64];
static unsigned call_count, result_count;

static void never_called(void)
{
    abort();
}

/* Room for any result, which starts with its size in case it is a struct. */
static void *fresh_result(void)
{
    size_t *result = results[result_count++ % 4];
    *result = sizeof results[0];
    return result;
}

static void make_handles(struct handles *made)
{
    lnk_symtab *resolved = NULL;
    if (lnk_session_new(&made->session) ||
        lnk_arguments_expand(&made->arguments, made->session, 1, arguments) ||
        lnk_invocation_parse(&made->invocation, made->session, 1, arguments) ||
        lnk_input_from_file(&made->input, made->session, "main.o") ||
        lnk_symtab_new(&made->symtab, made->session) || lnk_symtab_new(&resolved, made->session) ||
        lnk_symtab_add_input(resolved, made->input) || lnk_symtab_add_file(resolved, "start.o") ||
        lnk_symtab_resolve(resolved) || lnk_layout_new(&made->layout, resolved) ||
        lnk_output_new(&made->output, made->layout) || lnk_loader_new(&made->loader, made->session, 0) ||
        lnk_module_load_input(&made->module, made->loader, made->input) ||
        lnk_inspection_new(&made->inspection, made->input) ||
        lnk_builder_new(&made->builder, made->session, "built", 0) ||
        lnk_implib_new(&made->implib, made->session, LNK_COFF_X86_64, 0) ||
        lnk_dll_graph_new(&made->dll_graph, made->session)) {
        fprintf(stderr, "%s\n", lnk_session_error(made->session));
        exit(1);
    }
    /* A table refuses some calls before it is resolved and others after. */
    lnk_symtab *spare = call_count % 2 ? made->symtab : resolved;
    made->symtab = call_count % 2 ? resolved : made->symtab;
    lnk_symtab_free(spare);
}

#define FREE_BY_CHANCE(name)           \
    if (made->name && lrand48() % 2) { \
        lnk_##name##_free(made->name); \
        made->name = NULL;             \
    }

static void free_handles(struct handles *made)
{
    while (memcmp(made, &(struct handles){0}, sizeof *made) != 0) {
        HANDLES(FREE_BY_CHANCE)
    }
}

static void expect_refusal(lnk_status status)
{
    if (status != LNK_OK)
        return;
    fprintf(stderr, "not refused: %s\n", current);
    exit(1);
}

#define SURVIVES(call)                     \
    for (int turn = 0; turn < 2; turn++) { \
        current = #call;                   \
        call_count++;                      \
        make_handles(&ours);               \
        call;                              \
        free_handles(&ours);               \
    }
#define IS_REFUSED(call) SURVIVES(expect_refusal(call))

int main(void)
{
    make_handles(&theirs);
#if __has_include("calls.h")
#include "calls.h"
#endif
    free_handles(&theirs);
    printf("%u calls\n", call_count);
}
