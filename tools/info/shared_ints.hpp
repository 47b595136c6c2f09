#pragma once

#include "report.hpp"

#include <umem/any_heap.hpp>
#include <umem/core.hpp>

#include <optional>
#include <span>
#include <vector>

namespace info {

/// Numbers that the host and kernels use in turn, in a heap of one policy. Where the policy's
/// memory is for one side only, the other side gets memory of its own, and copies join the two.
template <class Backend>
class shared_ints {
public:
    shared_ints(const umem::device<Backend>& device, umem::queue<Backend> queue,
                const umem::wish& asked, std::size_t count)
        : queue_(std::move(queue)), heap_(umem::choose_heap(device, {asked}).value()),
          count_(count), on_host_(allocate_in(heap_)), on_device_(on_host_) {
        const umem::memory_kind kind = heap_.plan().kind;
        if (umem::is_device_only(kind)) {
            ordinary_.resize(count);
            on_host_ = ordinary_.data();
        } else if (kind == umem::memory_kind::staging) {
            device_heap_ = umem::make_heap<umem::DeviceOnly>(device).value();
            on_device_ = allocate_in(*device_heap_);
        }
    }
    shared_ints(const shared_ints&) = delete;
    shared_ints& operator=(const shared_ints&) = delete;

    // After a failure, a copy may still be using `ordinary_`.
    ~shared_ints() { static_cast<void>(queue_.finish()); }

    [[nodiscard]] std::span<int> on_host() const { return {on_host_, count_}; }

    /// Runs `launch(pointer)` on what the host wrote, and gives the host the result.
    void round_trip(const auto& launch) const {
        copy(on_device_, on_host_);
        queue_.submit([&] { return launch(on_device_); }).value();
        copy(on_host_, on_device_);
        queue_.finish().value();
    }

    /// Runs `launch(pointer)` and leaves the memory with the device.
    void run_on_device(const auto& launch) const {
        queue_.submit([&] { return launch(on_device_); }).value();
        queue_.finish_without_remap().value();
    }

private:
    [[nodiscard]] int* allocate_in(const umem::basic_heap<Backend>& heap) const {
        return static_cast<int*>(heap.allocate(count_ * sizeof(int)).value());
    }

    void copy(int* to, const int* from) const {
        if (to != from) {
            queue_.copy(to, from, count_ * sizeof(int)).value();
        }
    }

    umem::queue<Backend> queue_;
    umem::basic_heap<Backend> heap_;
    std::optional<umem::basic_heap<Backend>> device_heap_;
    std::vector<int> ordinary_;
    std::size_t count_;
    int* on_host_;
    int* on_device_;
};

} // namespace info
