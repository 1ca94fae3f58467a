/* The life of a module: the steps of loading, starting and unloading, in order. */
#include "load/loading.h"

#include "base/diagnostic.h"
#include "load/host.h"
#include "model/default_layout.h"
#include "model/slots.h"
#include "resolve/library_path.h"
#include "script/script.h"

#include <unistd.h>

enum {
    TINY_SIZE = 64 << 10
};

extern int __cxa_atexit(void (*run)(void *), void *argument, void *module);
extern void __cxa_finalize(void *module);

static void release_loader(void *state)
{
    struct loader *loader = *(struct loader **)state;
    release_slabs(loader->runtime, &loader->slabs);
    release_directory(loader->runtime, &loader->directory);
}

void init_loader(struct worker *worker, struct loader *loader)
{
    loader->runtime = worker->call->runtime;
    loader->layout = NEW(worker, struct script);
    parse_module_layout(worker, loader->layout);
    *(struct loader **)add_cleanup(worker, worker->region, release_loader, sizeof(struct loader *)) = loader;
}

/* Even to ask how many processors there are would be a good part of such a link. */
static bool is_tiny(const struct settings *settings)
{
    uint64_t size = 0;
    FOR_EACH (item, &settings->items)
        size += item->contents.data ? item->contents.size : TINY_SIZE;
    return size < TINY_SIZE;
}

void prepare_module_link(struct link *link, const struct loader *loader)
{
    struct settings *settings = &link->settings;
    link->module_layout = loader->layout;
    if (is_tiny(settings))
        settings->threads = (struct optional){true, 1};
    settings->output_kind = LNK_OUTPUT_MODULE;
    settings->prefers_dynamic = true;
    settings->report_undefined_in_shared = CHOICE_NO;
    settings->gc_keep_exported = true;
    settings->eh_frame_header = CHOICE_NO;
    settings->emit_relocations = false;
    if (!(loader->flags & LNK_LOADER_GDB))
        settings->strip = STRIP_ALL;
}

static void check_loadable(struct worker *worker, const struct link *link)
{
    static const struct settings NO_SETTINGS;
    const struct arch *own = default_arch(worker, &NO_SETTINGS);
    if (link->arch != own)
        fail(worker, LNK_ERROR_BAD_INPUT, "cannot load code for %s into a process for %s",
             elf_machine_name(link->arch->machine), elf_machine_name(own->machine));
    if (link->script->replaces_default)
        fail(worker, LNK_ERROR_UNSUPPORTED, "a linker script cannot say where a module goes");
}

static void create_thread_storage(struct worker *worker, const struct loading *loading,
                                  const struct layout *layout)
{
    const struct elf_segment *tls = &layout->tls;
    if (tls->type != PT_TLS && loading->bound_calls.count == 0)
        return;
    loading->module->thread_storage = new_thread_storage(
        (struct thread_image){(const void *)tls->address, tls->file_size, tls->memory_size, tls->alignment});
    if (!loading->module->thread_storage)
        stop(worker, LNK_ERROR_MEMORY);
}

static bool is_exported(const struct layout *layout, uint32_t id)
{
    return symbol_is_defined(symbol_at(layout->link, id)) &&
           !(layout->targets[id].traits & (TARGET_IMPORTED | TARGET_DEAD | TARGET_UNDEFINED));
}

static struct export export_of(struct module *module, const struct layout *layout, uint32_t id,
                               const char *name)
{
    const struct target *target = &layout->targets[id];
    const struct symbol *symbol = symbol_at(layout->link, id);
    struct export export = {name, .value = target->value, .module = module, .traits = target->traits,
                            .is_public = !symbol_stays_local(layout->link, symbol)};
    if (target->traits & TARGET_TLS)
        export.value -= layout->tls.address;
    if (LOAD(target->needs) & NEED_CANONICAL_PLT)
        export.traits &= (uint16_t)~TARGET_IFUNC;
    return export;
}

static void collect_exports(struct worker *worker, struct module *module, const struct layout *layout)
{
    size_t count = 0, name_size = 0, slot_count = 2;
    for (uint32_t id = 1; id < layout->first_local_target; id++) {
        if (is_exported(layout, id)) {
            count++;
            name_size += symbol_at(layout->link, id)->length + 1;
        }
    }
    while (slot_count < count * 2)
        slot_count *= 2;
    struct export_table *table = &module->exports;
    table->exports = allocate_in_module(
        worker, module, count * sizeof *table->exports + slot_count * sizeof *table->slots + name_size);
    table->slots = (uint32_t *)(table->exports + count);
    table->slot_mask = (uint32_t)(slot_count - 1);
    char *name = (char *)(table->slots + slot_count);
    for (uint32_t id = 1; table->count < count; id++) {
        const struct symbol *symbol = symbol_at(layout->link, id);
        if (is_exported(layout, id)) {
            enter_export(table, export_of(module, layout, id, memcpy(name, symbol->name, symbol->length)));
            name += symbol->length + 1;
        }
    }
}

static struct word_range words_of(const struct layout *layout, const char *name)
{
    const struct output_section *output = find_output(layout, name);
    uint64_t *start = output && output->flags & SHF_ALLOC ? (uint64_t *)output->address : NULL;
    return (struct word_range){start, start ? start + output->size / WORD_SIZE : NULL};
}

static struct module *new_module(struct worker *worker, struct loader *loader)
{
    struct module *module = runtime_allocate(loader->runtime, sizeof *module);
    if (!module)
        stop(worker, LNK_ERROR_MEMORY);
    *module = (struct module){.loader = loader, .reference_count = 1};
    region_init(&module->region, loader->runtime, REGION_SMALL);
    return module;
}

void load_module(struct worker *worker, struct module **result, struct loader *loader,
                 const struct link *link)
{
    check_loadable(worker, link);
    struct module *module = *result = new_module(worker, loader);
    struct loading loading = {
        {bind_imports, reach_imports, place_module}, module, .request.highest = UINT64_MAX};
    const struct layout *layout = lay_out_for_host(worker, link, &loading.host);

    begin_pass(worker, "write module");
    create_thread_storage(worker, &loading, layout);
    write_module(worker, &loading, layout);
    seal_room(worker, &module->room, loading.constants_offset);

    begin_pass(worker, "publish module");
    collect_exports(worker, module, layout);
    tell_unwinder(worker, module, layout);
    if (loader->flags & LNK_LOADER_GDB)
        tell_debugger(worker, module, layout);
    if (loader->flags & LNK_LOADER_PERF_MAP)
        tell_profiler(worker, layout);
    stop_on_error(worker);
    publish_exports(worker, &loader->directory, &module->exports);
    module->is_published = true;
    module->constructors = words_of(layout, ".init_array");
    module->destructors = words_of(layout, ".fini_array");
    module->has_exit_handlers = loading.bound_calls.count > 0 || find_symbol(link, "__dso_handle");
}

static void run_destructors(void *state)
{
    struct word_range *left = &((struct module *)state)->destructors;
    while (left->end != left->start)
        ((void (*)(void)) * --left->end)();
}

void start_module(struct module *module)
{
    for (uint64_t *slot = module->indirect_slots.start; slot != module->indirect_slots.end; slot++)
        *slot = call_resolver(*slot);
    for (uint32_t index = 0; index < module->exports.count; index++)
        if (module->exports.exports[index].traits & TARGET_IFUNC)
            module->exports.exports[index].value = call_resolver(module->exports.exports[index].value);
    /* This way they run at exit too, and after all that the constructors register. */
    if (module->destructors.start != module->destructors.end)
        module->has_exit_handlers |= __cxa_atexit(run_destructors, module, module->room.code) == 0;
    static char *const NO_ARGUMENTS[] = {NULL};
    for (const uint64_t *word = module->constructors.start; word != module->constructors.end; word++)
        ((void (*)(int, char *const *, char **))*word)(0, NO_ARGUMENTS, environ);
}

void withdraw_module(struct module *module)
{
    if (module->is_published)
        withdraw_exports(&module->loader->directory, &module->exports);
    module->is_published = false;
}

static void unload(struct module *module)
{
    struct loader *loader = module->loader;
    if (module->thread_storage)
        destroy_thread_objects(module->thread_storage);
    if (module->has_exit_handlers)
        __cxa_finalize(module->room.code);
    run_destructors(module);
    if (module->thread_storage)
        release_thread_storage(module->thread_storage);
    region_release(&module->region);
    release_room(loader->runtime, &loader->slabs, &module->room);
    runtime_free(loader->runtime, module, sizeof *module);
}

/* Unloading one module releases those that it uses. A queue keeps a long chain of them off the stack. */
void release_module(struct module *module)
{
    if (--module->reference_count > 0)
        return;
    struct loader *loader = module->loader;
    module->next_unloading = loader->unloading;
    loader->unloading = module;
    if (loader->is_unloading)
        return;
    loader->is_unloading = true;
    while ((module = loader->unloading)) {
        loader->unloading = module->next_unloading;
        unload(module);
    }
    loader->is_unloading = false;
}

void *export_address(const struct export *export)
{
    if (!(export->traits & TARGET_TLS))
        return (void *)export->value;
    return thread_address(
        &(struct thread_index){storage_owner(export->module->thread_storage), export->value - HOST_TLS_BIAS});
}
