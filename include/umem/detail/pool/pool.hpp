#pragma once

#include <umem/detail/on_exit.hpp>
#include <umem/detail/pool/block_pool.hpp>

#include <atomic>
#include <mutex>
#include <vector>

namespace umem::detail {

/// Hands out blocks from slabs, for every backend and policy. What this adds to `block_pool` moves
/// whole slabs, and needs the device's lock. It makes no driver call.
class pool : public block_pool {
public:
    using block_pool::block_pool;

    /// Hides every block from lookups. It needs no lock once the heap has no handle.
    void close() {
        // Under the shard's lock, or a slab could be freed and its record serve another heap.
        shards_.for_each([](shard& next) {
            next.space.for_each_slab([](slab& owned) { owned.layout.disown(); });
        });
    }

    /// From now on, calls with this slot need no memory for its shard.
    void admit(unsigned slot) { static_cast<void>(shards_[slot]); }

    /// Looks in every shard. The slab that serves moves to the caller's, which is short of room.
    placement allocate_anywhere(unsigned slot, const request& wanted, effort how) {
        shard& mine = shards_[slot];
        const std::lock_guard lock(mine.lock);
        block carved = mine.space.carve(wanted, how, tolerated());
        const auto& all = shards_.all();
        for (std::size_t tried = 0; carved.home == nullptr && tried < all.size(); ++tried) {
            shard& donor = *all[++next_donor_ % all.size()];
            if (&donor == &mine) {
                continue;
            }
            const std::lock_guard donor_lock(donor.lock);
            carved = donor.space.carve_roomiest(wanted, how, tolerated());
            if (carved.home != nullptr) {
                donor.space.remove(*carved.home);
                keep(mine, *carved.home);
            }
        }
        return place(mine, carved);
    }

    /// Takes an empty slab that suits `wanted` out of whichever shard has one.
    slab* take_spare_for(const request& wanted) {
        slab* taken = nullptr;
        shards_.for_each([&](shard& next) {
            if (taken == nullptr) {
                taken = next.space.find_spare(wanted, tolerated());
                if (taken != nullptr) {
                    next.space.remove(*taken);
                }
            }
        });
        return taken;
    }

    /// Moves empty slabs that pass `eligible` from the pool to `taken`, until they add up to
    /// `bytes`.
    template <class Eligible>
    void take_spares(std::vector<slab*>& taken, std::size_t bytes, Eligible eligible) {
        std::size_t total = 0;
        shards_.for_each([&](shard& next) {
            next.space.for_each_spare([&](slab& spare) {
                if (total < bytes && eligible(spare)) {
                    taken.push_back(&spare);
                    next.space.remove(spare);
                    total += spare.size();
                }
                return total < bytes;
            });
        });
    }

    /// Undoes `take_spares`.
    static void put_back(slab& spare) noexcept {
        shard& keeper = lock_keeper(spare);
        const std::lock_guard lock(keeper.lock, std::adopt_lock);
        keeper.space.add(spare);
    }

    /// Gives an empty slab to a shard and, if `wanted` is set, allocates from it.
    placement add(unsigned slot, slab& spare, const request* wanted) {
        shard& mine = shards_[slot];
        const std::lock_guard lock(mine.lock);
        keep(mine, spare);
        return wanted != nullptr ? place(mine, mine.space.carve_from(spare, *wanted)) : placement{};
    }

    /// Keeps a slab that is one range of the caller's, until `remove_full`.
    void add_full(unsigned slot, slab& full) {
        add(slot, full, nullptr);
        has_open_blocks_.store(true, std::memory_order_release);
    }

    /// `full` is not withdrawn.
    static void remove_full(slab& full) {
        shard& keeper = lock_keeper(full);
        const std::lock_guard lock(keeper.lock, std::adopt_lock);
        keeper.space.remove(full);
    }

    /// Calls `read(const arena&)` on a shard's arena, under its lock.
    template <class Read>
    auto inspect(unsigned slot, Read read) {
        shard& next = shards_[slot];
        const std::lock_guard lock(next.lock);
        return read(next.space);
    }

    /// Calls `read(free_space&)` on a slab's holes, under its keeper's lock.
    template <class Read>
    auto inspect(slab& owned, Read read) {
        const std::lock_guard lock(lock_keeper(owned).lock, std::adopt_lock);
        return read(owned.space);
    }

    /// How many such blocks the slab's longest hole would hold.
    std::size_t room_in(slab& owned, const request& wanted) {
        return inspect(owned, [&](free_space& space) {
            space.measure();
            const bool suits = owned.smallest_block <= wanted.size &&
                               (owned.tier == tier::large) == wanted.is_large();
            return suits ? space.longest() / wanted.size : 0;
        });
    }

    /// Stops allocating from these slabs and reusing their freed blocks.
    void withdraw(const std::vector<slab*>& open) {
        flush_caches(); // So that cached blocks do not count as pending.
        for (slab* next : open) {
            shard& keeper = lock_keeper(*next);
            const std::lock_guard lock(keeper.lock, std::adopt_lock);
            keeper.space.withdraw(*next);
        }
        disturb_caches();
    }

    /// The slabs that hold blocks and are not withdrawn.
    std::vector<slab*> slabs_in_use() {
        std::vector<slab*> used;
        shards_.for_each([&](shard& next) {
            next.space.for_each_in_use([&](slab& open) { used.push_back(&open); });
        });
        return used;
    }

    /// Withdraws every slab that holds a live block, and calls `visit(slab&)` on each.
    template <class Visit>
    void withdraw_all_in_use(Visit visit) {
        has_open_blocks_.store(false, std::memory_order_relaxed);
        flush_caches();
        on_exit some_left([&] { has_open_blocks_.store(true, std::memory_order_release); });
        const on_exit afterwards([&] { disturb_caches(); });
        shards_.for_each([&](shard& next) {
            while (slab* open = next.space.first_in_use()) {
                visit(*open);
                next.space.withdraw(*open);
            }
        });
        some_left.cancel();
    }

    /// Stops all allocation, for good. Returns every slab.
    std::vector<slab*> withdraw_everything() {
        std::vector<slab*> all = slabs();
        withdraw(all);
        flush_caches();
        return all;
    }

    void reopen(slab& held) {
        shard& keeper = lock_keeper(held);
        const std::lock_guard lock(keeper.lock, std::adopt_lock);
        keeper.space.reopen(held);
        if (!held.space.all_free()) {
            has_open_blocks_.store(true, std::memory_order_release);
        }
    }

    /// Calls `take(const handed_in&)` for what frees have handed in. If that throws, the item and
    /// the rest stay for the next call.
    template <class Take>
    UMEM_HOT void collect_mail(Take take) {
        const std::uint64_t senders = mail_.exchange(0, std::memory_order_acq_rel);
        std::ptrdiff_t taken = 0;
        on_exit some_left([&] {
            collected_.erase(collected_.begin(), collected_.begin() + taken);
            mail_.fetch_or(senders, std::memory_order_acq_rel);
        });
        shards_.for_each(
            [&](shard& next) {
                if (collected_.empty()) [[likely]] {
                    collected_.swap(next.inbox);
                } else {
                    collected_.insert(collected_.end(), next.inbox.begin(), next.inbox.end());
                    next.inbox.clear();
                }
            },
            senders);
        if (has_stranded_.load(std::memory_order_relaxed)) [[unlikely]] {
            collect_stranded();
        }
        for (const handed_in& item : collected_) {
            take(item);
            ++taken;
        }
        collected_.clear();
        some_left.cancel();
    }

    /// Hands a freed block out again as it is.
    void revive(unsigned slot, const block& freed) {
        shard& mine = shards_[slot];
        const spin_guard lock(mine.lock);
        block_table::set_state(freed.start(), cell_state::live);
        mine.meter.allocated(freed.bytes.size());
    }

    void flush_caches() {
        for (const auto& next : shards_.all()) {
            if (next->cache.may_hold_blocks()) {
                flush_cache(*next);
            }
        }
    }

    std::vector<slab*> slabs() {
        std::vector<slab*> all;
        shards_.for_each([&](shard& next) {
            next.space.for_each_slab([&](slab& owned) { all.push_back(&owned); });
        });
        return all;
    }

    struct usage {
        std::size_t live_bytes = 0;
        std::size_t peak_bytes = 0;
        std::size_t pending_bytes = 0; ///< In withdrawn slabs.
        std::size_t spare_bytes = 0;   ///< Of empty slabs.
        std::uint64_t large_frees = 0;
    };

    usage measure() {
        usage now;
        shards_.for_each([&](shard& next) {
            next.meter.report();
            now.pending_bytes += next.space.pending_bytes();
            now.spare_bytes += next.space.spare_bytes();
            now.large_frees += next.space.large_frees();
        });
        now.live_bytes = shards_.totals.live_bytes();
        now.peak_bytes = shards_.totals.peak_bytes();
        return now;
    }

private:
    static void keep(shard& keeper, slab& loose) {
        loose.keeper.store(&keeper, std::memory_order_release);
        keeper.space.add(loose);
    }

    void disturb_caches() {
        for (const auto& next : shards_.all()) {
            next->cache.disturb();
        }
    }

    /// Finds what frees had no memory to hand in.
    [[gnu::cold, gnu::noinline]] void collect_stranded() {
        has_stranded_.exchange(false, std::memory_order_acquire);
        on_exit some_left([&] { has_stranded_.store(true, std::memory_order_release); });
        shards_.for_each([&](shard& next) {
            next.space.for_each_slab([&](slab& owned) {
                if (owned.withdrawn.load(std::memory_order_relaxed) && owned.space.all_free()) {
                    collected_.push_back({{&owned, {}}});
                }
                owned.layout.read().table().for_each_stranded([&](range bytes) {
                    collected_.push_back({{&owned, bytes}});
                    block_table::set_stranded(collected_.back().freed.start(), false);
                });
            });
        });
        some_left.cancel();
    }

    std::size_t next_donor_ = 0;
    std::vector<handed_in> collected_;
};

} // namespace umem::detail
