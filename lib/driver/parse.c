/* Parsing: from arguments to settings. */
#include "driver/parse.h"

#include "base/diagnostic.h"
#include "driver/actions.h"

struct parser {
    struct worker *worker;
    struct settings *settings;
    string_vector unknown_keywords;
};

/* An option as it was found; `text` is how the user wrote it. */
struct match {
    const struct option *option;
    const char *value;
    const char *text;
};

static noreturn void refuse_unknown(struct worker *worker, const char *text)
{
    fail(worker, LNK_ERROR_OPTION, "unknown option: %s%s", text,
         suggest_option(worker, text + strspn(text, "-")));
}

static void check_value(struct worker *worker, const struct match *match)
{
    const struct option *option = match->option;
    if (option->action == ACTION_REFUSE)
        fail(worker, LNK_ERROR_UNSUPPORTED, "unsupported option: %s", match->text);
    if (option->takes_value && !match->value)
        fail(worker, LNK_ERROR_OPTION, "%s needs a value", match->text);
    if (!option->takes_value && match->value) {
        const char *choices = list_choices(worker, option->name);
        refuse_value(worker, option, match->value, choices ? choices : "no value");
    }
}

static void take_option(struct parser *parser, struct match match)
{
    struct worker *worker = parser->worker;
    check_value(worker, &match);
    if (match.option->action != ACTION_CHOOSE) {
        apply_option(worker, parser->settings, match.option, match.value);
        return;
    }
    const char *name = match.option->name;
    const char *whole = format_string(worker, "%s%c%s", name, value_separator(name), match.value);
    struct match chosen = {.text = spell_option(worker, whole)};
    chosen.option = find_option(whole, false, &chosen.value);
    bool is_keyword = strings_equal(name, "z");
    if (is_keyword && !chosen.option)
        chosen.option = find_partial_option(whole, &chosen.value);
    if (chosen.option && chosen.option != match.option)
        take_option(parser, chosen);
    else if (is_keyword)
        PUSH(worker, &parser->unknown_keywords, whole);
    else
        refuse_value(worker, match.option, match.value, list_choices(worker, name));
}

/* Builds probe for keywords, and expect the warning that other linkers give. It comes last, so that
 * --fatal-warnings holds wherever it stands. */
static void finish_parsing(struct parser *parser)
{
    struct worker *worker = parser->worker;
    apply_settings_to_call(worker, parser->settings);
    FOR_EACH (keyword, &parser->unknown_keywords)
        report_warning(worker, LNK_ERROR_OPTION, "unknown option: -%s ignored%s", *keyword,
                       suggest_option(worker, *keyword));
}

/* A long name wins over a letter with its value joined, except that -oNAME always names the output
 * and -lNAME a library. */
static struct match match_argument(struct worker *worker, const char *text)
{
    struct match match = {.text = text};
    bool has_two_dashes = text[1] == '-';
    const char *name = text + 1 + has_two_dashes;
    if (has_two_dashes || (name[0] != 'o' && name[0] != 'l'))
        match.option = find_option(name, false, &match.value);
    if (!match.option && has_two_dashes) {
        match.option = find_partial_option(name, &match.value);
    } else if (!match.option) {
        match.option = find_letter_option(name[0]);
        match.value = name[1] ? name + 1 : NULL;
        /* Otherwise a mistyped long name would be blamed on its first letter. */
        if (match.option && (!match.option->takes_value || match.option->action == ACTION_REFUSE))
            match.option = NULL;
    }
    if (!match.option)
        refuse_unknown(worker, text);
    return match;
}

/* Where the command line's defaults differ from the API's. */
static void apply_defaults(struct settings *settings)
{
    if (!settings->has_output_kind)
        settings->output_kind = LNK_OUTPUT_EXECUTABLE;
    settings->prefers_dynamic = settings->output_kind == LNK_OUTPUT_SHARED_LIBRARY || settings->interpreter;
}

void parse_arguments(struct worker *worker, struct invocation *invocation, string_vector arguments)
{
    struct parser parser = {worker, &invocation->settings};
    RESERVE(worker, &invocation->arguments, arguments.count);
    RESERVE(worker, &parser.settings->items, arguments.count);
    for (uint32_t index = 0; index < arguments.count; index++) {
        const char *text = arguments.items[index];
        if (text[0] != '-' || !text[1]) {
            add_item(worker, parser.settings, ITEM_FILE, text, (struct bytes){0});
            PUSH(worker, &invocation->arguments, (struct argument){NULL, text});
            continue;
        }
        struct match match = match_argument(worker, text);
        if (match.option->takes_value && !match.value && index + 1 < arguments.count)
            match.value = arguments.items[++index];
        take_option(&parser, match);
        const char *name = match.option->name, *equals = strchr(name, '=');
        struct argument argument = {name, match.value};
        if (name[1] == ' ')
            argument = (struct argument){copy_bytes(worker, name, 1), name + 2};
        else if (equals)
            argument = (struct argument){copy_bytes(worker, name, (size_t)(equals - name)), equals + 1};
        PUSH(worker, &invocation->arguments, argument);
    }
    apply_defaults(parser.settings);
    finish_parsing(&parser);
}

void set_named_option(struct worker *worker, struct settings *settings, const char *name, const char *value)
{
    struct parser parser = {worker, settings};
    struct match match = {.text = spell_option(worker, name)};
    match.option = find_option(name, value != NULL, &match.value);
    if (!match.option || (value && match.value))
        refuse_unknown(worker, match.text);
    const struct option *whole = NULL;
    if (value && match.option->action != ACTION_CHOOSE)
        whole = find_option(format_string(worker, "%s=%s", name, value), false, &match.value);
    if (whole && !whole->takes_value && !match.value)
        match.option = whole;
    else if (value || match.value)
        match.value = copy_string(worker, value ? value : match.value);
    take_option(&parser, match);
    finish_parsing(&parser);
}
