/* Starts ldlite-plugin-host, and talks to it. */
#include "resolve/lto_host.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/name_map.h"
#include <private/plugin_protocol.h>

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MILLISECONDS_BETWEEN_CANCEL_CHECKS = 50,
    PRINTED_LIMIT = 16 << 20
};

struct plugin_host {
    const char *plugin;
    pid_t process; /* Zero if there is none. */
    int socket;
    int printed; /* A file that takes the standard output and error of the plugin and its children. */
    off_t printed_read;
    bool is_busy;
    bool has_explained;          /* The plugin has reported an error. */
    const struct input *offered; /* The file in hand, or NULL. */
};

/* ---- The process ---- */

struct module_search {
    uintptr_t address;
    const char *path;
};

static int look_in_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct module_search *search = context;
    for (unsigned index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD && module->dlpi_name[0] &&
            search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            search->path = module->dlpi_name;
    }
    return 0;
}

/* Debian keeps libraries one level deeper than others do, as in lib/x86_64-linux-gnu. */
static bool is_in_folder_below_lib(const char *path)
{
    const char *end = memrchr(path, '/', (size_t)(strrchr(path, '/') - path));
    return end && end - path >= 4 && memcmp(end - 4, "/lib", 4) == 0;
}

/* Seen from the file that holds this code, the host is where a build folder or a moved installation has it.
 * One that belongs to another user may have been planted, as in /tmp. */
static const char *find_host_program(struct worker *worker)
{
    static const char folders[][24] = {"../tools/libexec", "../libexec/liblink", "../../libexec/liblink"};
    struct module_search search = {(uintptr_t)find_host_program, "/proc/self/exe"};
    dl_iterate_phdr(look_in_module, &search);
    char own_path[PATH_MAX];
    struct stat own, found;
    bool is_known = realpath(search.path, own_path) && stat(own_path, &own) == 0;
    size_t count = is_known ? COUNT_OF(folders) - !is_in_folder_below_lib(own_path) : 0;
    for (size_t index = 0; index < count; index++) {
        const char *folder = path_beside(worker, own_path, folders[index]);
        const char *path = format_string(worker, "%s/" PLUGIN_HOST_NAME, folder);
        if (lstat(path, &found) == 0 && found.st_uid == own.st_uid)
            return path;
    }
    return LIBLINK_LIBEXEC "/" PLUGIN_HOST_NAME;
}

/* The given variables replace ours of the same names. */
static char *const *make_environment(struct worker *worker, const struct settings *settings)
{
    string_vector variables = {0};
    APPEND(worker, &variables, &settings->plugin_environment);
    struct name_map given = {0};
    FOR_EACH (variable, &variables)
        name_map_intern(worker, &given, *variable, strcspn(*variable, "="), 0);
    for (char **variable = environ; settings->reads_environment && variable && *variable; variable++)
        if (name_map_find(&given, *variable, strcspn(*variable, "=")) == NAME_ABSENT)
            PUSH(worker, &variables, *variable);
    PUSH(worker, &variables, NULL);
    return (char *const *)variables.items;
}

/* Returns zero or an errno value. The child does not inherit what the caller blocks or ignores. */
static int spawn(struct plugin_host *host, int socket, char *const *arguments, char *const *environment)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int error = 0;
    for (int target = STDIN_FILENO; target <= STDERR_FILENO && !error; target++)
        error = posix_spawn_file_actions_adddup2(&actions, target == STDIN_FILENO ? socket : host->printed,
                                                 target);
    pid_t process;
    if (!error)
        error = posix_spawn(&process, arguments[0], &actions, &attributes, arguments, environment);
    host->process = error ? 0 : process;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Returns the status that waitpid gives, or -1 if the program around us has taken it. */
static int await_end(struct plugin_host *host)
{
    int status = -1;
    shutdown(host->socket, SHUT_RDWR);
    while (waitpid(host->process, &status, 0) < 0 && errno == EINTR)
        ;
    host->process = 0;
    return status;
}

void stop_plugin(struct plugin_host *host)
{
    if (!host)
        return;
    if (host->process && host->is_busy)
        kill(host->process, SIGKILL);
    if (host->process)
        await_end(host);
    if (host->socket >= 0)
        close(host->socket);
    if (host->printed >= 0)
        close(host->printed);
    host->socket = host->printed = -1;
}

static void abandon_plugin(void *host)
{
    stop_plugin(host);
}

/* ---- Diagnostics ---- */

static void report_for_plugin(struct worker *worker, struct plugin_host *host, lnk_severity severity,
                              const char *text)
{
    const struct input *input = host->offered;
    lnk_diagnostic details = {.severity = severity,
                              .code = severity >= LNK_SEVERITY_WARNING ? LNK_ERROR_PLUGIN : LNK_OK,
                              .file = input ? input->name : NULL,
                              .member = input ? input->member : NULL};
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == '\n')
        length--;
    report(worker, details, "%s%splugin %s: %.*s", input ? describe_input(worker, input) : "",
           input ? ": " : "", path_leaf(host->plugin), (int)length, text);
    host->has_explained |= severity == LNK_SEVERITY_ERROR;
}

static void report_printed(struct worker *worker, struct plugin_host *host)
{
    off_t end = lseek(host->printed, 0, SEEK_CUR);
    if (end <= host->printed_read)
        return;
    size_t size = min_u64((uint64_t)(end - host->printed_read), PRINTED_LIMIT);
    char *text = allocate(worker, size + 1);
    if (pread(host->printed, text, size, host->printed_read) > 0)
        report_for_plugin(worker, host, LNK_SEVERITY_NOTE, format_string(worker, "it printed:\n%s", text));
    host->printed_read = end;
}

static noreturn void fail_for_plugin(struct worker *worker, struct plugin_host *host, const char *cause)
{
    report_printed(worker, host);
    if (!host->has_explained)
        report_for_plugin(worker, host, LNK_SEVERITY_ERROR, cause);
    stop(worker, LNK_OK);
}

static noreturn void fail_for_lost_process(struct worker *worker, struct plugin_host *host)
{
    int status = await_end(host);
    const char *cause = "it ended before it had finished";
    if (status != -1 && WIFSIGNALED(status))
        cause = format_string(worker, "it was ended by signal %d (%s)", WTERMSIG(status),
                              sigdescr_np(WTERMSIG(status)) ? sigdescr_np(WTERMSIG(status)) : "real-time");
    else if (status != -1)
        cause = format_string(worker, "it exited with status %d before it had finished", WEXITSTATUS(status));
    fail_for_plugin(worker, host, cause);
}

/* ---- Frames ---- */

static void transfer(struct worker *worker, struct plugin_host *host, short direction, void *data,
                     size_t size)
{
    for (char *next = data; size > 0;) {
        if (LOAD(worker->call->runtime->cancelled))
            stop(worker, LNK_ERROR_CANCELLED);
        ssize_t count = direction == POLLOUT ? send(host->socket, next, size, MSG_DONTWAIT | MSG_NOSIGNAL)
                                             : recv(host->socket, next, size, MSG_DONTWAIT);
        if (count > 0) {
            next += count;
            size -= (size_t)count;
        } else if (count < 0 && (errno == EAGAIN || errno == EINTR)) {
            poll(&(struct pollfd){host->socket, direction}, 1, MILLISECONDS_BETWEEN_CANCEL_CHECKS);
        } else {
            fail_for_lost_process(worker, host);
        }
    }
}

static void send_frame(struct worker *worker, struct plugin_host *host, struct frame frame, const void *data)
{
    transfer(worker, host, POLLOUT, &frame, sizeof frame);
    transfer(worker, host, POLLOUT, (void *)data, frame.size);
}

/* Returns the bytes of the next frame that is no message, with a zero after them. */
static const char *receive_frame(struct worker *worker, struct plugin_host *host, struct frame *frame)
{
    for (;;) {
        transfer(worker, host, POLLIN, frame, sizeof *frame);
        if (frame->kind < FRAME_DONE || frame->kind > FRAME_FOLDER || frame->size >= UINT32_MAX)
            fail_for_plugin(worker, host, "the program that runs it is not this version's " PLUGIN_HOST_NAME);
        char *bytes = allocate(worker, frame->size + 1);
        transfer(worker, host, POLLIN, bytes, frame->size);
        if (frame->kind != FRAME_MESSAGE)
            return bytes;
        report_printed(worker, host);
        report_for_plugin(worker, host, (lnk_severity)min_u64(frame->number, LNK_SEVERITY_ERROR), bytes);
    }
}

static void finish_request(struct worker *worker, struct plugin_host *host, bool went_well, const char *cause)
{
    host->is_busy = false;
    if (!went_well || host->has_explained)
        fail_for_plugin(worker, host, cause);
    report_printed(worker, host);
    host->offered = NULL;
}

/* ---- Requests ---- */

struct plugin_host *start_plugin(struct worker *worker, const struct settings *settings, const char *plugin,
                                 string_vector options)
{
    const char *program = settings->plugin_host ? settings->plugin_host : find_host_program(worker);
    const char *first[] = {program, plugin, format_string(worker, "%u", settings->output_kind),
                           settings->output_path};
    string_vector arguments = {first, COUNT_OF(first), COUNT_OF(first)};
    APPEND(worker, &arguments, &options);
    PUSH(worker, &arguments, NULL);
    char *const *environment = make_environment(worker, settings);

    struct plugin_host *host = add_cleanup(worker, &worker->call->scratch, abandon_plugin, sizeof *host);
    *host = (struct plugin_host){plugin, .socket = -1, .printed = -1, .is_busy = true};
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        fail_with_errno(worker, "start", program);
    host->socket = sockets[0];
    host->printed = memfd_create("printed", MFD_CLOEXEC);
    int error =
        host->printed < 0 ? errno : spawn(host, sockets[1], (char *const *)arguments.items, environment);
    close(sockets[1]);
    if (error) {
        const char *described = format_string(worker, "%s (see --plugin-host)", program);
        errno = error;
        fail_with_errno(worker, "start", described);
    }

    struct frame frame;
    receive_frame(worker, host, &frame);
    finish_request(worker, host, frame.kind == FRAME_DONE && frame.number == PLUGIN_PROTOCOL_VERSION,
                   "the program that runs it is not this version's " PLUGIN_HOST_NAME);
    return host;
}

struct bytes offer_to_plugin(struct worker *worker, struct plugin_host *host,
                             const struct plugin_offer *offer)
{
    host->is_busy = true;
    host->offered = &offer->input;
    send_frame(worker, host, (struct frame){FRAME_PLACE, offer->offset, strlen(offer->path)}, offer->path);
    send_frame(worker, host, (struct frame){FRAME_CLAIM, 0, offer->input.bytes.size},
               offer->input.bytes.data);
    struct bytes symbols = {0};
    struct frame frame;
    for (const char *bytes; bytes = receive_frame(worker, host, &frame), frame.kind != FRAME_DONE;)
        if (frame.kind == FRAME_SYMBOLS)
            symbols = (struct bytes){(const uint8_t *)bytes, frame.size};
    finish_request(worker, host, frame.number, "it could not read the file");
    return symbols;
}

void send_resolutions(struct worker *worker, struct plugin_host *host, uint32_t index,
                      struct bytes resolutions)
{
    send_frame(worker, host, (struct frame){FRAME_RESOLUTIONS, index, resolutions.size}, resolutions.data);
}

/* An object is copied, because a later run may write over its file. */
static void take_file(struct worker *worker, struct plugin_results *results, const char *path)
{
    struct bytes bytes = read_file(worker, path);
    if (identify_input(bytes) == LNK_INPUT_OBJECT)
        PUSH(worker, &results->objects,
             (struct bytes){(const uint8_t *)copy_bytes(worker, bytes.data, bytes.size), bytes.size});
    else if (bytes.size > 0)
        PUSH(worker, &results->items, (struct link_item){ITEM_FILE, path});
}

void run_plugin(struct worker *worker, struct plugin_host *host, struct plugin_results *results)
{
    host->is_busy = true;
    send_frame(worker, host, (struct frame){FRAME_COMPILE}, "");
    string_vector paths = {0};
    struct frame frame;
    for (const char *text; text = receive_frame(worker, host, &frame), frame.kind != FRAME_DONE;) {
        if (frame.kind == FRAME_FILE)
            PUSH(worker, &paths, text);
        else if (frame.kind == FRAME_LIBRARY)
            PUSH(worker, &results->items, (struct link_item){ITEM_LIBRARY, text});
        else if (frame.kind == FRAME_FOLDER)
            PUSH(worker, &results->folders, text);
    }
    finish_request(worker, host, frame.number, "it could not compile the IR");
    FOR_EACH (path, &paths)
        take_file(worker, results, *path);
}
