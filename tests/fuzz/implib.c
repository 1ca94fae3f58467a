/* Each file as a .def file, as an import library, and as the COFF objects of a DLL. */
#include "harness.h"

static void hear_name(void *payload, const char *name)
{
    (void)payload;
    touch(name);
}

/* The caller frees the input. */
static lnk_input *identify(lnk_session *session, const char *name, const void *bytes, size_t size)
{
    lnk_input *input;
    lnk_input_from_memory(&input, session, name, bytes, size);
    lnk_input_identify_dlls(input, hear_name, NULL);
    return input;
}

static void make_library(lnk_session *session, const struct case_file *file, size_t choice)
{
    static const lnk_coff_machine machines[] = {LNK_COFF_I386, LNK_COFF_X86_64, LNK_COFF_ARM64};
    lnk_implib *implib;
    const void *bytes;
    size_t size;
    lnk_implib_new(&implib, session, machines[choice % 3], choice / 3 % 8);
    if (lnk_implib_add_def_text(implib, file->name, file->bytes, file->size) == LNK_OK &&
        lnk_implib_bytes(&bytes, &size, implib) == LNK_OK)
        lnk_input_free(identify(session, "made", bytes, size));
    lnk_implib_free(implib);
}

void run_case(struct fuzz_case *given)
{
    lnk_dll_graph *graph;
    lnk_dll_graph_new(&graph, given->session);
    for (const struct case_file *file = given->files; file < given->files + given->file_count; file++) {
        make_library(given->session, file, file->size);
        lnk_input *input = identify(given->session, file->name, file->bytes, file->size);
        lnk_dll_graph_add_input(graph, file->name, input);
        lnk_input_free(input);
    }
    lnk_dll_edge_info edge = {.size = sizeof edge};
    for (size_t index = 0; lnk_dll_graph_edge(&edge, graph, index) == LNK_OK; index++)
        touch(edge.def_text);
    lnk_dll_graph_free(graph);
}
