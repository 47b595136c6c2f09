#pragma once

#include <umem/detail/pool/slab.hpp>

#include <array>
#include <bit>
#include <cstdint>

namespace umem::detail {

/// The slabs of one tier that have room, sorted by the size class of their longest hole.
class slab_bins {
public:
    static constexpr unsigned count = 128;

    /// The bin for a hole of `bytes`.
    static std::uint8_t bin_for(std::size_t bytes, bool large) {
        const unsigned first = large ? small_classes - 1 : 0;
        return static_cast<std::uint8_t>(std::min(class_at_most(bytes) - first, count - 1));
    }

    void insert(slab& added, std::uint8_t bin) {
        added.bin = bin;
        bins_[bin].push_front(added);
        filled_[bin / 64] |= std::uint64_t{1} << (bin % 64U);
    }

    void erase(slab& removed) {
        const unsigned bin = removed.bin;
        bins_[bin].erase(removed);
        filled_[bin / 64] &= ~(std::uint64_t{bins_[bin].empty() ? 1U : 0U} << (bin % 64));
        removed.bin = slab::no_bin;
    }

    /// Offers slabs to `accept`, tightest first from `first_bin`, and returns the one it takes.
    /// `accept` may move the offered slab to a lower bin. It leaves a bin after `patience`
    /// refusals that moved nothing.
    template <class Accept>
    slab* offer(unsigned first_bin, std::size_t patience, Accept accept) {
        for (unsigned bin = next_filled(first_bin); bin < count; bin = next_filled(bin + 1)) {
            std::size_t refusals = 0;
            slab* next = bins_[bin].front();
            while (next != nullptr && refusals < patience) {
                slab& offered = *next;
                next = bins_[bin].after(offered);
                if (accept(offered)) {
                    return &offered;
                }
                refusals += offered.bin == bin ? 1 : 0;
            }
        }
        return nullptr;
    }

    [[nodiscard]] slab* roomiest() const {
        const unsigned word = filled_[1] != 0 ? 1 : 0;
        return bins_[(word * 64) + floor_log2(filled_[word])].front();
    }

private:
    [[nodiscard]] unsigned next_filled(unsigned from) const {
        while (from < count) {
            if (const std::uint64_t rest = filled_[from / 64] >> (from % 64); rest != 0) {
                return from + static_cast<unsigned>(std::countr_zero(rest));
            }
            from = (from | 63U) + 1;
        }
        return count;
    }

    std::array<std::uint64_t, count / 64> filled_{};
    std::array<ring<slab, &slab::bin_hook>, count> bins_{};
};

} // namespace umem::detail
