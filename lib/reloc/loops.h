/* The loops over relocations: scan, apply, and apply to sections that are not loaded. Each architecture
 * compiles them once, around its own `struct machine`. */
#pragma once

#include "model/pieces.h"
#include "model/slots.h"
#include "reloc/deferred.h"
#include "reloc/digest.h"
#include "reloc/prefetch.h"
#include "reloc/scan.h"
#include "reloc/tombstone.h"

ALWAYS_INLINE struct site start_site(const struct layout *layout, const struct section *section,
                                     uint32_t first, uint32_t count)
{
    return (struct site){
        .layout = layout,
        .section = section,
        .placed = &layout->files[section->file],
        .relocation = section->relocations + first,
        .end = section->relocations + first + count,
        .input_size = section->is_edited ? section_header(layout, section)->size : section->size,
    };
}

/* Finds the target of the site's relocation, and checks what the file could have got wrong. */
ALWAYS_INLINE enum fault enter_site(struct site *site, const struct form *form)
{
    const struct elf_relocation *relocation = site->relocation;
    prefetch_relocations(site->layout, site->placed, relocation, site->end);
    if (UNLIKELY(relocation->symbol >= site->placed->symbol_count))
        return FAULT_NO_SUCH_SYMBOL;
    site->target_id = target_id(site->placed, relocation->symbol);
    site->target = &site->layout->targets[site->target_id];
    bool fits = relocation->offset <= site->input_size && site->input_size - relocation->offset >= form->size;
    return LIKELY(fits) ? FAULT_NONE : FAULT_OUTSIDE_SECTION;
}

ALWAYS_INLINE void record_decision(struct scanner *scanner, const struct site *site, struct decision decision)
{
    const struct form *form = decision.form;
    uint16_t traits = site->target->traits;
    if (UNLIKELY(traits & (TARGET_MISSING | TARGET_WARNS)) && site->relocation->type != 0)
        note_problem(scanner, site, traits & TARGET_MISSING ? FAULT_MISSING : FAULT_WARNING);
    if (UNLIKELY(decision.fault) && !(traits & TARGET_MISSING)) {
        note_problem(scanner, site, decision.fault);
        return;
    }
    if (decision.needs)
        add_needs(scanner, site->target_id, decision.needs);
    if (decision.fixup != FIXUP_NONE)
        PUSH(scanner->worker, &scanner->sites,
             (uint32_t)(site->relocation - site->section->relocations) * 4 + decision.fixup);
    if (UNLIKELY(form->base == BASE_GOT_BASE || form->origin == FROM_GOT))
        scanner->findings |= FOUND_GOT_BASE;
    if (UNLIKELY(form->base == BASE_TLS_MODULE))
        scanner->findings |= FOUND_TLS_MODULE;
}

ALWAYS_INLINE bool is_short_distance(const struct machine *machine, const struct placed_file *placed,
                                     const struct elf_relocation *relocation, uint64_t offset, uint64_t size)
{
    return relocation->type < 32 && machine->distance_types >> relocation->type & 1 &&
           relocation->symbol < placed->symbol_count && offset <= size && size - offset >= 4;
}

/* Where everything is live, the scan has no business with plain distances. Returns the first other
 * relocation. */
ALWAYS_INLINE const struct elf_relocation *skip_distances(const struct machine *machine,
                                                          const struct site *site, const uint64_t *unusual)
{
    const struct elf_relocation *relocation = site->relocation;
    for (; relocation < site->end &&
           is_short_distance(machine, site->placed, relocation, relocation->offset, site->input_size);
         relocation++) {
        __builtin_prefetch((const char *)relocation + 1536);
        uint32_t id = target_id(site->placed, relocation->symbol);
        if (unusual[id / 64] >> id % 64 & 1)
            break;
    }
    return relocation;
}

/* Runs through the plain 32-bit distances from the site on, with all that it needs in registers, and returns
 * the first relocation of another kind. With a scanner it marks their targets; with `out` it applies them. */
ALWAYS_INLINE const struct elf_relocation *run_through_distances(const struct machine *machine,
                                                                 const struct site *site,
                                                                 struct scanner *marker,
                                                                 uint8_t *restrict out, int64_t bias)
{
    const struct elf_relocation *relocation = site->relocation, *end = site->end;
    const struct target *targets = site->layout->targets;
    const struct placed_file placed = {.first_local = site->placed->first_local,
                                       .first_global = site->placed->first_global,
                                       .symbol_count = site->placed->symbol_count,
                                       .symbol_ids = site->placed->symbol_ids};
    uint64_t address = site->section->address, size = out ? site->section->size : site->input_size;
    for (; machine->distance_types && relocation < end; relocation++) {
        uint64_t offset = relocation->offset + (uint64_t)bias;
        if (!is_short_distance(machine, &placed, relocation, offset, size))
            break;
        prefetch_relocations(site->layout, &placed, relocation, end);
        const struct target *target = &targets[target_id(&placed, relocation->symbol)];
        if (target->traits & (UNUSUAL_TARGET | TARGET_PIECEWISE))
            break;
        if (marker)
            mark_section(marker, target->section);
        uint64_t value = target->value + (uint64_t)relocation->addend - (address + offset);
        if (out && (int64_t)value != (int32_t)value)
            break;
        if (out)
            write32(out + offset, value);
    }
    return relocation;
}

ALWAYS_INLINE void scan_relocations(const struct machine *machine, struct scanner *scanner,
                                    const struct section *section, uint32_t first, uint32_t count)
{
    bool marks = scanner->marks;
    struct site site = start_site(scanner->layout, section, first, count);
    for (; (site.relocation = marks ? run_through_distances(machine, &site, scanner, NULL, 0)
                                    : skip_distances(machine, &site, scanner->unusual)) < site.end;
         site.relocation++) {
        const struct form *form = machine->form_of(site.relocation->type);
        enum fault fault = enter_site(&site, form);
        if (UNLIKELY(fault)) {
            note_problem(scanner, &site, fault);
            continue;
        }
        if (marks)
            mark_section(scanner, site.target->section);
        if (is_plain_distance(form, site.target))
            continue;
        struct decision decision = decide(machine, &site, form);
        record_decision(scanner, &site, decision);
        if (machine->has_thunks && decision.form->base == BASE_CALL && site.target->traits & TARGET_ABSOLUTE)
            scanner->findings |= FOUND_ABSOLUTE_CALL;
        site.relocation += decision.form->skips;
    }
}

ALWAYS_INLINE uint64_t base_plus_addend(const struct site *site, const struct form *form)
{
    const struct layout *layout = site->layout;
    const struct target *target = site->target;
    int64_t addend = (int64_t)((uint64_t)site->relocation->addend + (uint64_t)form->bias);
    uint64_t offset = (uint64_t)addend;
    switch ((enum base)form->base) {
    case BASE_CALL:
        if (target->traits & TARGET_IMPORTED)
            return plt_entry_address(layout, slots_of(layout, site->target_id)->plt) + offset;
        return referenced_address(layout, target, addend);
    case BASE_SYMBOL:
        return referenced_address(layout, target, addend);
    case BASE_GOT:
        return got_word_address(layout, slots_of(layout, site->target_id)->got) + offset;
    case BASE_TLS_OFFSET_SLOT:
        return got_word_address(layout, slots_of(layout, site->target_id)->tls_offset) + offset;
    case BASE_TLS_PAIR:
        return got_word_address(layout, slots_of(layout, site->target_id)->tls_pair) + offset;
    case BASE_TLS_DESCRIPTOR:
        return got_word_address(layout, slots_of(layout, site->target_id)->tls_descriptor) + offset;
    case BASE_TLS_MODULE:
        return got_word_address(layout, layout->slots->tls_module) + offset;
    case BASE_THREAD_OFFSET:
        return target->traits & TARGET_UNDEFINED ? offset : target->value + offset - thread_pointer(layout);
    case BASE_MODULE_OFFSET:
        return target->traits & TARGET_UNDEFINED ? offset : target->value + offset - module_base(layout);
    case BASE_SIZE: {
        const struct elf_symbol *entry = target_entry(layout, site->target_id);
        return (entry ? entry->size : 0) + offset;
    }
    case BASE_GOT_BASE:
        return role_address(layout, got_base_role(layout)) + offset;
    default:
        return 0;
    }
}

ALWAYS_INLINE uint64_t compute_value(const struct site *site, const struct form *form, uint64_t place)
{
    const uint64_t page_mask = ~(uint64_t)0xfff;
    uint64_t value = base_plus_addend(site, form);
    switch ((enum origin)form->origin) {
    case FROM_PLACE:
        return value - place;
    case FROM_GOT:
        return value - role_address(site->layout, got_base_role(site->layout));
    case FROM_PAGE:
        return (value & page_mask) - (place & page_mask);
    case FROM_GOT_PAGE:
        return value - (role_address(site->layout, ROLE_GOT) & page_mask);
    default:
        return value;
    }
}

ALWAYS_INLINE bool value_fits(const struct form *form, uint64_t value)
{
    if (form->bits == 0)
        return true;
    bool fits_unsigned = value >> form->bits == 0;
    bool fits_signed = (value + ((uint64_t)1 << (form->bits - 1))) >> form->bits == 0;
    return (fits_signed && form->range != RANGE_UNSIGNED) || (fits_unsigned && form->range != RANGE_SIGNED);
}

ALWAYS_INLINE void store_value(const struct machine *machine, struct worker *worker, const struct site *site,
                               const struct form *form, uint8_t *field, uint64_t value)
{
    if (form->encoding != ENCODING_DATA) {
        if (UNLIKELY(!machine->encode(site, form, field, value)))
            report_misaligned(worker, site, value);
    } else if (LIKELY(form->size == 4)) {
        write32(field, value);
    } else if (form->size == 8) {
        write64(field, value);
    } else {
        for (unsigned byte = 0; byte < form->size; byte++)
            field[byte] = (uint8_t)(value >> byte * 8);
    }
}

ALWAYS_INLINE void apply_to_loaded(const struct machine *machine, struct worker *worker, struct site *site,
                                   uint8_t *out, int64_t bias)
{
    uint64_t address = site->section->address;
    for (; (site->relocation = run_through_distances(machine, site, NULL, out, bias)) < site->end;
         site->relocation++) {
        const struct form *form = machine->form_of(site->relocation->type);
        uint64_t offset = site->relocation->offset + (uint64_t)bias;
        enum fault fault = enter_site(site, form);
        if (UNLIKELY(fault || offset + form->size > site->section->size)) {
            report_fault(worker, site, fault ? fault : FAULT_OUTSIDE_SECTION);
            continue;
        }
        uint64_t value;
        if (is_plain_distance(form, site->target)) {
            value =
                referenced_address(site->layout, site->target, site->relocation->addend) - (address + offset);
        } else {
            struct decision decision = decide(machine, site, form);
            form = decision.form;
            value = decision.fixup == FIXUP_SYMBOLIC ? 0 : compute_value(site, form, address + offset);
        }
        if (machine->adapt)
            value = machine->adapt(worker, site, &form, address + offset, value);
        /* Code never goes to an undefined weak symbol, so the distance to it does not matter. */
        if (UNLIKELY(!value_fits(form, value)) &&
            !(site->target->traits & (TARGET_UNDEFINED | TARGET_MISSING)))
            report_out_of_range(worker, site, form, value);
        store_value(machine, worker, site, form, out + offset, value);
        site->relocation += form->skips;
    }
}

/* Writing the old upper half back spares a branch on the size. Returns whether the value fits. */
ALWAYS_INLINE bool store_address(uint8_t *field, bool is_short, uint64_t value)
{
    uint64_t kept = is_short ? ~(uint64_t)UINT32_MAX : 0;
    if (UNLIKELY(value & kept))
        return false;
    write32(field, value);
    write32(field + 4, (value >> 32) | (read32(field + 4) & kept >> 32));
    return true;
}

/* Returns the first that it cannot apply, or NULL. */
ALWAYS_INLINE const struct elf_relocation *apply_deferred(const struct layout *layout, uint32_t type_32,
                                                          struct deferrals *deferrals, size_t count,
                                                          uint8_t *restrict out)
{
    const struct section *sections = layout->sections.items;
    size_t found = find_deferred_pieces(layout, deferrals, count);
    for (const struct deferred *next = deferrals->items; next < deferrals->items + found; next++)
        if (!store_address(out + next->relocation->offset, next->relocation->type == type_32,
                           address_in_piece(sections, next->piece, next->offset)))
            return next->relocation;
    return found < count ? deferrals->items[found].relocation : NULL;
}

/* Nearly all relocations of debug sections store a local symbol's address in 4 or 8 bytes. This applies
 * those, and returns the first that is of another kind. */
static inline const struct elf_relocation *apply_local_addresses(const struct site *site, uint32_t type_32,
                                                                 uint32_t type_64, struct tombstone tombstone,
                                                                 uint8_t *restrict out)
{
    const struct elf_relocation *relocation = site->relocation;
    struct deferrals deferrals;
    deferrals.merged = (struct merged_section){0};
    const struct target *locals = site->layout->targets + site->placed->first_local;
    uint32_t local_count = site->placed->first_global;
    uint64_t offset_limit = site->input_size - min_u64(site->input_size, 7);
    for (;;) {
        const struct elf_relocation *end =
            relocation + min_u64((uint64_t)(site->end - relocation), DEFERRED_LIMIT);
        size_t count = 0;
        for (; relocation < end; relocation++) {
            uint32_t type = relocation->type;
            if (relocation->symbol >= local_count || relocation->offset >= offset_limit ||
                (type == type_32) + (type == type_64) == 0)
                break;
            __builtin_prefetch((const char *)relocation + 1536);
            const struct target *target = &locals[relocation->symbol];
            uint64_t value = target->value + (uint64_t)relocation->addend;
            value = target->traits & tombstone.traits ? tombstone.value : value;
            if (!store_address(out + relocation->offset, type == type_32, value))
                break;
            count += defer_if_piecewise(&deferrals, count, relocation, target, value);
        }
        const struct elf_relocation *unusual = apply_deferred(site->layout, type_32, &deferrals, count, out);
        if (unusual || relocation < end || end == site->end)
            return unusual ? unusual : relocation;
    }
}

/* Debug sections hold most of a large link's relocations, are never scanned, and need nothing at run time. */
ALWAYS_INLINE void apply_to_unloaded(const struct machine *machine, struct worker *worker, struct site *site,
                                     uint8_t *out)
{
    struct tombstone tombstone = choose_tombstone(site->section);
    const struct arch *arch = site->layout->arch;
    for (; (site->relocation = apply_local_addresses(site, arch->absolute_32, arch->dynamic.absolute,
                                                     tombstone, out)) < site->end;
         site->relocation++) {
        const struct form *form = machine->form_of(site->relocation->type);
        enum fault fault = enter_site(site, form);
        if (UNLIKELY(fault || form->base == BASE_UNKNOWN)) {
            report_fault(worker, site, fault ? fault : FAULT_UNKNOWN_TYPE);
            continue;
        }
        uint64_t place = site->section->address + site->relocation->offset;
        uint64_t value = tombstone.value;
        if (!(site->target->traits & tombstone.traits)) {
            value = compute_value(site, form, place);
            if (machine->adapt)
                value = machine->adapt(worker, site, &form, place, value);
            if (UNLIKELY(!value_fits(form, value)))
                report_out_of_range(worker, site, form, value);
        }
        store_value(machine, worker, site, form, out + site->relocation->offset, value);
        if (UNLIKELY(form->skips) && site->end - site->relocation > form->skips)
            site->relocation += form->skips;
    }
}

ALWAYS_INLINE void apply_relocations(const struct machine *machine, struct worker *worker,
                                     const struct layout *layout, const struct section *section, uint8_t *out,
                                     uint32_t first, uint32_t count, int64_t bias)
{
    struct site site = start_site(layout, section, first, count);
    if (section->flags & SHF_ALLOC)
        apply_to_loaded(machine, worker, &site, out, bias);
    else if (count < LEAST_DIGESTED || !apply_digest(worker, &site, out))
        apply_to_unloaded(machine, worker, &site, out);
}

/* Defines the `scan`, `apply` and `relocation_size` of a struct arch. */
#define DEFINE_LOOPS(machine)                                                                                \
    static void scan(struct scanner *scanner, const struct section *section, uint32_t first, uint32_t count) \
    {                                                                                                        \
        scan_relocations(&(machine), scanner, section, first, count);                                        \
    }                                                                                                        \
    static void apply(struct worker *worker, const struct layout *layout, const struct section *section,     \
                      uint8_t *out, uint32_t first, uint32_t count, int64_t bias)                            \
    {                                                                                                        \
        apply_relocations(&(machine), worker, layout, section, out, first, count, bias);                     \
    }                                                                                                        \
    static unsigned relocation_size(uint32_t type)                                                           \
    {                                                                                                        \
        return (machine).form_of(type)->size;                                                                \
    }
