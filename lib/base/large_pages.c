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
    add_page_delay(gauge, (int64_t)(start_page_timer() - started - fair));
}

/* Where two threads meet here, one's time may go uncounted, which does no harm. */
void add_page_delay(struct page_gauge *gauge, int64_t excess)
{
    unsigned steps = atomic_load(&gauge->steps_down);
    int64_t delay = atomic_load(&gauge->delay) + excess;
    if (delay > (int64_t)TOLERATED_DELAY << 2 * min_u64(steps, 4)) {
        atomic_store(&gauge->steps_down, steps + 1);
        delay = 0;
    }
    atomic_store(&gauge->delay, delay < -MOST_CREDIT ? -MOST_CREDIT : delay);
}
