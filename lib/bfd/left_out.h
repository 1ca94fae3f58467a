/* Keeps the parts of libbfd.a that liblink never uses out of the link.
 *
 * libbfd's table of targets names every back end, so a static link would take them all: thousands of
 * pointers to relocate at each start, a plugin loader that calls dlopen, and libsframe, which cannot go into
 * a shared library. Defining their entry points here means that those members are never extracted.
 *
 * Only access.c includes this, so that the definitions are linked whenever libbfd is. A host never meets
 * them: liblink.so and liblink.a each hold a copy of libbfd whose names are private. */
#pragma once

#include "bfd/access.h"

/* Targets are always opened by name, so only the name is read. */
static const bfd_target absent_target = {.name = "absent"};

#define LEAVE_OUT_TARGET(name) extern const bfd_target name __attribute__((alias("absent_target")))

LEAVE_OUT_TARGET(elf32_be_vec);
LEAVE_OUT_TARGET(elf32_le_vec);
LEAVE_OUT_TARGET(i386_elf32_vec);
LEAVE_OUT_TARGET(i386_pe_vec);
LEAVE_OUT_TARGET(i386_pei_vec);
LEAVE_OUT_TARGET(iamcu_elf32_vec);
LEAVE_OUT_TARGET(pdb_vec);
LEAVE_OUT_TARGET(plugin_vec);
LEAVE_OUT_TARGET(tekhex_vec);
LEAVE_OUT_TARGET(verilog_vec);
LEAVE_OUT_TARGET(x86_64_elf32_vec);
LEAVE_OUT_TARGET(x86_64_elf64_vec);

/* Only libbfd's own linker and objdump's printing call these. Each answers "no" or "failed". */
static bool decline(void)
{
    return false;
}

#define LEAVE_OUT_FUNCTION(name) bool name(void) __attribute__((alias("decline")))

LEAVE_OUT_FUNCTION(bfd_link_plugin_object_p);
LEAVE_OUT_FUNCTION(_bfd_elf_discard_section_sframe);
LEAVE_OUT_FUNCTION(_bfd_elf_merge_section_sframe);
LEAVE_OUT_FUNCTION(_bfd_elf_parse_sframe);
LEAVE_OUT_FUNCTION(_bfd_elf_set_section_sframe);
LEAVE_OUT_FUNCTION(_bfd_elf_write_section_sframe);
