// Cases that end their process, or change its signal handlers.
// Usage: umem-pages-child CASE [ARGUMENTS...]
//        umem-pages-child if-first-touch|if-checkable PROGRAM [ARGUMENTS...]
// The second form becomes PROGRAM, or says why not and exits with Meson's code for a skip.
#include "scene.hpp"

#include <sys/resource.h>
#include <unistd.h>

namespace suite::pages::child {
namespace {

constexpr int skipped = 77;

int run_if_supported(bool needs_first_touch, arguments command) try {
    require(!command.empty(), "a program is given");
    {
        const scene tried(needs_first_touch ? first_touch : umem::heap_options{.checked = true});
        if (needs_first_touch && tried.heap.remap().mode != umem::remap::on_touch) {
            throw std::runtime_error(tried.heap.remap().reason);
        }
    }
    execv(command[0], command.data());
    std::perror(command[0]);
    return 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return skipped;
}

/// A driver's compiler may install signal handlers when it first runs.
void warm_up_driver() {
    std::ignore = scene({}).stepped_block();
}

int run(const std::string& name, arguments rest) {
    if (name == "if-first-touch" || name == "if-checkable") {
        return run_if_supported(name == "if-first-touch", rest);
    }
    case_table cases = mistakes();
    cases.merge(failures());
    cases.merge(foreign_faults());
    cases.merge(library_cases());
    require(cases.contains(name), name + " is a case");

    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    alarm(120); // A fault that is never answered fails one case, not the whole run.
    warm_up_driver();
    cases.at(name)(rest);
    return 0;
}

} // namespace
} // namespace suite::pages::child

int main(int argc, char** argv) try {
    suite::pages::child::require(argc > 1, "a case is given");
    return suite::pages::child::run(argv[1], {argv + 2, argv + argc});
} catch (const std::exception& failure) {
    std::cerr << "umem-pages-child: " << failure.what() << '\n';
    return 1;
}
