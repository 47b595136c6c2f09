#include "control.hpp"

#include "state.hpp"

#include <cstdlib>

namespace strict {

bool active() {
    cl_uint platforms = 0;
    clGetPlatformIDs(0, nullptr, &platforms); // The loader starts its layers on the first call.
    const std::lock_guard lock{state().mutex};
    return layer().driver != nullptr;
}

void hide_svm(bool hidden) {
    const std::lock_guard lock{state().mutex};
    layer().svm_hidden = hidden;
}

void set_opencl_version(unsigned version) {
    const std::lock_guard lock{state().mutex};
    layer().version = version;
}

void hide_long_integers(bool hidden) {
    const std::lock_guard lock{state().mutex};
    layer().embedded = hidden;
}

void pose_as_nvidia(bool posing) {
    const std::lock_guard lock{state().mutex};
    layer().poses_as_nvidia = posing;
}

void read_sources_early(bool early) {
    const std::lock_guard lock{state().mutex};
    layer().reads_early = early;
}

void hold_allocations(bool held) {
    const std::lock_guard lock{state().mutex};
    layer().holds_allocations = held;
    layer().let_go.notify_all();
}

void hold_maps(bool held) {
    const std::lock_guard lock{state().mutex};
    layer().holds_maps = held;
    layer().let_go.notify_all();
}

std::size_t held_maps() {
    const std::lock_guard lock{state().mutex};
    return layer().held_maps;
}

bool nvidia_by_default() {
    const char* vendor = std::getenv("UMEM_STRICT_VENDOR"); // NOLINT(concurrency-mt-unsafe)
    return vendor != nullptr && std::string_view{vendor} == "NVIDIA";
}

void reset_own_settings() {
    layer().svm_hidden = false;
    layer().version = newest_version;
    layer().embedded = false;
    layer().poses_as_nvidia = nvidia_by_default();
    layer().reads_early = false;
    layer().holds_allocations = false;
    layer().holds_maps = false;
    layer().let_go.notify_all();
}

} // namespace strict
