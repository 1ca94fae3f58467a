/* Large pages, for memory and for the cache of the output file, usually cost a tenth of what small ones do.
 * But where the system must first compact memory, or where a virtual machine must get free memory back from
 * its host, they cost several times more. So a call times them, and gives them up once they prove slow. */
#pragma once

#include "base/worker.h"

/* Put these around a system call that takes `size` bytes of new pages. */
uint64_t start_page_timer(void);
void stop_page_timer(struct runtime *runtime, uint64_t started, size_t size);

bool large_pages_are_slow(const struct runtime *runtime);
