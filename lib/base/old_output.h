/* Deleting the file that a new output replaces takes an eighth of a relink, and nothing else is left to do by
 * then. So a session that links again holds on to that file, which has no name any more, and a spare thread
 * lets go of it at the start of the next link. */
#pragma once

#include "base/worker.h"

/* Call right before the file at `path`, if there is one, is replaced. */
void hold_old_output(struct worker *worker, const char *path);

void drop_old_output(struct runtime *runtime);
void drop_old_output_aside(struct worker *worker);
