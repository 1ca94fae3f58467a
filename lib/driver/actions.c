/* What each option does to the settings. */
#include "driver/actions.h"

#include "base/diagnostic.h"
#include "base/endian.h"
#include "base/file.h"
#include "input/search.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>

/* One use of an option. */
struct use {
    struct worker *worker;
    struct settings *settings;
    const struct option *option;
    const char *value;
};

void refuse_value(struct worker *worker, const struct option *option, const char *value, const char *expected)
{
    fail(worker, LNK_ERROR_OPTION, "wrong value for %s: '%s'; expected %s",
         spell_option(worker, option->name), value, expected);
}

static noreturn void refuse(const struct use *use, const char *expected)
{
    refuse_value(use->worker, use->option, use->value, expected);
}

static int hex_digit(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    return (digit | 0x20) >= 'a' && (digit | 0x20) <= 'f' ? (digit | 0x20) - 'a' + 10 : -1;
}

/* The byte that two digits spell, or -1. */
static int hex_byte(const char *digits)
{
    return hex_digit(digits[0]) < 0 || hex_digit(digits[1]) < 0
               ? -1
               : hex_digit(digits[0]) << 4 | hex_digit(digits[1]);
}

/* `base` is 16, or 0 to read it as C does. */
static uint64_t parse_number(const struct use *use, const char *text, int base)
{
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, base);
    if (hex_digit(text[0]) < 0 || *end || errno)
        refuse(use, base ? "a hexadecimal address" : "a number");
    return number;
}

static struct optional parse_optional(const struct use *use, int base)
{
    return (struct optional){true, parse_number(use, use->value, base)};
}

static void change_field(const struct use *use)
{
    const struct option *option = use->option;
    void *field = (char *)use->settings + option->field_offset;
    switch (option->action) {
    case ACTION_SET:
        write_number(field, option->constant, option->field_size);
        break;
    case ACTION_ADD_BITS:
        write_number(field, read_number(field, option->field_size) | option->constant, option->field_size);
        break;
    case ACTION_TEXT:
        *(const char **)field = use->value;
        break;
    case ACTION_LIST:
        PUSH(use->worker, (string_vector *)field, use->value);
        break;
    default: {
        struct optional number = parse_optional(use, 0);
        if (option->action == ACTION_PAGE_SIZE && __builtin_popcountll(number.value) != 1)
            refuse(use, "a power of two");
        *(struct optional *)field = number;
    }
    }
}

struct link_item *add_item(struct worker *worker, struct settings *settings, enum item_kind kind,
                           const char *name, struct bytes contents)
{
    struct link_item item = {kind, name, contents, settings->mode};
    PUSH(worker, &settings->items, item);
    struct link_item *place =
        &settings->items.items[settings->items.count - settings->closing_item_count - 1];
    memmove(place + 1, place, settings->closing_item_count * sizeof item);
    *place = item;
    return place;
}

static bool names_elf(const char *format)
{
    return strings_equal(format, "default") || strings_equal(format, "elf") || starts_with(format, "elf64-");
}

static void add_plugin_option(const struct use *use)
{
    struct settings *settings = use->settings;
    if (use->option->action == ACTION_PLUGIN_OPTION) {
        uint32_t count = settings->plugins.count;
        PUSH(use->worker, &settings->plugin_options,
             (struct plugin_option){count ? settings->plugins.items[count - 1] : NULL, use->value});
        return;
    }
    const char *name = use->option->name + use->option->constant;
    PUSH(use->worker, &settings->llvm_options,
         format_string(use->worker, "%s%s%s", name, *name && use->value ? "=" : "",
                       use->value ? use->value : ""));
}

static void change_inputs(const struct use *use)
{
    struct settings *settings = use->settings;
    struct input_mode *mode = &settings->mode;
    switch (use->option->action) {
    case ACTION_ITEM:
        add_item(use->worker, settings, use->option->constant, use->value, (struct bytes){0});
        break;
    case ACTION_PREFER:
        if (!parse_preference(&mode->prefer, use->value))
            refuse(use, "some of lto, static and dynamic, each once, with colons between");
        mode->is_static = false;
        break;
    case ACTION_STATIC:
    case ACTION_DYNAMIC:
        mode->is_static = use->option->action == ACTION_STATIC;
        mode->prefer = mode->is_static ? (struct preference){0} : DYNAMIC_FIRST;
        break;
    case ACTION_INPUT_FORMAT:
        mode->is_binary = strings_equal(use->value, "binary");
        if (!mode->is_binary && !names_elf(use->value))
            refuse(use, "binary, elf or default");
        break;
    case ACTION_PLUGIN_OPTION:
    case ACTION_LLVM_OPTION:
        add_plugin_option(use);
        break;
    case ACTION_PUSH_STATE:
        PUSH(use->worker, &settings->saved_modes, *mode);
        break;
    default:
        if (settings->saved_modes.count == 0)
            fail(use->worker, LNK_ERROR_OPTION, "--pop-state has no --push-state before it");
        *mode = settings->saved_modes.items[--settings->saved_modes.count];
    }
}

void set_output_kind(struct settings *settings, lnk_output_kind kind)
{
    settings->output_kind = (uint8_t)kind;
    settings->has_output_kind = true;
}

static void set_output_format(const struct use *use)
{
    const char *format = use->value;
    if (!names_elf(format) && !strings_equal(format, "binary") && !strings_equal(format, "ihex") &&
        !strings_equal(format, "srec"))
        refuse(use, "elf, binary, ihex or srec");
    use->settings->output_format = names_elf(format) ? NULL : format;
}

static void set_build_id(const struct use *use)
{
    const char *expected = format_string(use->worker, "%s, or 0x and pairs of hexadecimal digits",
                                         list_choices(use->worker, use->option->name));
    if (!starts_with(use->value, "0x") && !starts_with(use->value, "0X"))
        refuse(use, expected);
    struct buffer id = {0};
    for (const char *digits = use->value + 2; *digits || id.size == 0; digits += 2) {
        digits += strspn(digits, "-:");
        if (hex_byte(digits) < 0)
            refuse(use, expected);
        *buffer_extend(use->worker, &id, 1) = (char)hex_byte(digits);
    }
    use->settings->build_id = BUILD_ID_GIVEN;
    use->settings->given_build_id = (struct bytes){(const uint8_t *)id.data, id.size};
}

/* Distributions escape the JSON, because compilers split -Wl at its commas. */
static const char *decode_percents(struct worker *worker, const char *text)
{
    struct buffer decoded = {0};
    while (text && *text) {
        bool is_escape = text[0] == '%' && hex_byte(text + 1) > 0;
        *buffer_extend(worker, &decoded, 1) = is_escape ? (char)hex_byte(text + 1) : *text;
        text += is_escape ? 3 : 1;
    }
    return decoded.data;
}

static void add_section_start(const struct use *use)
{
    const char *name, *address = use->value;
    if (use->option->action == ACTION_NAMED_START) {
        name = format_string(use->worker, ".%s", use->option->name + 1);
    } else {
        address = strrchr(use->value, '=');
        if (!address || address == use->value)
            refuse(use, "SECTION=ADDRESS");
        name = copy_bytes(use->worker, use->value, (size_t)(address++ - use->value));
    }
    PUSH(use->worker, &use->settings->section_starts,
         (struct named_address){name, parse_number(use, address, 16)});
}

static void change_output(const struct use *use)
{
    struct settings *settings = use->settings;
    uint32_t constant = use->option->constant;
    switch (use->option->action) {
    case ACTION_OUTPUT_KIND:
        set_output_kind(settings, constant);
        break;
    case ACTION_NO_PIE:
        if (settings->output_kind == LNK_OUTPUT_PIE)
            set_output_kind(settings, LNK_OUTPUT_EXECUTABLE);
        break;
    case ACTION_OUTPUT_FORMAT:
        set_output_format(use);
        break;
    case ACTION_INTERPRETER:
        settings->interpreter = use->value;
        settings->no_interpreter = !use->value;
        break;
    case ACTION_UNRESOLVED:
        settings->report_undefined = constant & IN_OBJECTS ? CHOICE_YES : CHOICE_NO;
        settings->report_undefined_in_shared = constant & IN_LIBRARIES ? CHOICE_YES : CHOICE_NO;
        break;
    case ACTION_RUN_FOLDER:
        if (file_exists(use->worker, use->value))
            refuse(use, "a folder, as taking just the symbols of a file is not supported");
        PUSH(use->worker, &settings->rpath, use->value);
        break;
    case ACTION_EXCLUDE_LIBRARIES:
        split_list(use->worker, &settings->excluded_libraries, use->value, ",:");
        break;
    case ACTION_ORIGIN:
        settings->dynamic_flags |= DF_ORIGIN;
        settings->dynamic_flags_1 |= DF_1_ORIGIN;
        break;
    case ACTION_STRIP_DEBUG:
        settings->strip = settings->strip == STRIP_ALL ? STRIP_ALL : STRIP_DEBUG;
        break;
    case ACTION_BUILD_ID:
        set_build_id(use);
        break;
    case ACTION_PACKAGE_METADATA:
        settings->package_metadata = decode_percents(use->worker, use->value);
        break;
    case ACTION_STACK_SIZE:
        settings->stack_size = parse_number(use, use->value, 0);
        break;
    case ACTION_TEXT_SEGMENT:
        settings->image_base = parse_optional(use, 16);
        break;
    default:
        add_section_start(use);
    }
}

static void change_run(const struct use *use)
{
    struct settings *settings = use->settings;
    if (use->option->action == ACTION_PRINT_MAP)
        settings->map_path = "-";
    else if (use->option->action == ACTION_TIME_TRACE)
        settings->time_trace_path = use->value ? use->value : "";
    else if (use->value)
        settings->threads = parse_optional(use, 0);
    else
        settings->threads = (struct optional){true, use->option->action == ACTION_ONE_THREAD};
}

void apply_option(struct worker *worker, struct settings *settings, const struct option *option,
                  const char *value)
{
    struct use use = {worker, settings, option, value};
    if (option->action >= ACTION_PRINT_MAP)
        change_run(&use);
    else if (option->action >= ACTION_OUTPUT_KIND)
        change_output(&use);
    else if (option->action >= ACTION_ITEM)
        change_inputs(&use);
    else if (option->action >= ACTION_SET)
        change_field(&use);
}
