// load FILE SYMBOL RESULT ROUNDS: times adding an object or archive, looking up a function, calling
// it and unloading, in liblink and its peers. They take turns, so that each meets the same noise.
#include <liblink.h>
#include <libtcc.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iterator>
#include <string>
#include <vector>

namespace
{

const char *path, *symbol;
std::string bytes;

void require(bool holds, const char *problem)
{
    if (!holds) {
        std::fprintf(stderr, "load: %s\n", problem);
        std::exit(1);
    }
}

void require(LLVMErrorRef error)
{
    require(!error, error ? LLVMGetErrorMessage(error) : "");
}

int call(void *function)
{
    require(function != nullptr, "the symbol was not found");
    return reinterpret_cast<int (*)(const char *)>(function)("select 1;");
}

bool is_archive()
{
    return bytes.rfind("!<arch>", 0) == 0;
}

std::function<int()> start_liblink()
{
    lnk_session *session;
    lnk_loader *loader;
    require(!lnk_session_new(&session) && !lnk_loader_new(&loader, session, 0), "no session");
    return [=] {
        lnk_input *input;
        lnk_module *module;
        void *function;
        lnk_status status = lnk_input_from_memory(&input, session, path, bytes.data(), bytes.size());
        status = status ? status : lnk_module_load_input(&module, loader, input);
        status = status ? status : lnk_module_find_symbol(&function, module, symbol);
        require(status == LNK_OK, lnk_session_error(session));
        int result = call(function);
        lnk_module_free(module);
        lnk_input_free(input);
        return result;
    };
}

// The archive's members are cut out beforehand, so ORC is not charged for that. Members must be aligned.
std::vector<std::string> list_objects()
{
    lnk_session *session;
    lnk_input *input;
    size_t count = 0;
    require(!lnk_session_new(&session) && !lnk_input_from_file(&input, session, path) &&
                !lnk_input_member_count(&count, input),
            "cannot list the members");
    std::vector<std::string> objects(is_archive() ? 0 : 1, bytes);
    for (size_t index = 0; index < count; index++) {
        lnk_input_info member = {sizeof member};
        lnk_input_member(&member, input, index);
        objects.emplace_back(static_cast<const char *>(member.bytes), member.byte_count);
    }
    return objects;
}

std::function<int()> start_orc()
{
    LLVMOrcLLJITRef jit;
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    require(LLVMOrcCreateLLJIT(&jit, nullptr));
    return [jit, objects = list_objects()] {
        LLVMOrcResourceTrackerRef tracker =
            LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit));
        for (const std::string &object : objects)
            require(LLVMOrcLLJITAddObjectFileWithRT(
                jit, tracker,
                LLVMCreateMemoryBufferWithMemoryRange(object.data(), object.size(), path, false)));
        LLVMOrcExecutorAddress function;
        require(LLVMOrcLLJITLookup(jit, &function, symbol));
        int result = call(reinterpret_cast<void *>(function));
        require(LLVMOrcResourceTrackerRemove(tracker));
        LLVMOrcReleaseResourceTracker(tracker);
        return result;
    };
}

// libtcc takes objects only from files, and unloads only by dropping its state. By default it reads libc
// for each state; a bare one is handed its one import instead.
int run_tcc(bool is_bare)
{
    TCCState *state = tcc_new();
    if (is_bare)
        tcc_set_options(state, "-nostdlib");
    tcc_set_output_type(state, TCC_OUTPUT_MEMORY);
    if (is_bare)
        tcc_add_symbol(state, "strlen", reinterpret_cast<const void *>(std::strlen));
    require(tcc_add_file(state, path) == 0 && tcc_relocate(state, TCC_RELOCATE_AUTO) >= 0, "libtcc failed");
    int result = call(tcc_get_symbol(state, symbol));
    tcc_delete(state);
    return result;
}

struct contender {
    const char *name;
    std::function<int()> run;
    std::vector<double> times;

    double median()
    {
        std::sort(times.begin(), times.end());
        return times[times.size() / 2];
    }
};

} // namespace

int main(int count, char **arguments)
{
    const int turns = 10;
    require(count == 5, "usage: load FILE SYMBOL RESULT ROUNDS");
    path = arguments[1], symbol = arguments[2];
    std::ifstream file(path, std::ios::binary);
    bytes.assign(std::istreambuf_iterator<char>(file), {});
    std::vector<contender> contenders = {{"liblink", start_liblink()}, {"ORC", start_orc()}};
    if (!is_archive()) {
        contenders.push_back({"libtcc", [] { return run_tcc(false); }});
        contenders.push_back({"libtcc -nostdlib", [] { return run_tcc(true); }});
    }
    for (int turn = 0; turn < turns; turn++) {
        for (contender &each : contenders) {
            for (int round = 0; round < std::atoi(arguments[4]) / turns; round++) {
                auto start = std::chrono::steady_clock::now();
                int result = each.run();
                std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
                require(result == std::atoi(arguments[3]), "the loaded code gave a wrong result");
                each.times.push_back(time.count());
            }
        }
    }
    for (contender &each : contenders)
        std::printf("  %-16s %10.1f us %6.1fx\n", each.name, each.median(),
                    each.median() / contenders[0].median());
}
