#pragma once

#include "hand.hpp"

namespace soak {

/// Steps on the two heaps that all workers share. Their blocks go from thread to thread.
template <class Backend>
class shared_heap_work {
public:
    explicit shared_heap_work(hand<Backend>& by) : by_(by), shared_(by.shared) {}

    /// Allocations and frees that nothing orders with other threads' submits.
    void churn() {
        const umem::basic_heap<Backend>& heap =
            by_.roll.one_in(2) ? shared_.shared_heap : shared_.device_heap;
        std::array<void*, 16> blocks{};
        for (void*& block : blocks) {
            const std::size_t bytes = by_.roll.count_up_to(by_.scratch.size());
            block = heap.allocate(bytes).value();
            const auto found = shared_.gpu.find(static_cast<std::byte*>(block) + bytes - 1);
            if (!found || found->base != block) {
                throw std::runtime_error("device::find lost a live block");
            }
        }
        for (void* block : blocks) {
            heap.deallocate(block).value();
        }
    }

    void use_coarse_block() {
        piece& block = by_.roll.one_of(coarse_);
        const std::size_t action = by_.roll.below(16);
        if (block.at != nullptr && action == 0) {
            const std::lock_guard alone(shared_.shared_heap_turn);
            shared_.gpu.finish_using(block.at).value();
            block.expected.check(block.at, "a shared block");
            block.expected = by_.roll.contents_of(block.expected.count);
            block.expected.write(block.at);
            return;
        }
        const std::shared_lock with_others(shared_.shared_heap_turn);
        if (block.at == nullptr || action < 4) {
            shared_.shared_heap.deallocate(block.at).value();
            block.expected = by_.new_contents();
            block.at = ints(shared_.shared_heap.allocate(block.expected.bytes()));
            by_.fill(block);
        } else if (action < 7) {
            by_.trade(shared_.shared_blocks, block);
        } else if (action < 9) {
            by_.download_and_check(block, "a copy of a shared block");
        } else if (action == 9) {
            by_.launch(block.at, block.expected);
        } else {
            by_.launch(block.at, block.expected, umem::read_write(block.at));
        }
    }

    void run_task() {
        if (piece& block = by_.roll.one_of(coarse_); block.at != nullptr) {
            const std::shared_lock with_others(shared_.shared_heap_turn);
            by_.check_and_rewrite_in_task(block);
        }
    }

    void use_device_block() {
        const umem::basic_heap<Backend>& heap = shared_.device_heap;
        piece& block = by_.roll.one_of(on_device_);
        const std::size_t action = by_.roll.below(16);
        if (block.at == nullptr || action < 3) {
            heap.deallocate_on(by_.queue(), block.at).value();
            block.expected = by_.new_contents();
            block.at = ints(heap.allocate_on(by_.queue(), block.expected.bytes()));
            by_.roll.one_in(2) ? by_.fill(block) : by_.upload(block);
        } else if (action < 6) {
            void* old = block.at;
            block = by_.clone(block, ints(heap.allocate_on(by_.queue(), block.expected.bytes())));
            (action == 3 ? heap.deallocate(old) : heap.deallocate_on(by_.queue(), old)).value();
        } else if (action < 8) {
            by_.trade(shared_.device_blocks, block);
        } else if (action < 11) {
            by_.download_and_check(block, "a device block");
        } else {
            by_.launch(block.at, block.expected, umem::read_write(block.at));
        }
    }

    /// Checks and frees this worker's blocks, and those left for other threads.
    void wind_up() {
        wind_up(shared_.shared_heap, shared_.shared_blocks, coarse_);
        wind_up(shared_.device_heap, shared_.device_blocks, on_device_);
    }

private:
    using pieces = std::array<piece, 12>;

    static int* ints(const umem::result<void*>& made) { return static_cast<int*>(made.value()); }

    void wind_up(const umem::basic_heap<Backend>& heap, exchange<Backend>& market, pieces& own) {
        const auto check_and_free = [&](const piece& block) {
            by_.download_and_check(block, "a block that was left at the end");
            heap.deallocate(block.at).value();
        };
        for (piece& block : own) {
            check_and_free(std::exchange(block, {}));
        }
        for (std::size_t place = 0; place < exchange<Backend>::places; ++place) {
            if (const parcel<Backend> left = market.swap(place, {}); left.ready) {
                left.ready->wait().value();
                check_and_free(left.block);
            }
        }
    }

    hand<Backend>& by_;
    commons<Backend>& shared_;
    pieces coarse_{};
    pieces on_device_{};
};

} // namespace soak
