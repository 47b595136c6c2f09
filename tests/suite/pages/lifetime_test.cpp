// The handler and the thread last only as long as the heaps that need them.
#include "helpers.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <optional>
#include <set>
#include <thread>

namespace suite::pages {
namespace {

using thread_set = std::set<std::filesystem::path>;

thread_set threads_but(const thread_set& known) {
    thread_set found(std::filesystem::directory_iterator("/proc/self/task"), {});
    std::erase_if(found, [&](const auto& thread) { return known.contains(thread); });
    return found;
}

/// A joined thread stays listed for a moment.
bool all_end(const thread_set& threads) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    const auto runs = [](const auto& thread) { return std::filesystem::exists(thread); };
    while (std::any_of(threads.begin(), threads.end(), runs)) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::yield();
    }
    return true;
}

TEST_CASE("The handler and the threads go with the last heap", "[on-touch]") {
    const umem::heap_options options = GENERATE(first_touch, checking);
    std::optional<rig> r(std::in_place);
    stepped_ramp(*r, page_bytes); // The driver may start threads and install handlers of its own.
    void* const original = current_handler();

    const thread_set earlier = threads_but({});
    std::optional<coarse_heap> first = r->make_heap(options);
    std::optional<coarse_heap> second = r->make_heap(options);
    const thread_set started = threads_but(earlier);
    CHECK(started.size() == 2);
    CHECK(current_handler() != original);

    const std::span<int> ramp = new_ramp(*second, mib);
    step(*r, new_ramp(*first, mib));
    first.reset();
    step(*r, ramp);
    CHECK(load(ramp.data()) == 1);
    CHECK(current_handler() != original);

    SECTION("when it is dropped") {
        second.reset();
        r->gpu.finish().value();
    }
    SECTION("at shutdown") {
        r->gpu.shutdown().value();
    }
    SECTION("with the device's last handle") {
        second.reset();
        r.reset();
    }
    SECTION("after the device is abandoned") {
        r->audit.leaks_expected = true;
        r->gpu.abandon();
        second.reset();
        r.reset();
    }
    CHECK(current_handler() == original);
    CHECK(all_end(started));
}

TEST_CASE("The handler serves the heaps of two devices", "[on-touch]") {
    const touch_rig outer;
    const std::span<int> ramp = stepped_ramp(outer, mib);
    {
        const touch_rig inner;
        CHECK(is_ramp(stepped_ramp(inner, mib), 1));
        CHECK(load(ramp.data()) == 1);
    }
    CHECK(is_ramp(ramp, 1));
}

} // namespace
} // namespace suite::pages
