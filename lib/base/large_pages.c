/* Time beyond the fair adds to a delay, and time to spare works it off, so one slow page among many is borne.
 * Times are the thread's own, so that a busy machine does not count as a slow one. */
#include "base/large_pages.h"

#include "base/memory.h"

#include <time.h>

enum {
    TOLERATED_DELAY = 1500000, /* Each further step down takes four times as much. */
    MOST_CREDIT = 2000000
};

uint64_t start_page_timer(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void stop_page_timer(struct page_gauge *gauge, uint64_t started, uint64_t fair)
{
    int64_t excess = (int64_t)(start_page_timer() - started - fair);
    int64_t tolerated = (int64_t)TOLERATED_DELAY << 2 * min_u64(atomic_load(&gauge->steps_down), 4);
    if (excess < 0 && atomic_load(&gauge->delay) < -MOST_CREDIT)
        return;
    if (atomic_fetch_add(&gauge->delay, excess) + excess > tolerated) {
        atomic_store(&gauge->delay, 0);
        atomic_fetch_add(&gauge->steps_down, 1);
    }
}
