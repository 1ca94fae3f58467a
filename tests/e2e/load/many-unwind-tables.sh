# Exceptions leave each of many modules, in several slabs, while others go and new ones take their places.
. "$(dirname "$0")/../common.sh"

compile relay.c -fPIC -fexceptions <<<'int calls; int relay(void (*call)(void)) { calls++; call(); return calls; }'
cat >host.cc <<'EOF'
#include <cstdio>
#include <liblink.h>
int main() {
    static lnk_module *modules[2500];
    lnk_session *session;
    lnk_loader *loader;
    lnk_input *input;
    if (lnk_session_new(&session) || lnk_loader_new(&loader, session, 0) || lnk_input_from_file(&input, session, "relay.o"))
        return 1;
    int caught = 0, index = 0;
    for (int round = 0; round < 2; round++) {
        for (auto &module : modules)
            if (!module && lnk_module_load_input(&module, loader, input)) return 1;
        for (auto &module : modules) {
            void *relay;
            if (lnk_module_find_symbol(&relay, module, "relay")) return 1;
            try { ((int (*)(void (*)()))relay)([] { throw 1; }); } catch (int one) { caught += one; }
            if (round == 1 || index++ % 3 == 0) lnk_module_free(module), module = nullptr;
        }
    }
    std::printf("%d\n", caught);
    lnk_input_free(input), lnk_loader_free(loader), lnk_session_free(session);
}
EOF
liblink_program host host.cc -lstdc++
expect_output 5000 run ./host
