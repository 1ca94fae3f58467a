/* The handles of loading: a loader, and its modules. */
#include "load/module.h"
#include "api/links.h"
#include "base/diagnostic.h"
#include "driver/c_runtime.h"

struct lnk_loader {
    struct handle handle;
    struct loader loader;
};

struct lnk_module {
    struct handle handle;
    struct module *module;
};

static void start_loader(struct worker *worker, void *context)
{
    init_loader(worker, &(*(lnk_loader **)context)->loader);
}

lnk_status lnk_loader_new(lnk_loader **loader, lnk_session *session, unsigned flags)
{
    if (!clear_result((void *)loader) || !session)
        return refuse_null(session);
    if (flags & ~(unsigned)(LNK_LOADER_NO_PROCESS | LNK_LOADER_GDB | LNK_LOADER_PERF_MAP))
        return refuse_misuse(session, "there is no such flag for a loader");
    lnk_status status =
        create_handle((void *)loader, &session->handle, sizeof **loader, start_loader, (void *)loader);
    if (status == LNK_OK)
        (*loader)->loader.flags = flags;
    return status;
}

void lnk_loader_free(lnk_loader *loader)
{
    release_handle((struct handle *)loader);
}

lnk_status lnk_loader_set_symbol_provider(lnk_loader *loader, lnk_symbol_provider *provider, void *payload)
{
    if (!loader)
        return LNK_ERROR_MISUSE;
    loader->loader.provider = provider;
    loader->loader.provider_payload = payload;
    return LNK_OK;
}

/* No compiler's driver is there to say where its libraries are. */
static void complete_search(struct worker *worker, void *settings)
{
    add_compiler_folder(worker, settings);
}

static bool searches_system(const struct settings *settings)
{
    FOR_EACH (item, &settings->items)
        if (item->kind == ITEM_LIBRARY)
            return !settings->nostdlib;
    return false;
}

struct load {
    lnk_module *module;
    struct loader *loader;
    const struct link *link;
};

static void run_load(struct worker *worker, void *context)
{
    const struct load *load = context;
    apply_settings_to_call(worker, &load->link->settings);
    load_module(worker, &load->module->module, load->loader, load->link);
}

lnk_status lnk_module_load(lnk_module **module, lnk_loader *loader, lnk_symtab *symtab)
{
    if (!clear_result((void *)module) || !loader || !symtab)
        return refuse_null(loader);
    lnk_session *session = session_of(loader);
    if (session_of(symtab) != session)
        return refuse_misuse(session, "the symbol table belongs to another session");
    if (symtab->state != SYMTAB_OPEN)
        return refuse_misuse(session, "lnk_module_load needs a symbol table that has not been resolved");
    struct settings *settings = &symtab->link.settings;
    prepare_module_link(&symtab->link, &loader->loader);
    struct load load = {NULL, &loader->loader, &symtab->link};
    lnk_status status =
        searches_system(settings) ? call_on_handle(&symtab->handle, complete_search, settings) : LNK_OK;
    if (status == LNK_OK)
        status = lnk_symtab_resolve(symtab);
    if (status == LNK_OK)
        status = create_handle((void *)&load.module, &loader->handle, sizeof *load.module, NULL, NULL);
    if (status == LNK_OK)
        status = call_in_session(session, run_load, &load);
    if (status != LNK_OK) {
        lnk_module_free(load.module);
        return status;
    }
    start_module(load.module->module);
    *module = load.module;
    return LNK_OK;
}

lnk_status lnk_module_load_input(lnk_module **module, lnk_loader *loader, lnk_input *input)
{
    if (!clear_result((void *)module) || !loader || !input)
        return refuse_null(loader);
    lnk_symtab *symtab;
    lnk_status status = lnk_symtab_new(&symtab, session_of(loader));
    if (status == LNK_OK) {
        symtab->link.settings.mode.whole_archive = true;
        status = lnk_symtab_add_input(symtab, input);
    }
    if (status == LNK_OK)
        status = lnk_module_load(module, loader, symtab);
    lnk_symtab_free(symtab);
    return status;
}

void lnk_module_free(lnk_module *module)
{
    if (module && module->module) {
        withdraw_module(module->module);
        release_module(module->module);
    }
    release_handle((struct handle *)module);
}

struct lookup {
    const char *name;
    const struct export *export;
};

static void report_failed_lookup(struct worker *worker, void *context)
{
    const struct lookup *lookup = context;
    if (lookup->export)
        stop(worker, LNK_ERROR_MEMORY);
    fail(worker, LNK_ERROR_NOT_FOUND, "no symbol %s has been loaded", lookup->name);
}

/* A thread-local variable has no address if there is no memory for the thread's copy. */
static lnk_status return_address(void **address, lnk_session *session, struct lookup lookup)
{
    *address = lookup.export ? export_address(lookup.export) : NULL;
    bool has_address = lookup.export && (*address || !(lookup.export->traits & TARGET_TLS));
    return has_address ? LNK_OK : call_in_session(session, report_failed_lookup, &lookup);
}

lnk_status lnk_module_find_symbol(void **address, lnk_module *module, const char *name)
{
    if (!clear_result((void *)address) || !module || !name)
        return refuse_null(module);
    return return_address(address, session_of(module),
                          (struct lookup){name, find_export(&module->module->exports, name)});
}

lnk_status lnk_loader_find_symbol(void **address, lnk_loader *loader, const char *name)
{
    if (!clear_result((void *)address) || !loader || !name)
        return refuse_null(loader);
    return return_address(address, session_of(loader),
                          (struct lookup){name, find_published(&loader->loader.directory, name)});
}
