#pragma once

#include "objects.hpp"
#include "pending.hpp"

#include <set>

namespace strict::level_zero {

struct event_pool {
    using handle = ze_event_pool_handle_t;

    ze_context_handle_t owner = nullptr;
    bool host_visible = false;
    std::uint32_t size = 0;
    std::set<std::size_t> devices{}; ///< Empty for all.
    std::set<std::uint32_t> taken{};
    std::size_t children = 0;
};

struct event {
    using handle = ze_event_handle_t;

    /// Notes that something will signal it. Only one thing may, between two resets.
    void claim();

    std::uint32_t index = 0;
    simulator::scope scope = simulator::scope::device;
    std::shared_ptr<event_pool> parent;
    simulator::command_ptr signal = simulator::make_signal();
    bool claimed = false;
    pending_jobs users{};
    std::size_t waiting_threads = 0;
};

/// Refuses the call unless a command that runs `there` may use the event.
std::shared_ptr<event> find_event(ze_event_handle_t handle, const simulator::place& there);

} // namespace strict::level_zero
