#pragma once

#include <umem/detail/commands/locate.hpp>
#include <umem/heap.hpp>

#include <array>
#include <utility>
#include <vector>

namespace umem::detail {

/// One worker's two pieces.
using pinned_lane = std::array<located, 2>;

/// The host fills one piece while another is on the bus, so pieces cannot change hands together.
template <backend B>
struct ring_policy {
    using backend_type = B;

    static result<memory_plan> plan(const capabilities& offered, const heap_options& options) {
        result<memory_plan> planned = PinnedHost<B>::plan(offered, options);
        if (planned) {
            planned.value().solitary = std::exchange(planned.value().changes_hands, false);
        }
        return planned;
    }
};

/// A copier's pinned memory, which grows to the most workers that a copy has had. Not thread-safe.
template <backend B>
class pinned_ring {
public:
    pinned_ring(heap<ring_policy<B>> from, std::size_t piece_bytes)
        : blocks(std::move(from)), piece_bytes_(piece_bytes) {}

    pinned_ring(const pinned_ring&) = delete;
    pinned_ring& operator=(const pinned_ring&) = delete;
    ~pinned_ring() { give_up(); } // Or a leak report would list its pieces.

    /// How many of `wanted` lanes there are now. With fewer, a copy is only slower.
    std::size_t grow_to(std::size_t wanted) {
        lanes_.reserve(wanted);
        while (lanes_.size() < wanted) {
            const result<located> first = new_piece();
            const result<located> second = first ? new_piece() : first;
            if (!second) {
                static_cast<void>(blocks.deallocate(first ? first.value().where.pointer : nullptr));
                return lanes_.size();
            }
            lanes_.push_back({first.value(), second.value()});
        }
        return wanted;
    }

    const pinned_lane& operator[](std::size_t worker) const { return lanes_[worker]; }

    /// For pieces that may still be on the bus. The heap keeps them until they are not.
    void give_up() {
        for (const pinned_lane& lane : std::exchange(lanes_, {})) {
            for (const located& piece : lane) {
                static_cast<void>(blocks.deallocate(piece.where.pointer));
            }
        }
    }

    const heap<ring_policy<B>> blocks;

private:
    result<located> new_piece() const {
        const result<void*> made = blocks.allocate(piece_bytes_);
        UMEM_TRY(made);
        const result<operand> piece =
            operand_in_new(*internals::handle_of(blocks).device(), made.value(), 0);
        UMEM_TRY(piece);
        return located{piece.value(), read_write(made.value())};
    }

    std::size_t piece_bytes_;
    std::vector<pinned_lane> lanes_;
};

} // namespace umem::detail
