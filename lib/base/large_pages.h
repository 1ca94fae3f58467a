/* Large pages, for memory and for the cache of the output file, usually cost a tenth of what small ones do.
 * But where the system must first compact memory, or where a virtual machine must get free memory back from
 * its host, they cost several times more. So a call times them, and steps down when they prove slow. */
#pragma once

#include "base/worker.h"

/* Put these around system calls that take new pages, and should need no more than `fair` nanoseconds. */
uint64_t start_page_timer(void);
void stop_page_timer(struct page_gauge *gauge, uint64_t started, uint64_t fair);

/* Counts nanoseconds beyond the fair; negative ones were to spare. */
void add_page_delay(struct page_gauge *gauge, int64_t excess);
