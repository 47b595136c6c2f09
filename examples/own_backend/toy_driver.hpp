// The driver of a simulated GPU, which knows nothing of umem. Like a discrete card with
// coarse-grained memory, it has its own copy of each allocation, and kernels see only that.
#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

namespace toy {

/// Thread-safe.
class gpu {
public:
    /// One address for both sides. Throws `std::bad_alloc`.
    void* allocate(std::size_t bytes) {
        std::vector<line> on_host((bytes + sizeof(line) - 1) / sizeof(line));
        std::vector<line> on_device(on_host.size());
        auto* address = reinterpret_cast<std::byte*>(on_host.data());
        const std::lock_guard lock(mutex_);
        allocations_.emplace(address, copies{std::move(on_host), std::move(on_device)});
        return address;
    }

    void free(void* address) {
        const std::lock_guard lock(mutex_);
        allocations_.erase(static_cast<std::byte*>(address));
    }

    /// Where a kernel finds `address`, which is in an allocation.
    template <class T>
    T* translate(T* address) {
        auto* byte = reinterpret_cast<std::byte*>(address);
        const std::lock_guard lock(mutex_);
        auto& [base, sides] = *std::prev(allocations_.upper_bound(byte));
        return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(sides.on_device.data()) +
                                    (byte - base));
    }

    std::size_t live_allocations() {
        const std::lock_guard lock(mutex_);
        return allocations_.size();
    }

private:
    struct alignas(128) line {
        std::array<std::byte, 128> bytes;
    };

    struct copies {
        std::vector<line> on_host;
        std::vector<line> on_device;
    };

    std::mutex mutex_;
    std::map<std::byte*, copies> allocations_;
};

using event = std::shared_future<void>;

/// Runs commands in order on a thread of its own. Thread-safe.
class queue {
public:
    ~queue() {
        enqueue([this] { stopped_ = true; });
        worker_.join();
    }

    /// `command` starts once the earlier ones and the events in `after` have ended.
    event enqueue(std::function<void()> command, std::span<const event> after = {}) {
        std::packaged_task<void()> task(
            [run = std::move(command), events = std::vector(after.begin(), after.end())] {
                for (const event& earlier : events) {
                    earlier.wait();
                }
                run();
            });
        event done = task.get_future().share();
        const std::lock_guard lock(mutex_);
        pending_.push_back(std::move(task));
        arrived_.notify_one();
        return done;
    }

private:
    void work() {
        while (!stopped_) {
            std::unique_lock lock(mutex_);
            arrived_.wait(lock, [this] { return !pending_.empty(); });
            std::packaged_task<void()> task = std::move(pending_.front());
            pending_.pop_front();
            lock.unlock();
            task();
        }
    }

    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<std::packaged_task<void()>> pending_;
    bool stopped_ = false; // Only the worker touches it.
    std::thread worker_{[this] { work(); }};
};

} // namespace toy
