/* Asks for an import library's bytes around each kind of change, and prints what it sees. */
#define _GNU_SOURCE
#include <liblink.h>
#include <stdio.h>
#include <string.h>

struct archive {
    const void *data;
    size_t size;
};

static struct archive bytes_of(lnk_implib *implib)
{
    struct archive archive;
    lnk_implib_bytes(&archive.data, &archive.size, implib);
    return archive;
}

static const char *holds(struct archive archive, const char *name)
{
    return archive.data && memmem(archive.data, archive.size, name, strlen(name)) ? "yes" : "no";
}

static struct archive compare(lnk_implib *implib, struct archive before, const char *name)
{
    struct archive after = bytes_of(implib);
    printf("%s: before %s, after %s, %s\n", name, holds(before, name), holds(after, name),
           bytes_of(implib).data == after.data ? "kept" : "made again");
    return after;
}

int main(void)
{
    lnk_session *session = NULL;
    lnk_implib *implib = NULL;
    lnk_session_new(&session);
    lnk_implib_new(&implib, session, LNK_COFF_X86_64, 0);
    lnk_implib_set_dll_name(implib, "shop.dll");
    struct archive archive = bytes_of(implib);

    lnk_implib_add_export(implib, "added", NULL, 0, 0);
    archive = compare(implib, archive, "added");
    lnk_implib_add_def_text(implib, "shop.def", "EXPORTS listed", strlen("EXPORTS listed"));
    archive = compare(implib, archive, "listed");
    lnk_implib_set_dll_name(implib, "renamed.dll");
    compare(implib, archive, "renamed");

    lnk_implib_free(implib);
    lnk_session_free(session);
    return 0;
}
