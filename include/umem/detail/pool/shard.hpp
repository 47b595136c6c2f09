#pragma once

#include <umem/detail/pool/arena.hpp>
#include <umem/detail/pool/block_cache.hpp>
#include <umem/detail/pool/usage.hpp>
#include <umem/detail/spin_lock.hpp>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace umem::detail {

/// Freed memory that work may still use. A free cannot take the device's lock, so it leaves this
/// for the next call that does.
struct handed_in {
    block freed;           ///< With no bytes: its withdrawn slab has lost its last block.
    void* queue = nullptr; ///< For a queue-ordered free, the queue's state.
};

/// One thread slot's part of a pool.
struct alignas(cache_line) shard {
    shard(directory& slabs, usage_totals& totals, unsigned slot, std::size_t number)
        : meter(totals), cache(thread_slots::is_exclusive(slot)), space(slabs),
          bit(bit_of(number)) {}

    /// Shards may share a bit.
    static std::uint64_t bit_of(std::size_t number) { return std::uint64_t{1} << (number % 64); }

    spin_lock lock;
    usage_meter meter;
    block_cache cache;
    arena space;
    std::vector<handed_in> inbox;
    const std::uint64_t bit;
    std::atomic<shard*> next{this};   ///< A pool's shards form a ring.
    std::atomic<shard*> lender{this}; ///< Where it last found room when it had none.
    unsigned loans = 0;
};

/// A pool's shards, each made when its thread first allocates. All but `find` needs the device's
/// lock, and so does holding two shards' locks. A shard is complete, and points back into the
/// ring, before a release store lets others reach it. None is ever removed.
class shard_set {
public:
    explicit shard_set(directory& slabs) : directory_(&slabs) {}

    /// Null if the slot has none yet.
    [[nodiscard]] shard* find(unsigned slot) const {
        return by_slot_[slot].load(std::memory_order_acquire);
    }

    shard& operator[](unsigned slot) {
        shard* found = find(slot);
        return found != nullptr ? *found : add(slot);
    }

    [[nodiscard]] const std::vector<std::unique_ptr<shard>>& all() const { return all_; }

    /// Calls `visit(shard&)` under the lock of each shard whose bit is in `bits`.
    template <class Visit>
    void for_each(Visit visit, std::uint64_t bits = UINT64_MAX) {
        for (std::size_t number = 0; number < all_.size(); ++number) {
            if ((bits & shard::bit_of(number)) != 0) {
                const spin_guard lock(all_[number]->lock);
                visit(*all_[number]);
            }
        }
    }

    usage_totals totals;

private:
    [[gnu::noinline]] shard& add(unsigned slot) {
        all_.push_back(std::make_unique<shard>(*directory_, totals, slot, all_.size()));
        if (all_.size() > 1) {
            all_.back()->next.store(all_.front().get(), std::memory_order_relaxed);
            all_[all_.size() - 2]->next.store(all_.back().get(), std::memory_order_release);
            for_each([](shard& next) { next.meter.share(); });
        }
        by_slot_[slot].store(all_.back().get(), std::memory_order_release);
        return *all_.back();
    }

    std::array<std::atomic<shard*>, thread_slots::count> by_slot_{};
    std::vector<std::unique_ptr<shard>> all_;
    directory* directory_;
};

/// Locks the shard that keeps `record`, which may change until then. It changes only under the old
/// keeper's lock, so one that is read again under its own lock is current.
inline shard& lock_keeper(const slab& record) {
    for (;;) {
        shard* keeper = record.keeper.load(std::memory_order_acquire);
        keeper->lock.lock();
        if (record.keeper.load(std::memory_order_relaxed) == keeper) [[likely]] {
            return *keeper;
        }
        keeper->lock.unlock();
    }
}

} // namespace umem::detail
