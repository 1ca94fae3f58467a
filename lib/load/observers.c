/* Those who have to be told of code that no file holds: the unwinder, the debugger and the profiler. */
#include "load/loading.h"

#include "base/diagnostic.h"
#include "emit/emit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* libgcc's unwinder, which C++ and Rust share. It keeps its own record, of at most seven words, in room that
 * the caller gives. */
extern void __register_frame_info(const void *frames, void *record);
extern void *__deregister_frame_info(const void *frames);

static void leave_unwinder(void *state)
{
    __deregister_frame_info(*(const void **)state);
}

/* Up to GCC 12 the records form a list that is searched to remove one, so they are kept close together.
 * Modules cannot share a record: it would have to be replaced when one of them goes, and the unwinder of
 * another thread reads it after dropping its lock. */
void tell_unwinder(struct worker *worker, struct module *module, const struct layout *layout)
{
    const struct output_section *frames = find_output(layout, ".eh_frame");
    if (!frames || frames->size <= 4)
        return;
    const void **registered =
        (const void **)add_cleanup(worker, &module->region, leave_unwinder, sizeof *registered);
    *registered = (const void *)frames->address;
    __register_frame_info(*registered, module->room.note);
}

/* GDB's manual, "JIT Compilation Interface", fixes these names and shapes. The debugger stops in the function
 * and reads an ELF file from the entry. Both symbols are weak, since another JIT in the host may have them.
 */
struct debug_entry {
    struct debug_entry *next, *previous;
    const void *bytes;
    uint64_t size;
};

enum debug_action {
    DEBUG_REGISTER = 1,
    DEBUG_UNREGISTER = 2
};

LNK_API __attribute__((weak)) struct {
    uint32_t version, action;
    struct debug_entry *relevant, *first;
} __jit_debug_descriptor = {1};

LNK_API __attribute__((weak, noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

static pthread_mutex_t debug_lock = PTHREAD_MUTEX_INITIALIZER;

static void change_debug_list(struct debug_entry *entry, enum debug_action action)
{
    pthread_mutex_lock(&debug_lock);
    bool is_new = action == DEBUG_REGISTER;
    if (is_new)
        entry->next = __jit_debug_descriptor.first;
    if (entry->next)
        entry->next->previous = is_new ? entry : entry->previous;
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) =
        is_new ? entry : entry->next;
    __jit_debug_descriptor.action = action;
    __jit_debug_descriptor.relevant = entry;
    __jit_debug_register_code();
    pthread_mutex_unlock(&debug_lock);
}

static void leave_debugger(void *entry)
{
    change_debug_list(entry, DEBUG_UNREGISTER);
}

/* The layout has the module's own addresses, so the file that it gives describes the module as it is. */
void tell_debugger(struct worker *worker, struct module *module, const struct layout *layout)
{
    struct bytes file = emit_bytes(worker, layout);
    struct debug_entry *entry =
        add_cleanup(worker, &module->region, leave_debugger, sizeof *entry + file.size);
    *entry = (struct debug_entry){.bytes = memcpy(entry + 1, file.data, file.size), .size = file.size};
    change_debug_list(entry, DEBUG_REGISTER);
}

static void list_functions(struct worker *worker, struct buffer *map, const struct layout *layout,
                           const struct placed_file *placed)
{
    const struct file *file = placed->file;
    for (uint32_t index = 1; file->kind == FILE_OBJECT && index < placed->symbol_count; index++) {
        uint32_t id = target_id(placed, index);
        const struct target *target = &layout->targets[id];
        if ((target->traits & (TARGET_FUNCTION | TARGET_IMPORTED | TARGET_DEAD)) != TARGET_FUNCTION ||
            (index >= placed->first_global && !file_owns_symbol(file, index, symbol_at(layout->link, id))))
            continue;
        const char *name = display_name(worker, layout->link, elf_symbol_name(&file->elf, index));
        buffer_format(worker, map, "%" PRIx64 " %" PRIx64 " %.*s\n", target->value,
                      file->elf.symbols[index].size, (int)strcspn(name, "\n"), name);
    }
}

/* perf looks for this path. One write keeps the lines of several threads apart. */
void tell_profiler(struct worker *worker, const struct layout *layout)
{
    struct buffer map = {0};
    for (uint32_t file = 0; file < layout->link->files.count; file++)
        list_functions(worker, &map, layout, &layout->files[file]);
    const char *path = format_string(worker, "/tmp/perf-%d.map", getpid());
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (descriptor < 0)
        fail_with_errno(worker, "write", path);
    bool is_written = map.size == 0 || write(descriptor, map.data, map.size) == (ssize_t)map.size;
    if (close(descriptor) != 0 || !is_written)
        fail_with_errno(worker, "write", path);
}
