#pragma once

#include <umem/detail/pool/arena.hpp>
#include <umem/detail/pool/block_cache.hpp>
#include <umem/detail/pool/spin_lock.hpp>
#include <umem/detail/pool/usage.hpp>

#include <array>
#include <atomic>
#include <bit>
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
    shard(directory& slabs, usage_totals& totals) : meter(totals), space(slabs) {}

    spin_lock lock;
    usage_meter meter;
    block_cache cache;
    arena space;
    std::vector<handed_in> inbox;
};

/// A pool's shards, each made when a thread first needs it. No thread holds two shards' locks.
class shard_set {
public:
    explicit shard_set(directory& slabs) : directory_(&slabs) {}

    shard_set(const shard_set&) = delete;
    shard_set& operator=(const shard_set&) = delete;

    ~shard_set() {
        for (std::atomic<shard*>& made : shards_) {
            delete made.load(std::memory_order_relaxed);
        }
    }

    shard& operator[](unsigned slot) {
        shard* found = shards_[slot].load(std::memory_order_acquire);
        return found != nullptr ? *found : make(slot);
    }

    /// Calls `visit(shard&)` under the lock of each shard whose bit is in `slots`.
    template <class Visit>
    void for_each(std::uint64_t slots, Visit visit) {
        for (; slots != 0; slots &= slots - 1) {
            shard& next = (*this)[static_cast<unsigned>(std::countr_zero(slots))];
            const std::lock_guard lock(next.lock);
            visit(next);
        }
    }

    /// A shard that this misses is made later, and so sees what the caller wrote before.
    template <class Visit>
    void for_each(Visit visit) {
        for_each(made_.fetch_or(0, std::memory_order_acq_rel), visit);
    }

    usage_totals totals;

private:
    [[gnu::cold, gnu::noinline]] shard& make(unsigned slot) {
        auto fresh = std::make_unique<shard>(*directory_, totals);
        made_.fetch_or(std::uint64_t{1} << slot, std::memory_order_acq_rel);
        shard* winner = nullptr;
        return shards_[slot].compare_exchange_strong(winner, fresh.get(), std::memory_order_acq_rel)
                   ? *fresh.release()
                   : *winner;
    }

    std::array<std::atomic<shard*>, thread_slots::count> shards_{};
    directory* directory_;
    alignas(cache_line) std::atomic<std::uint64_t> made_{0};
};

} // namespace umem::detail
