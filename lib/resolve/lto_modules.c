/* Finds the plugin for a file of IR, and turns the symbols that it reports into an ELF object that resolution
 * treats like any other. */
#include "resolve/lto_modules.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/name_map.h"
#include "model/arch.h"
#include "resolve/resolver.h"
#include <private/plugin_protocol.h>

/* ---- Telling IR ---- */

static bool has_section_starting(const struct elf_file *elf, const char *prefix)
{
    for (uint32_t index = 1; index < elf->section_count; index++)
        if (elf->sections[index].flags & SHF_EXCLUDE && starts_with(elf_section_name(elf, index), prefix))
            return true;
    return false;
}

bool elf_holds_ir(const struct elf_file *elf)
{
    return has_section_starting(elf, ".gnu.lto_") || has_section_starting(elf, ".llvm.lto");
}

bool holds_only_ir(const struct file *file)
{
    for (uint32_t index = file->elf.first_global; index < file->elf.symbol_count; index++)
        if (strings_equal(elf_symbol_name(&file->elf, index), "__gnu_lto_slim"))
            return true;
    return file->input.kind == LNK_INPUT_BITCODE;
}

/* ---- Stand-ins ----
 *
 * The plugin's answer serves as the string table. Section one holds the plain definitions; each COMDAT key
 * gets a group, a section within it, and a local symbol as its signature. */

struct stand_in {
    VECTOR(struct elf_section) sections;
    VECTOR(struct elf_symbol) locals, globals;
    id_vector homes;  /* The section of each global. */
    id_vector groups; /* The contents of all groups. */
    struct name_map keys;
};

static uint32_t section_for_key(struct worker *worker, struct stand_in *object, const char *names,
                                const char *key)
{
    uint32_t fresh = object->sections.count;
    uint32_t section = *key ? name_map_intern(worker, &object->keys, key, strlen(key), fresh) : 1;
    if (section != fresh)
        return section;
    PUSH(worker, &object->sections, (struct elf_section){.type = SHT_NOBITS});
    PUSH(worker, &object->sections,
         (struct elf_section){.type = SHT_GROUP,
                              .offset = object->groups.count * sizeof(uint32_t),
                              .size = 2 * sizeof(uint32_t),
                              .info = object->locals.count});
    PUSH(worker, &object->groups, GRP_COMDAT);
    PUSH(worker, &object->groups, section);
    PUSH(worker, &object->locals, (struct elf_symbol){(uint32_t)(key - names)});
    return section;
}

/* Returns the offset of the next record. Definitions get different values, or they would pass for aliases. */
static size_t add_record(struct worker *worker, struct stand_in *object, struct bytes records, size_t offset)
{
    const struct symbol_record *record = (const struct symbol_record *)(records.data + offset);
    const char *names = (const char *)records.data, *name = (const char *)(record + 1);
    const char *key = names + min_u64((size_t)(name - names) + strlen(name) + 1, records.size);
    bool is_defined = record->state == LNK_SYMBOL_DEFINED, is_common = record->state == LNK_SYMBOL_COMMON;
    PUSH(worker, &object->homes, is_defined ? section_for_key(worker, object, names, key) : 0);
    PUSH(worker, &object->globals,
         (struct elf_symbol){(uint32_t)(name - names), elf_symbol_info(record->binding, STT_NOTYPE),
                             record->visibility,
                             is_defined  ? SHN_XINDEX
                             : is_common ? SHN_COMMON
                                         : SHN_UNDEF,
                             is_defined ? object->globals.count : is_common, record->size});
    return (size_t)(key - names) + strlen(key) + 1;
}

static struct elf_file make_stand_in(struct worker *worker, uint16_t machine, struct bytes records)
{
    struct stand_in object = {0};
    PUSH(worker, &object.sections, (struct elf_section){0});
    PUSH(worker, &object.sections, (struct elf_section){.type = SHT_NOBITS});
    PUSH(worker, &object.locals, (struct elf_symbol){0});
    for (size_t offset = 0; offset + sizeof(struct symbol_record) < records.size;)
        offset = add_record(worker, &object, records, offset);

    uint32_t first_global = object.locals.count;
    id_vector homes = {NEW_ARRAY(worker, uint32_t, first_global), first_global, first_global};
    APPEND(worker, &homes, &object.homes);
    APPEND(worker, &object.locals, &object.globals);
    struct elf_header *header = NEW(worker, struct elf_header);
    *header = (struct elf_header){.type = ET_REL, .machine = machine};
    return (struct elf_file){
        .bytes = {(const uint8_t *)object.groups.items, object.groups.count * sizeof(uint32_t)},
        .header = header,
        .sections = object.sections.items,
        .symbols = object.locals.items,
        .extended_indices = (const uint8_t *)homes.items,
        .section_names = {"IR", sizeof "IR"},
        .symbol_names = {(const char *)records.data, records.size + 1},
        .section_count = object.sections.count,
        .symbol_count = object.locals.count,
        .first_global = first_global,
        .group_count = object.keys.count,
    };
}

/* ---- Plugins ---- */

/* An option belongs to the plugin named before it, or else to the first. */
static void start_compiler(struct worker *worker, const struct settings *settings,
                           struct ir_compiler *compiler, enum ir_family family)
{
    string_vector options = {0};
    FOR_EACH (option, &settings->plugin_options)
        if (strings_equal(option->plugin ? option->plugin : settings->plugins.items[0], compiler->plugin))
            PUSH(worker, &options, option->text);
    if (family == IR_OF_LLVM)
        APPEND(worker, &options, &settings->llvm_options);
    compiler->host = start_plugin(worker, settings, compiler->plugin, options);
}

void stop_compiler(struct ir_compiler *compiler)
{
    stop_plugin(compiler->host);
    *compiler = (struct ir_compiler){compiler->plugin};
}

static struct bytes claim(struct worker *worker, const struct link *link, struct ir_compiler *compiler,
                          struct ir_module *module)
{
    if (!compiler->host)
        start_compiler(worker, &link->settings, compiler, module->family);
    struct bytes records = offer_to_plugin(worker, compiler->host, &module->offer);
    if (records.data)
        PUSH(worker, &compiler->claimed, module);
    return records;
}

/* The first plugin to claim a file of some family gets all of that family. */
static struct bytes claim_by_any(struct worker *worker, const struct link *link, struct ir_compiler *compiler,
                                 struct ir_module *module)
{
    if (compiler->plugin)
        return claim(worker, link, compiler, module);
    FOR_EACH (plugin, &link->settings.plugins) {
        stop_compiler(compiler);
        compiler->plugin = *plugin;
        struct bytes records = claim(worker, link, compiler, module);
        if (records.data)
            return records;
    }
    return (struct bytes){0};
}

static noreturn void refuse_module(struct worker *worker, const struct link *link,
                                   const struct ir_module *module)
{
    bool is_llvm = module->family == IR_OF_LLVM;
    fail_in_file(
        worker, LNK_ERROR_UNSUPPORTED, module->offer.input.name, module->offer.input.member,
        "it holds only %s's IR, %s; link through %s with -flto, or pass --plugin with the path of %s",
        is_llvm ? "LLVM" : "GCC",
        link->settings.plugins.count ? "which no plugin claims" : "and there is no LTO plugin",
        is_llvm ? "clang" : "gcc", is_llvm ? "LLVMgold.so" : "liblto_plugin.so");
}

static struct plugin_offer place_on_disk(struct worker *worker, const struct link *link,
                                         const struct file *file)
{
    const struct archive *archive = link->candidates.items[file->position].archive;
    const struct input *input = &file->input;
    if (archive && archive->is_thin)
        return (struct plugin_offer){*input, path_beside(worker, input->name, input->member)};
    return (struct plugin_offer){*input, input->name,
                                 archive ? (uint64_t)(input->bytes.data - archive->bytes.data) : 0};
}

struct ir_module *read_module(struct worker *worker, const struct link *link, struct ir_compiler *compilers,
                              const struct file *file)
{
    struct ir_module *module = NEW(worker, struct ir_module);
    module->offer = place_on_disk(worker, link, file);
    module->family = has_section_starting(&file->elf, ".gnu.lto_") ? IR_OF_GCC : IR_OF_LLVM;
    bool is_fat = !holds_only_ir(file);
    if (is_fat && link->settings.ignores_fat_ir)
        return module;
    struct bytes records = claim_by_any(worker, link, &compilers[module->family], module);
    if (records.data)
        module->stand_in = make_stand_in(worker, link->arch->machine, records);
    else if (!is_fat)
        refuse_module(worker, link, module);
    return module;
}

/* A plugin cannot be made to forget a file, and it orders constructors as it claimed their files. */
void claim_exactly(struct worker *worker, const struct link *link, struct ir_compiler *compiler,
                   module_vector modules)
{
    if (compiler->claimed.count == modules.count &&
        memcmp((const void *)compiler->claimed.items, (const void *)modules.items,
               modules.count * sizeof(struct ir_module *)) == 0)
        return;
    stop_compiler(compiler);
    FOR_EACH (module, &modules)
        if (!claim(worker, link, compiler, *module).data)
            refuse_module(worker, link, *module);
}
