/* Links by its arguments on a machine where every new page seems slow. Prints how the output was written.
 * With $DISK_IS_FULL, every write fails. */
#include <errno.h>
#include <liblink.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static atomic_int small_writes, read_aheads;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    static _Thread_local time_t seconds;
    if (clock != CLOCK_THREAD_CPUTIME_ID)
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){seconds++, 0};
    return 0;
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off_t offset)
{
    if (getenv("DISK_IS_FULL")) {
        errno = ENOSPC;
        return -1;
    }
    small_writes += size == 8192;
    return syscall(SYS_pwrite64, file, bytes, size, offset);
}

ssize_t readahead(int file, off_t offset, size_t size)
{
    read_aheads++;
    return syscall(SYS_readahead, file, offset, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void print_message(void *payload, const lnk_diagnostic *diagnostic)
{
    (void)payload;
    puts(diagnostic->message);
}

int main(int count, const char **values)
{
    lnk_session *session;
    if (lnk_session_new(&session) != LNK_OK)
        return 1;
    lnk_session_set_diagnostic_handler(session, print_message, NULL);
    lnk_status status = lnk_session_link(session, (size_t)count - 1, values + 1);
    lnk_session_free(session);
    if (status == LNK_OK)
        printf("%s writes, %s\n", small_writes ? "small" : "large",
               read_aheads ? "pages ahead" : "no pages ahead");
    return status != LNK_OK;
}
