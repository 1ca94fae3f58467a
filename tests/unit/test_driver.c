/* The driver's first three calls, and the table behind them. */
#include "driver/options.h"
#include "suite.h"

#include <stdlib.h>

#define WORDS(...)                                           \
    COUNT(((const char *[]){__VA_ARGS__})), (const char *[]) \
    {                                                        \
        __VA_ARGS__                                          \
    }

/* `payload` is pairs of a path and its text, and then NULL. */
static bool provide(void *payload, const char *path, const void **bytes, size_t *size)
{
    const char *const *pair = (const char *const *)payload;
    while (*pair && strcmp(*pair, path) != 0)
        pair += 2;
    if (*pair) {
        *bytes = pair[1];
        *size = strlen(pair[1]);
    }
    return *pair != NULL;
}

static void expect_expansion(const char *text, const char *expected)
{
    const char *files[] = {"outer", text, "inner", "x y", NULL};
    lnk_session_set_file_provider(session, provide, (void *)files);
    lnk_arguments *arguments;
    OK(lnk_arguments_expand(&arguments, session, WORDS("@outer")));
    char joined[256] = "", *end = joined;
    const char *const *values;
    size_t count;
    OK(lnk_arguments_values(&values, &count, arguments));
    const char *const *value = values;
    for (; *value; value++)
        end += sprintf(end, "[%s]", *value);
    ck_assert_str_eq(joined, expected);
    ck_assert_ptr_eq(value, values + count);
    lnk_arguments_free(arguments);
}

START_TEST(expands_response_files)
{
    expect_expansion("", "");
    expect_expansion("\"lib dir/a.o\" -lfoo", "[lib dir/a.o][-lfoo]");
    expect_expansion("a'b c'd \"it's\" ''", "[ab cd][it's][]");
    expect_expansion("\xef\xbb\xbf\r\n a\\ b\r\n\tc\\", "[a b][c]");
    expect_expansion("a \"open to the end ", "[a][open to the end ]");
    expect_expansion("a @inner @absent b", "[a][x][y][@absent][b]");

    const char *files[] = {"self", "@self", NULL};
    lnk_arguments *arguments;
    lnk_session_set_file_provider(session, provide, (void *)files);
    FAILS(LNK_ERROR_LIMIT, lnk_arguments_expand(&arguments, session, WORDS("@self")));
    ck_assert_ptr_null(arguments);
}
END_TEST

static void expect_parse(const char *expected, size_t count, const char *const *words)
{
    lnk_invocation *invocation;
    lnk_invocation_info info = {.size = sizeof info};
    lnk_argument_info argument = {.size = sizeof argument};
    OK(lnk_invocation_parse(&invocation, session, count, words));
    OK(lnk_invocation_describe(&info, invocation));
    char joined[256], *end = joined + sprintf(joined, "%s %d:", info.output_path, info.output_kind);
    for (size_t index = 0; index < info.argument_count; index++) {
        OK(lnk_invocation_argument(&argument, invocation, index));
        end += sprintf(end, " %s(%s)", argument.option ? argument.option : "",
                       argument.value ? argument.value : "");
    }
    ck_assert_str_eq(joined, expected);
    FAILS(LNK_ERROR_MISUSE, lnk_invocation_argument(&argument, invocation, info.argument_count));
    lnk_invocation_free(invocation);
}

START_TEST(parses_in_order)
{
    expect_parse("a.out 1: (b.o) library(m) Bstatic() (a.o)", WORDS("b.o", "-lm", "-static", "a.o"));
    expect_parse("magic 0: output(magic) pie()", WORDS("-omagic", "--pie"));
    expect_parse("a.out 2: shared() no-pie()", WORDS("-shared", "-no-pie"));
    expect_parse("a.out 1: library-path(=/lib) z(now) z(stack-size=1)",
                 WORDS("-L=/lib", "-znow", "-z", "stack-size=1"));
    expect_parse("a.out 1: icf(all) icf(all) gc-sections()",
                 WORDS("--icf=all", "-icf", "all", "--gc-section"));
    expect_parse("a.out 1: build-id() (x) build-id(0x12)", WORDS("--build-id", "x", "--build-id=0x12"));
    expect_parse("a.out 1: export-dynamic() entry(xit)", WORDS("-export-dynamic", "-exit"));
    OK(lnk_session_set_output_kind(session, LNK_OUTPUT_PIE));
    OK(lnk_session_set_option(session, "o", "mine"));
    expect_parse("mine 0: (a.o)", WORDS("a.o"));
}
END_TEST

START_TEST(refuses_wrong_options)
{
    static const struct {
        const char *word;
        lnk_status status;
        const char *message;
    } CASES[] = {
        {"--whole-archiev", LNK_ERROR_OPTION, "did you mean --whole-archive?"},
        {"--no", LNK_ERROR_OPTION, "unknown option: --no"},
        {"--", LNK_ERROR_OPTION, "unknown option: --"},
        {"--soname", LNK_ERROR_OPTION, "--soname needs a value"},
        {"--gc-sections=yes", LNK_ERROR_OPTION, "expected no value"},
        {"--prefer=static:static", LNK_ERROR_OPTION, "each once"},
        {"--prefer=", LNK_ERROR_OPTION, "each once"},
        {"--build-id=0x1", LNK_ERROR_OPTION, "pairs of hexadecimal"},
        {"--image-base=-1", LNK_ERROR_OPTION, "a number"},
        {"--image-base=0x10000000000000000", LNK_ERROR_OPTION, "a number"},
        {"--section-start=.text", LNK_ERROR_OPTION, "SECTION=ADDRESS"},
        {"-EB", LNK_ERROR_UNSUPPORTED, "unsupported option: -EB"},
        {"--bp-startup-sort=none", LNK_ERROR_UNSUPPORTED, "unsupported option: --bp-startup-sort=none"},
    };
    for (size_t index = 0; index < COUNT(CASES); index++) {
        lnk_invocation *invocation;
        messages[0] = '\0';
        FAILS(CASES[index].status, lnk_invocation_parse(&invocation, session, 1, &CASES[index].word));
        ck_assert_ptr_null(invocation);
        SAYS(CASES[index].message);
    }
    FAILS(LNK_ERROR_WARNING, lnk_session_link(session, WORDS("-z", "nwo", "--fatal-warnings", "-v")));
    FAILS(LNK_ERROR_MISUSE, lnk_session_link(session, WORDS("-v", NULL)));
}
END_TEST

START_TEST(sets_options_by_name)
{
    OK(lnk_session_set_option(session, "icf", "safe"));
    OK(lnk_session_set_option(session, "icf=safe", NULL));
    OK(lnk_session_set_option(session, "z", "max-page-size=65536"));
    OK(lnk_session_set_option(session, "build-id", "sha1"));
    OK(lnk_session_set_option(session, "color-diagnostics", "never"));
    FAILS(LNK_ERROR_OPTION, lnk_session_set_option(session, "gc-sections", "yes"));
    FAILS(LNK_ERROR_OPTION, lnk_session_set_option(session, "soname", NULL));
    FAILS(LNK_ERROR_OPTION, lnk_session_set_option(session, "--gc-sections", NULL));
    FAILS(LNK_ERROR_OPTION, lnk_session_set_option(session, "", NULL));
    FAILS(LNK_ERROR_MISUSE, lnk_session_set_output_kind(session, (lnk_output_kind)99));
}
END_TEST

START_TEST(finds_libraries_without_reading_them)
{
    const char *files[] = {"a/libx.so", "",           "b/libx.a", "",  "/root/usr/lib/liby.a",
                           "",          "env/libz.a", "",         NULL};
    lnk_session_set_file_provider(session, provide, (void *)files);
    setenv("RUST_LIBRARY_PATH", "env", true);
    for (int reads_environment = 0; reads_environment < 2; reads_environment++) {
        lnk_invocation *invocation;
        const char *path;
        OK(lnk_session_set_use_environment(session, reads_environment));
        OK(lnk_invocation_parse(&invocation, session,
                                WORDS("--sysroot=/root", "-Bstatic", "-lx", "-Bdynamic", "-La", "-Lb")));
        OK(lnk_invocation_find_library(&path, invocation, "x"));
        ck_assert_str_eq(path, "b/libx.a");
        OK(lnk_invocation_find_library(&path, invocation, ":libx.so"));
        ck_assert_str_eq(path, "a/libx.so");
        OK(lnk_invocation_find_library(&path, invocation, "y"));
        ck_assert_str_eq(path, "/root/usr/lib/liby.a");
        FAILS(reads_environment ? LNK_OK : LNK_ERROR_NOT_FOUND,
              lnk_invocation_find_library(&path, invocation, "z"));
        lnk_invocation_free(invocation);
    }
    SAYS("cannot find library -lz\n  looked for libz.so, libz.a, libz.rlib, libz.lto.a\n  in a\n  in b\n  in "
         "/root/");
}
END_TEST

START_TEST(no_row_hides_another)
{
    for (const struct option *row = OPTIONS; row < OPTIONS + OPTION_COUNT; row++) {
        const char *value;
        ck_assert_int_eq(row->name[sizeof row->name - 1], '\0');
        if (row->action != ACTION_HEADING)
            ck_assert_msg(find_option(row->name, main_option(row)->takes_value, &value) == main_option(row),
                          "%s cannot be reached", row->name);
    }
}
END_TEST

int main(void)
{
    const TTest *tests[] = {expands_response_files,
                            parses_in_order,
                            refuses_wrong_options,
                            sets_options_by_name,
                            finds_libraries_without_reading_them,
                            no_row_hides_another};
    return run_tests("driver", tests, COUNT(tests));
}
