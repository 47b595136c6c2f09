// Shared libraries that each use first touch. Each case takes the paths of two.
#include "library.hpp"
#include "own_handler.hpp"

#include <dlfcn.h>

#include <optional>

namespace suite::pages::child {
namespace {

const library_calls& open_library(const char* path) {
    void* const library = dlopen(path, RTLD_NOW);
    require(library != nullptr, std::string(path) + " loads");
    return *static_cast<const library_calls*>(dlsym(library, "umem_pages_library"));
}

void require_first_touch(const library_calls& user, const coarse_heap& heap, const queue& on) {
    const int* const block = user.produce(heap, on, 42);
    require(!is_readable(block) && load(block) == 42, "a touch maps the block");
    require(fault_on_own_page() == 1, "a foreign fault reaches the program's handler");
}

/// Each library makes a heap, both use both, and then the program drops them one by one.
void use_two_libraries(arguments paths, bool newest_goes_first) {
    require(paths.size() == 2, "two libraries are given");
    const std::array libraries{open_library(paths[0]), open_library(paths[1])};
    install(open_own_page);
    void* const own = current_handler();
    const scene s({});

    for (int round = 0; round < 3; ++round) {
        std::array<std::optional<coarse_heap>, 2> heaps{libraries[0].make_heap(s.gpu),
                                                        libraries[1].make_heap(s.gpu)};
        for (const bool newest : {newest_goes_first, !newest_goes_first}) {
            for (const std::optional<coarse_heap>& heap : heaps) {
                if (heap) {
                    require_first_touch(libraries[0], *heap, s.main);
                    require_first_touch(libraries[1], *heap, s.main);
                }
            }
            heaps[newest ? 1 : 0].reset();
            s.gpu.finish().value();
        }
        require(fault_on_own_page() == 1, "faults pass on with no heap left");
        // Otherwise the second library puts back what it found, which is the first one's handler.
        require(!newest_goes_first || current_handler() == own, "both handlers have gone");
    }
}

} // namespace

case_table library_cases() {
    return {
        {"libraries-newest-first", [](arguments paths) { use_two_libraries(paths, true); }},
        {"libraries-oldest-first", [](arguments paths) { use_two_libraries(paths, false); }},
    };
}

} // namespace suite::pages::child
