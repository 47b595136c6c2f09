#pragma once

#include "adder.hpp"
#include "commons.hpp"
#include "dice.hpp"

#include <memory>
#include <thread>

namespace soak {

/// What each kind of a worker's steps acts through. Its work is in one order: when it moves to
/// another queue, that waits for the one before.
template <class Backend>
class hand {
public:
    hand(commons<Backend>& with, const adder& kernel, std::uint64_t seed, std::size_t max_bytes)
        : shared(with), roll(seed), scratch(max_bytes / sizeof(int)), kernel_(&kernel) {
        for (auto& own : queues_) {
            own = new_queue();
        }
        current_ = &queues_[0]->queue;
    }

    [[nodiscard]] const umem::queue<Backend>& queue() const { return *current_; }

    contents new_contents() { return roll.contents_of(roll.count_up_to(scratch.size())); }

    /// Submits a kernel on the window of `values`, which `uses` cover if there are any.
    void launch(int* values, contents& expected, const auto&... uses) {
        const int amount = static_cast<int>(roll.below(100)) + 1;
        const auto enqueue = [&] {
            return kernel_->launch(queue().native(), values + expected.window_begin,
                                   expected.window_count, -amount);
        };
        if constexpr (sizeof...(uses) == 0) {
            queue().submit(enqueue).value();
        } else {
            queue().submit({uses...}, enqueue).value();
        }
        expected.taken += amount;
    }

    /// Submits a fill of the whole piece.
    void fill(piece& block) {
        block.expected = roll.contents_of(block.expected.count);
        block.expected.stride = 0;
        queue().fill(block.at, block.expected.at(0), block.expected.count).value();
    }

    /// Submits a copy into `to`, which is as large as `from`.
    piece clone(const piece& from, void* to) const {
        queue().copy(to, from.at, from.expected.bytes()).value();
        return {static_cast<int*>(to), from.expected};
    }

    void upload(piece& block) {
        block.expected = roll.contents_of(block.expected.count);
        block.expected.write(scratch.data());
        copy_and_finish(block.at, scratch.data(), block.expected.bytes());
    }

    void download_and_check(const piece& block, const char* what) {
        copy_and_finish(scratch.data(), block.at, block.expected.bytes());
        block.expected.check(scratch.data(), what);
    }

    /// A task that finds wrong data throws, which fails a later call.
    void check_and_rewrite_in_task(piece& block) {
        const contents next = roll.contents_of(block.expected.count);
        const auto task = [block, next] {
            block.expected.check(block.at, "a host task's block");
            next.write(block.at);
        };
        queue().host_task({umem::read_write(block.at)}, task).value();
        block.expected = next;
    }

    /// Gets this worker's memory back, in any of the ways there are.
    void wait() {
        const std::size_t way = roll.below(32);
        if (way == 0) {
            shared.gpu.finish().value();
        } else if (way < 8) {
            queue().record().value().wait().value();
        } else if (way < 12) {
            const umem::event<Backend> end = queue().record().value();
            while (end.status().value() != umem::event_status::done) {
                std::this_thread::sleep_for(std::chrono::microseconds(50));
            }
        } else if (way < 16) {
            const umem::sync_guard guard{queue()};
        } else {
            queue().finish().value();
        }
    }

    void switch_queue() {
        move_to(roll.one_in(4) ? shared.shared_queue.queue : roll.one_of(queues_)->queue);
    }

    /// Drops a queue, whose work may be pending, and goes on with a new one.
    void replace_queue() {
        std::unique_ptr<owned_queue<Backend>> made = new_queue();
        move_to(made->queue);
        roll.one_of(queues_) = std::move(made);
    }

    /// Swaps a block, or none, for one that another thread left.
    void trade(exchange<Backend>& market, piece& block) {
        const parcel<Backend> got =
            market.swap(roll.below(exchange<Backend>::places), {block, queue().record().value()});
        if (got.ready) {
            queue().wait_for(*got.ready).value();
        }
        block = got.block;
    }

    commons<Backend>& shared;
    dice roll;
    std::vector<int> scratch; ///< As large as the largest block.

private:
    std::unique_ptr<owned_queue<Backend>> new_queue() {
        return std::make_unique<owned_queue<Backend>>(
            shared.gpu,
            roll.one_in(4) ? suite::queue_order::out_of_order : suite::queue_order::in_order);
    }

    void move_to(const umem::queue<Backend>& next) {
        next.wait_for(queue().record().value()).value();
        current_ = &next;
    }

    void copy_and_finish(void* to, const void* from, std::size_t bytes) {
        (roll.one_in(2) ? shared.copier.copy(queue(), to, from, bytes)
                        : queue().copy_and_finish(to, from, bytes))
            .value();
    }

    const adder* kernel_;
    std::array<std::unique_ptr<owned_queue<Backend>>, 2> queues_;
    const umem::queue<Backend>* current_;
};

} // namespace soak
