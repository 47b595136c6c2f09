#include "control.hpp"

#include "state.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace strict {
namespace {

static_assert(out_of_host_memory == CL_OUT_OF_HOST_MEMORY);

/// Holds the layer's mutex for one expression.
class locked_state {
public:
    layer_state* operator->() const { return &state(); }

private:
    std::lock_guard<std::mutex> lock_{state().mutex};
};

// A library destructor runs after the program's static destructors, so it sees their breaches too.
[[gnu::destructor]] void fail_on_untaken_breaches() {
    const auto untaken = take_breaches();
    for (const breach& found : untaken) {
        std::fprintf(stderr, "strict OpenCL: %s\n", found.text.c_str());
    }
    if (!untaken.empty()) {
        std::fflush(nullptr);
        std::_Exit(EXIT_FAILURE);
    }
}

} // namespace

bool active() {
    cl_uint platforms = 0;
    clGetPlatformIDs(0, nullptr, &platforms); // The loader starts its layers on the first call.
    return locked_state { } -> driver != nullptr; }

std::vector<breach> take_breaches() {
    return std::exchange(locked_state {} -> breaches, {});
}

counters counts() {
    return locked_state { } -> counts; }

std::size_t calls(std::string_view function) {
    const locked_state layer;
    const auto found = layer->calls.find(function);
    return found == layer->calls.end() ? 0 : found->second;
}

void fail_call(std::size_t n, std::int32_t code) {
    fail_call({}, n, code);
}

void fail_call(std::string_view function, std::size_t n, std::int32_t code) {
    locked_state { } -> settings.failure = {std::string{function}, n, code}; }

bool failure_pending() {
    return locked_state { } -> settings.failure.countdown != 0; }

void clear_failure() {
    locked_state { } -> settings.failure = {}; }

void lose_device() {
    locked_state { } -> settings.lost = true; }

void restore_device() {
    locked_state { } -> settings.lost = false; }

void set_memory_limit(std::size_t bytes) {
    locked_state { } -> settings.memory_limit = bytes; }

void set_max_alloc_size(std::size_t bytes) {
    locked_state {
    } -> settings.max_alloc_size = std::min(bytes, device_settings::largest_allocation);
}

void hide_svm(bool hidden) {
    locked_state { } -> settings.svm_hidden = hidden; }

void reset() {
    locked_state { } -> settings = {}; }

} // namespace strict
