/* What one file holds, in terms that suit every format. */
#pragma once

#include "base/text.h"

/* All zeros is empty. Names may point into the file. */
struct listing {
    const char *target;
    lnk_ir_kind ir;
    const char *soname, *crate_name, *rustc_version;
    string_vector dependencies;
    VECTOR(lnk_section_info) sections;
    VECTOR(lnk_part_symbol_info) symbols;
};
