/* Times are the thread's own, in nanoseconds, so that a busy machine does not count as a slow one. */
#include "base/large_pages.h"

#include <time.h>

enum {
    FAIR_TIME_PER_KIB = 750, /* Twice what small pages take. */
    TOLERATED_DELAY = 1500000
};

uint64_t start_page_timer(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void stop_page_timer(struct runtime *runtime, uint64_t started, size_t size)
{
    uint64_t taken = start_page_timer() - started, fair = size / 1024 * FAIR_TIME_PER_KIB;
    if (taken > fair)
        atomic_fetch_add(&runtime->page_delay, taken - fair);
}

bool large_pages_are_slow(const struct runtime *runtime)
{
    return atomic_load(&runtime->page_delay) > TOLERATED_DELAY;
}
