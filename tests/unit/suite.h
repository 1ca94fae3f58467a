/* What the Check programs of the API share: a session that keeps its messages, and a main. */
#pragma once

#include <check.h>
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The library has a function of this name. */
#undef fail

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define OK(call) ck_assert_msg((call) == LNK_OK, "%s failed: %s", #call, lnk_session_error(session))
#define FAILS(status, call) ck_assert_int_eq(call, status)
#define SAYS(words) ck_assert_msg(strstr(messages, words), "'%s' is not in: %s", words, messages)

static lnk_session *session;
static char messages[8192];

static inline void keep_message(void *payload, const lnk_diagnostic *diagnostic)
{
    (void)payload;
    size_t used = strlen(messages);
    snprintf(messages + used, sizeof messages - used, "%s\n", diagnostic->message);
}

static inline void open_session(void)
{
    messages[0] = '\0';
    ck_assert_int_eq(lnk_session_new(&session), LNK_OK);
    lnk_session_set_diagnostic_handler(session, keep_message, NULL);
}

static inline void close_session(void)
{
    lnk_session_free(session);
    session = NULL;
}

/* An allocator that gives only so many blocks. */
struct budget {
    size_t blocks_left, bytes_held;
};

static inline void *take_block(void *payload, size_t size)
{
    struct budget *budget = payload;
    if (budget->blocks_left == 0)
        return NULL;
    budget->blocks_left--;
    budget->bytes_held += size;
    return malloc(size);
}

static inline void return_block(void *payload, void *block, size_t size)
{
    ((struct budget *)payload)->bytes_held -= size;
    free(block);
}

/* A progress handler that allows only so many passes. */
static inline bool count_down(void *payload, const char *pass)
{
    (void)pass;
    return (*(int *)payload)-- > 0;
}

/* Each test that is added to it gets a session of its own. */
static inline TCase *new_test_case(const char *name)
{
    TCase *all = tcase_create(name);
    tcase_set_timeout(all, 100);
    tcase_add_checked_fixture(all, open_session, close_session);
    return all;
}

/* Returns the exit status. */
static inline int run_test_case(TCase *all)
{
    Suite *suite = suite_create("liblink");
    suite_add_tcase(suite, all);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures != 0;
}

/* Both at once, for a program with no loops or fixtures of its own. */
static inline int run_tests(const char *name, const TTest *const *tests, size_t count)
{
    TCase *all = new_test_case(name);
    for (size_t index = 0; index < count; index++)
        tcase_add_test(all, tests[index]);
    return run_test_case(all);
}
