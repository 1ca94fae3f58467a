/* Links of xmlo objects through the five handles. The rules of such links are tested in e2e/xmle. */
#include "suite.h"

#include <stdlib.h>

static const char MAIN[] = "<package name='app/main' __rootpath='../'><preproc:symtable>\n"
                           "<preproc:sym name='out' type='retmap'/>\n"
                           "<preproc:sym name='fee' src='../lib'/>\n"
                           "<preproc:sym name='far' type='tpl' extern='true'/>\n"
                           "</preproc:symtable><preproc:sym-deps>\n"
                           "<preproc:sym-dep name='out'><preproc:sym-ref name='fee'/></preproc:sym-dep>\n"
                           "</preproc:sym-deps><preproc:fragments>\n"
                           "<preproc:fragment id='out'>out;</preproc:fragment>\n"
                           "</preproc:fragments>";

static const char LIBRARY[] = "<package name='lib'><preproc:symtable>\n"
                              "<preproc:sym name='fee' type='rate' dtype='float' virtual='true'/>\n"
                              "<preproc:sym name='out' src='./app/main'/>\n"
                              "</preproc:symtable><preproc:sym-deps/><preproc:fragments>\n"
                              "<preproc:fragment id='fee'>f<!-- -->ee;</preproc:fragment>\n"
                              "</preproc:fragments>";

static lnk_symtab *symtab;
static lnk_layout *layout;
static lnk_output *output;

static bool provide(void *payload, const char *path, const void **bytes, size_t *size)
{
    const char *text = !strcmp(path, "lib.xmlo") ? payload : !strcmp(path, "app/main.xmlo") ? MAIN : NULL;
    *bytes = text;
    *size = text ? strlen(text) : 0;
    return text;
}

static void start(void)
{
    lnk_session_set_file_provider(session, provide, (void *)LIBRARY);
    OK(lnk_symtab_new(&symtab, session));
}

static void finish(void)
{
    lnk_symtab_free(symtab);
    lnk_layout_free(layout);
    lnk_output_free(output);
    symtab = NULL, layout = NULL, output = NULL;
}

static lnk_status add(const char *name, const char *text)
{
    lnk_input *input;
    lnk_status status = lnk_input_from_memory(&input, session, name, text, strlen(text));
    if (status == LNK_OK)
        status = lnk_symtab_add_input(symtab, input);
    lnk_input_free(input);
    return status;
}

static void resolve_main(void)
{
    OK(add("app/main.xmlo", MAIN));
    OK(lnk_symtab_resolve(symtab));
}

/* Takes the link from an unresolved table to its bytes, and checks that they hold `expected`. */
static lnk_status link_to_memory(lnk_status (*make_output)(lnk_output **, lnk_layout *), const char *expected)
{
    const void *bytes;
    size_t size;
    lnk_status status;
    if ((status = lnk_symtab_resolve(symtab)) || (status = lnk_layout_new(&layout, symtab)) ||
        (status = make_output(&output, layout)) || (status = lnk_output_bytes(&bytes, &size, output)))
        return status;
    ck_assert_ptr_nonnull(memmem(bytes, size, expected, strlen(expected)));
    return LNK_OK;
}

static const char CODE[] = "<l:retmap-exec>out;</l:retmap-exec><l:static></l:static><l:exec>fee;</l:exec>";

START_TEST(memory_and_file_get_the_same_bytes)
{
    start();
    OK(lnk_symtab_add_file(symtab, "app/main.xmlo"));
    OK(link_to_memory(lnk_output_new, CODE));
    char path[64], written[1024];
    FILE *file = tmpfile();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    OK(lnk_output_write_file(output, path));
    const void *bytes;
    size_t size;
    OK(lnk_output_bytes(&bytes, &size, output));
    ck_assert_uint_eq(fread(written, 1, sizeof written, file), size);
    ck_assert_mem_eq(written, bytes, size);
    fclose(file);
    finish();
}

START_TEST(an_input_stands_for_the_import_of_its_name)
{
    start();
    lnk_session_set_file_provider(session, NULL, NULL);
    OK(add("app/main.xmlo", MAIN));
    OK(add("./lib.xmlo", LIBRARY));
    OK(link_to_memory(lnk_output_new, CODE));
    finish();
}

START_TEST(two_inputs_may_not_share_a_name)
{
    start();
    OK(add("app/main.xmlo", MAIN));
    OK(add("app/main.xmlo", LIBRARY));
    FAILS(LNK_ERROR_BAD_INPUT, lnk_symtab_resolve(symtab));
    ck_assert_str_eq(lnk_session_error(session), "app/main.xmlo: two different xmlo inputs have this name");
    finish();
}

START_TEST(the_graph_is_an_output)
{
    start();
    OK(add("app/main.xmlo", MAIN));
    OK(link_to_memory(lnk_output_new_graph, "\"out\" -> \"fee\""));
    finish();
}

START_TEST(the_table_tells_who_defines_and_who_imports)
{
    start();
    resolve_main();
    size_t count;
    lnk_symbol_info symbol = {.size = sizeof symbol};
    OK(lnk_symtab_symbol_count(&count, symtab));
    ck_assert_uint_eq(count, 3);
    OK(lnk_symtab_symbol(&symbol, symtab, 1));
    ck_assert_str_eq(symbol.name, "far");
    ck_assert_int_eq(symbol.state, LNK_SYMBOL_UNDEFINED);
    ck_assert_str_eq(symbol.file, "app/main.xmlo");
    ck_assert_int_ne(lnk_symtab_symbol(&symbol, symtab, 3), LNK_OK);
    OK(lnk_symtab_find_symbol(&symbol, symtab, "fee"));
    ck_assert_int_eq(symbol.state, LNK_SYMBOL_DEFINED);
    ck_assert(symbol.is_weak);
    ck_assert_uint_eq(symbol.byte_count, 4);
    ck_assert_str_eq(symbol.file, "lib.xmlo");
    FAILS(LNK_ERROR_NOT_FOUND, lnk_symtab_find_symbol(&symbol, symtab, "none"));

    lnk_file_info file = {.size = sizeof file};
    OK(lnk_symtab_file_count(&count, symtab));
    ck_assert_uint_eq(count, 2);
    OK(lnk_symtab_file(&file, symtab, 1));
    ck_assert_int_eq(file.kind, LNK_INPUT_XMLO);
    ck_assert_str_eq(file.file, "lib.xmlo");
    ck_assert_str_eq(file.wanted_symbol, "fee");
    ck_assert_str_eq(file.wanted_by, "app/main.xmlo");
    ck_assert_int_ne(lnk_symtab_file(&file, symtab, 2), LNK_OK);
    finish();
}

START_TEST(the_layout_tells_where_and_why)
{
    start();
    resolve_main();
    OK(lnk_layout_new(&layout, symtab));
    uint64_t position;
    OK(lnk_layout_find_symbol(&position, layout, "out"));
    ck_assert_uint_eq(position, 1);
    FAILS(LNK_ERROR_NOT_FOUND, lnk_layout_find_symbol(&position, layout, "far"));
    const char *chain;
    OK(lnk_layout_why_live(&chain, layout, "fee"));
    ck_assert_str_eq(chain, "'fee' is used by 'out' at app/main.xmlo:6\n"
                            "'out' is a root: the retmap symbol at app/main.xmlo:2");
    FAILS(LNK_ERROR_NOT_FOUND, lnk_layout_why_live(&chain, layout, "far"));

    size_t count;
    OK(lnk_layout_section_count(&count, layout));
    ck_assert_uint_eq(count, 0);
    OK(lnk_layout_segment_count(&count, layout));
    ck_assert_uint_eq(count, 0);
    finish();
}

START_TEST(elf_and_xmlo_do_not_mix)
{
    start();
    OK(add("app/main.xmlo", MAIN));
    OK(lnk_symtab_add_file(symtab, "/proc/self/exe"));
    FAILS(LNK_ERROR_BAD_INPUT, lnk_symtab_resolve(symtab));
    SAYS("app/main.xmlo is an xmlo object, and cannot be linked with /proc/self/exe");
    finish();
}

static void note_place(void *payload, const lnk_diagnostic *diagnostic)
{
    sprintf(payload, "%s:%u %s", diagnostic->file, diagnostic->source_line, diagnostic->symbol);
}

START_TEST(a_diagnostic_has_its_place_as_data)
{
    start();
    char place[64] = "";
    lnk_session_set_diagnostic_handler(session, note_place, place);
    lnk_session_set_file_provider(session, provide, NULL);
    OK(add("app/main.xmlo", MAIN));
    FAILS(LNK_ERROR_NOT_FOUND, lnk_symtab_resolve(symtab));
    ck_assert_str_eq(place, "app/main.xmlo:3 fee");
    finish();
}

START_TEST(any_allocation_may_fail)
{
    lnk_status status = LNK_ERROR_MEMORY;
    size_t limit = 0;
    for (close_session(); status == LNK_ERROR_MEMORY; limit++) {
        struct budget budget = {limit};
        (void)((status = lnk_session_new_with_allocator(&session, take_block, return_block, &budget)) ||
               (status = lnk_symtab_new(&symtab, session)) || (status = add("app/main.xmlo", MAIN)) ||
               (status = add("lib.xmlo", LIBRARY)) || (status = link_to_memory(lnk_output_new, CODE)));
        close_session();
        finish();
        ck_assert_uint_eq(budget.bytes_held, 0);
    }
    ck_assert_int_eq(status, LNK_OK);
    ck_assert_uint_gt(limit, 5);
}

int main(void)
{
    const TTest *tests[] = {memory_and_file_get_the_same_bytes,
                            an_input_stands_for_the_import_of_its_name,
                            two_inputs_may_not_share_a_name,
                            the_graph_is_an_output,
                            the_table_tells_who_defines_and_who_imports,
                            the_layout_tells_where_and_why,
                            elf_and_xmlo_do_not_mix,
                            a_diagnostic_has_its_place_as_data,
                            any_allocation_may_fail};
    return run_tests("xmle", tests, COUNT(tests));
}
