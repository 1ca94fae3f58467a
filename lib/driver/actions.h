/* What each option does to the settings. */
#pragma once

#include "driver/options.h"

/* `value` must last as long as the settings, and is NULL if the option takes none. Fails the call if it is
 * wrong. */
void apply_option(struct worker *worker, struct settings *settings, const struct option *option,
                  const char *value);

/* Appends an item, in the present mode. */
struct link_item *add_item(struct worker *worker, struct settings *settings, enum item_kind kind,
                           const char *name, struct bytes contents);

void set_output_kind(struct settings *settings, lnk_output_kind kind);

/* Fails the call, saying what the option expects instead of `value`. */
noreturn void refuse_value(struct worker *worker, const struct option *option, const char *value,
                           const char *expected);
