#pragma once

#include <umem/detail/commands/locate.hpp>
#include <umem/heap.hpp>

#include <array>
#include <utility>
#include <vector>

namespace umem::detail {

/// One worker's two pieces.
using pinned_lane = std::array<located, 2>;

/// A copier's pinned memory, which grows to the most workers that a copy has had. Not thread-safe.
template <backend B>
class pinned_ring {
public:
    pinned_ring(heap<PinnedHost<B>> from, std::size_t piece_bytes)
        : blocks(std::move(from)), piece_bytes_(piece_bytes) {}

    /// How many of `wanted` lanes there are now. With fewer, a copy is only slower.
    std::size_t grow_to(std::size_t wanted) {
        while (lanes_.size() < wanted) {
            const result<void*> made = blocks.allocate(2 * piece_bytes_);
            if (!made) {
                return lanes_.size();
            }
            const found_block found =
                *internals::handle_of(blocks).device()->slabs.find(made.value());
            const located first{operand_in(found, made.value()), read_write(made.value())};
            lanes_.push_back({first, {first.after(piece_bytes_), first.named}});
        }
        return wanted;
    }

    const pinned_lane& operator[](std::size_t worker) const { return lanes_[worker]; }

    /// For pieces that may still be on the bus. The heap keeps them until they are not.
    void give_up() {
        for (const pinned_lane& lane : std::exchange(lanes_, {})) {
            static_cast<void>(blocks.deallocate(lane[0].where.pointer));
        }
    }

    const heap<PinnedHost<B>> blocks;

private:
    std::size_t piece_bytes_;
    std::vector<pinned_lane> lanes_;
};

} // namespace umem::detail
