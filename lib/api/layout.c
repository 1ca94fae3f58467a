/* The layout handle. */
#include "api/links.h"
#include "base/diagnostic.h"
#include "driver/run.h"
#include "emit/why_live.h"
#include "layout/anchors.h"
#include "xmle/xmle.h"

static void make_layout(struct worker *worker, void *context)
{
    lnk_layout *layout = *(lnk_layout **)context;
    layout->layout = run_layout(worker, &((lnk_symtab *)layout->handle.parent)->link);
}

lnk_status lnk_layout_new(lnk_layout **layout, lnk_symtab *symtab)
{
    if (!clear_result((void *)layout))
        return refuse_null(symtab);
    if (require_symtab_state(symtab, SYMTAB_RESOLVED) != LNK_OK)
        return LNK_ERROR_MISUSE;
    return create_handle((void *)layout, &symtab->handle, sizeof **layout, make_layout, (void *)layout);
}

void lnk_layout_free(lnk_layout *layout)
{
    release_handle((struct handle *)layout);
}

/* Output zero is ELF's null section, which the API does not count. */
static size_t section_count(const lnk_layout *layout)
{
    return max_u64(layout->layout->outputs.count, 1) - 1;
}

lnk_status lnk_layout_section_count(size_t *count, lnk_layout *layout)
{
    if (!count || !layout)
        return refuse_null(layout);
    *count = section_count(layout);
    return LNK_OK;
}

lnk_status lnk_layout_section(lnk_section_info *info, lnk_layout *layout, size_t index)
{
    if (!layout || check_index(session_of(layout), index, section_count(layout)) != LNK_OK)
        return LNK_ERROR_MISUSE;
    const struct output_section *section = &layout->layout->outputs.items[index + 1];
    lnk_section_info ours = {.name = section->name,
                             .type = section->type,
                             .flags = section->flags,
                             .address = section->address,
                             .load_address = section->load_address,
                             .file_offset = section->offset,
                             .byte_count = section->size,
                             .alignment = section->alignment};
    return return_info(layout, info, &ours, sizeof ours);
}

lnk_status lnk_layout_segment_count(size_t *count, lnk_layout *layout)
{
    if (!count || !layout)
        return refuse_null(layout);
    *count = layout->layout->segments.count;
    return LNK_OK;
}

lnk_status lnk_layout_segment(lnk_segment_info *info, lnk_layout *layout, size_t index)
{
    if (!layout || check_index(session_of(layout), index, layout->layout->segments.count) != LNK_OK)
        return LNK_ERROR_MISUSE;
    const struct elf_segment *segment = &layout->layout->segments.items[index];
    lnk_segment_info ours = {.type = segment->type,
                             .flags = segment->flags,
                             .address = segment->address,
                             .load_address = segment->load_address,
                             .file_offset = segment->offset,
                             .file_size = segment->file_size,
                             .memory_size = segment->memory_size,
                             .alignment = segment->alignment};
    return return_info(layout, info, &ours, sizeof ours);
}

lnk_status lnk_layout_entry(uint64_t *address, lnk_layout *layout)
{
    if (!address || !layout)
        return refuse_null(layout);
    *address = entry_address(layout->layout);
    return LNK_OK;
}

struct query {
    const struct layout *layout;
    const char *name;
    void *result;
    const struct reason **reasons;
};

static uint32_t find_live_symbol(struct worker *worker, const struct query *query)
{
    const struct layout *layout = query->layout;
    uint32_t id = find_symbol(layout->link, query->name);
    if (id == 0 || !symbol_is_defined(symbol_at(layout->link, id)) ||
        layout->targets[id].traits & (TARGET_DEAD | TARGET_MISSING))
        fail(worker, LNK_ERROR_NOT_FOUND, "the output does not hold %s", query->name);
    return id;
}

static void find_address(struct worker *worker, void *context)
{
    const struct query *query = context;
    const struct layout *layout = query->layout;
    *(uint64_t *)query->result =
        layout->xmle_order ? xmle_position(worker, layout->xmle_order, query->name)
                           : target_address(layout, &layout->targets[find_live_symbol(worker, query)]);
}

lnk_status lnk_layout_find_symbol(uint64_t *address, lnk_layout *layout, const char *name)
{
    if (!address || !layout || !name)
        return refuse_null(layout);
    *address = 0;
    return call_in_session(session_of(layout), find_address, &(struct query){layout->layout, name, address});
}

static void explain(struct worker *worker, void *context)
{
    const struct query *query = context;
    const struct layout *layout = query->layout;
    if (layout->xmle_order) {
        *(const char **)query->result = xmle_why_live(worker, layout->xmle_order, query->name);
        return;
    }
    uint32_t id = find_live_symbol(worker, query);
    if (!*query->reasons)
        *query->reasons = find_reasons(worker, layout);
    struct buffer chain = {0};
    buffer_append_string(worker, &chain, display_name(worker, layout->link, query->name));
    explain_section(worker, &chain, layout, *query->reasons, layout->targets[id].section);
    *(const char **)query->result = chain.data;
}

lnk_status lnk_layout_why_live(const char **chain, lnk_layout *layout, const char *name)
{
    if (!clear_result((void *)chain) || !layout || !name)
        return refuse_null(layout);
    return call_on_handle(&layout->handle, explain,
                          &(struct query){layout->layout, name, (void *)chain, &layout->reasons});
}
