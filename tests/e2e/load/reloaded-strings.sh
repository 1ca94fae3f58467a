# An input that is loaded again and again merges its strings by their numbers, and every module reads them rightly.
. "$(dirname "$0")/../common.sh"

{
    echo 'const char *texts[] = {'
    seq -f '"string %g, with enough words after its number to give it some length",' 0 1999
    echo '};'
} | compile texts.c -g -O1 -fPIC
cat >host.c <<'C'
#include <liblink.h>
#include <stdio.h>

int main(void)
{
    lnk_session *session;
    lnk_loader *loader;
    lnk_input *input;
    lnk_module *modules[6];
    if (lnk_session_new(&session) || lnk_loader_new(&loader, session, LNK_LOADER_GDB) ||
        lnk_input_from_file(&input, session, "texts.o"))
        return 1;
    for (int round = 0; round < 6; round++)
        if (lnk_module_load_input(&modules[round], loader, input) ||
            (round == 3 && lnk_session_set_cache_limit(session, 64 << 20)))
            return 2;
    lnk_input_free(input);
    int right = 0;
    for (int round = 0; round < 6; round++) {
        void *texts;
        if (lnk_module_find_symbol(&texts, modules[round], "texts"))
            return 3;
        for (int at = 0, number; at < 2000; at++)
            right += sscanf(((const char **)texts)[at], "string %d,", &number) == 1 && number == at;
        lnk_module_free(modules[round]);
    }
    printf("%d\n", right);
    lnk_loader_free(loader);
    lnk_session_free(session);
}
C
liblink_program host host.c
expect_output 12000 ./host
