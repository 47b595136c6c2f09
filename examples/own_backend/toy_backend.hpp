// umem's backend for the simulated GPU. docs/writing-a-backend.md walks through it.
#pragma once

#include "toy_driver.hpp"

#include <umem/backend/defaults.hpp>
#include <umem/core.hpp>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <memory>

namespace toy {

/// The driver has no codes. It throws `std::bad_alloc`, which umem reports as out of memory.
class backend : public umem::backend_defaults {
public:
    using device_type = gpu*;
    using queue_type = queue*;
    using event_type = event;
    using hold_type = std::shared_ptr<std::promise<void>>;

    using status = umem::driver_status;
    using events = std::span<const event>;

    // The device.

    static umem::result<backend> open(context_type /*none*/, std::span<gpu* const> devices) {
        if (devices.size() != 1 || devices.front() == nullptr) {
            return umem::error(umem::errc::invalid_argument, "it takes exactly one device");
        }
        return backend(*devices.front());
    }

    [[nodiscard]] const umem::capabilities& offers() const { return offers_; }

    static status create_queue(queue*& made, umem::own_queue_role /*role*/) {
        made = new queue;
        return {};
    }

    static void destroy_queue(queue* made) { delete made; }

    // Memory.

    status allocate(umem::allocation& memory, queue* /*own*/) const {
        if (is_on_host(memory.kind)) {
            return umem::allocate_system(memory, ENOMEM);
        }
        memory.base = gpu_->allocate(memory.bytes);
        return {};
    }

    void free(const umem::allocation& memory, queue* /*own*/) const {
        if (is_on_host(memory.kind)) {
            umem::free_system(memory);
        } else {
            gpu_->free(memory.base);
        }
    }

    // Commands.

    status map(queue* on, void* address, std::size_t bytes, events after, event& done) const {
        done = enqueue_copy(*on, address, gpu_->translate(address), bytes, after);
        return {};
    }

    status unmap(queue* on, void* address, std::size_t bytes, events after, event& done) const {
        done = enqueue_copy(*on, gpu_->translate(address), address, bytes, after);
        return {};
    }

    status copy(queue* on, const umem::operand& to, const umem::operand& from, std::size_t bytes,
                events after, event* done) const {
        const event end = enqueue_copy(*on, locate(to), locate(from), bytes, after);
        if (done != nullptr) {
            *done = end;
        }
        return {};
    }

    status fill(queue* on, const umem::operand& to, std::span<const std::byte> pattern,
                std::size_t bytes) const {
        on->enqueue([start = static_cast<std::byte*>(locate(to)), bytes,
                     kept = std::vector(pattern.begin(), pattern.end())] {
            for (std::size_t filled = 0; filled < bytes; filled += kept.size()) {
                std::memcpy(start + filled, kept.data(), kept.size());
            }
        });
        return {};
    }

    // Order.

    static status mark(queue* on, event& done) {
        done = on->enqueue([] {});
        return {};
    }

    static status barrier(queue* on, events after) {
        on->enqueue([] {}, after);
        return {};
    }

    static status query(const event& end, umem::command_state& state) {
        state.ended = end.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        return {};
    }

    static status wait(const event& end) {
        end.wait();
        return {};
    }

    static status hold(queue* on, hold_type& until) {
        until = std::make_shared<std::promise<void>>();
        const event released = until->get_future().share();
        return barrier(on, {&released, 1});
    }

    static status let_go(const hold_type& until) {
        until->set_value();
        return {};
    }

private:
    explicit backend(gpu& opened) : gpu_(&opened) {
        using enum umem::memory_kind;
        offers_[coarse_grain] = {.available = true};
        offers_[device] = {.available = true};
        offers_[staging] = {.available = true, .concurrent = true};
    }

    static bool is_on_host(umem::memory_kind kind) {
        return kind == umem::memory_kind::system || kind == umem::memory_kind::staging;
    }

    /// umem has unmapped coarse memory before a command, so that works on the device's copy.
    [[nodiscard]] void* locate(const umem::operand& at) const {
        return is_on_host(at.kind) ? at.pointer : gpu_->translate(at.pointer);
    }

    static event enqueue_copy(queue& on, void* to, const void* from, std::size_t bytes,
                              events after) {
        return on.enqueue([=] { std::memcpy(to, from, bytes); }, after);
    }

    gpu* gpu_;
    umem::capabilities offers_{
        .name = "the toy GPU", .max_allocation_bytes = 256 << 20, .total_bytes = 1 << 30};
};

static_assert(umem::backend<backend>);

} // namespace toy
