/* From exports to imports: checks, repeats, decoration and hints. */
#include "implib/exports.h"

#include "base/diagnostic.h"
#include "base/name_map.h"
#include "base/name_sort.h"

static void report_at(struct worker *worker, lnk_severity severity, lnk_status status, struct def_place place,
                      const char *message)
{
    lnk_diagnostic details = {.severity = severity,
                              .code = status,
                              .file = place.file,
                              .source_file = place.file,
                              .source_line = place.line};
    if (place.file)
        report(worker, details, "%s:%u: %s", place.file, place.line, message);
    else
        report(worker, details, "%s", message);
}

void fail_at(struct worker *worker, lnk_status status, struct def_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = format_string_list(worker, format, arguments);
    va_end(arguments);
    report_at(worker, LNK_SEVERITY_ERROR, status, place, message);
    stop(worker, LNK_OK);
}

/* The same mistake is a fault in a text input or a wrong argument, according to where it was made. */
static lnk_status mistake_at(struct def_place place)
{
    return place.file ? LNK_ERROR_SCRIPT : LNK_ERROR_MISUSE;
}

void check_dll_name(struct worker *worker, struct def_place place, const char *name)
{
    if (!*name)
        fail_at(worker, mistake_at(place), place, "the DLL's name is empty");
    if (strlen(name) > LONGEST_DLL_NAME)
        fail_at(worker, LNK_ERROR_LIMIT, place, "the DLL's name is longer than %d bytes", LONGEST_DLL_NAME);
    for (const char *cursor = name; *cursor; cursor++)
        if ((uint8_t)*cursor < ' ' || *cursor == '"')
            fail_at(worker, mistake_at(place), place,
                    "the DLL's name holds a control character or a double quote");
}

void add_export(struct worker *worker, struct export_list *list, struct export_entry entry)
{
    struct def_place place = entry.place;
    if (!*entry.name || (entry.import_name && !*entry.import_name))
        fail_at(worker, mistake_at(place), place, "an export's name is empty");
    if (strlen(entry.name) > LONGEST_EXPORT_NAME ||
        (entry.import_name && strlen(entry.import_name) > LONGEST_EXPORT_NAME))
        fail_at(worker, LNK_ERROR_LIMIT, place, "the name of %.40s... is longer than 1 MiB", entry.name);
    if (entry.ordinal > ORDINAL_LIMIT)
        fail_at(worker, LNK_ERROR_LIMIT, place,
                "the ordinal of %s is too large: a DLL has at most 65,535 ordinals", entry.name);
    if ((entry.flags & LNK_EXPORT_NONAME) && !entry.ordinal)
        fail_at(worker, mistake_at(place), place, "%s is NONAME, so it needs an ordinal such as @1",
                entry.name);
    if ((entry.flags & LNK_EXPORT_DATA) && (entry.flags & LNK_EXPORT_CONSTANT))
        fail_at(worker, mistake_at(place), place, "%s cannot be both DATA and CONSTANT", entry.name);
    PUSH(worker, &list->entries, entry);
}

static const char *name_after_alias(const struct export_entry *entry)
{
    return entry->import_name ? entry->import_name : entry->name;
}

static void merge_repeat(struct worker *worker, struct export_entry *first, const struct export_entry *repeat)
{
    if (first->ordinal && repeat->ordinal && first->ordinal != repeat->ordinal)
        fail_at(worker, mistake_at(repeat->place), repeat->place, "%s is exported twice, as @%u and as @%u",
                first->name, first->ordinal, repeat->ordinal);
    if (first->flags != repeat->flags || !strings_equal(name_after_alias(first), name_after_alias(repeat)))
        report_at(
            worker, LNK_SEVERITY_WARNING, LNK_ERROR_DUPLICATE_SYMBOL, repeat->place,
            format_string(worker, "%s is exported twice in different ways; the first counts", first->name));
    if (!first->ordinal)
        first->ordinal = repeat->ordinal;
}

static entry_vector merge_repeats(struct worker *worker, entry_vector entries)
{
    entry_vector distinct = {0};
    struct name_map seen = {0};
    RESERVE(worker, &distinct, min_u64(entries.count, ORDINAL_LIMIT));
    FOR_EACH (entry, &entries) {
        uint32_t first = name_map_intern(worker, &seen, entry->name, strlen(entry->name), distinct.count);
        if (first < distinct.count)
            merge_repeat(worker, &distinct.items[first], entry);
        else if (distinct.count == ORDINAL_LIMIT)
            fail_at(worker, LNK_ERROR_LIMIT, entry->place,
                    "%s is export number 65,536, but a DLL has at most 65,535 ordinals; split the DLL",
                    entry->name);
        else
            PUSH(worker, &distinct, *entry);
    }
    return distinct;
}

/* A hint only tells the loader where to look first. GNU dlltool gives the ordinal that it would assign: in
 * order of name, the next free one above the lowest in use. */
static void number_exports(struct worker *worker, entry_vector entries, bool kills_at)
{
    bool *is_taken = NEW_ARRAY(worker, bool, ORDINAL_LIMIT + 1);
    struct named *unnumbered = NEW_ARRAY(worker, struct named, entries.count);
    size_t count = 0;
    uint32_t next = 0;
    FOR_EACH (entry, &entries) {
        is_taken[entry->ordinal] = true;
        if (!entry->ordinal)
            unnumbered[count++] = (struct named){entry->name + (kills_at && *entry->name == '@'), entry};
        else if (!next || entry->ordinal < next)
            next = entry->ordinal;
    }
    sort_by_name(worker, unnumbered, count);
    for (size_t i = 0; i < count; i++) {
        while (is_taken[next])
            next = (next + 1) % (ORDINAL_LIMIT + 1);
        is_taken[next] = true;
        ((struct export_entry *)unnumbered[i].item)->ordinal = next;
    }
}

bool takes_underscore(const char *name)
{
    /* Names of fastcall, Microsoft C++ and vectorcall are complete as they are. */
    return *name != '@' && *name != '?' && !strstr(name, "@@");
}

/* Makes f of f@8, @f@8 and f@@8. */
static const char *kill_at(struct worker *worker, const char *name)
{
    if (*name == '?')
        return name;
    const char *start = name + (*name == '@'), *end = strrchr(start, '@');
    if (!end || end[1] < '0' || end[1] > '9')
        end = start + strlen(start);
    else if (end > start && end[-1] == '@')
        end--;
    return end == start ? name : *end ? copy_bytes(worker, start, (size_t)(end - start)) : start;
}

static const char *name_slot(struct worker *worker, const struct export_list *list, const char *name)
{
    bool has_underscore = list->machine == LNK_COFF_I386 &&
                          !(list->flags & LNK_IMPLIB_NO_LEADING_UNDERSCORE) && takes_underscore(name);
    char *symbol = allocate(worker, sizeof SLOT_PREFIX "_" + strlen(name));
    stpcpy(stpcpy(symbol, has_underscore ? SLOT_PREFIX "_" : SLOT_PREFIX), name);
    return symbol;
}

import_vector plan_imports(struct worker *worker, const struct export_list *list)
{
    /* For ARM64 the model is llvm-dlltool, which has no stdcall to undo and invents no hints. */
    bool is_x86 = list->machine != LNK_COFF_ARM64;
    bool kills_at = is_x86 && (list->flags & LNK_IMPLIB_KILL_AT);
    entry_vector entries = merge_repeats(worker, list->entries);
    if (is_x86)
        number_exports(worker, entries, kills_at);
    import_vector imports = {0};
    RESERVE(worker, &imports, entries.count);
    FOR_EACH (entry, &entries) {
        if (entry->flags & LNK_EXPORT_PRIVATE)
            continue;
        const char *name =
            kills_at && !entry->import_name ? kill_at(worker, entry->name) : name_after_alias(entry);
        PUSH(worker, &imports,
             {name_slot(worker, list, entry->name), entry->flags & LNK_EXPORT_NONAME ? NULL : name,
              (uint16_t)entry->ordinal, entry->flags});
    }
    return imports;
}
