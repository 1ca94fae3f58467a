/* The handles of a link and the object builder, on x86-64 objects that the tests build. */
#include "suite.h"

#include <elf.h>
#include <stdlib.h>

static const uint8_t CALL_AND_RETURN[] = {0xe8, 0, 0, 0, 0, 0xc3};

/* An object with one function, which calls another unless that is NULL. */
static lnk_status build_function(lnk_input **input, const char *name, const char *callee)
{
    lnk_builder *builder;
    uint32_t code, symbol;
    char file[32];
    snprintf(file, sizeof file, "%s.o", name);
    *input = NULL;
    lnk_status status = lnk_builder_new(&builder, session, file, EM_X86_64);
    if (!status)
        status = lnk_builder_add_section(&code, builder, LNK_SECTION_CODE, NULL, CALL_AND_RETURN,
                                         sizeof CALL_AND_RETURN, 16);
    if (!status)
        status = lnk_builder_define(NULL, builder, name, 0, code, 0, sizeof CALL_AND_RETURN);
    if (!status && callee && !(status = lnk_builder_declare(&symbol, builder, callee, 0)))
        status = lnk_builder_relocate(builder, code, 1, LNK_RELOCATION_CALL, symbol, 0);
    if (!status)
        status = lnk_builder_make_object(input, builder);
    lnk_builder_free(builder);
    return status;
}

static lnk_status add_function(lnk_symtab *symtab, const char *name, const char *callee)
{
    lnk_input *input;
    lnk_status status = build_function(&input, name, callee);
    if (!status)
        status = lnk_symtab_add_input(symtab, input);
    lnk_input_free(input);
    return status;
}

/* _start calls middle, which calls leaf; nothing calls spare. With `library`, the last three come from it. */
static lnk_status resolve_chain(lnk_symtab **symtab, lnk_input *library)
{
    lnk_status status = lnk_symtab_new(symtab, session);
    if (status || (status = lnk_symtab_set_option(*symtab, "gc-sections", NULL)) ||
        (status = add_function(*symtab, "_start", "middle")))
        return status;
    if (library)
        status = lnk_symtab_add_input(*symtab, library);
    else if (!(status = add_function(*symtab, "middle", "leaf")) &&
             !(status = add_function(*symtab, "leaf", NULL)))
        status = add_function(*symtab, "spare", "absent");
    return status ? status : lnk_symtab_resolve(*symtab);
}

/* Frees each handle as soon as the next is made. */
static lnk_status link_chain(lnk_output **output, const void **bytes, size_t *size)
{
    lnk_symtab *symtab;
    lnk_layout *layout = NULL;
    *output = NULL;
    lnk_status status = resolve_chain(&symtab, NULL);
    if (!status)
        status = lnk_layout_new(&layout, symtab);
    lnk_symtab_free(symtab);
    if (!status)
        status = lnk_output_new(output, layout);
    lnk_layout_free(layout);
    return status ? status : lnk_output_bytes(bytes, size, *output);
}

START_TEST(lists_symbols_and_files)
{
    lnk_symtab *symtab;
    OK(resolve_chain(&symtab, NULL));
    size_t count;
    char names[256] = "", *end = names;
    lnk_symbol_info symbol = {.size = sizeof symbol};
    OK(lnk_symtab_symbol_count(&count, symtab));
    for (size_t index = 0; index < count; index++) {
        OK(lnk_symtab_symbol(&symbol, symtab, index));
        if (strcmp(symbol.file, "<linker>") != 0)
            end += sprintf(end, "%s:%s:%d ", symbol.file, symbol.name, symbol.state);
    }
    ck_assert_str_eq(names,
                     "_start.o:_start:1 middle.o:middle:1 leaf.o:leaf:1 spare.o:spare:1 spare.o:absent:0 ");
    FAILS(LNK_ERROR_MISUSE, lnk_symtab_symbol(&symbol, symtab, count));
    OK(lnk_symtab_find_symbol(&symbol, symtab, "leaf"));
    ck_assert(symbol.type == STT_FUNC && symbol.byte_count == sizeof CALL_AND_RETURN && !symbol.is_weak);
    FAILS(LNK_ERROR_NOT_FOUND, lnk_symtab_find_symbol(&symbol, symtab, "unheard"));
    OK(lnk_symtab_file_count(&count, symtab));
    ck_assert_uint_eq(count, 4);
    lnk_symtab_free(symtab);
}
END_TEST

START_TEST(makes_and_uses_a_static_library)
{
    lnk_symtab *symtab;
    lnk_input *library;
    OK(lnk_symtab_new(&symtab, session));
    OK(add_function(symtab, "spare", NULL));
    OK(add_function(symtab, "leaf", NULL));
    OK(add_function(symtab, "middle", "leaf"));
    OK(lnk_symtab_set_option(symtab, "static-library", NULL));
    FAILS(LNK_ERROR_MISUSE, lnk_symtab_resolve(symtab));
    OK(lnk_symtab_make_static_library(&library, symtab, "libchain.a"));
    lnk_symtab_free(symtab);
    size_t count;
    lnk_input_info member = {.size = sizeof member};
    OK(lnk_input_member_count(&count, library));
    OK(lnk_input_member(&member, library, 2));
    ck_assert(count == 3 && member.kind == LNK_INPUT_OBJECT && strcmp(member.name, "middle.o") == 0);
    FAILS(LNK_ERROR_MISUSE, lnk_input_member(&member, library, 3));

    OK(resolve_chain(&symtab, library));
    lnk_input_free(library);
    lnk_file_info file = {.size = sizeof file};
    OK(lnk_symtab_file_count(&count, symtab));
    ck_assert_uint_eq(count, 3);
    OK(lnk_symtab_file(&file, symtab, 1));
    ck_assert_str_eq(file.member, "leaf.o");
    ck_assert_str_eq(file.wanted_symbol, "leaf");
    ck_assert_str_eq(file.wanted_by, "libchain.a(middle.o)");
    lnk_symtab_free(symtab);
}
END_TEST

static void expect_same_headers(lnk_layout *layout, const uint8_t *bytes)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    size_t count;
    lnk_section_info section = {.size = sizeof section};
    OK(lnk_layout_section_count(&count, layout));
    ck_assert_uint_eq(count + 1, header->e_shnum);
    for (size_t index = 0; index < count; index++) {
        const Elf64_Shdr *written = (const Elf64_Shdr *)(bytes + header->e_shoff) + index + 1;
        OK(lnk_layout_section(&section, layout, index));
        ck_assert(section.address == written->sh_addr && section.file_offset == written->sh_offset &&
                  section.byte_count == written->sh_size && section.type == written->sh_type);
    }
    FAILS(LNK_ERROR_MISUSE, lnk_layout_section(&section, layout, count));
    lnk_segment_info segment = {.size = sizeof segment};
    OK(lnk_layout_segment_count(&count, layout));
    ck_assert_uint_eq(count, header->e_phnum);
    for (size_t index = 0; index < count; index++) {
        const Elf64_Phdr *written = (const Elf64_Phdr *)(bytes + header->e_phoff) + index;
        OK(lnk_layout_segment(&segment, layout, index));
        ck_assert(segment.type == written->p_type && segment.address == written->p_vaddr &&
                  segment.memory_size == written->p_memsz);
    }
    uint64_t entry;
    OK(lnk_layout_entry(&entry, layout));
    ck_assert_uint_eq(entry, header->e_entry);
}

START_TEST(layout_describes_the_output)
{
    lnk_symtab *symtab;
    lnk_layout *layout;
    lnk_output *output;
    const void *bytes;
    size_t size;
    OK(resolve_chain(&symtab, NULL));
    OK(lnk_layout_new(&layout, symtab));
    OK(lnk_output_new(&output, layout));
    OK(lnk_output_bytes(&bytes, &size, output));
    expect_same_headers(layout, bytes);

    uint64_t middle, leaf;
    int32_t distance;
    OK(lnk_layout_find_symbol(&middle, layout, "middle"));
    OK(lnk_layout_find_symbol(&leaf, layout, "leaf"));
    lnk_section_info text = {.size = sizeof text};
    for (size_t index = 0; !text.name || strcmp(text.name, ".text") != 0; index++)
        OK(lnk_layout_section(&text, layout, index));
    memcpy(&distance, (const char *)bytes + text.file_offset + (middle - text.address) + 1, sizeof distance);
    ck_assert_uint_eq(middle + 5 + (uint64_t)distance, leaf);

    const char *chain;
    OK(lnk_layout_why_live(&chain, layout, "leaf"));
    ck_assert_str_eq(chain, "leaf\n  referenced by middle in middle.o:(.text)\n"
                            "  referenced by _start in _start.o:(.text)\n  _start is the entry point");
    FAILS(LNK_ERROR_NOT_FOUND, lnk_layout_why_live(&chain, layout, "spare"));
    FAILS(LNK_ERROR_NOT_FOUND, lnk_layout_find_symbol(&leaf, layout, "absent"));
    lnk_symtab_free(symtab);
    lnk_layout_free(layout);
    lnk_output_free(output);
}
END_TEST

START_TEST(handles_outlive_their_session)
{
    lnk_output *first, *second;
    const void *first_bytes, *second_bytes;
    size_t first_size, second_size;
    OK(link_chain(&first, &first_bytes, &first_size));
    OK(link_chain(&second, &second_bytes, &second_size));
    close_session();
    ck_assert_uint_eq(first_size, second_size);
    ck_assert_mem_eq(first_bytes, second_bytes, first_size);
    lnk_output_free(first);
    lnk_output_free(second);
}
END_TEST

START_TEST(takes_a_script_and_unaligned_memory)
{
    lnk_input *built, *borrowed;
    lnk_input_info info = {.size = sizeof info};
    OK(build_function(&built, "_start", NULL));
    OK(lnk_input_describe(&info, built));
    char *room = malloc(info.byte_count + 1);
    OK(lnk_input_from_memory(&borrowed, session, "odd.o", memcpy(room + 1, info.bytes, info.byte_count),
                             info.byte_count));
    lnk_input_free(built);

    lnk_symtab *symtab;
    lnk_layout *layout;
    uint64_t entry;
    OK(lnk_session_set_output_kind(session, LNK_OUTPUT_EXECUTABLE));
    OK(lnk_symtab_new(&symtab, session));
    OK(lnk_symtab_add_input(symtab, borrowed));
    OK(lnk_symtab_add_script(symtab, "place", "SECTIONS { .text 0x123450 : { *(.text) } }"));
    OK(lnk_symtab_resolve(symtab));
    OK(lnk_layout_new(&layout, symtab));
    OK(lnk_layout_entry(&entry, layout));
    ck_assert_uint_eq(entry, 0x123450);
    lnk_layout_free(layout);
    lnk_symtab_free(symtab);
    lnk_input_free(borrowed);
    free(room);
}
END_TEST

START_TEST(refuses_misuse)
{
    lnk_symtab *symtab;
    lnk_layout *layout;
    lnk_input *input;
    lnk_session *other;
    size_t count;
    FAILS(LNK_ERROR_MISUSE, lnk_symtab_new(&symtab, NULL));
    FAILS(LNK_ERROR_MISUSE, lnk_symtab_resolve(NULL));
    FAILS(LNK_ERROR_MISUSE, lnk_input_from_memory(&input, session, "x", NULL, 1));
    FAILS(LNK_ERROR_NOT_FOUND, lnk_input_from_file(&input, session, "/absent/file.o"));
    OK(lnk_symtab_new(&symtab, session));
    FAILS(LNK_ERROR_MISUSE, lnk_symtab_add_input(symtab, NULL));
    FAILS(LNK_ERROR_MISUSE, lnk_symtab_add_script(symtab, "x", NULL));
    FAILS(LNK_ERROR_MISUSE, lnk_symtab_symbol_count(&count, symtab));
    FAILS(LNK_ERROR_MISUSE, lnk_layout_new(&layout, symtab));

    OK(lnk_session_new(&other));
    OK(lnk_input_from_copy(&input, other, "empty", NULL, 0));
    FAILS(LNK_ERROR_MISUSE, lnk_symtab_add_input(symtab, input));
    SAYS("another session");
    lnk_input_info unsized = {0};
    FAILS(LNK_ERROR_MISUSE, lnk_input_describe(&unsized, input));
    ck_assert_ptr_nonnull(strstr(lnk_session_error(other), "sizeof"));
    FAILS(LNK_ERROR_MISUSE, lnk_session_set_output_kind(session, LNK_OUTPUT_MODULE));
    lnk_input_free(input);
    lnk_session_free(other);

    OK(add_function(symtab, "twice", NULL));
    OK(add_function(symtab, "twice", NULL));
    FAILS(LNK_ERROR_DUPLICATE_SYMBOL, lnk_symtab_resolve(symtab));
    FAILS(LNK_ERROR_MISUSE, lnk_symtab_resolve(symtab));
    FAILS(LNK_ERROR_MISUSE, lnk_symtab_add_file(symtab, "late.o"));
    FAILS(LNK_ERROR_MISUSE, lnk_layout_new(&layout, symtab));
    ck_assert_ptr_null(layout);
    lnk_symtab_free(symtab);
}
END_TEST

START_TEST(builder_checks_each_call)
{
    lnk_builder *builder;
    uint32_t data, zeros, symbol, again, refused;
    const uint8_t bytes[8] = {0};
    FAILS(LNK_ERROR_UNSUPPORTED, lnk_builder_new(&builder, session, "x.o", EM_VAX));
    OK(lnk_builder_new(&builder, session, "x.o", EM_X86_64));
    FAILS(LNK_ERROR_MISUSE, lnk_builder_add_section(&refused, builder, LNK_SECTION_DATA, NULL, bytes, 8, 3));
    FAILS(LNK_ERROR_MISUSE, lnk_builder_add_section(&refused, builder, LNK_SECTION_DATA, NULL, NULL, 8, 1));
    FAILS(LNK_ERROR_MISUSE,
          lnk_builder_add_section(&refused, builder, LNK_SECTION_ZEROED, NULL, bytes, 8, 1));
    FAILS(LNK_ERROR_MISUSE,
          lnk_builder_add_section(&refused, builder, (lnk_section_kind)99, NULL, bytes, 8, 1));
    OK(lnk_builder_add_section(&data, builder, LNK_SECTION_READ_ONLY, NULL, bytes, 8, 8));
    OK(lnk_builder_add_section(&zeros, builder, LNK_SECTION_THREAD_ZEROED, NULL, NULL, 8, 8));

    OK(lnk_builder_declare(&symbol, builder, "table", 0));
    OK(lnk_builder_define(&again, builder, "table", LNK_BUILD_WEAK, data, 0, 8));
    ck_assert_uint_eq(symbol, again);
    OK(lnk_builder_define(NULL, builder, "own", LNK_BUILD_LOCAL, zeros, 4, 4));
    FAILS(LNK_ERROR_MISUSE, lnk_builder_define(NULL, builder, "table", 0, data, 0, 8));
    FAILS(LNK_ERROR_MISUSE, lnk_builder_define(NULL, builder, "past", 0, data, 4, 5));
    FAILS(LNK_ERROR_MISUSE, lnk_builder_define(NULL, builder, "nowhere", 0, 3, 0, 0));
    FAILS(LNK_ERROR_MISUSE, lnk_builder_declare(&refused, builder, "local", LNK_BUILD_LOCAL));

    FAILS(LNK_ERROR_MISUSE, lnk_builder_relocate(builder, data, 1, LNK_RELOCATION_ABSOLUTE_64, symbol, 0));
    SAYS("8 bytes at offset 1 lie outside section .rodata");
    FAILS(LNK_ERROR_MISUSE, lnk_builder_relocate(builder, data, UINT64_MAX, LNK_RELOCATION_CALL, symbol, 0));
    FAILS(LNK_ERROR_MISUSE, lnk_builder_relocate(builder, zeros, 0, LNK_RELOCATION_CALL, symbol, 0));
    FAILS(LNK_ERROR_MISUSE, lnk_builder_relocate(builder, data, 0, LNK_RELOCATION_CALL, 3, 0));
    FAILS(LNK_ERROR_MISUSE, lnk_builder_relocate_elf(builder, data, 0, 999, symbol, 0));
    OK(lnk_builder_relocate_elf(builder, data, 0, R_X86_64_64, symbol, 0));

    lnk_input *input;
    lnk_inspection *inspection;
    lnk_part_info part = {.size = sizeof part};
    lnk_part_symbol_info local = {.size = sizeof local}, global = local;
    OK(lnk_builder_make_object(&input, builder));
    lnk_builder_free(builder);
    OK(lnk_inspection_new(&inspection, input));
    lnk_input_free(input);
    OK(lnk_inspection_part(&part, inspection, 0));
    ck_assert_uint_eq(part.symbol_count, 2);
    OK(lnk_inspection_symbol(&local, inspection, 0, 0));
    OK(lnk_inspection_symbol(&global, inspection, 0, 1));
    ck_assert(local.is_local && local.type == STT_TLS && local.value == 4 && global.is_weak);
    ck_assert_str_eq(global.section, ".data.rel.ro");
    FAILS(LNK_ERROR_MISUSE, lnk_inspection_symbol(&local, inspection, 1, 0));
    lnk_inspection_free(inspection);
}
END_TEST

START_TEST(any_allocation_may_fail)
{
    size_t allowed = 0;
    for (lnk_status status = LNK_ERROR_MEMORY; status != LNK_OK; allowed++) {
        struct budget budget = {allowed};
        lnk_output *output = NULL;
        const void *bytes;
        size_t size;
        close_session();
        status = lnk_session_new_with_allocator(&session, take_block, return_block, &budget);
        if (status == LNK_OK)
            status = link_chain(&output, &bytes, &size);
        lnk_output_free(output);
        close_session();
        ck_assert(status == LNK_OK || status == LNK_ERROR_MEMORY);
        ck_assert_uint_eq(budget.bytes_held, 0);
    }
    ck_assert_uint_gt(allowed, 10);
}
END_TEST

START_TEST(any_pass_may_be_cancelled)
{
    int allowed = 0;
    for (lnk_status status = LNK_ERROR_CANCELLED; status != LNK_OK; allowed++) {
        lnk_output *output;
        const void *bytes;
        size_t size;
        int left = allowed;
        lnk_session_set_progress_handler(session, count_down, &left);
        status = link_chain(&output, &bytes, &size);
        lnk_output_free(output);
        ck_assert_int_eq(status, left < 0 ? LNK_ERROR_CANCELLED : LNK_OK);
    }
    ck_assert_int_gt(allowed, 5);
}
END_TEST

int main(void)
{
    const TTest *tests[] = {lists_symbols_and_files,
                            makes_and_uses_a_static_library,
                            layout_describes_the_output,
                            handles_outlive_their_session,
                            takes_a_script_and_unaligned_memory,
                            refuses_misuse,
                            builder_checks_each_call,
                            any_allocation_may_fail,
                            any_pass_may_be_cancelled};
    return run_tests("api", tests, COUNT(tests));
}
