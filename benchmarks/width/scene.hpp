// What a call is timed on: one heap with one block, and the same memory managed by hand.
//
// `Hand` is a backend's hand-written driver calls. See opencl.cpp for what each does.
#pragma once

#include "sheet.hpp"

#include <umem/any_heap.hpp>

#include <span>
#include <stdexcept>
#include <vector>

namespace bench::width {

/// What the command inside a submit copies.
constexpr std::size_t command_bytes = 64;

template <class Hand>
auto adopt_device(const Hand& hand) {
    return umem::device<typename Hand::backend>::adopt(hand.context(), hand.device()).value();
}

/// Whether the policy has no such call. Any other failure throws.
bool is_refused(const auto& outcome) {
    if (!outcome && outcome.error().code() == umem::errc::unsupported) {
        return true;
    }
    keep(outcome.value());
    return false;
}

template <class Hand>
auto open_driver(const Hand& hand) {
    const auto id = hand.device();
    return umem::backend_calls<typename Hand::backend>::open(hand.context(), {&id, 1}).value();
}

/// One allocation of the driver's. A backend's `allocate` and `free` are the bare calls.
template <class Hand>
class driver_block {
public:
    driver_block(Hand& hand, const umem::memory_plan& plan, std::size_t bytes)
        : hand_(&hand), memory_{plan.kind, plan.atomics, bytes} {
        if (const auto status = hand.driver.allocate(memory_, hand.queue()); status.code != 0) {
            throw std::runtime_error(std::string(status.call) + " failed");
        }
    }
    driver_block(const driver_block&) = delete;
    driver_block& operator=(const driver_block&) = delete;
    ~driver_block() { hand_->driver.free(memory_, hand_->queue()); }

    [[nodiscard]] void* data() const { return memory_.base; }

private:
    Hand* hand_;
    umem::allocation memory_;
};

template <class Hand>
struct scene {
    using backend = Hand::backend;

    scene(Hand& calls, const umem::wish& asked, std::size_t block_bytes)
        : hand(calls), wish(asked), bytes(block_bytes) {
        hand.use_kind(plan.kind);
        map_by_hand();
        hand.finish();
    }
    scene(const scene&) = delete;
    scene& operator=(const scene&) = delete;

    ~scene() {
        try {
            unmap_by_hand();
            hand.finish();
        } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): a row has failed too
        }
    }

    [[nodiscard]] bool host_can_touch() const { return !umem::is_device_only(plan.kind); }

    /// Stands for a kernel: the one command that every kind of memory takes, on every driver.
    auto command_on(const void* source) const {
        hand.copy(scratch.data(), source, command_bytes);
        return typename backend::status_type{};
    }

    void command_by_hand() const { hand.copy(scratch.data(), own_block.data(), command_bytes); }

    /// The same, with no memory that changes hands.
    void command_on_device() const {
        auto* const first = static_cast<std::byte*>(scratch.data());
        hand.copy(first + command_bytes, first, command_bytes);
    }

    void submit() const {
        queue.submit([&] { return command_on(block); }).value();
    }

    void finish() const { queue.finish().value(); }

    /// `enqueue` between the least maps that are correct, and then `wait`.
    baseline by_hand(std::string name, auto enqueue, auto wait) const {
        return {std::move(name) + " by hand", [=, this] {
                    unmap_by_hand();
                    enqueue();
                    map_by_hand();
                    wait();
                }};
    }

    baseline by_hand(std::string name, auto enqueue) const {
        return by_hand(std::move(name), enqueue, [this] { hand.finish(); });
    }

    [[nodiscard]] baseline trip_by_hand() const {
        return by_hand("a round trip", [this] { command_by_hand(); });
    }

    [[nodiscard]] baseline driver_allocation() const {
        return {"the driver's allocate + free",
                [this] { keep(driver_block<Hand>(hand, plan, bytes)); }};
    }

    /// A block that the host could use, from its beginning to its end.
    [[nodiscard]] baseline mapped_allocation() const {
        if (!plan.needs_maps) {
            return driver_allocation();
        }
        return {"allocate + map + unmap + free by hand", [this] {
                    const driver_block<Hand> made(hand, plan, bytes);
                    hand.map(made.data(), bytes);
                    hand.finish();
                    hand.unmap(made.data(), bytes);
                    hand.finish();
                }};
    }

    [[nodiscard]] baseline direct_allocation() const {
        return {"allocate + deallocate",
                [this] { heap.deallocate(heap.allocate(bytes).value()).value(); }};
    }

    Hand& hand;
    umem::wish wish;
    std::size_t bytes;
    mutable std::vector<std::byte> host = std::vector<std::byte>(bytes, std::byte{1});

    umem::device<backend> device = adopt_device(hand);
    umem::queue<backend> queue = device.adopt(hand.queue()).value();
    umem::any_heap<backend> heap = umem::choose_heap(device, {wish}).value();
    umem::memory_plan plan = heap.plan();
    void* block = heap.allocate(bytes).value();

    driver_block<Hand> own_block{hand, plan, bytes};
    driver_block<Hand> scratch{hand, {.kind = umem::memory_kind::device}, bytes};

private:
    void unmap_by_hand() const {
        if (plan.needs_maps) {
            hand.unmap(own_block.data(), bytes);
        }
    }

    void map_by_hand() const {
        if (plan.needs_maps) {
            hand.map(own_block.data(), bytes);
        }
    }
};

} // namespace bench::width
