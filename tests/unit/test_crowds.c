/* Handles that hold very many things: a loader with hundreds of modules, and a builder at its limit. */
#include "embedding.h"

#include <pthread.h>

enum {
    MODULE_COUNT = 300,
    BUILT_SECTION_LIMIT = 32000
};

static lnk_module *modules[MODULE_COUNT];

/* Each function calls that of the module before. */
static lnk_loader *load_chain(void)
{
    lnk_loader *loader;
    OK(lnk_loader_new(&loader, session, 0));
    char name[16], other[16];
    for (int index = 0; index < MODULE_COUNT; index++) {
        snprintf(name, sizeof name, "f%d", index);
        snprintf(other, sizeof other, "f%d", index - 1);
        lnk_input *input = build_adder(session, name, 1, index > 0 ? USE_CALL : USE_NOTHING, other);
        DO(lnk_module_load_input(&modules[index], loader, input));
        lnk_input_free(input);
    }
    return loader;
}

static void unload_chain(lnk_loader *loader)
{
    for (int index = 0; index < MODULE_COUNT; index++)
        lnk_module_free(modules[index]);
    lnk_loader_free(loader);
}

START_TEST(every_export_outlasts_the_growth_of_the_directory)
{
    lnk_loader *loader = load_chain();
    void *address;
    char name[16];
    for (int index = 0; index < MODULE_COUNT; index++) {
        snprintf(name, sizeof name, "f%d", index);
        DO(lnk_loader_find_symbol(&address, loader, name));
        MUST(address == variable_in(modules[index], name) && call_in(modules[index], name) == index + 1);
    }
    OK(lnk_loader_find_symbol(&address, loader, "variable"));
    ck_assert_ptr_eq(address, variable_in(modules[MODULE_COUNT - 1], "variable"));
    unload_chain(loader);
}
END_TEST

static void expect_numbered_copies(void)
{
    for (int index = 0; index < MODULE_COUNT; index++)
        MUST(*variable_in(modules[index], "own") == index + 1);
}

static void *number_copies(void *unused)
{
    for (int index = 0; index < MODULE_COUNT; index++)
        *variable_in(modules[index], "own") += index + 1;
    expect_numbered_copies();
    return unused;
}

START_TEST(a_thread_keeps_its_own_copy_for_each_module)
{
    lnk_loader *loader = load_chain();
    pthread_t thread;
    number_copies(NULL);
    MUST(pthread_create(&thread, NULL, number_copies, NULL) == 0 && pthread_join(thread, NULL) == 0);
    expect_numbered_copies();
    unload_chain(loader);
}
END_TEST

START_TEST(a_builder_refuses_one_section_too_many_and_stays_usable)
{
    lnk_builder *builder = start_object(session);
    uint32_t section;
    add_adder(builder, "f", 42, USE_NOTHING, NULL);
    for (int count = 1; count < BUILT_SECTION_LIMIT; count++)
        DO(lnk_builder_add_section(&section, builder, LNK_SECTION_ZEROED, NULL, NULL, 1, 1));
    FAILS(LNK_ERROR_LIMIT, lnk_builder_add_section(&section, builder, LNK_SECTION_ZEROED, NULL, NULL, 1, 1));
    SAYS("at most 32000 sections");

    lnk_input *input = finish_object(builder);
    lnk_loader *loader;
    lnk_module *module;
    OK(lnk_loader_new(&loader, session, 0));
    OK(lnk_module_load_input(&module, loader, input));
    ck_assert_int_eq(call_in(module, "f"), 42);
    lnk_module_free(module);
    lnk_loader_free(loader);
    lnk_input_free(input);
}
END_TEST

int main(void)
{
    const TTest *tests[] = {every_export_outlasts_the_growth_of_the_directory,
                            a_thread_keeps_its_own_copy_for_each_module,
                            a_builder_refuses_one_section_too_many_and_stays_usable};
    return run_tests("crowds", tests, COUNT(tests));
}
