/* Diagnostics: collected from all workers, and handed to the host in a repeatable order when the call ends.
 */
#pragma once

#include "base/worker.h"

/* Reports a diagnostic with the severity, code and place of `details`. All its strings are copied. */
void report(struct worker *worker, lnk_diagnostic details, const char *format, ...) PRINTF_LIKE(3);

/* Reports an error; the call goes on until it reaches stop_on_error, so that it can find more. */
#define report_error(worker, status, ...) \
    report(worker, (lnk_diagnostic){.severity = LNK_SEVERITY_ERROR, .code = (status)}, __VA_ARGS__)

#define report_warning(worker, status, ...) \
    report(worker, (lnk_diagnostic){.severity = LNK_SEVERITY_WARNING, .code = (status)}, __VA_ARGS__)

#define report_note(worker, ...) report(worker, (lnk_diagnostic){.severity = LNK_SEVERITY_NOTE}, __VA_ARGS__)

/* Text that the user asked for, without its last newline. */
#define report_answer(worker, ...) \
    report(worker, (lnk_diagnostic){.severity = LNK_SEVERITY_ANSWER}, __VA_ARGS__)

/* Likewise, for whole lines that need no formatting, however many. */
void report_lines(struct worker *worker, const char *text, size_t size);

/* Reports an error and leaves the call. */
#define fail(worker, status, ...) (report_error(worker, status, __VA_ARGS__), stop(worker, LNK_OK))

/* Likewise, with a message that starts with the file's name. `member` may be NULL. */
noreturn void fail_in_file(struct worker *worker, lnk_status status, const char *file, const char *member,
                           const char *format, ...) PRINTF_LIKE(5);

/* Fails with "cannot ACTION PATH: " and what errno says. */
noreturn void fail_with_errno(struct worker *worker, const char *action, const char *path);

/* Gives the call's diagnostics to the host. Returns the call's status. */
lnk_status deliver_diagnostics(struct call *call);
