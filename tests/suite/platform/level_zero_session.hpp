// The suite's Level Zero session and queues. opencl.hpp documents the names.
#pragma once

#include "backend.hpp"

#include <support/level_zero/kernels.hpp>
#include <support/level_zero/stream.hpp>

#include <atomic>
#include <deque>
#include <thread>
#include <unordered_map>

namespace suite::platform {

namespace ze = support::level_zero;

/// UMEM_ZE_QUEUES says which sort of queue the shared cases run on.
inline ze::stream_sort wanted_sort(queue_order order) {
    const char* given = std::getenv("UMEM_ZE_QUEUES"); // NOLINT(concurrency-mt-unsafe): never set
    const std::string_view wanted = given != nullptr ? given : "";
    if (wanted == "regular") {
        return ze::stream_sort::regular;
    }
    if (wanted != "in-order" && wanted != "immediate" && !wanted.empty()) {
        throw std::runtime_error("UMEM_ZE_QUEUES takes immediate, in-order or regular");
    }
    return wanted == "in-order" && order == queue_order::in_order ? ze::stream_sort::in_order
                                                                  : ze::stream_sort::immediate;
}

class session;

class native_queue {
public:
    native_queue(session& owner, queue_order order) : native_queue(owner, wanted_sort(order)) {}
    /// In the first group that runs kernels, unless told.
    native_queue(session& owner, ze::stream_sort sort, std::optional<std::uint32_t> ordinal = {});
    native_queue(const native_queue&) = delete;
    native_queue& operator=(const native_queue&) = delete;

    ~native_queue() {
        const std::lock_guard lock(registry().mutex);
        registry().queues.erase(handle_);
    }

    /// The owner of a live handle.
    static native_queue& of(const queue_handle& handle) {
        const std::lock_guard lock(registry().mutex);
        return *registry().queues.at(handle);
    }

    [[nodiscard]] queue_handle handle() const { return handle_; }

    session& parent;
    ze::stream commands;

private:
    struct live_queues {
        std::mutex mutex;
        std::unordered_map<queue_handle, native_queue*> queues;
    };

    /// Never destroyed, since a static object may own a queue.
    static live_queues& registry() {
        static auto* const only = new live_queues;
        return *only;
    }

    queue_handle handle_;
};

class session {
public:
    explicit session(ze::session opened = ze::session()) : driver(std::move(opened)) {
        for (const char* entry : {"add", "note", "note_and_add", "walk"}) {
            kernels.prepare(entry); // So that a first launch makes the same calls as any other.
        }
    }

    [[nodiscard]] device_arguments arguments() const { return {driver.context(), driver.device()}; }
    [[nodiscard]] const std::string& name() const { return driver.info().name; }
    [[nodiscard]] static bool is_gpu() { return true; }

    /// umem has made the declared pointers resident, so the kernel needs no list of them.
    template <class... Arguments>
    status launch(queue_handle on, const char* entry, std::size_t items,
                  umem::indirect_pointers /*declared*/, const Arguments&... arguments) {
        return native_queue::of(on).commands.send([&](ze_command_list_handle_t list) {
            return kernels.launch(list, entry, items, arguments...);
        });
    }

    /// Queues of one group and index may hold each other up, so each new one takes the next index.
    std::uint32_t next_index(std::optional<std::uint32_t> ordinal) {
        const auto& group = driver.info().groups.at(ordinal.value_or(driver.compute_group()));
        return queues_made_++ % group.numQueues;
    }

    /// Zeroed host memory that lasts until `tidy`.
    void* scratch(std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        return scratch_.emplace_back(driver.allocate_host(bytes)).get();
    }

    /// Runs `action` on a thread that `tidy` joins.
    void start(std::function<void()> action) {
        const std::lock_guard lock(mutex_);
        threads_.emplace_back(std::move(action));
    }

    void tidy() {
        threads_.clear();
        scratch_.clear();
        events.clear();
    }

    ze::session driver;
    ze::kernels kernels{driver};
    ze::event_store events{driver};

private:
    std::mutex mutex_;
    std::atomic<std::uint32_t> queues_made_ = 0;
    std::vector<ze::owned_memory> scratch_;
    std::vector<std::jthread> threads_;
};

inline native_queue::native_queue(session& owner, ze::stream_sort sort,
                                  std::optional<std::uint32_t> ordinal)
    : parent(owner),
      commands(owner.driver, owner.events, sort, ordinal.value_or(owner.driver.compute_group()),
               owner.next_index(ordinal)),
      handle_(commands.list()) {
    if (sort == ze::stream_sort::regular) {
        handle_ =
            queue_handle::regular(commands.queue(), commands.ordinal(), owner.driver.device());
    } else if (sort == ze::stream_sort::in_order) {
        handle_ = queue_handle::in_order(commands.list());
    }
    const std::lock_guard lock(registry().mutex);
    registry().queues.emplace(handle_, this);
}

inline std::deque<session> open_two_devices(const session& chosen) {
    std::vector<ze::device_info> found = ze::list_devices();
    std::erase_if(found, [&](const ze::device_info& next) {
        return next.driver != chosen.driver.info().driver ||
               next.access.sharedCrossDeviceAllocCapabilities == 0;
    });
    std::deque<session> sessions;
    if (found.size() >= 2) {
        sessions.emplace_back(ze::session(found[0]));
        sessions.emplace_back(ze::session(found[1], sessions[0].driver));
    }
    return sessions;
}

inline auto arguments_for_both(const session& first, const session& second) {
    return std::tuple(first.driver.context(),
                      std::array{first.driver.device(), second.driver.device()});
}

} // namespace suite::platform
