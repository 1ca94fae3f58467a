# Unloading runs one module's thread-local destructors; the rest run at the end, latest first across modules.
. "$(dirname "$0")/../common.sh"

compile keeper.cc -fPIC <<'EOF'
#include <cstdio>
namespace { struct noisy { int number; ~noisy() { std::printf("%d ", number); } }; }
extern "C" void first(int number) { static thread_local noisy kept{number}; }
extern "C" void second(int number) { static thread_local noisy kept{number}; }
EOF
cat >host.cc <<'EOF'
#include <liblink.h>
#include <thread>
int main() {
    lnk_session *session;
    lnk_loader *loader;
    lnk_input *input;
    lnk_module *modules[3];
    if (lnk_session_new(&session) || lnk_loader_new(&loader, session, 0) || lnk_input_from_file(&input, session, "keeper.o"))
        return 1;
    for (auto &module : modules)
        if (lnk_module_load_input(&module, loader, input)) return 1;
    std::thread([&] {
        void *function;
        for (int number = 0; number < 6; number++)
            if (!lnk_module_find_symbol(&function, modules[number % 3], number < 3 ? "first" : "second"))
                ((void (*)(int))function)(number);
        lnk_module_free(modules[1]);
    }).join();
    lnk_module_free(modules[0]), lnk_module_free(modules[2]);
    lnk_input_free(input), lnk_loader_free(loader), lnk_session_free(session);
}
EOF
liblink_program host host.cc -lstdc++
expect_output '4 1 5 3 2 0 ' run ./host
