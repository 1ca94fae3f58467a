/* Loaders and modules. */
#include "embedding.h"

#define MANY (IS_SANITIZED || is_emulated() ? 5000 : 100000)

static int host_variable = 30;

static int host_function(void)
{
    return 20;
}

static void *provide(void *payload, const char *name)
{
    if (strcmp(name, "host_variable") == 0)
        return &host_variable;
    return strcmp(name, payload) == 0 ? (void *)host_function : NULL;
}

static lnk_loader *new_loader(unsigned flags)
{
    lnk_loader *loader;
    OK(lnk_loader_new(&loader, session, flags));
    return loader;
}

static lnk_status load(lnk_module **module, lnk_loader *loader, lnk_input *input)
{
    lnk_status status = lnk_module_load_input(module, loader, input);
    lnk_input_free(input);
    return status;
}

static lnk_module *load_adder(lnk_loader *loader, const char *name, int amount, enum use use,
                              const char *other)
{
    lnk_module *module;
    DO(load(&module, loader, build_adder(session, name, amount, use, other)));
    return module;
}

static int result_of(lnk_loader *loader, enum use use, const char *other)
{
    lnk_module *module = load_adder(loader, "probe", 0, use, other);
    int result = call_in(module, "probe");
    lnk_module_free(module);
    return result;
}

START_TEST(the_provider_comes_before_modules_and_those_before_the_process)
{
    lnk_loader *loader = new_loader(0), *closed = new_loader(LNK_LOADER_NO_PROCESS);
    ck_assert_int_eq(result_of(loader, USE_CALL, "getpid"), getpid());
    lnk_module *earlier = load_adder(loader, "getpid", -5, USE_NOTHING, NULL), *module;
    ck_assert_int_eq(result_of(loader, USE_CALL, "getpid"), -5);
    OK(lnk_loader_set_symbol_provider(loader, provide, "getpid"));
    ck_assert_int_eq(result_of(loader, USE_CALL, "getpid"), 20);

    FAILS(LNK_ERROR_UNDEFINED_SYMBOL,
          load(&module, closed, build_adder(session, "f", 0, USE_CALL, "getpid")));
    ck_assert_ptr_null(module);
    SAYS("undefined symbol: getpid");
    lnk_loader_free(closed);
    lnk_loader_free(loader);
    lnk_module_free(earlier);
}
END_TEST

START_TEST(the_latest_definition_wins_and_users_keep_theirs)
{
    lnk_loader *loader = new_loader(0);
    lnk_module *first = load_adder(loader, "f", 1, USE_NOTHING, NULL);
    lnk_module *second = load_adder(loader, "f", 2, USE_NOTHING, NULL);
    lnk_module *user = load_adder(loader, "user", 40, USE_CALL, "f");
    lnk_module *third = load_adder(loader, "f", 3, USE_NOTHING, NULL);
    lnk_module_free(second);
    ck_assert_int_eq(result_of(loader, USE_CALL, "f"), 3);
    lnk_module_free(third);
    ck_assert_int_eq(result_of(loader, USE_CALL, "f"), 1);
    void *address;
    OK(lnk_loader_find_symbol(&address, loader, "f"));
    ck_assert_ptr_eq(address, variable_in(first, "f"));
    lnk_module_free(first);
    FAILS(LNK_ERROR_NOT_FOUND, lnk_loader_find_symbol(&address, loader, "f"));
    FAILS(LNK_ERROR_NOT_FOUND, lnk_module_find_symbol(&address, user, "f"));
    lnk_loader_free(loader);
    close_session();
    ck_assert_int_eq(call_in(user, "user"), 42);
    lnk_module_free(user);
}
END_TEST

/* This program and the C library lie terabytes apart. */
START_TEST(far_functions_get_stubs_and_a_module_goes_near_its_data)
{
    lnk_loader *loader = new_loader(0);
    OK(lnk_loader_set_symbol_provider(loader, provide, "host_function"));
    ck_assert_int_eq(result_of(loader, USE_NEAR_VARIABLE, "optopt"), '?');
    ck_assert_int_eq(result_of(loader, USE_NEAR_VARIABLE, "host_variable"), 30);

    lnk_module *module;
    lnk_builder *builder = start_object(session);
    add_adder(builder, "f", 1, USE_NEAR_CALL, "host_function");
    add_adder(builder, "g", 1, USE_NEAR_CALL, "getpid");
    OK(load(&module, loader, finish_object(builder)));
    ck_assert(call_in(module, "f") == 21 && call_in(module, "g") == getpid() + 1);
    lnk_module_free(module);

    if (!is_emulated()) {
        builder = start_object(session);
        add_adder(builder, "f", 0, USE_NEAR_VARIABLE, "host_variable");
        add_adder(builder, "g", 0, USE_NEAR_VARIABLE, "optopt");
        FAILS(LNK_ERROR_RELOCATION, load(&module, loader, finish_object(builder)));
        SAYS("recompile with -fPIC");
    }
    lnk_loader_free(loader);
}
END_TEST

START_TEST(modules_of_any_size_keep_apart)
{
    lnk_loader *loader = new_loader(0);
    lnk_module *modules[64] = {0};
    size_t sizes[64];
    unsigned seed = 1;
    for (int round = 0; round < 1500; round++) {
        int slot = rand_r(&seed) % 64;
        if (modules[slot]) {
            const char *bytes = (const char *)variable_in(modules[slot], "variable");
            MUST(bytes[0] == slot && bytes[sizes[slot] - 1] == slot && call_in(modules[slot], "f") == slot);
            lnk_module_free(modules[slot]);
        }
        static const char CONSTANTS[1 << 20];
        uint32_t section;
        size_t size = sizes[slot] = (size_t)rand_r(&seed) % ((size_t)2 << rand_r(&seed) % 18) + 1;
        uint64_t alignment = (uint64_t)1 << rand_r(&seed) % 16;
        lnk_builder *builder = start_object(session);
        add_adder(builder, "f", slot, USE_NOTHING, NULL);
        add_zeros(builder, "variable", LNK_SECTION_ZEROED, size);
        DO(lnk_builder_add_section(&section, builder, LNK_SECTION_READ_ONLY, NULL, CONSTANTS, size * 4,
                                   alignment));
        DO(lnk_builder_define(NULL, builder, "constants", 0, section, 0, size * 4));
        DO(load(&modules[slot], loader, finish_object(builder)));
        char *bytes = (char *)variable_in(modules[slot], "variable");
        MUST(memcmp(bytes, CONSTANTS, size) == 0);
        MUST((uintptr_t)variable_in(modules[slot], "constants") % alignment == 0);
        memset(bytes, slot, size);
    }
    for (size_t slot = 0; slot < COUNT(modules); slot++)
        lnk_module_free(modules[slot]);
    lnk_loader_free(loader);
}
END_TEST

/* Each module uses the one before the last, so freeing the last two unloads all; and freeing one of those
 * leaves a hole beside every live module. */
START_TEST(many_live_modules_need_few_mappings)
{
    lnk_loader *loader = new_loader(0);
    long before = measure_process().mappings;
    lnk_module *latest[2] = {0};
    for (int index = 0; index < MANY; index++) {
        char name[16], other[16];
        snprintf(name, sizeof name, "f%d", index);
        snprintf(other, sizeof other, "f%d", index - 2);
        lnk_module *module = load_adder(loader, name, 1, index < 2 ? USE_NOTHING : USE_CALL, other);
        lnk_module_free(latest[index % 2]);
        latest[index % 2] = module;
        MUST(index < MANY - 1 || call_in(module, name) == MANY / 2);
    }
    ck_assert_int_lt(measure_process().mappings, before + 400);
    lnk_module_free(latest[0]);
    ck_assert_int_lt(measure_process().mappings, before + 400);
    lnk_module_free(latest[1]);
    ck_assert_int_lt(measure_process().mappings, before + (IS_SANITIZED ? 100 : 16));
    lnk_loader_free(loader);
}
END_TEST

START_TEST(loads_and_unloads_leave_the_process_flat)
{
    lnk_loader *loader = new_loader(LNK_LOADER_GDB);
    struct footprint before = {0};
    for (int round = 0; round < MANY + 100; round++) {
        if (round == 100)
            before = measure_process();
        lnk_module *module = load_adder(loader, "f", round, USE_CALL, "getpid");
        MUST(++*variable_in(module, "variable") == 1 && ++*variable_in(module, "own") == 1);
        lnk_module_free(module);
    }
    expect_flat(before);
    lnk_loader_free(loader);
}
END_TEST

START_TEST(any_allocation_or_pass_of_a_load_may_fail)
{
    struct budget budget = {SIZE_MAX};
    close_session();
    OK(lnk_session_new_with_allocator(&session, take_block, return_block, &budget));
    lnk_input *input = build_adder(session, "g", 2, USE_CALL, "f");
    for (int by_cancelling = 0; by_cancelling < 2; by_cancelling++) {
        lnk_status failure = by_cancelling ? LNK_ERROR_CANCELLED : LNK_ERROR_MEMORY, status = failure;
        int allowed = 0;
        for (; status != LNK_OK; allowed++) {
            lnk_loader *loader = new_loader(LNK_LOADER_GDB);
            lnk_module *earlier = load_adder(loader, "f", 40, USE_NOTHING, NULL), *module;
            int passes_left = by_cancelling ? allowed : 1000;
            budget.blocks_left = by_cancelling ? SIZE_MAX : (size_t)allowed;
            lnk_session_set_progress_handler(session, count_down, &passes_left);
            status = lnk_module_load_input(&module, loader, input);
            lnk_session_set_progress_handler(session, NULL, NULL);
            budget.blocks_left = SIZE_MAX;
            void *address;
            ck_assert(status == LNK_OK ? call_in(module, "g") == 42
                                       : status == failure && lnk_loader_find_symbol(&address, loader, "g"));
            lnk_module_free(earlier);
            lnk_module_free(module);
            lnk_loader_free(loader);
        }
        ck_assert_int_gt(allowed, 4);
    }
    lnk_input_free(input);
    close_session();
    ck_assert_uint_eq(budget.bytes_held, 0);
}
END_TEST

START_TEST(refuses_misuse)
{
    lnk_loader *loader;
    lnk_module *module;
    lnk_layout *layout;
    lnk_session *other;
    FAILS(LNK_ERROR_MISUSE, lnk_loader_new(&loader, session, 1 << 20));
    loader = new_loader(0);
    FAILS(LNK_ERROR_MISUSE, lnk_module_load(&module, loader, NULL));
    OK(lnk_session_new(&other));
    FAILS(LNK_ERROR_MISUSE, load(&module, loader, build_chain(other, 1)));
    lnk_session_free(other);

    lnk_input *input = build_chain(session, 1);
    lnk_symtab *symtab = symtab_of(session, input);
    OK(lnk_module_load(&module, loader, symtab));
    lnk_module_free(module);
    FAILS(LNK_ERROR_MISUSE, lnk_module_load(&module, loader, symtab));
    FAILS(LNK_ERROR_MISUSE, lnk_layout_new(&layout, symtab));
    lnk_symtab_free(symtab);

    symtab = symtab_of(session, input);
    OK(lnk_symtab_add_script(symtab, "own.ld", "SECTIONS { .text 0x1000 : { *(.text) } }"));
    FAILS(LNK_ERROR_UNSUPPORTED, lnk_module_load(&module, loader, symtab));
    lnk_symtab_free(symtab);
    lnk_input_free(input);
    lnk_loader_free(loader);
}
END_TEST

int main(void)
{
    const TTest *tests[] = {the_provider_comes_before_modules_and_those_before_the_process,
                            the_latest_definition_wins_and_users_keep_theirs,
                            far_functions_get_stubs_and_a_module_goes_near_its_data,
                            modules_of_any_size_keep_apart,
                            many_live_modules_need_few_mappings,
                            loads_and_unloads_leave_the_process_flat,
                            any_allocation_or_pass_of_a_load_may_fail,
                            refuses_misuse};
    return run_tests("load", tests, COUNT(tests));
}
