/* ldlite-inspect: shows what a crate, an archive, an object, a shared library or a program holds. */
#include "common/printer.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char USAGE[] =
    "Usage: ldlite-inspect [OPTION]... FILE...\n"
    "Shows what a crate, an archive, an object, a shared library or a program holds.\n\n"
    "  --json         Print one JSON object for each file, each on a line\n"
    "  --summary      Leave out sections and symbols\n"
    "  --no-demangle  Show names as they are in the file\n"
    "  --help         Print this\n"
    "  --version      Print the version\n";

static const char *const KINDS[] = {"object",  "archive", "shared library", "script",
                                    "bitcode", "xmlo",    "program",        "foreign"};
static const char *const IR_KINDS[] = {NULL, "gcc-slim", "gcc-fat", "llvm", "llvm-fat"};
static const char *const STATES[] = {"undefined", "defined", "common"};

struct view {
    bool is_json, is_summary, shows_mangled;
    lnk_inspection *inspection;
};

/* ---- Reading the inspection ---- */

static lnk_part_info part_at(const struct view *view, size_t part)
{
    lnk_part_info info = {.size = sizeof info};
    lnk_inspection_part(&info, view->inspection, part);
    return info;
}

static lnk_section_info section_at(const struct view *view, size_t part, size_t index)
{
    lnk_section_info info = {.size = sizeof info};
    lnk_inspection_section(&info, view->inspection, part, index);
    return info;
}

static lnk_part_symbol_info symbol_at(const struct view *view, size_t part, size_t index)
{
    lnk_part_symbol_info info = {.size = sizeof info};
    lnk_inspection_symbol(&info, view->inspection, part, index);
    info.readable_name = view->shows_mangled ? info.name : info.readable_name;
    return info;
}

static const char *binding_of(const lnk_part_symbol_info *symbol)
{
    return symbol->is_local ? "local" : symbol->is_weak ? "weak" : "global";
}

static const char *type_of(const lnk_part_symbol_info *symbol)
{
    if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
        return symbol->type == STT_FUNC ? "function" : "ifunc";
    return symbol->type == STT_OBJECT ? "data" : symbol->type == STT_TLS ? "tls" : "untyped";
}

/* The letters are readelf's. */
static const char *flags_of(const lnk_section_info *section, char letters[static 5])
{
    char *next = letters;
    next = stpcpy(next, section->flags & SHF_ALLOC ? "A" : "");
    next = stpcpy(next, section->flags & SHF_WRITE ? "W" : "");
    next = stpcpy(next, section->flags & SHF_EXECINSTR ? "X" : "");
    stpcpy(next, section->flags & SHF_TLS ? "T" : "");
    return letters;
}

/* ---- Strings ---- */

/* The length of the UTF-8 sequence that starts a string, or zero if it is not one. */
static size_t sequence_length(const unsigned char *text)
{
    size_t length = text[0] < 0xc2 || text[0] > 0xf4 ? 0 : text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    unsigned lowest = text[0] == 0xe0 ? 0xa0 : text[0] == 0xf0 ? 0x90 : 0x80;
    unsigned highest = text[0] == 0xed ? 0x9f : text[0] == 0xf4 ? 0x8f : 0xbf;
    for (size_t index = 1; index < length; index++, lowest = 0x80, highest = 0xbf)
        if (text[index] < lowest || text[index] > highest)
            return 0;
    return length;
}

/* A terminal obeys U+0080 to U+009F as it does the controls of ASCII. */
static bool is_wide_control(const unsigned char *text)
{
    return text[0] == 0xc2 && text[1] >= 0x80 && text[1] <= 0x9f;
}

/* Names are bytes. One that is a control or is not UTF-8 is escaped, as if it were Latin-1. */
static void put_escaped(const char *string, bool is_json)
{
    const unsigned char *start = (const unsigned char *)string, *next = start;
    for (;;) {
        while (*next >= ' ' && *next < 0x7f && !(is_json && (*next == '"' || *next == '\\')))
            next++;
        size_t length = is_json || !is_wide_control(next) ? sequence_length(next) : 0;
        next += length;
        if (length > 0)
            continue;
        fwrite_unlocked(start, 1, (size_t)(next - start), stdout);
        if (!*next)
            return;
        printf(is_json ? "\\u%04x" : "\\x%02x", *next);
        start = ++next;
    }
}

static void put_line(const char *label, const char *value)
{
    if (!value)
        return;
    fputs_unlocked(label, stdout);
    put_escaped(value, false);
    putchar_unlocked('\n');
}

static void put_json(const char *before, const char *value)
{
    fputs_unlocked(before, stdout);
    if (!value) {
        fputs_unlocked("null", stdout);
        return;
    }
    putchar_unlocked('"');
    put_escaped(value, true);
    putchar_unlocked('"');
}

/* ---- Text ---- */

static void show_tables(const struct view *view, size_t part, const lnk_part_info *info)
{
    char letters[5];
    put_line("  sections: ", info->section_count ? "address, size, flags, name" : NULL);
    for (size_t index = 0; index < info->section_count; index++) {
        lnk_section_info section = section_at(view, part, index);
        printf("    %12" PRIx64 " %10" PRIu64 " %-4s", section.address, section.byte_count,
               flags_of(&section, letters));
        put_line(" ", section.name);
    }
    put_line("  symbols: ", info->symbol_count ? "value, size, binding, type, name" : NULL);
    for (size_t index = 0; index < info->symbol_count; index++) {
        lnk_part_symbol_info symbol = symbol_at(view, part, index);
        printf("    %12" PRIx64 " %10" PRIu64 " %-6s %-9s", symbol.value, symbol.byte_count,
               binding_of(&symbol),
               symbol.state == LNK_SYMBOL_DEFINED ? type_of(&symbol) : STATES[symbol.state]);
        put_line(" ", symbol.readable_name);
    }
}

static void show_part(const struct view *view, size_t part)
{
    lnk_part_info info = part_at(view, part);
    put_line(part == 0 ? "file: " : "member: ", info.name);
    printf("  kind: %s, %zu bytes\n", KINDS[info.kind], info.byte_count);
    put_line("  target: ", info.target);
    put_line("  soname: ", info.soname);
    put_line("  crate: ", info.crate_name);
    put_line("  rustc: ", info.rustc_version);
    put_line("  ir: ", IR_KINDS[info.ir]);
    for (size_t index = 0; index < info.dependency_count; index++)
        put_line("  depends on: ", info.dependencies[index]);
    if (!view->is_summary)
        show_tables(view, part, &info);
}

/* ---- JSON ---- */

static void show_tables_as_json(const struct view *view, size_t part, const lnk_part_info *info)
{
    char letters[5];
    printf(",\"sections\":[");
    for (size_t index = 0; index < info->section_count; index++) {
        lnk_section_info section = section_at(view, part, index);
        put_json(index ? ",{\"name\":" : "{\"name\":", section.name);
        printf(",\"address\":%" PRIu64 ",\"size\":%" PRIu64 ",\"flags\":\"%s\"}", section.address,
               section.byte_count, flags_of(&section, letters));
    }
    printf("],\"symbols\":[");
    for (size_t index = 0; index < info->symbol_count; index++) {
        lnk_part_symbol_info symbol = symbol_at(view, part, index);
        put_json(index ? ",{\"name\":" : "{\"name\":", symbol.name);
        put_json(",\"demangled\":", symbol.readable_name);
        put_json(",\"section\":", symbol.section);
        printf(",\"value\":%" PRIu64 ",\"size\":%" PRIu64
               ",\"state\":\"%s\",\"binding\":\"%s\",\"type\":\"%s\"}",
               symbol.value, symbol.byte_count, STATES[symbol.state], binding_of(&symbol), type_of(&symbol));
    }
    putchar(']');
}

/* Leaves the object open. */
static void show_part_as_json(const struct view *view, size_t part)
{
    lnk_part_info info = part_at(view, part);
    put_json(part > 1 ? ",{\"name\":" : "{\"name\":", info.name);
    printf(",\"kind\":\"%s\",\"size\":%zu", KINDS[info.kind], info.byte_count);
    put_json(",\"target\":", info.target);
    put_json(",\"soname\":", info.soname);
    put_json(",\"crate\":", info.crate_name);
    put_json(",\"rustc\":", info.rustc_version);
    put_json(",\"ir\":", IR_KINDS[info.ir]);
    printf(",\"dependencies\":[");
    for (size_t index = 0; index < info.dependency_count; index++)
        put_json(index ? "," : "", info.dependencies[index]);
    putchar(']');
    if (!view->is_summary)
        show_tables_as_json(view, part, &info);
}

/* ---- Files ---- */

static void show_needs(const struct view *view, size_t part_count)
{
    size_t shown = 0;
    for (size_t part = 0; part < part_count; part++) {
        for (size_t index = 0, count = part_at(view, part).symbol_count; index < count; index++) {
            lnk_part_symbol_info symbol = symbol_at(view, part, index);
            if (symbol.is_needed && view->is_json)
                put_json(shown++ ? "," : "", symbol.readable_name);
            else if (symbol.is_needed)
                put_line(shown++ ? "  " : "needed from outside:\n  ", symbol.readable_name);
        }
    }
}

static void show_inspection(const struct view *view)
{
    size_t count = 0;
    lnk_inspection_part_count(&count, view->inspection);
    if (!view->is_json) {
        for (size_t part = 0; part < count; part++)
            show_part(view, part);
        show_needs(view, count);
        return;
    }
    show_part_as_json(view, 0);
    printf(",\"members\":[");
    for (size_t part = 1; part < count; part++) {
        show_part_as_json(view, part);
        putchar('}');
    }
    printf("],\"needs\":[");
    show_needs(view, count);
    puts("]}");
}

static lnk_status show_file(struct printer *printer, lnk_session *session, struct view view, const char *path)
{
    lnk_input *input;
    lnk_inspection *inspection = NULL;
    lnk_status status = lnk_input_from_file(&input, session, path);
    if (status == LNK_OK)
        status = lnk_inspection_new(&inspection, input);
    view.inspection = inspection;
    if (status == LNK_OK) {
        lnk_part_info info = part_at(&view, 0);
        if (info.kind == LNK_INPUT_FOREIGN && !info.target && !info.rustc_version) {
            print_error(printer, "%s: its format is not known", path);
            status = LNK_ERROR_BAD_INPUT;
        } else {
            show_inspection(&view);
        }
    }
    lnk_inspection_free(inspection);
    lnk_input_free(input);
    return status;
}

int main(int count, char **arguments)
{
    struct printer printer = {"ldlite-inspect"};
    struct view view = {0};
    int file_count = 0;
    bool takes_options = true;
    for (int index = 1; index < count; index++) {
        const char *argument = arguments[index];
        if (!takes_options || argument[0] != '-') {
            arguments[file_count++] = arguments[index];
        } else if (strcmp(argument, "--") == 0) {
            takes_options = false;
        } else if (strcmp(argument, "--json") == 0) {
            view.is_json = true;
        } else if (strcmp(argument, "--summary") == 0) {
            view.is_summary = true;
        } else if (strcmp(argument, "--no-demangle") == 0) {
            view.shows_mangled = true;
        } else if (strcmp(argument, "--help") == 0) {
            fputs(USAGE, stdout);
            return finish_printing(&printer, LNK_OK);
        } else if (strcmp(argument, "--version") == 0) {
            printf("ldlite-inspect %s\n", lnk_version());
            return finish_printing(&printer, LNK_OK);
        } else {
            print_error(&printer, "unknown option: %s; try --help", argument);
            return 1;
        }
    }
    if (file_count == 0)
        print_error(&printer, "no input files; try --help");
    lnk_session *session = file_count > 0 ? new_printing_session(&printer) : NULL;
    if (!session)
        return 1;
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    lnk_status worst = LNK_OK;
    for (int index = 0; index < file_count; index++) {
        lnk_status status = show_file(&printer, session, view, arguments[index]);
        worst = worst == LNK_OK ? status : worst;
    }
    lnk_session_free(session);
    return finish_printing(&printer, worst);
}
