// The real handles and memory of one program, on which its steps are performed.
#pragma once

#include "model.hpp"
#include "survey.hpp"

#include <umem/copier.hpp>
#include <umem/map_table.hpp>

#include <atomic>
#include <mutex>

namespace suite::model {

/// Keeps the first thing that went wrong. Thread-safe.
class verdict {
public:
    void fail(const std::string& why) {
        const std::lock_guard lock(mutex_);
        if (!failed_.exchange(true)) {
            failure_ = why;
        }
    }

    void compare(const std::string& where, const std::uint8_t* seen, const contents& expected);

    [[nodiscard]] bool failed() const { return failed_.load(std::memory_order_relaxed); }
    /// Once every other thread has ended.
    [[nodiscard]] const std::string& failure() const { return failure_; }
    [[nodiscard]] std::size_t bytes_compared() const { return compared_; }

private:
    std::mutex mutex_;
    std::atomic<bool> failed_ = false;
    std::atomic<std::size_t> compared_ = 0;
    std::string failure_;
};

/// Threads may perform steps at once wherever the model allows that. Failed calls throw.
class world {
public:
    world(const scenario& played, const surveyed_machine& on, verdict& judge);

    void perform(std::size_t index);
    /// Any thread may call it.
    void open_gates();
    /// Drops what is left in a random order, and compares the arrays.
    void tear_down();

private:
    using bytes_buffer = umem::buffer<std::uint8_t, backend>;

    struct memory {
        sort is = sort::none;
        std::size_t heap = 0;
        std::size_t array = 0; ///< Of a mirror, or of a buffer that writes back.
        std::size_t window_start = 0;
        void* base = nullptr;
        std::uint8_t* on_host = nullptr; ///< The window, as use lists and copies name it.
        std::uint8_t* on_device = nullptr;
        bool registered = false;
        std::vector<std::uint8_t> values; ///< An array's.
    };

    bool manage_memory(const step& next);
    bool move_bytes(const step& next, std::size_t index);
    bool order_or_wait(const step& next);
    bool use_table(const step& next);
    void end_handle(const step& next);

    void allocate(const step& next);
    void keep_buffer(const step& next, bytes_buffer made);
    void store(const step& next);
    void load(const step& next, std::size_t index);
    void launch(const step& next);
    void start_task(const step& next, std::size_t index);
    void copy(const step& next);
    void fill(const step& next);
    void shut_down();

    void name(std::vector<umem::use>& uses, const step& next, std::size_t number,
              umem::access mode) const;
    void compare(std::size_t index, const std::uint8_t* seen) const;
    [[nodiscard]] std::uint8_t* address(const place& at) const {
        return memory_[at.object].on_host + at.offset;
    }

    const scenario* played_;
    verdict* verdict_;

    // What umem borrows comes first, so that it outlives umem's handles.
    std::array<memory, max_objects> memory_;
    std::array<std::optional<gate>, max_signals> gates_;
    queue_keeper natives_{the_session()};

    std::optional<device> device_;
    std::array<std::optional<queue>, max_queues> queues_;
    std::array<std::optional<umem::basic_heap<backend>>, max_heaps> heaps_;
    std::array<std::optional<event>, max_signals> events_;
    std::array<std::optional<bytes_buffer>, max_objects> buffers_;
    std::optional<umem::map_table<backend>> table_;
    std::optional<umem::copier<backend>> copier_;
};

} // namespace suite::model
