/* A session's later links give the same bytes as a new session's, however the inputs changed in between; and
 * what it keeps meanwhile is bounded. */
#include "suite.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Large enough to be mapped and so kept by the session, unless a change makes it small. */
enum {
    FILE_COUNT = 4,
    ROUNDS = 200,
    LARGE = 64 << 10
};

enum change {
    OVERWRITE,
    TRUNCATE_AND_WRITE,
    REPLACE,
    REPLACE_AND_RESIZE,
    CHANGE_COUNT
};

static char paths[FILE_COUNT][32];
static size_t sizes[FILE_COUNT];
static unsigned seed = 7;

/* Random data with a symbol in it, and a pointer to the next file's. */
static lnk_input *build_object(lnk_session *scribe, unsigned index)
{
    static unsigned char data[2 * LARGE];
    for (size_t at = 0; at < sizes[index]; at += 97)
        data[at] = (unsigned char)rand_r(&seed);
    const char *const names[FILE_COUNT] = {"_start", "b", "c", "d"};
    lnk_builder *builder;
    lnk_input *object;
    uint32_t section, next;
    OK(lnk_builder_new(&builder, scribe, "object", 0));
    OK(lnk_builder_add_section(&section, builder, LNK_SECTION_DATA, NULL, data, sizes[index], 8));
    OK(lnk_builder_define(NULL, builder, names[index], 0, section, (size_t)rand_r(&seed) % sizes[index], 1));
    OK(lnk_builder_declare(&next, builder, names[(index + 1) % FILE_COUNT], 0));
    OK(lnk_builder_relocate(builder, section, 0, LNK_RELOCATION_ABSOLUTE_64, next, 0));
    OK(lnk_builder_make_object(&object, builder));
    lnk_builder_free(builder);
    return object;
}

/* Every version of a file gets the same date, so that only its bytes tell them apart. */
static void change_file(lnk_session *scribe, unsigned index, enum change change)
{
    if (change == REPLACE_AND_RESIZE || (change == TRUNCATE_AND_WRITE && rand_r(&seed) % 2))
        sizes[index] = LARGE / 2 + (size_t)rand_r(&seed) % LARGE;
    if (change >= REPLACE)
        unlink(paths[index]);
    lnk_input *object = build_object(scribe, index);
    lnk_input_info info = {.size = sizeof info};
    OK(lnk_input_describe(&info, object));
    int file = open(paths[index], O_WRONLY | O_CREAT | (change == OVERWRITE ? 0 : O_TRUNC), 0600);
    ck_assert(write(file, info.bytes, info.byte_count) == (ssize_t)info.byte_count);
    ck_assert(futimens(file, (struct timespec[]){{1}, {1}}) == 0 && close(file) == 0);
    lnk_input_free(object);
}

static lnk_output *link_files(lnk_session *linker, const void **bytes, size_t *size)
{
    lnk_symtab *symtab;
    lnk_layout *layout;
    lnk_output *output;
    OK(lnk_symtab_new(&symtab, linker));
    for (unsigned index = 0; index < FILE_COUNT; index++)
        OK(lnk_symtab_add_file(symtab, paths[index]));
    OK(lnk_symtab_resolve(symtab));
    OK(lnk_layout_new(&layout, symtab));
    OK(lnk_output_new(&output, layout));
    OK(lnk_output_bytes(bytes, size, output));
    lnk_layout_free(layout);
    lnk_symtab_free(symtab);
    return output;
}

static void compare_with_cold_link(void)
{
    lnk_session *cold;
    const void *warm_bytes, *cold_bytes;
    size_t warm_size, cold_size;
    OK(lnk_session_new(&cold));
    lnk_output *warm_output = link_files(session, &warm_bytes, &warm_size);
    lnk_output *cold_output = link_files(cold, &cold_bytes, &cold_size);
    ck_assert(warm_size == cold_size && memcmp(warm_bytes, cold_bytes, cold_size) == 0);
    lnk_output_free(warm_output);
    lnk_output_free(cold_output);
    lnk_session_free(cold);
}

static void remove_files(void)
{
    for (unsigned index = 0; index < FILE_COUNT; index++)
        unlink(paths[index]);
}

START_TEST(warm_links_equal_cold_ones)
{
    lnk_session *scribe;
    OK(lnk_session_new(&scribe));
    for (unsigned index = 0; index < FILE_COUNT; index++) {
        snprintf(paths[index], sizeof paths[index], "warm-%d-%u.o", (int)getpid(), index);
        change_file(scribe, index, REPLACE_AND_RESIZE);
    }
    for (int round = 0; round < ROUNDS; round++) {
        if (round == ROUNDS * 3 / 4)
            OK(lnk_session_set_cache_limit(session, 600 << 10));
        change_file(scribe, (unsigned)rand_r(&seed) % FILE_COUNT,
                    (enum change)(rand_r(&seed) % CHANGE_COUNT));
        compare_with_cold_link();
    }
    remove_files();
    lnk_session_free(scribe);
}
END_TEST

static void make_large_files(void)
{
    for (unsigned index = 0; index < FILE_COUNT; index++) {
        snprintf(paths[index], sizeof paths[index], "large-%d-%u.o", (int)getpid(), index);
        sizes[index] = (size_t)2 * LARGE;
        change_file(session, index, REPLACE);
    }
}

/* The first link leaves its output where the second has a gap. */
START_TEST(gaps_in_an_output_in_memory_are_zero)
{
    make_large_files();
    const void *bytes;
    size_t size;
    lnk_output_free(link_files(session, &bytes, &size));
    OK(lnk_session_set_option(session, "z", "max-page-size=0x40000"));
    OK(lnk_session_set_option(session, "z", "separate-loadable-segments"));
    lnk_output *output = link_files(session, &bytes, &size);
    ck_assert_uint_gt(size, 0x40000);
    for (size_t at = 0x1000; at < 0x40000; at++)
        if (((const unsigned char *)bytes)[at] != 0)
            ck_abort_msg("byte %zu is not zero", at);
    lnk_output_free(output);
    remove_files();
}
END_TEST

static unsigned count_deleted_mappings(const char *name)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    unsigned count = 0;
    for (char line[1024]; fgets(line, sizeof line, maps);)
        count += strstr(line, name) && strstr(line, "(deleted)");
    fclose(maps);
    return count;
}

START_TEST(a_replaced_output_is_held_only_until_the_next_link)
{
    char output[32];
    snprintf(output, sizeof output, "held-%d.out", (int)getpid());
    const char *arguments[] = {"-o", output, "--threads=2", paths[0], paths[1], paths[2], paths[3]};
    make_large_files();
    for (int round = 0; round < 6; round++) {
        OK(lnk_session_link(session, COUNT(arguments), arguments));
        ck_assert_uint_eq(count_deleted_mappings(output), round > 0);
    }
    OK(lnk_session_set_cache_limit(session, 0));
    ck_assert_uint_eq(count_deleted_mappings(output), 0);
    OK(lnk_session_link(session, COUNT(arguments), arguments));
    ck_assert_uint_eq(count_deleted_mappings(output), 0);

    lnk_session *other;
    OK(lnk_session_new(&other));
    for (int round = 0; round < 2; round++)
        OK(lnk_session_link(other, COUNT(arguments), arguments));
    ck_assert_uint_eq(count_deleted_mappings(output), 1);
    lnk_session_free(other);
    ck_assert_uint_eq(count_deleted_mappings(output), 0);
    remove_files();
    unlink(output);
}
END_TEST

int main(void)
{
    const TTest *tests[] = {warm_links_equal_cold_ones, gaps_in_an_output_in_memory_are_zero,
                            a_replaced_output_is_held_only_until_the_next_link};
    return run_tests("warm", tests, COUNT(tests));
}
