/* The layer over libbfd and libiberty. */
#include "suite.h"

#include "api/handles.h"
#include "bfd/archive_writer.h"
#include "bfd/demangle.h"
#include "bfd/image.h"
#include "bfd/source_line.h"
#include "format/archive.h"

#define BYTES(literal) {(const uint8_t *)(literal), sizeof(literal) - 1}

static lnk_status run(call_body *body, const void *context)
{
    return call_in_session(session, body, (void *)context);
}

static void expect_bytes(struct bytes actual, struct bytes expected)
{
    ck_assert_uint_eq(actual.size, expected.size);
    ck_assert_mem_eq(actual.data, expected.data, expected.size);
}

static const char *repeat(struct worker *worker, const char *start, const char *piece, int count,
                          const char *end)
{
    struct buffer text = {0};
    buffer_append_string(worker, &text, start);
    while (count-- > 0)
        buffer_append_string(worker, &text, piece);
    buffer_append_string(worker, &text, end);
    return text.data;
}

static void check_demangling(struct worker *worker, void *context)
{
    (void)context;
    ck_assert_str_eq(demangle(worker, "_ZN4shop5totalEl"), "shop::total(long)");
    ck_assert_str_eq(demangle(worker, "_ZN4shop5total17h0123456789abcdefE"), "shop::total");
    ck_assert_str_eq(demangle(worker, "_RNvCs1234_4shop5total"), "shop::total");
    ck_assert_str_eq(demangle(worker, repeat(worker, "_Z1fy", "y", 100, "")),
                     repeat(worker, "f(", "unsigned long long, ", 100, "unsigned long long)"));

    /* Each argument is a template of the one before, twice. */
    struct buffer doubling = {0};
    buffer_append_string(worker, &doubling, "_Z1f1aIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        buffer_format(worker, &doubling, "S_IS%c_S%c_E", *digit, *digit);
    const char *kept[] = {"main",
                          "",
                          "_Z",
                          "_Rubbish",
                          doubling.data,
                          repeat(worker, "_Z1f", "P", 1000000, "i"),
                          repeat(worker, "_R", "Nv", 1000000, "C1a")};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        ck_assert_ptr_eq(demangle(worker, kept[i]), kept[i]);
}

START_TEST(names_are_demangled_within_limits)
{
    ck_assert_int_eq(run(check_demangling, NULL), LNK_OK);
}

static void check_archive(struct worker *worker, void *context)
{
    (void)context;
    static const char *const symbols[] = {"first", "second"};
    const struct new_member members[] = {{"no_symbols.o", BYTES("odd")},
                                         {"a_name_too_long_for_a_header.bc", BYTES("BC"), symbols, 2}};
    struct archive archive;
    struct archive_member member;
    size_t cursor = 0;
    ck_assert_ptr_null(open_archive(&archive, encode_archive(worker, members, 2)));
    ck_assert_uint_eq(archive.symbol_count, 2);
    ck_assert_str_eq((const char *)archive_symbol_name(&archive, 0, &cursor).data, "first");
    ck_assert_ptr_null(read_archive_member(&member, &archive, archive_symbol_member(&archive, 1)));
    ck_assert_str_eq(copy_bytes(worker, member.name.data, member.name.size), members[1].name);
    expect_bytes(member.contents, members[1].contents);
    expect_bytes(encode_archive(worker, NULL, 0), (struct bytes)BYTES("!<arch>\n"));
}

static void *write_archives(void *failed)
{
    lnk_session *own;
    *(bool *)failed = lnk_session_new(&own) != LNK_OK;
    for (int i = 0; own && i < 50; i++)
        *(bool *)failed |= call_in_session(own, check_archive, NULL) != LNK_OK;
    lnk_session_free(own);
    return NULL;
}

START_TEST(archives_have_the_given_index_on_any_thread)
{
    pthread_t thread;
    bool failed[2] = {false};
    ck_assert_int_eq(pthread_create(&thread, NULL, write_archives, &failed[0]), 0);
    write_archives(&failed[1]);
    pthread_join(thread, NULL);
    ck_assert(!failed[0] && !failed[1]);
}

static void check_images(struct worker *worker, void *second_address)
{
    const struct image_part parts[] = {{".data", *(const uint64_t *)second_address, BYTES("de")},
                                       {".empty", 0},
                                       {".text", 0x100, BYTES("abc")}};
    expect_bytes(encode_image(worker, "binary", parts, 3, 0x100), (struct bytes)BYTES("abc\0de"));
    expect_bytes(encode_image(worker, "ihex", parts, 3, 0),
                 (struct bytes)BYTES(":03010000616263D6\r\n:02010400646530\r\n:00000001FF\r\n"));
    expect_bytes(encode_image(worker, "srec", parts, 3, 0x100),
                 (struct bytes)BYTES("S0030000FC\r\nS1060100616263D2\r\nS105010464652C\r\nS9030100FB\r\n"));
}

START_TEST(images_are_encoded_within_limits)
{
    ck_assert_int_eq(run(check_images, &(uint64_t){0x104}), LNK_OK);
    ck_assert_int_eq(run(check_images, &(uint64_t){(uint64_t)1 << 40}), LNK_ERROR_LIMIT);
}

/* The code is in section 2, and comes from a file other than the unit's own, file 0. */
static struct bytes assemble(struct worker *worker, const char *flags)
{
    /* NOLINTNEXTLINE(bugprone-command-processor) */
    FILE *pipe = popen(format_string(worker,
                                     "printf '%%s\\n' '.file 0 \"/src\" \"unit.c\"' '.file 1 \"header.h\"' "
                                     "'.loc 1 7' 'call: .long 0' '.loc 1 9' 'nop' |"
                                     "llvm-mc-22 -filetype obj -dwarf-version 5 %s",
                                     flags),
                       "r");
    ck_assert_ptr_nonnull(pipe);
    uint8_t *data = allocate(worker, 8192);
    size_t size = fread(data, 1, 8192, pipe);
    ck_assert_int_eq(pclose(pipe), 0);
    return (struct bytes){data, size};
}

static void check_lines(struct worker *worker, void *flags)
{
    struct bytes object = assemble(worker, flags);
    struct source_query queries[] = {{2, 0}, {2, 4}, {2, 400}, {1, 0}, {999, 0}};
    find_source_lines(worker, object, queries, COUNT_OF(queries));
    ck_assert_pstr_eq(queries[0].file, "/src/header.h");
    ck_assert_uint_eq(queries[0].line, 7);
    ck_assert_uint_eq(queries[1].line, 9);
    ck_assert(!queries[2].file && !queries[3].file && !queries[4].file);
    /* Damage to any byte must not end the call. */
    for (uint8_t *byte = (uint8_t *)object.data; byte < object.data + object.size; byte++) {
        *byte ^= 0x83;
        find_source_lines(worker, object, queries, COUNT_OF(queries));
        *byte ^= 0x83;
    }
}

static const char *const assembler_flags[] = {"-triple x86_64-linux", "-triple aarch64-linux -dwarf64",
                                              "-triple riscv64-linux -mattr=+relax",
                                              "-triple x86_64-linux -compress-debug-sections=zlib"};

START_TEST(source_lines_are_found)
{
    ck_assert_int_eq(run(check_lines, assembler_flags[_i]), LNK_OK);
}

int main(void)
{
    TCase *tests = new_test_case("bfd");
    tcase_add_test(tests, names_are_demangled_within_limits);
    tcase_add_test(tests, archives_have_the_given_index_on_any_thread);
    tcase_add_test(tests, images_are_encoded_within_limits);
    tcase_add_loop_test(tests, source_lines_are_found, 0, COUNT_OF(assembler_flags));
    return run_test_case(tests);
}
