/* The table of --cref: each global symbol, by name, with the objects that define it or refer to it. */
#pragma once

#include "model/link.h"

void report_cross_references(struct worker *worker, const struct link *link);
