/* Collects, sorts and delivers diagnostics. */
#include "base/diagnostic.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>

struct finding {
    struct finding *next;
    uint64_t order;
    lnk_diagnostic diagnostic;
};

static const char *const STATUS_TEXTS[] = {
    [LNK_OK] = "success",
    [LNK_ERROR_MISUSE] = "wrong use of the API",
    [LNK_ERROR_MEMORY] = "out of memory",
    [LNK_ERROR_IO] = "cannot read or write a file",
    [LNK_ERROR_OPTION] = "wrong option",
    [LNK_ERROR_NOT_FOUND] = "not found",
    [LNK_ERROR_BAD_INPUT] = "damaged or foreign input",
    [LNK_ERROR_UNSUPPORTED] = "not supported",
    [LNK_ERROR_UNDEFINED_SYMBOL] = "undefined symbol",
    [LNK_ERROR_DUPLICATE_SYMBOL] = "duplicate symbol",
    [LNK_ERROR_RELOCATION] = "impossible relocation",
    [LNK_ERROR_SCRIPT] = "fault in a script",
    [LNK_ERROR_LAYOUT] = "impossible layout",
    [LNK_ERROR_LIMIT] = "input past a limit",
    [LNK_ERROR_CANCELLED] = "cancelled",
    [LNK_ERROR_PLUGIN] = "the plugin failed",
    [LNK_ERROR_WARNING] = "a warning was fatal",
};

const char *lnk_status_text(lnk_status status)
{
    return (size_t)status < COUNT_OF(STATUS_TEXTS) ? STATUS_TEXTS[status] : "unknown status";
}

/* A finding belongs to the call, whichever region the worker is filling. */
static struct worker scribe_for(const struct worker *worker)
{
    return (struct worker){.call = worker->call,
                           .region = &worker->call->scratch,
                           .order = worker->order,
                           .escape = worker->escape};
}

static void add_finding(struct worker *scribe, lnk_diagnostic details)
{
    struct call *call = scribe->call;
    details.size = sizeof details;
    struct finding *finding = NEW(scribe, struct finding);
    *finding =
        (struct finding){.next = atomic_load(&call->findings), .order = scribe->order, .diagnostic = details};
    while (!atomic_compare_exchange_weak(&call->findings, &finding->next, finding))
        ;
    if (details.severity == LNK_SEVERITY_ERROR)
        atomic_fetch_add(&call->error_count, 1);
}

void report_lines(struct worker *worker, const char *text, size_t size)
{
    struct worker scribe = scribe_for(worker);
    if (size > 0)
        add_finding(&scribe, (lnk_diagnostic){.severity = LNK_SEVERITY_ANSWER,
                                              .message = copy_bytes(&scribe, text, size - 1)});
}

void report(struct worker *worker, lnk_diagnostic details, const char *format, ...)
{
    const struct call *call = worker->call;
    if (details.severity == LNK_SEVERITY_WARNING && call->quiet_warnings)
        return;
    if (details.severity == LNK_SEVERITY_WARNING && call->fatal_warnings) {
        details.severity = LNK_SEVERITY_ERROR;
        details.code = LNK_ERROR_WARNING;
    }
    struct worker scribe = scribe_for(worker);
    va_list arguments;
    va_start(arguments, format);
    details.message = format_string_list(&scribe, format, arguments);
    va_end(arguments);
    const char **strings[] = {&details.file, &details.member, &details.section, &details.symbol,
                              &details.source_file};
    for (size_t index = 0; index < COUNT_OF(strings); index++)
        if (*strings[index])
            *strings[index] = copy_string(&scribe, *strings[index]);
    add_finding(&scribe, details);
}

void fail_in_file(struct worker *worker, lnk_status status, const char *file, const char *member,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = format_string_list(worker, format, arguments);
    va_end(arguments);
    report(worker,
           (lnk_diagnostic){.severity = LNK_SEVERITY_ERROR, .code = status, .file = file, .member = member},
           "%s: %s", describe_member(worker, file, member), cause);
    stop(worker, LNK_OK);
}

void fail_with_errno(struct worker *worker, const char *action, const char *path)
{
    lnk_status status = errno == ENOENT   ? LNK_ERROR_NOT_FOUND
                        : errno == ENOMEM ? LNK_ERROR_MEMORY
                                          : LNK_ERROR_IO;
    char room[128];
    const char *cause = strerror_r(errno, room, sizeof room);
    report(worker, (lnk_diagnostic){.severity = LNK_SEVERITY_ERROR, .code = status, .file = path},
           "cannot %s %s: %s", action, path, cause);
    stop(worker, LNK_OK);
}

/* Sorts the first `count` findings of a list that has the latest first, and advances the list past them.
 * A merge sort, because delivery must work when memory has run out. */
static struct finding *sort_findings(struct finding **list, size_t count)
{
    if (count == 1) {
        struct finding *only = *list;
        *list = only->next;
        only->next = NULL;
        return only;
    }
    struct finding *later = sort_findings(list, count / 2);
    struct finding *earlier = sort_findings(list, count - count / 2);
    struct finding *sorted = NULL;
    struct finding **tail = &sorted;
    while (later && earlier) {
        struct finding **first = earlier->order <= later->order ? &earlier : &later;
        *tail = *first;
        tail = &(*first)->next;
        *first = *tail;
    }
    *tail = later ? later : earlier;
    return sorted;
}

static void deliver(struct runtime *runtime, const lnk_diagnostic *diagnostic, lnk_status *status)
{
    if (diagnostic->severity == LNK_SEVERITY_ERROR && *status == LNK_OK) {
        *status = diagnostic->code;
        snprintf(runtime->error, sizeof runtime->error, "%s", diagnostic->message);
    }
    if (runtime->diagnostic_handler)
        runtime->diagnostic_handler(runtime->diagnostic_payload, diagnostic);
}

lnk_status deliver_diagnostics(struct call *call)
{
    struct runtime *runtime = call->runtime;
    lnk_status status = LNK_OK;
    runtime->error[0] = '\0';
    lnk_status halt = atomic_load(&call->halt);
    if (halt != LNK_OK) {
        lnk_diagnostic reason = {sizeof reason, LNK_SEVERITY_ERROR, halt, .message = lnk_status_text(halt)};
        deliver(runtime, &reason, &status);
    }

    struct finding *list = atomic_load(&call->findings);
    size_t count = 0;
    for (struct finding *finding = list; finding; finding = finding->next)
        count++;
    uint32_t errors = 0;
    for (struct finding *finding = count ? sort_findings(&list, count) : NULL; finding;
         finding = finding->next) {
        bool is_error = finding->diagnostic.severity == LNK_SEVERITY_ERROR;
        if (!is_error || errors++ < call->error_limit || call->error_limit == 0)
            deliver(runtime, &finding->diagnostic, &status);
    }
    if (call->error_limit != 0 && errors > call->error_limit) {
        lnk_diagnostic note = {sizeof note, LNK_SEVERITY_NOTE,
                               .message = "there are more errors; --error-limit=0 shows them all"};
        deliver(runtime, &note, &status);
    }
    return status;
}
