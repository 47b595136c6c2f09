#pragma once

#include <umem/block_info.hpp>
#include <umem/call_site.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace umem {

/// What an observer is told of. Only what succeeded is reported, apart from waits.
enum class activity : std::uint8_t {
    make_heap,
    drop_heap, ///< Its last handle and buffer have gone, and `bytes` of live blocks with them.
    allocate,
    free,
    label,
    map, ///< This and the next three were enqueued, and may not have ended.
    unmap,
    upload, ///< Part of a buffer goes to the device.
    download,
    submit, ///< Before its callable runs. Copies, fills and hints are submits too.
    host_task,
    begin_wait, ///< A finish, a guard or an event's wait, until the memory is back.
    end_wait,
    begin_driver_wait, ///< The thread blocks in the driver, for any reason.
    end_driver_wait,
    driver_allocate,
    driver_free,
    shutdown, ///< Nothing follows it.
};

[[nodiscard]] constexpr const char* name_of(activity what) {
    constexpr std::array names{"make_heap",       "drop_heap",
                               "allocate",        "free",
                               "label",           "map",
                               "unmap",           "upload",
                               "download",        "submit",
                               "host_task",       "begin_wait",
                               "end_wait",        "begin_driver_wait",
                               "end_driver_wait", "driver_allocate",
                               "driver_free",     "shutdown"};
    static_assert(names.size() == static_cast<std::size_t>(activity::shutdown) + 1);
    return names[static_cast<std::size_t>(what)];
}

/// What a heap's memory is for.
enum class memory_role : std::uint8_t {
    block,
    buffer,
    buffer_host_side, ///< What views use, if the buffer has two sides.
    range,            ///< A registered range, or its mirror.
};

/// A heap just after something happened to it. The bytes count as those of `heap_stats` do.
struct observed_heap {
    heap_id id{};
    std::uint64_t number = 0; ///< From 1, in the order made. Unlike `id`, it is never reused.
    std::string_view label;
    std::size_t live_bytes = 0;
    std::size_t reserved_bytes = 0;
};

/// One thing that happened. What does not apply is zero or empty. `heap` and `label` are valid only
/// during the call.
struct observation {
    activity what{};
    const observed_heap* heap = nullptr;
    memory_role role{};
    const void* address = nullptr;
    std::size_t bytes = 0;           ///< Of a block: its rounded size.
    std::size_t requested_bytes = 0; ///< What an allocation asked for.
    std::uint64_t queue = 0;         ///< From 1, in the order adopted. umem's own queues are 0.
    std::string_view label{};
    call_site where{}; ///< Its line is 0 if it is not known.
};

/// The base of what `device::observe` takes.
class observer {
public:
    observer() = default;
    observer(const observer&) = delete;
    observer& operator=(const observer&) = delete;
    virtual ~observer() = default;

    /// Runs on the thread that did the thing, which may be a driver's or umem's own. One device
    /// makes one such call at a time, under its locks. So this must not call the driver, touch a
    /// heap's memory, drop a handle or wait for another thread, and of umem it may call only
    /// `device::find`.
    virtual void notice(const observation& seen) noexcept = 0;
};

} // namespace umem
