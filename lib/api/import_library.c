/* The handles for import libraries and for graphs of DLLs. */
#include "implib/import_library.h"

#include "api/links.h"
#include "base/diagnostic.h"
#include "base/file.h"
#include "base/output_file.h"
#include "implib/def_file.h"
#include "implib/dll_graph.h"
#include "implib/identify.h"

enum {
    ALL_IMPLIB_FLAGS = LNK_IMPLIB_KILL_AT | LNK_IMPLIB_NO_LEADING_UNDERSCORE | LNK_IMPLIB_LONG_FORM,
    ALL_EXPORT_FLAGS = LNK_EXPORT_DATA | LNK_EXPORT_CONSTANT | LNK_EXPORT_NONAME | LNK_EXPORT_PRIVATE
};

struct lnk_implib {
    struct handle handle;
    struct export_list list;
    struct bytes encoded; /* Empty until someone asks for it, and again when the list changes. */
};

struct lnk_dll_graph {
    struct handle handle;
    struct dll_graph graph;
    dll_edge_vector edges;
    bool has_edges; /* They are up to date. */
};

/* The arguments of any call here; each uses a few. */
struct request {
    lnk_implib *implib;
    lnk_dll_graph *graph;
    const char *dll;
    const char *path;
    bool is_in_memory; /* The path only names `bytes`. */
    struct bytes bytes;
    struct export_entry entry;
    lnk_name_handler *handler;
    void *payload;
};

static struct request in_memory(const char *name, const void *bytes, size_t size)
{
    return (struct request){.path = name, .is_in_memory = true, .bytes = {bytes, size}};
}

static struct request for_input(const lnk_input *input)
{
    return in_memory(input->input.name, input->input.bytes.data, input->input.bytes.size);
}

static bool names_input(const struct request *request)
{
    return request->path && (request->bytes.data || request->bytes.size == 0);
}

/* A file stays mapped only until the call ends. */
static struct bytes load_input(struct worker *worker, const struct request *request)
{
    if (request->is_in_memory)
        return request->bytes;
    struct region *lasting = switch_region(worker, &worker->call->scratch);
    struct bytes bytes = read_file(worker, request->path);
    switch_region(worker, lasting);
    return bytes;
}

/* ---- Making import libraries ---- */

lnk_status lnk_implib_new(lnk_implib **implib, lnk_session *session, lnk_coff_machine machine, unsigned flags)
{
    if (!clear_result((void *)implib) || !session)
        return refuse_null(session);
    if (machine != LNK_COFF_I386 && machine != LNK_COFF_X86_64 && machine != LNK_COFF_ARM64)
        return refuse_misuse(session, "the machine is no lnk_coff_machine");
    if (flags & ~(unsigned)ALL_IMPLIB_FLAGS)
        return refuse_misuse(session, "a flag is no lnk_implib_flag");
    lnk_status status = create_handle(implib, &session->handle, sizeof **implib, NULL, NULL);
    if (status == LNK_OK)
        (*implib)->list = (struct export_list){machine, flags};
    return status;
}

void lnk_implib_free(lnk_implib *implib)
{
    release_handle((struct handle *)implib);
}

static lnk_status change_list(call_body *change, struct request *request)
{
    lnk_status status = call_on_handle(&request->implib->handle, change, request);
    if (status == LNK_OK)
        request->implib->encoded = (struct bytes){0};
    return status;
}

static void set_dll_name(struct worker *worker, void *context)
{
    struct request *request = context;
    check_dll_name(worker, (struct def_place){0}, request->dll);
    request->implib->list.dll_name = copy_string(worker, request->dll);
}

lnk_status lnk_implib_set_dll_name(lnk_implib *implib, const char *name)
{
    if (!implib || !name)
        return refuse_null(implib);
    return change_list(set_dll_name, &(struct request){implib, .dll = name});
}

static void parse_def(struct worker *worker, void *context)
{
    struct request *request = context;
    /* Appending to a copy leaves the handle as it was if the file has a fault. */
    struct export_list list = request->implib->list;
    parse_def_file(worker, &list, copy_string(worker, request->path), load_input(worker, request));
    request->implib->list = list;
}

static lnk_status add_def(lnk_implib *implib, struct request request, const char *function)
{
    if (!implib || !names_input(&request))
        return refuse_null_in(session_of(implib), function);
    request.implib = implib;
    return change_list(parse_def, &request);
}

lnk_status lnk_implib_add_def_file(lnk_implib *implib, const char *path)
{
    return add_def(implib, (struct request){.path = path}, __func__);
}

lnk_status lnk_implib_add_def_text(lnk_implib *implib, const char *name, const void *text, size_t size)
{
    return add_def(implib, in_memory(name, text, size), __func__);
}

static void copy_export(struct worker *worker, void *context)
{
    struct request *request = context;
    struct export_entry entry = request->entry;
    entry.name = copy_string(worker, entry.name);
    if (entry.import_name)
        entry.import_name = copy_string(worker, entry.import_name);
    add_export(worker, &request->implib->list, entry);
}

lnk_status lnk_implib_add_export(lnk_implib *implib, const char *name, const char *import_name,
                                 uint32_t ordinal, unsigned flags)
{
    if (!implib || !name)
        return refuse_null(implib);
    if (flags & ~(unsigned)ALL_EXPORT_FLAGS)
        return refuse_misuse(session_of(implib), "a flag is no lnk_export_flag");
    return change_list(copy_export, &(struct request){implib, .entry = {name, import_name, ordinal, flags}});
}

static void write_library(struct worker *worker, void *context)
{
    struct request *request = context;
    struct bytes archive = encode_import_library(worker, &request->implib->list);
    write_whole_file(worker, request->path, archive.data, archive.size, MODE_DATA);
}

lnk_status lnk_implib_write_file(lnk_implib *implib, const char *path)
{
    if (!implib || !path)
        return refuse_null(implib);
    return call_in_session(session_of(implib), write_library, &(struct request){implib, .path = path});
}

static void keep_library(struct worker *worker, void *context)
{
    lnk_implib *implib = context;
    if (implib->encoded.data)
        return;
    struct bytes archive = encode_import_library(worker, &implib->list);
    switch_region(worker, &implib->handle.region);
    implib->encoded =
        (struct bytes){(const uint8_t *)copy_bytes(worker, archive.data, archive.size), archive.size};
}

lnk_status lnk_implib_bytes(const void **bytes, size_t *size, lnk_implib *implib)
{
    if (!clear_result((void *)bytes) || !size || !implib)
        return refuse_null(implib);
    lnk_status status = call_in_session(session_of(implib), keep_library, implib);
    *bytes = status == LNK_OK ? implib->encoded.data : NULL;
    *size = status == LNK_OK ? implib->encoded.size : 0;
    return status;
}

/* ---- Identifying them ---- */

static void name_dlls(struct worker *worker, void *context)
{
    struct request *request = context;
    string_vector names = identify_import_library(worker, request->path, load_input(worker, request));
    FOR_EACH (name, &names)
        request->handler(request->payload, *name);
}

lnk_status lnk_input_identify_dlls(lnk_input *input, lnk_name_handler *handler, void *payload)
{
    if (!input || !handler)
        return refuse_null(input);
    struct request request = for_input(input);
    request.handler = handler;
    request.payload = payload;
    return call_in_session(session_of(input), name_dlls, &request);
}

/* ---- Graphs of DLLs ---- */

lnk_status lnk_dll_graph_new(lnk_dll_graph **graph, lnk_session *session)
{
    if (!clear_result((void *)graph) || !session)
        return refuse_null(session);
    return create_handle(graph, &session->handle, sizeof **graph, NULL, NULL);
}

void lnk_dll_graph_free(lnk_dll_graph *graph)
{
    release_handle((struct handle *)graph);
}

static void read_objects(struct worker *worker, void *context)
{
    struct request *request = context;
    struct dll_graph graph = request->graph->graph;
    add_to_dll(worker, &graph, request->dll, request->path, load_input(worker, request));
    request->graph->graph = graph;
    request->graph->has_edges = false;
}

static lnk_status add_objects(lnk_dll_graph *graph, const char *dll, struct request request)
{
    request.graph = graph;
    request.dll = dll;
    return call_on_handle(&graph->handle, read_objects, &request);
}

lnk_status lnk_dll_graph_add_file(lnk_dll_graph *graph, const char *dll, const char *path)
{
    if (!graph || !dll || !path)
        return refuse_null(graph);
    return add_objects(graph, dll, (struct request){.path = path});
}

lnk_status lnk_dll_graph_add_input(lnk_dll_graph *graph, const char *dll, lnk_input *input)
{
    if (!graph || !dll || !input)
        return refuse_null(graph);
    if (session_of(input) != session_of(graph))
        return refuse_misuse(session_of(graph), "the input belongs to another session");
    return add_objects(graph, dll, for_input(input));
}

static void update_edges(struct worker *worker, void *context)
{
    lnk_dll_graph *graph = context;
    if (!graph->has_edges)
        graph->edges = find_dll_edges(worker, &graph->graph);
    graph->has_edges = true;
}

lnk_status lnk_dll_graph_edge_count(size_t *count, lnk_dll_graph *graph)
{
    if (!count || !graph)
        return refuse_null(graph);
    lnk_status status = call_on_handle(&graph->handle, update_edges, graph);
    *count = status == LNK_OK ? graph->edges.count : 0;
    return status;
}

lnk_status lnk_dll_graph_edge(lnk_dll_edge_info *info, lnk_dll_graph *graph, size_t index)
{
    size_t count = 0;
    lnk_status status = lnk_dll_graph_edge_count(&count, graph);
    if (status != LNK_OK || (status = check_index(session_of(graph), index, count)) != LNK_OK)
        return status;
    return return_info(graph, info, &graph->edges.items[index], sizeof *info);
}

static void write_bytes(struct worker *worker, void *context)
{
    struct request *request = context;
    write_whole_file(worker, request->path, request->bytes.data, request->bytes.size, MODE_DATA);
}

lnk_status lnk_dll_graph_write_def(lnk_dll_graph *graph, size_t index, const char *path)
{
    lnk_dll_edge_info edge = {.size = sizeof edge};
    lnk_status status = path ? lnk_dll_graph_edge(&edge, graph, index) : refuse_null(graph);
    if (status != LNK_OK)
        return status;
    struct request request = in_memory(path, edge.def_text, strlen(edge.def_text));
    return call_in_session(session_of(graph), write_bytes, &request);
}
