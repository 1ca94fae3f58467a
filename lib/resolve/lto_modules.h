/* Modules: the files of a link that hold IR, and the plugins that claim them. */
#pragma once

#include "resolve/lto_host.h"

enum ir_family {
    IR_OF_GCC,
    IR_OF_LLVM,
    IR_FAMILY_COUNT
};

struct ir_module {
    struct plugin_offer offer;
    enum ir_family family;
    struct elf_file stand_in; /* An object with the IR's symbols and COMDAT groups; empty if not claimed. */
    uint32_t unit;            /* The run of a plugin that compiles it, counting from one; zero for none. */
};

typedef VECTOR(struct ir_module *) module_vector;

/* The plugin for one family. All zeros is one that has not been looked for. */
struct ir_compiler {
    const char *plugin;
    struct plugin_host *host;
    module_vector claimed; /* By this host, in order. */
};

/* Offers a file to the plugins. Fails the call if none claims it and it has no machine code to fall back on.
 */
struct ir_module *read_module(struct worker *worker, const struct link *link, struct ir_compiler *compilers,
                              const struct file *file);

/* Whether the file cannot be linked without a plugin. */
bool holds_only_ir(const struct file *file);

/* Leaves the compiler with a host that has claimed just these modules, in this order. */
void claim_exactly(struct worker *worker, const struct link *link, struct ir_compiler *compiler,
                   module_vector modules);

void stop_compiler(struct ir_compiler *compiler);
