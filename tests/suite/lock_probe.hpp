// Seeing that a call takes a lock.
#pragma once

#include "threads.hpp"

#include <mutex>

namespace suite {

/// Whether `call`, on this thread, waits while another is inside `hold(body)`, which runs `body`
/// under the lock. A slow machine can hide a fault here, but cannot invent one.
bool waits_for_lock(const auto& hold, const auto& call) {
    std::promise<void> locked;
    std::promise<void> returned;
    auto holder = elsewhere([&, end = returned.get_future()] {
        bool waited = false;
        hold([&] {
            locked.set_value();
            waited = end.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout;
        });
        return waited;
    });
    locked.get_future().wait();
    call();
    returned.set_value();
    return holder.get();
}

auto holding(auto& mutex) {
    return [&mutex](const auto& body) {
        const std::lock_guard lock(mutex);
        body();
    };
}

} // namespace suite
