#pragma once

#include <umem/detail/commands/copy.hpp>
#include <umem/detail/copier/chunks.hpp>
#include <umem/detail/copier/pinned_ring.hpp>

#include <array>
#include <atomic>
#include <cstring>

namespace umem::detail {

/// One copy between ordinary host memory and a block, through a ring of pinned pieces. Each worker
/// has two pieces, and fills or empties one while the other is on the bus.
template <backend B>
class staged_copy {
public:
    staged_copy(device_state<B>& device, queue_state<B>& queue, const checked_copy& job,
                const chunked_copy& chunks)
        : device_(&device), queue_(&queue), job_(job), chunks_(chunks),
          uploads_(job.from.is_ordinary()) {}

    /// Takes chunks until none is left. Workers with different lanes may run at once.
    void work(const pinned_lane& lane) {
        std::array<piece, 2> pieces{{{lane[0]}, {lane[1]}}};
        result<void> outcome;
        for (std::size_t turn = 0, idle_turns = 0; outcome && idle_turns < pieces.size(); ++turn) {
            piece& next = pieces[turn % pieces.size()];
            outcome = collect(next);
            const std::size_t index = next_chunk_.fetch_add(1, std::memory_order_relaxed);
            if (index >= chunks_.count()) {
                ++idle_turns;
            } else if (outcome) {
                outcome = attempt([&] { return send(next, chunks_[index]); });
            }
        }
        if (!outcome) {
            next_chunk_.store(chunks_.count(), std::memory_order_relaxed);
            const std::lock_guard lock(device_->mutex);
            failure_.note(outcome);
        }
    }

    /// Once every worker has returned. After a failure, pieces may still be on the bus.
    result<void> outcome() { return failure_.take(); }

private:
    struct piece {
        located pinned;
        chunked_copy::chunk holds{};
        fence<B> done{};
    };

    static void copy_on_host(const operand& to, const operand& from, const copy_shape& shape) {
        for (std::size_t slice = 0; slice < shape.size.slices; ++slice) {
            for (std::size_t row = 0; row < shape.size.rows; ++row) {
                std::memcpy(static_cast<std::byte*>(to.pointer) + shape.to.offset_of(row, slice),
                            static_cast<std::byte*>(from.pointer) +
                                shape.from.offset_of(row, slice),
                            shape.size.row_bytes);
            }
        }
    }

    result<void> send(piece& via, const chunked_copy::chunk& part) {
        via.holds = part;
        const located& pinned = via.pinned;
        const copy_shape inward{part.size, packed(part.size), job_.shape.from};
        const copy_shape outward{part.size, job_.shape.to, packed(part.size)};
        const located source{job_.from.after(part.from_offset), job_.from.named};
        const located target{job_.to.after(part.to_offset), job_.to.named};
        if (uploads_) {
            copy_on_host(pinned.where, source.where, inward);
        }
        const checked_copy on_bus = uploads_
                                        ? checked_copy{target, pinned, outward.merged(), job_.where}
                                        : checked_copy{pinned, source, inward.merged(), job_.where};
        const result<tick> at = submit_copy(*device_, *queue_, on_bus, &via.done);
        UMEM_TRY(at);
        const std::lock_guard lock(device_->mutex);
        if (queue_->ends_with(at.value())) {
            queue_->use_as_marker(via.done); // Spares the closing wait a marker of its own.
        }
        return queue_->flush();
    }

    /// Waits for what the piece holds to have crossed the bus.
    result<void> collect(piece& via) {
        const fence<B> done = std::move(via.done);
        if (!done) {
            return {};
        }
        UMEM_TRY(done->wait());
        UMEM_TRY(done->outcome());
        if (!uploads_) {
            const extent& size = via.holds.size;
            copy_on_host(job_.to.after(via.holds.to_offset), via.pinned.where,
                         {size, job_.shape.to, packed(size)});
        }
        return {};
    }

    device_state<B>* device_;
    queue_state<B>* queue_;
    checked_copy job_;
    chunked_copy chunks_;
    bool uploads_;
    std::atomic<std::size_t> next_chunk_{0};
    kept_failure failure_; // Guarded by the device's lock.
};

} // namespace umem::detail
