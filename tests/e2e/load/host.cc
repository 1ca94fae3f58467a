// host FIRST.o SECOND.o: loads two modules, has exceptions cross in both directions, and unloads them.
#include <liblink.h>

#include <cstdio>
#include <cstdlib>
#include <future>
#include <stdexcept>
#include <thread>

static lnk_session *session;

static void require(lnk_status status)
{
    if (status != LNK_OK) {
        std::fprintf(stderr, "%s\n", lnk_session_error(session));
        std::exit(1);
    }
}

static lnk_module *load(lnk_loader *loader, const char *path)
{
    lnk_input *input;
    lnk_module *module;
    require(lnk_input_from_file(&input, session, path));
    require(lnk_module_load_input(&module, loader, input));
    lnk_input_free(input);
    return module;
}

template <typename Function> static Function *find(lnk_loader *loader, const char *name)
{
    void *address;
    require(lnk_loader_find_symbol(&address, loader, name));
    return reinterpret_cast<Function *>(address);
}

int main(int, char **arguments)
{
    lnk_loader *loader;
    std::promise<int (*)()> loaded;
    std::thread older([&] { std::printf("older thread %d\n", loaded.get_future().get()()); });
    require(lnk_session_new(&session));
    require(lnk_loader_new(&loader, session, 0));
    lnk_module *first = load(loader, arguments[1]), *second = load(loader, arguments[2]);

    std::printf("this thread %d\n", find<int()>(loader, "visit")());
    loaded.set_value(find<int()>(loader, "visit"));
    older.join();
    try {
        find<void()>(loader, "complain")();
    } catch (const std::runtime_error &error) {
        std::printf("host caught %s\n", error.what());
    }
    find<void(void (*)())>(loader, "guard")([] { throw 7; });

    lnk_module_free(first);
    std::puts("first freed");
    lnk_module_free(second);
    std::puts("second freed");
    lnk_loader_free(loader);
    lnk_session_free(session);
}
