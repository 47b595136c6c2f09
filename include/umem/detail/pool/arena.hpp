#pragma once

#include <umem/detail/pool/directory.hpp>
#include <umem/detail/pool/fit.hpp>
#include <umem/detail/pool/slab_bins.hpp>

#include <array>
#include <numeric>
#include <utility>

namespace umem::detail {

/// Carves blocks out of one shard's slabs. Each slab is in use, spare (empty) or withdrawn.
/// Not thread-safe.
class arena {
public:
    explicit arena(directory& slabs) : directory_(&slabs) {}

    [[nodiscard]] std::size_t reserved_bytes() const { return reserved_bytes_; }
    [[nodiscard]] std::size_t pending_bytes() const { return pending_bytes_; }
    [[nodiscard]] slab* first_in_use() const { return in_use_.front(); }

    [[nodiscard]] std::uint64_t large_frees() const { return large_frees_; }

    [[nodiscard]] std::size_t spare_bytes() const {
        return reserved_bytes_ -
               std::accumulate(tier_bytes_.begin(), tier_bytes_.end(), std::size_t{0});
    }

    /// `open` is not withdrawn.
    void add(slab& open) {
        reserved_bytes_ += open.size();
        large_block_bytes_ += open.tier == tier::large ? open.space.used() : 0;
        file(open);
    }

    void remove(slab& open) {
        unfile(open);
        large_block_bytes_ -= open.tier == tier::large ? open.space.used() : 0;
        reserved_bytes_ -= open.size();
    }

    /// A new live block, or one with no `home`.
    block carve(const request& wanted, effort how, tolerance waste) {
        const std::uint8_t own = tier::of(wanted);
        block carved = carve_in(own, wanted, how, waste);
        if (carved.home != nullptr || wanted.is_large()) {
            return carved;
        }
        if (wanted.size <= max_mixed_block || how != effort::quick) {
            carved = carve_in(tier::mixed, wanted, how, waste);
        }
        if (carved.home == nullptr) {
            carved = carve_in(tier::unformatted, wanted, how, waste);
        }
        for (std::uint8_t finer = own;
             how != effort::quick && carved.home == nullptr && finer > 0;) {
            carved = carve_in(--finer, wanted, how, waste);
        }
        return carved;
    }

    /// `carve`, but from the slab with the longest hole if that will do.
    block carve_roomiest(const request& wanted, effort how, tolerance waste) {
        slab* roomiest = wanted.is_large() ? nullptr : bins_[tier::of(wanted)].roomiest();
        block carved;
        if (roomiest != nullptr && suits(*roomiest, wanted, how, waste)) {
            carved = carve_from(*roomiest, wanted);
        }
        return carved.home != nullptr ? carved : carve(wanted, how, waste);
    }

    /// A new live block in `from`, which is not withdrawn, or one with no `home`.
    block carve_from(slab& from, const request& wanted) {
        const bool was_spare = from.space.all_free();
        if (was_spare && !wanted.is_large()) {
            directory_->reformat(from, small_format(from.size(), wanted));
        }
        const slab_layout layout = from.layout.read();
        const auto offset = from.space.take(reinterpret_cast<std::uintptr_t>(layout.base),
                                            wanted.size, wanted.placed_alignment());
        if (was_spare) {
            unfile(from, spare_);
            file(from);
        } else {
            rebin(from);
        }
        if (!offset) {
            return {};
        }
        layout.table().record(*offset, wanted);
        large_block_bytes_ += wanted.is_large() ? wanted.size : 0;
        return {&from, {*offset, *offset + wanted.size}};
    }

    void release(const block& freed) {
        slab& home = *freed.home;
        home.space.give(freed.bytes); // First, since only this can fail.
        freed.start().store(0, std::memory_order_release);
        if (home.tier == tier::large) {
            large_block_bytes_ -= freed.bytes.size();
            ++large_frees_;
        }
        if (home.withdrawn.load(std::memory_order_relaxed)) {
            home.pending_bytes += freed.bytes.size();
            pending_bytes_ += freed.bytes.size();
        } else if (home.space.all_free()) {
            unfile(home, in_use_);
            file(home);
        } else {
            rebin(home);
        }
    }

    void withdraw(slab& open) {
        unfile(open);
        open.withdrawn.store(true, std::memory_order_relaxed);
        file(open);
    }

    void reopen(slab& held) {
        unfile(held);
        pending_bytes_ -= std::exchange(held.pending_bytes, 0);
        held.withdrawn.store(false, std::memory_order_release);
        file(held);
    }

    /// A spare slab that `carve` would use for `wanted`.
    slab* find_spare(const request& wanted, tolerance waste) {
        return offer(wanted.is_large() ? tier::large : tier::unformatted, wanted, effort::thorough,
                     [&](slab& offered) {
                         return offered.space.all_free() &&
                                suits(offered, wanted, effort::quick, waste);
                     });
    }

    /// Oldest first. `visit` returns whether to go on, and may remove the slab.
    template <class Visit>
    void for_each_spare(Visit visit) {
        for (slab* next = spare_.back(); next != nullptr;) {
            slab& current = *std::exchange(next, spare_.before(*next));
            if (!visit(current)) {
                break;
            }
        }
    }

    template <class Visit>
    void for_each_slab(Visit visit) const {
        for (const state_ring* list : {&in_use_, &spare_, &withdrawn_}) {
            for (slab* next = list->front(); next != nullptr; next = list->after(*next)) {
                visit(*next);
            }
        }
    }

    template <class Visit>
    void for_each_in_use(Visit visit) const {
        for (slab* next = in_use_.front(); next != nullptr; next = in_use_.after(*next)) {
            visit(*next);
        }
    }

    [[nodiscard]] slab_format small_format(std::size_t slab_bytes, const request& wanted) const {
        const slab_format mixed = mixed_format(slab_bytes);
        const bool mixes = tier_bytes_[tier::mixed] + slab_bytes <= max_mixed_bytes &&
                           mixed.smallest_block <= wanted.size && wanted.size <= max_mixed_block;
        return mixes ? mixed : sized_format(wanted);
    }

private:
    using state_ring = ring<slab, &slab::state_hook>;

    template <class Accept>
    slab* offer(std::uint8_t in_tier, const request& wanted, effort how, Accept accept) {
        return bins_[in_tier].offer(slab_bins::bin_for(wanted.size, wanted.is_large()),
                                    patience(how), accept);
    }

    block carve_in(std::uint8_t in_tier, const request& wanted, effort how, tolerance waste) {
        block carved;
        offer(in_tier, wanted, how, [&](slab& offered) {
            if (suits(offered, wanted, how, waste)) {
                carved = carve_from(offered, wanted);
            }
            return carved.home != nullptr;
        });
        return carved;
    }

    [[nodiscard]] bool suits(const slab& offered, const request& wanted, effort how,
                             tolerance waste) const {
        return slab_suits(offered, wanted, how, waste,
                          tier_bytes_[tier::large] - large_block_bytes_);
    }

    state_ring& list_of(const slab& filed) {
        if (filed.withdrawn.load(std::memory_order_relaxed)) {
            return withdrawn_;
        }
        return filed.space.all_free() ? spare_ : in_use_;
    }

    slab_bins& bins_of(const slab& filed, const state_ring& list) {
        return bins_[&list == &spare_ && filed.tier != tier::large ? tier::unformatted
                                                                   : filed.tier];
    }

    static std::uint8_t bin_for(const slab& open) {
        const std::size_t longest = open.space.longest();
        return longest < open.smallest_block
                   ? slab::no_bin
                   : slab_bins::bin_for(longest, open.tier == tier::large);
    }

    void file(slab& loose) {
        state_ring& list = list_of(loose);
        list.push_front(loose);
        tier_bytes_[loose.tier] += &list == &spare_ ? 0 : loose.size();
        if (const std::uint8_t bin = bin_for(loose); &list != &withdrawn_ && bin != slab::no_bin) {
            bins_of(loose, list).insert(loose, bin);
        }
    }

    void unfile(slab& filed) { unfile(filed, list_of(filed)); }

    void unfile(slab& filed, state_ring& list) {
        list.erase(filed);
        tier_bytes_[filed.tier] -= &list == &spare_ ? 0 : filed.size();
        if (filed.bin != slab::no_bin) {
            bins_of(filed, list).erase(filed);
        }
    }

    void rebin(slab& used) {
        const std::uint8_t bin = bin_for(used);
        if (bin == used.bin) {
            return;
        }
        if (used.bin != slab::no_bin) {
            bins_[used.tier].erase(used);
        }
        if (bin != slab::no_bin) {
            bins_[used.tier].insert(used, bin);
        }
    }

    directory* directory_;
    state_ring in_use_;
    state_ring spare_;
    state_ring withdrawn_;
    std::size_t reserved_bytes_ = 0;
    std::size_t pending_bytes_ = 0;
    std::size_t large_block_bytes_ = 0;
    std::uint64_t large_frees_ = 0;
    std::array<std::size_t, tier::count> tier_bytes_{}; // Of slabs that are not spare.
    std::array<slab_bins, tier::count> bins_{};
};

} // namespace umem::detail
