/* The base library: memory, maps, sorting, text, loops and diagnostics. */
#include "suite.h"

#include "api/handles.h"
#include "base/diagnostic.h"
#include "base/large_pages.h"
#include "base/name_map.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "format/quoting.h"

/* Defines a test that is the body of one call, which must end with `status`. */
#define CALL_TEST(name, status)                                     \
    static void name##_body(struct worker *worker, void *context);  \
    START_TEST(name)                                                \
    {                                                               \
        FAILS(status, call_in_session(session, name##_body, NULL)); \
    }                                                               \
    END_TEST                                                        \
    static void name##_body(struct worker *worker, __attribute__((unused)) void *context)

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 29;
}

static void soil_memory(struct worker *worker, void *context)
{
    (void)context;
    expect_large_allocations(worker);
    for (size_t size = 1; size < 1 << 22; size = size * 3 + 1) {
        uint8_t *memory = allocate(worker, size);
        ck_assert((uintptr_t)memory % 8 == 0 && memory[0] == 0 && memcmp(memory, memory + 1, size - 1) == 0);
        memset(memory, 0xff, size);
    }
}

START_TEST(reused_memory_is_zeroed)
{
    OK(call_in_session(session, soil_memory, NULL));
    OK(call_in_session(session, soil_memory, NULL));
}
END_TEST

CALL_TEST(an_impossible_size_is_a_status, LNK_ERROR_MEMORY)
{
    allocate_array(worker, SIZE_MAX / 2, 4);
}

CALL_TEST(maps_keep_the_first_value, LNK_OK)
{
    struct name_map map = {0};
    ck_assert_uint_eq(name_map_find(&map, "", 0), NAME_ABSENT);
    for (uint32_t number = 0; number < 2000; number++) {
        const char *name = format_string(worker, "%u", number % 1000);
        ck_assert_uint_eq(name_map_intern(worker, &map, name, strlen(name), number), number % 1000);
    }
    ck_assert_uint_eq(name_map_find(&map, "1234", 2), 12);
    ck_assert_uint_eq(name_map_find(&map, "1234", 4), NAME_ABSENT);
}

CALL_TEST(sorting_is_stable, LNK_OK)
{
    static const uint64_t MASKS[] = {0, 7, 0xff00ff00, UINT64_MAX};
    uint64_t state = 1;
    for (size_t count = 0; count < 5000; count = count * 4 + 1) {
        for (size_t mask = 0; mask < COUNT(MASKS); mask++) {
            struct keyed *items = NEW_ARRAY(worker, struct keyed, count + 1);
            uint64_t *keys = NEW_ARRAY(worker, uint64_t, count + 1);
            for (size_t index = 0; index < count; index++)
                items[index] = (struct keyed){keys[index] = next_random(&state) & MASKS[mask], index};
            sort_keyed(worker, items, count);
            bool is_right = true;
            for (const struct keyed *item = items + 1; item < items + count; item++)
                is_right &=
                    keys[item->value] == item->key &&
                    (item[-1].key < item->key || (item[-1].key == item->key && item[-1].value < item->value));
            ck_assert(is_right);
        }
    }
}

CALL_TEST(quoting_round_trips, LNK_OK)
{
    uint64_t state = 2;
    string_vector words = {0};
    struct buffer text = {0};
    for (int count = 0; count < 200; count++) {
        char *word = allocate(worker, 6);
        for (uint64_t length = next_random(&state) % 5 + 1; length-- > 0;)
            word[length] = "a \n\\\"'\xff"[next_random(&state) % 7];
        PUSH(worker, &words, word);
        append_argument(worker, &text, word);
    }
    string_vector back = split_arguments(worker, (struct bytes){(const uint8_t *)text.data, text.size});
    ck_assert_uint_eq(back.count, words.count);
    for (uint32_t index = 0; index < back.count; index++)
        ck_assert_str_eq(back.items[index], words.items[index]);
}

START_TEST(edit_distance_counts_swaps)
{
    ck_assert_uint_eq(edit_distance("shared", "shared", 2), 0);
    ck_assert_uint_eq(edit_distance("shared", "sahred", 2), 1);
    ck_assert_uint_eq(edit_distance("shared", "hares", 2), 2);
    ck_assert_uint_eq(edit_distance("shared", "static", 2), 3);
}
END_TEST

static void fail_some_items(struct worker *worker, void *context, uint32_t index)
{
    atomic_fetch_add((atomic_uint *)context, index);
    if (index % 250 == 7)
        fail(worker, LNK_ERROR_BAD_INPUT, "item %u", index);
}

static void run_failing_loop(struct worker *worker, void *context)
{
    report_note(worker, "before");
    parallel_for(worker, 1000, 1000000000, fail_some_items, context);
    report_note(worker, "not reached");
}

START_TEST(diagnostics_do_not_depend_on_threads)
{
    for (unsigned threads = 1; threads <= 8; threads *= 2) {
        atomic_uint sum = 0;
        messages[0] = '\0';
        lnk_session_set_threads(session, threads);
        FAILS(LNK_ERROR_BAD_INPUT, call_in_session(session, run_failing_loop, (void *)&sum));
        ck_assert_uint_eq(atomic_load(&sum), 999 * 1000 / 2);
        ck_assert_str_eq(messages, "before\nitem 7\nitem 257\nitem 507\nitem 757\n");
        ck_assert_str_eq(lnk_session_error(session), "item 7");
    }
}
END_TEST

static void note_cleanup(void *state)
{
    keep_message(NULL, &(lnk_diagnostic){.message = state});
}

static void fail_with_cleanups(struct worker *worker, void *context)
{
    (void)context;
    strcpy(add_cleanup(worker, worker->region, note_cleanup, 8), "first");
    strcpy(add_cleanup(worker, worker->region, note_cleanup, 8), "second");
    fail(worker, LNK_ERROR_IO, "failure");
}

START_TEST(a_failure_runs_the_cleanups_latest_first)
{
    FAILS(LNK_ERROR_IO, call_in_session(session, fail_with_cleanups, NULL));
    ck_assert_str_eq(messages, "failure\nsecond\nfirst\n");
}
END_TEST

static unsigned steps_after(struct page_gauge *gauge, int64_t milliseconds)
{
    add_page_delay(gauge, milliseconds * 1000000);
    return atomic_load(&gauge->steps_down);
}

START_TEST(a_gauge_bears_one_slow_page_among_quick_ones)
{
    struct page_gauge gauge = {0};
    for (int round = 0; round < 10; round++) {
        ck_assert_uint_eq(steps_after(&gauge, -100), 0);
        ck_assert_uint_eq(steps_after(&gauge, 3), 0);
    }
    ck_assert_uint_eq(steps_after(&gauge, 3), 1);
    ck_assert_uint_eq(steps_after(&gauge, 4), 1);
    ck_assert_uint_eq(steps_after(&gauge, 4), 2);
}
END_TEST

int main(void)
{
    const TTest *tests[] = {reused_memory_is_zeroed,
                            an_impossible_size_is_a_status,
                            a_gauge_bears_one_slow_page_among_quick_ones,
                            maps_keep_the_first_value,
                            sorting_is_stable,
                            quoting_round_trips,
                            edit_distance_counts_swaps,
                            diagnostics_do_not_depend_on_threads,
                            a_failure_runs_the_cleanups_latest_first};
    return run_tests("base", tests, COUNT(tests));
}
