/* A host that calls both liblink and libbfd, and has functions with names that liblink uses within. */
#define PACKAGE "host"
#include <bfd.h>
#include <liblink.h>
#include <stdio.h>

int report(const char *text);
int stop(void);

int report(const char *text)
{
    return puts(text);
}

int stop(void)
{
    return 1;
}

/* With no target's name, libbfd tries its default one and then all the others. */
static const char *format_of(const char *path)
{
    bfd *file = bfd_openr(path, NULL);
    const char *format = file && bfd_check_format(file, bfd_object) ? bfd_get_target(file) : "unknown";
    if (file)
        bfd_close(file);
    return format;
}

int main(int count, char **arguments)
{
    lnk_session *session;
    if (count < 2 || lnk_session_new(&session) != LNK_OK)
        return stop();
    bfd_init();
    report(format_of(arguments[1]));
    lnk_status status = lnk_session_link(session, (size_t)count - 1, (const char *const *)arguments + 1);
    report(lnk_session_error(session));
    report(format_of(arguments[1]));
    lnk_session_free(session);
    return status == LNK_OK ? 0 : stop();
}
