/* Import libraries through the public API: the .def grammar, its errors, and the handles' rules. */
#include "suite.h"

#define TEXT(literal) {literal, sizeof(literal) - 1}

struct text {
    const void *data;
    size_t size;
};

static lnk_implib *ours, *model;

/* `model` is LIBRARY shop, EXPORTS f, g @2 NONAME, d DATA. */
static void set_up(void)
{
    ck_assert_int_eq(lnk_implib_new(&ours, session, LNK_COFF_X86_64, 0), LNK_OK);
    ck_assert_int_eq(lnk_implib_new(&model, session, LNK_COFF_X86_64, 0), LNK_OK);
    ck_assert_int_eq(lnk_implib_set_dll_name(model, "shop.dll"), LNK_OK);
    ck_assert_int_eq(lnk_implib_add_export(model, "f", NULL, 0, 0), LNK_OK);
    ck_assert_int_eq(lnk_implib_add_export(model, "g", NULL, 2, LNK_EXPORT_NONAME), LNK_OK);
    ck_assert_int_eq(lnk_implib_add_export(model, "d", NULL, 0, LNK_EXPORT_DATA), LNK_OK);
}

static void tear_down(void)
{
    lnk_implib_free(ours);
    lnk_implib_free(model);
}

static struct text bytes_of(lnk_implib *implib)
{
    struct text bytes;
    ck_assert_int_eq(lnk_implib_bytes(&bytes.data, &bytes.size, implib), LNK_OK);
    return bytes;
}

static void expect_model(struct text def)
{
    lnk_status status = lnk_implib_add_def_text(ours, "shop.def", def.data, def.size);
    ck_assert_msg(status == LNK_OK, "%s", lnk_session_error(session));
    struct text actual = bytes_of(ours), expected = bytes_of(model);
    ck_assert_uint_eq(actual.size, expected.size);
    ck_assert_mem_eq(actual.data, expected.data, actual.size);
}

static const struct text spellings[] = {
    TEXT("LIBRARY shop\nEXPORTS\nf\ng @2 NONAME\nd DATA\n"),
    TEXT("\xef\xbb\xbfLIBRARY shop\r\n\r\nEXPORTS\r\n\tf\r\n\tg\t@2\tNONAME\r\n\td DATA\r\n\x1a"),
    TEXT("LIBRARY shop ; caf\xe9\rEXPORTS\rf\rg\xc2\xa0@2 NONAME\rd DATA"),
    TEXT("* Old comment\nLIBRARY 'C:\\lib\\shop.dll' BASE = 0x1000 EXPORTS \"f\" g NONAME @ 0x2 d,DATA"),
    TEXT("EXPORTS f=inner\ng = other.#5 @2 noname\nEXPORTS d data\nLIBRARY shop"),
    TEXT("LIBRARY shop\nEXPORTS\nf\ng @2 NONAME\nf\nd EXPORTAS d DATA\nz PRIVATE\nDATA READ WRITE"),
    TEXT("LIBRARY shop\nSTUB:dos.exe\nEXETYPE WINDOWS\nVERSION 3\nSEGMENTS .x CLASS 'DATA' READ,SHARED\n"
         "IMPORTS a=b.c d.7 e.f == g\nEXCLUDE_SYMBOLS a,b\nEXPORTS f g @2 NONAME d DATA"),
};

START_TEST(spellings_agree)
{
    expect_model(spellings[_i]);
}

START_TEST(utf16_is_read)
{
    static const uint16_t def[] =
        u"\ufeffLIBRARY shop\r\nEXPORTS f g @2 NONAME d DATA caf\u00e9\U0001f600\r\n";
    char bytes[sizeof def];
    size_t skipped = _i & 2, size = sizeof def - 2;
    for (size_t at = 0; at < size; at++)
        bytes[at] = ((const char *)def)[at ^ (_i & 1)];
    ck_assert_int_eq(lnk_implib_add_export(model, "caf\xc3\xa9\xf0\x9f\x98\x80", NULL, 0, 0), LNK_OK);
    expect_model((struct text){bytes + skipped, size - skipped});
}

static const struct {
    struct text def;
    const char *message;
} faults[] = {
    {TEXT("LIBRARY other\nexports\n"), "x.def:2: keywords are in capitals: write EXPORTS"},
    {TEXT("\r\n\r\nf\r\n"), "x.def:3: expected a statement"},
    {TEXT("EXPORTS\na =\nb\n"), "x.def:2: expected a symbol or a forwarder after '=' before the end"},
    {TEXT("EXPORTS\na @0"), "x.def:2: the ordinal of a is 0"},
    {TEXT("EXPORTS\na @-1"), "x.def:2: expected an ordinal"},
    {TEXT("EXPORTS\na @65536"), "x.def:2: the ordinal of a is too large"},
    {TEXT("EXPORTS\na @18446744073709551617"), "x.def:2: the ordinal of a is too large"},
    {TEXT("EXPORTS\na NONAME"), "x.def:2: a is NONAME, so it needs an ordinal"},
    {TEXT("EXPORTS\na DATA CONSTANT"), "x.def:2: a cannot be both"},
    {TEXT("EXPORTS\n\"a\nb\""), "x.def:2: the closing \" is missing"},
    {TEXT("EXPORTS\n\"\""), "x.def:2: an export's name is empty"},
    {TEXT("EXPORTS\n\xe2\x80\x9cx\xe2\x80\x9d"), "x.def:2: this is a curly quote"},
    {TEXT("EXPORTS\n#ifdef X"), "x.def:2: comments start with ';'"},
    {TEXT("EXPORTS\na\0b"), "x.def:2: unexpected byte 0x00"},
    {TEXT("LIBRARY a\nEXPORTS\nNAME\nb"), "x.def:3: a second LIBRARY or NAME"},
    {TEXT("HEAPSIZE big"), "x.def:1: expected the size to reserve, but found 'big'"},
    {TEXT("\xff\xfeX\0\n\0Y"), "x.def:2: the file starts as UTF-16"},
};

START_TEST(faults_are_placed_and_change_nothing)
{
    ck_assert_int_ne(lnk_implib_add_def_text(ours, "x.def", faults[_i].def.data, faults[_i].def.size),
                     LNK_OK);
    ck_assert_msg(strstr(lnk_session_error(session), faults[_i].message), "%s", lnk_session_error(session));
    expect_model(spellings[0]);
}

START_TEST(conflicting_ordinals_are_refused)
{
    struct text bytes;
    ck_assert_int_eq(lnk_implib_add_def_text(model, "x.def", "EXPORTS g @3", 12), LNK_OK);
    ck_assert_int_eq(lnk_implib_bytes(&bytes.data, &bytes.size, model), LNK_ERROR_SCRIPT);
    ck_assert_str_eq(lnk_session_error(session), "x.def:1: g is exported twice, as @2 and as @3");
}

START_TEST(misuse_is_refused)
{
    lnk_implib *none;
    lnk_dll_graph *graph;
    lnk_dll_edge_info edge = {.size = sizeof edge};
    ck_assert_int_eq(lnk_implib_new(&none, session, LNK_COFF_I386, 64), LNK_ERROR_MISUSE);
    ck_assert_ptr_null(none);
    ck_assert_int_eq(lnk_implib_add_export(ours, NULL, NULL, 0, 0), LNK_ERROR_MISUSE);
    ck_assert_int_eq(lnk_implib_add_export(ours, "f", NULL, 65536, 0), LNK_ERROR_LIMIT);
    ck_assert_int_eq(lnk_implib_add_def_text(ours, "x.def", NULL, 1), LNK_ERROR_MISUSE);
    ck_assert_int_eq(lnk_implib_set_dll_name(ours, ""), LNK_ERROR_MISUSE);
    ck_assert_int_eq(lnk_implib_write_file(NULL, "x.a"), LNK_ERROR_MISUSE);
    ck_assert_int_eq(lnk_dll_graph_new(&graph, session), LNK_OK);
    ck_assert_int_eq(lnk_dll_graph_edge(&edge, graph, 0), LNK_ERROR_MISUSE);
    lnk_dll_graph_free(graph);
}

static void keep_name(void *payload, const char *name)
{
    snprintf(payload, 32, "%s", name);
}

static lnk_status identify(lnk_session *owner, const void *bytes, size_t size, char *name)
{
    lnk_input *input;
    lnk_status status = lnk_input_from_memory(&input, owner, "x.a", bytes, size);
    if (status == LNK_OK)
        status = lnk_input_identify_dlls(input, keep_name, name);
    lnk_input_free(input);
    return status;
}

/* Each byte of a library in the long form is damaged in turn, and libbfd reads the result. */
START_TEST(damaged_libraries_get_a_status)
{
    char name[32];
    ck_assert_int_eq(lnk_implib_add_export(model, "alias", "real", 0, 0), LNK_OK);
    struct text library = bytes_of(model);
    uint8_t *copy = memcpy(malloc(library.size), library.data, library.size);
    size_t refusals = 0;
    for (size_t at = 0; at < library.size; at++) {
        copy[at] ^= 0xc1;
        refusals += identify(session, copy, library.size, name) != LNK_OK;
        copy[at] ^= 0xc1;
    }
    ck_assert_uint_gt(refusals, 0);
    ck_assert_int_eq(identify(session, copy, library.size, name), LNK_OK);
    ck_assert_str_eq(name, "shop.dll");
    free(copy);
}

START_TEST(running_out_of_memory_is_a_status)
{
    lnk_status status = LNK_ERROR_MEMORY;
    for (size_t allowed = 0; status == LNK_ERROR_MEMORY; allowed++) {
        struct budget budget = {allowed};
        lnk_session *poor;
        lnk_implib *implib = NULL;
        struct text bytes;
        char name[32];
        status = lnk_session_new_with_allocator(&poor, take_block, return_block, &budget);
        if (status == LNK_OK)
            status = lnk_implib_new(&implib, poor, LNK_COFF_ARM64, 0);
        if (status == LNK_OK)
            status = lnk_implib_add_def_text(implib, "x.def", spellings[0].data, spellings[0].size);
        if (status == LNK_OK)
            status = lnk_implib_bytes(&bytes.data, &bytes.size, implib);
        if (status == LNK_OK)
            status = identify(poor, bytes.data, bytes.size, name);
        lnk_implib_free(implib);
        lnk_session_free(poor);
        ck_assert_uint_eq(budget.bytes_held, 0);
    }
    ck_assert_int_eq(status, LNK_OK);
}

int main(void)
{
    TCase *tests = new_test_case("implib");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, spellings_agree, 0, COUNT(spellings));
    tcase_add_loop_test(tests, utf16_is_read, 0, 4);
    tcase_add_loop_test(tests, faults_are_placed_and_change_nothing, 0, COUNT(faults));
    tcase_add_test(tests, conflicting_ordinals_are_refused);
    tcase_add_test(tests, misuse_is_refused);
    tcase_add_test(tests, damaged_libraries_get_a_status);
    tcase_add_test(tests, running_out_of_memory_is_a_status);
    return run_test_case(tests);
}
