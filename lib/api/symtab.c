/* The symbol table handle: a link's inputs, and then its symbols. */
#include "api/links.h"
#include "base/diagnostic.h"
#include "driver/actions.h"
#include "driver/c_runtime.h"
#include "driver/run.h"
#include "emit/static_library.h"
#include "xmle/xmle.h"

lnk_status lnk_symtab_new(lnk_symtab **symtab, lnk_session *session)
{
    if (!clear_result((void *)symtab) || !session)
        return refuse_null(session);
    lnk_status status = create_handle((void *)symtab, &session->handle, sizeof **symtab, NULL, NULL);
    if (status == LNK_OK)
        inherit_settings(&(*symtab)->link.settings, session);
    return status;
}

void lnk_symtab_free(lnk_symtab *symtab)
{
    release_handle((struct handle *)symtab);
}

lnk_status require_symtab_state(lnk_symtab *symtab, enum symtab_state state)
{
    if (symtab && symtab->state == state)
        return LNK_OK;
    return refuse_misuse(session_of(symtab),
                         state == SYMTAB_OPEN ? "a symbol table cannot change after lnk_symtab_resolve"
                                              : "lnk_symtab_resolve has not succeeded on this symbol table");
}

struct addition {
    lnk_symtab *symtab;
    enum item_kind kind;
    const char *name, *text;
    lnk_input *input;
};

static void release_input(void *state)
{
    release_handle(*(struct handle **)state);
}

static void append(struct worker *worker, void *context)
{
    const struct addition *addition = context;
    struct bytes contents = {0};
    struct notebook *notebook = NULL;
    if (addition->input) {
        struct handle **held =
            (struct handle **)add_cleanup(worker, worker->region, release_input, sizeof *held);
        *held = &addition->input->handle;
        retain_handle(*held);
        contents = addition->input->input.bytes;
        notebook = notebook_of_input(worker, addition->input);
    } else if (addition->text) {
        contents =
            (struct bytes){(const uint8_t *)copy_string(worker, addition->text), strlen(addition->text)};
    }
    add_item(worker, &addition->symtab->link.settings, addition->kind, copy_string(worker, addition->name),
             contents)
        ->notebook = notebook;
}

static lnk_status add(struct addition addition, const char *function)
{
    if (!addition.name)
        return refuse_null_in(session_of(addition.symtab), function);
    lnk_status status = require_symtab_state(addition.symtab, SYMTAB_OPEN);
    return status == LNK_OK ? call_on_handle(&addition.symtab->handle, append, &addition) : status;
}

lnk_status lnk_symtab_add_input(lnk_symtab *symtab, lnk_input *input)
{
    if (input && session_of(input) != session_of(symtab))
        return refuse_misuse(session_of(symtab), "the input belongs to another session");
    return add((struct addition){symtab, ITEM_FILE, input ? input->input.name : NULL, .input = input},
               __func__);
}

lnk_status lnk_symtab_add_file(lnk_symtab *symtab, const char *path)
{
    return add((struct addition){symtab, ITEM_FILE, path}, __func__);
}

lnk_status lnk_symtab_add_library(lnk_symtab *symtab, const char *name)
{
    return add((struct addition){symtab, ITEM_LIBRARY, name}, __func__);
}

lnk_status lnk_symtab_add_script(lnk_symtab *symtab, const char *name, const char *text)
{
    return add((struct addition){symtab, ITEM_SCRIPT, text ? name : NULL, text}, __func__);
}

struct runtime_request {
    struct settings *settings;
    lnk_runtime runtime;
};

static void add_runtime(struct worker *worker, void *context)
{
    const struct runtime_request *request = context;
    add_c_runtime(worker, request->settings, request->runtime == LNK_RUNTIME_STATIC);
}

lnk_status lnk_symtab_add_c_runtime(lnk_symtab *symtab, lnk_runtime runtime)
{
    if (require_symtab_state(symtab, SYMTAB_OPEN) != LNK_OK)
        return LNK_ERROR_MISUSE;
    if ((unsigned)runtime > LNK_RUNTIME_SHARED)
        return refuse_misuse(session_of(symtab), "there is no such kind of runtime");
    return call_on_handle(&symtab->handle, add_runtime,
                          &(struct runtime_request){&symtab->link.settings, runtime});
}

struct archiving {
    lnk_input **library;
    const struct settings *settings;
    const char *name;
};

static void archive_inputs(struct worker *worker, void *context)
{
    const struct archiving *archiving = context;
    struct link *link = NEW(worker, struct link);
    copy_settings(&link->settings, archiving->settings);
    apply_settings_to_call(worker, &link->settings);
    (*archiving->library)->input = (struct input){copy_string(worker, archiving->name), NULL,
                                                  make_static_library(worker, link), LNK_INPUT_ARCHIVE};
}

lnk_status lnk_symtab_make_static_library(lnk_input **library, lnk_symtab *symtab, const char *name)
{
    if (!clear_result((void *)library) || !name)
        return refuse_null(symtab);
    if (require_symtab_state(symtab, SYMTAB_OPEN) != LNK_OK)
        return LNK_ERROR_MISUSE;
    return create_handle((void *)library, &session_of(symtab)->handle, sizeof **library, archive_inputs,
                         &(struct archiving){library, &symtab->link.settings, name});
}

static void resolve(struct worker *worker, void *context)
{
    run_resolution(worker, context);
}

lnk_status lnk_symtab_resolve(lnk_symtab *symtab)
{
    lnk_status status = require_symtab_state(symtab, SYMTAB_OPEN);
    if (status != LNK_OK)
        return status;
    if (symtab->link.settings.output_kind == LNK_OUTPUT_STATIC_LIBRARY)
        return refuse_misuse(session_of(symtab),
                             "a static library is made by lnk_symtab_make_static_library");
    status = call_on_handle(&symtab->handle, resolve, &symtab->link);
    symtab->state = status == LNK_OK ? SYMTAB_RESOLVED : SYMTAB_FAILED;
    return status;
}

/* Shared libraries and the indexes of archives name many symbols that the link has no use for. */
static bool takes_part(const struct symbol *symbol)
{
    enum rank rank = symbol->name ? symbol_rank(symbol) : RANK_NONE;
    return rank != RANK_NONE && (rank != RANK_SHARED || LOAD(symbol->flags) & SYMBOL_REFERENCED);
}

static void list_symbols(struct worker *worker, void *context)
{
    lnk_symtab *symtab = context;
    const struct link *link = &symtab->link;
    uint32_t count = (uint32_t)min_u64(LOAD(link->table.count), link->table.capacity);
    symtab->symbols.count = 0;
    for (uint32_t id = 0; link->xmle_program && id < xmle_symbol_count(link->xmle_program); id++)
        PUSH(worker, &symtab->symbols, (struct keyed){id, id});
    RESERVE(worker, &symtab->symbols, count);
    for (uint32_t id = 1; id < count; id++) {
        const struct symbol *symbol = symbol_at(link, id);
        uint64_t claim = LOAD(symbol->claim);
        if (takes_part(symbol))
            PUSH(worker, &symtab->symbols, (struct keyed){claim << 4 | claim_rank(claim), id});
    }
    sort_keyed(worker, symtab->symbols.items, symtab->symbols.count);
    symtab->has_listed_symbols = true;
}

lnk_status lnk_symtab_symbol_count(size_t *count, lnk_symtab *symtab)
{
    if (!count)
        return refuse_null(symtab);
    lnk_status status = require_symtab_state(symtab, SYMTAB_RESOLVED);
    if (status == LNK_OK && !symtab->has_listed_symbols)
        status = call_on_handle(&symtab->handle, list_symbols, symtab);
    *count = status == LNK_OK ? symtab->symbols.count : 0;
    return status;
}

/* A question about a symbol by `name`, or else about the symbol or file `id`. */
struct query {
    const struct link *link;
    const char *name;
    uint32_t id;
    lnk_symbol_info symbol;
    lnk_file_info file;
};

static lnk_symbol_state state_of(enum rank rank)
{
    if (rank == RANK_COMMON || rank == RANK_SHARED)
        return rank == RANK_COMMON ? LNK_SYMBOL_COMMON : LNK_SYMBOL_SHARED;
    return rank <= RANK_WEAK ? LNK_SYMBOL_DEFINED : LNK_SYMBOL_UNDEFINED;
}

static void describe_symbol(struct worker *worker, void *context)
{
    struct query *query = context;
    const struct link *link = query->link;
    if (link->xmle_program) {
        query->symbol = xmle_describe_symbol(
            link->xmle_program,
            query->name ? xmle_find_symbol(worker, link->xmle_program, query->name) : query->id);
        return;
    }
    uint32_t id = query->name ? find_symbol(link, query->name) : query->id;
    const struct symbol *symbol = symbol_at(link, id);
    if (id == 0 || symbol_rank(symbol) == RANK_NONE)
        fail(worker, LNK_ERROR_NOT_FOUND, "no file of the link defines or refers to %s", query->name);
    const struct elf_symbol *entry = symbol_entry(link, symbol);
    const struct input *input = &symbol_file(link, symbol)->input;
    uint16_t flags = LOAD(symbol->flags);
    query->symbol = (lnk_symbol_info){
        .name = symbol_name(worker, symbol),
        .state = state_of(symbol_rank(symbol)),
        .is_weak = entry && elf_symbol_binding(entry) == STB_WEAK,
        .type = entry ? elf_symbol_type(entry) : STT_NOTYPE,
        .visibility = flags & SYMBOL_HIDDEN      ? STV_HIDDEN
                      : flags & SYMBOL_PROTECTED ? STV_PROTECTED
                                                 : STV_DEFAULT,
        .byte_count = entry ? entry->size : 0,
        .file = input->name,
        .member = input->member,
    };
}

static lnk_status return_symbol(lnk_symbol_info *info, lnk_symtab *symtab, struct query query)
{
    lnk_status status = call_on_handle(&symtab->handle, describe_symbol, &query);
    return status == LNK_OK ? return_info(symtab, info, &query.symbol, sizeof query.symbol) : status;
}

lnk_status lnk_symtab_symbol(lnk_symbol_info *info, lnk_symtab *symtab, size_t index)
{
    size_t count = 0;
    lnk_status status = lnk_symtab_symbol_count(&count, symtab);
    if (status != LNK_OK || (status = check_index(session_of(symtab), index, count)) != LNK_OK)
        return status;
    return return_symbol(info, symtab,
                         (struct query){&symtab->link, .id = (uint32_t)symtab->symbols.items[index].value});
}

lnk_status lnk_symtab_find_symbol(lnk_symbol_info *info, lnk_symtab *symtab, const char *name)
{
    lnk_status status = name ? require_symtab_state(symtab, SYMTAB_RESOLVED) : refuse_null(symtab);
    return status == LNK_OK ? return_symbol(info, symtab, (struct query){&symtab->link, name}) : status;
}

/* File zero is the linker's own, which the API does not count. */
lnk_status lnk_symtab_file_count(size_t *count, lnk_symtab *symtab)
{
    if (!count)
        return refuse_null(symtab);
    lnk_status status = require_symtab_state(symtab, SYMTAB_RESOLVED);
    *count = status != LNK_OK            ? 0
             : symtab->link.xmle_program ? xmle_file_count(symtab->link.xmle_program)
                                         : symtab->link.files.count - 1;
    return status;
}

static void describe_link_file(struct worker *worker, void *context)
{
    struct query *query = context;
    const struct link *link = query->link;
    if (link->xmle_program) {
        query->file = xmle_describe_file(link->xmle_program, query->id - 1);
        return;
    }
    const struct file *file = link->files.items[query->id];
    query->file =
        (lnk_file_info){.file = file->input.name, .member = file->input.member, .kind = file->input.kind};
    if (file->wanted_symbol) {
        query->file.wanted_symbol = symbol_name(worker, symbol_at(link, file->wanted_symbol));
        query->file.wanted_by = describe_position(worker, link, file->wanted_by);
    }
}

lnk_status lnk_symtab_file(lnk_file_info *info, lnk_symtab *symtab, size_t index)
{
    size_t count = 0;
    lnk_status status = lnk_symtab_file_count(&count, symtab);
    if (status != LNK_OK || (status = check_index(session_of(symtab), index, count)) != LNK_OK)
        return status;
    struct query query = {&symtab->link, .id = (uint32_t)index + 1};
    status = call_on_handle(&symtab->handle, describe_link_file, &query);
    return status == LNK_OK ? return_info(symtab, info, &query.file, sizeof query.file) : status;
}
