#pragma once

#include <umem/detail/pool/shard.hpp>

#include <atomic>
#include <mutex>
#include <vector>

namespace umem::detail {

/// Where an allocation went. With no `address`, the pool had no room.
struct placement {
    std::byte* address = nullptr;
    slab* unmapped_in = nullptr; ///< Set if part of the block must still be mapped.
};

/// Hands out blocks from slabs, for every backend and policy. It makes no driver call.
///
/// `allocate`, `deallocate` and `close` may be called from any thread, and lock only shards. The
/// rest need the device's lock.
///
/// No cache holds a block of a withdrawn slab: a free looks at `withdrawn` under its shard's lock,
/// and `withdraw` empties every cache after setting it.
class pool {
public:
    pool(directory& slabs, memory_kind of_kind, bool maps)
        : kind(of_kind), changes_hands(maps), directory_(&slabs), shards_(slabs) {}

    [[nodiscard]] bool belongs_to(const directory& slabs) const { return directory_ == &slabs; }

    placement allocate(unsigned slot, const request& wanted) {
        shard& mine = shards_[slot];
        const std::lock_guard lock(mine.lock);
        if (const block_cache::entry* cached = mine.cache.pop(wanted)) [[likely]] {
            block_table::set_state(*cached->start, cell_state::live);
            mine.meter.allocated(wanted.size);
            return {cached->address};
        }
        return carve(mine, wanted, effort::quick);
    }

    /// False, with nothing changed, unless a live block of this pool starts at `pointer`.
    bool deallocate(unsigned slot, void* pointer, void* on_queue = nullptr) {
        const sighting seen = directory_->slab_at(pointer);
        if (seen.layout.owner != this) [[unlikely]] {
            return false;
        }
        const block_table table = seen.layout.table();
        const std::size_t offset = seen.layout.offset_of(pointer);
        cell& start = table.cell_at(offset);
        std::uint32_t word = start.load(std::memory_order_acquire);
        // The exchange lets only one of two racing frees through.
        if (!table.starts_live_block(word, offset) ||
            !start.compare_exchange_strong(word, block_table::with_state(word, cell_state::idle),
                                           std::memory_order_acq_rel)) [[unlikely]] {
            return false;
        }
        if (!seen.still_true()) [[unlikely]] {
            start.store(word, std::memory_order_release); // The table now serves another slab.
            return false;
        }
        const std::size_t size = table.size_of(word, offset);
        shard& mine = shards_[slot];
        std::unique_lock lock(mine.lock);
        mine.meter.freed(size);
        const bool deferred = on_queue != nullptr || defers_frees.load(std::memory_order_relaxed);
        if (deferred || seen.record->withdrawn.load(std::memory_order_relaxed) ||
            !mine.cache.push(block_table::class_of(word),
                             {static_cast<std::byte*>(pointer), &start})) [[unlikely]] {
            lock.release();
            free_uncached(slot, {{seen.record, {offset, offset + size}}, on_queue}, deferred);
        }
        return true;
    }

    /// Hides every block from lookups.
    void close() {
        for (slab* owned : slabs()) {
            owned->layout.disown();
        }
    }

    /// Looks in every shard.
    placement allocate_anywhere(const request& wanted, effort how) {
        placement placed;
        shards_.for_each([&](shard& next) {
            if (placed.address == nullptr) {
                placed = carve(next, wanted, how);
            }
        });
        return placed;
    }

    /// Takes an empty slab that suits `wanted` out of whichever shard has one.
    slab* take_spare_for(const request& wanted) {
        slab* taken = nullptr;
        shards_.for_each([&](shard& next) {
            if (taken == nullptr) {
                taken = next.space.find_spare(wanted, shards_.totals.peak_bytes());
                if (taken != nullptr) {
                    next.space.remove(*taken);
                }
            }
        });
        return taken;
    }

    /// Takes empty slabs that pass `eligible` out of the pool, until they add up to `bytes`.
    template <class Eligible>
    std::vector<slab*> take_spares(std::size_t bytes, Eligible eligible) {
        std::vector<slab*> taken;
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
        return taken;
    }

    /// Gives an empty slab to a shard and, if `wanted` is set, allocates from it.
    placement add(unsigned slot, slab& spare, const request* wanted) {
        shard& mine = shards_[slot];
        const std::lock_guard lock(mine.lock);
        spare.shard = static_cast<std::uint8_t>(slot);
        mine.space.add(spare);
        return wanted != nullptr ? place(mine, mine.space.carve_from(spare, *wanted)) : placement{};
    }

    /// Calls `read(const arena&)` on a shard's arena, under its lock.
    template <class Read>
    auto inspect(unsigned slot, Read read) {
        shard& next = shards_[slot];
        const std::lock_guard lock(next.lock);
        return read(next.space);
    }

    /// Calls `read(free_space&)` on a slab's holes, under its shard's lock.
    template <class Read>
    auto inspect(slab& owned, Read read) {
        return inspect(owned.shard, [&](const arena&) { return read(owned.space); });
    }

    /// Stops allocating from these slabs and reusing their freed blocks.
    void withdraw(const std::vector<slab*>& open) {
        flush_caches(); // First too, so that cached blocks do not count as pending.
        for (slab* next : open) {
            shard& home = shards_[next->shard];
            const std::lock_guard lock(home.lock);
            home.space.withdraw(*next);
        }
        flush_caches();
    }

    /// True if a slab that is not withdrawn may hold a live block.
    [[nodiscard]] bool may_have_open_blocks() const {
        return has_open_blocks_.load(std::memory_order_acquire);
    }

    /// The slabs that hold blocks and are not withdrawn.
    std::vector<slab*> slabs_in_use() {
        std::vector<slab*> used;
        shards_.for_each([&](shard& next) {
            next.space.for_each_in_use([&](slab& open) { used.push_back(&open); });
        });
        return used;
    }

    /// Withdraws every slab that holds a live block.
    std::vector<slab*> withdraw_all_in_use() {
        has_open_blocks_.store(false, std::memory_order_relaxed);
        flush_caches();
        std::vector<slab*> used = slabs_in_use();
        withdraw(used);
        return used;
    }

    /// Stops all allocation, for good. Returns every slab.
    std::vector<slab*> withdraw_everything() {
        std::vector<slab*> all = slabs();
        withdraw(all);
        return all;
    }

    void reopen(slab& held) {
        shard& home = shards_[held.shard];
        const std::lock_guard lock(home.lock);
        home.space.reopen(held);
        if (!held.space.all_free()) {
            has_open_blocks_.store(true, std::memory_order_release);
        }
    }

    [[nodiscard]] bool has_mail() const { return mail_.load(std::memory_order_relaxed) != 0; }

    /// Appends what frees have handed in.
    void collect_mail(std::vector<handed_in>& out) {
        shards_.for_each(mail_.exchange(0, std::memory_order_acq_rel), [&](shard& next) {
            out.insert(out.end(), next.inbox.begin(), next.inbox.end());
            next.inbox.clear();
        });
    }

    /// Takes back a freed block that no work can use.
    void release(const block& freed) {
        const unsigned slot = freed.home->shard;
        const std::lock_guard lock(shards_[slot].lock);
        release_locked(slot, freed);
    }

    /// Hands a freed block out again as it is.
    void revive(unsigned slot, const block& freed) {
        shard& mine = shards_[slot];
        const std::lock_guard lock(mine.lock);
        block_table::set_state(freed.start(), cell_state::live);
        mine.meter.allocated(freed.bytes.size());
    }

    void flush_caches() {
        std::vector<block> cached;
        shards_.for_each([&](shard& next) {
            next.cache.drain([&](std::byte* address, std::size_t size) {
                const sighting seen = directory_->slab_at(address);
                const std::size_t offset = seen.layout.offset_of(address);
                cached.push_back({seen.record, {offset, offset + size}});
            });
        });
        for (const block& freed : cached) {
            release(freed);
        }
    }

    std::vector<slab*> slabs() {
        std::vector<slab*> all;
        shards_.for_each([&](shard& next) { next.space.list_slabs(all); });
        return all;
    }

    struct usage {
        std::size_t live_bytes;
        std::size_t peak_bytes;
        std::size_t pending_bytes; ///< In withdrawn slabs.
    };

    usage measure() {
        std::size_t pending = 0;
        shards_.for_each([&](shard& next) {
            next.meter.report();
            pending += next.space.pending_bytes();
        });
        return {shards_.totals.live_bytes(), shards_.totals.peak_bytes(), pending};
    }

    const memory_kind kind;

    /// Slabs are mapped for the host, and withdrawn while the device has them.
    const bool changes_hands;

    /// Set while work may be using a pool that does not change hands.
    std::atomic<bool> defers_frees{false};

private:
    [[gnu::noinline]] placement carve(shard& from, const request& wanted, effort how) {
        return place(from, from.space.carve(wanted, how, shards_.totals.peak_bytes()));
    }

    placement place(shard& from, const block& carved) {
        if (carved.home == nullptr) {
            return {};
        }
        from.meter.allocated(carved.bytes.size());
        if (!has_open_blocks_.load(std::memory_order_relaxed)) {
            has_open_blocks_.store(true, std::memory_order_release);
        }
        const bool ready = !changes_hands || carved.home->mapped.covers(carved.bytes);
        return {carved.address(), ready ? nullptr : carved.home};
    }

    /// Entered with the lock of shard `slot`, which it releases.
    [[gnu::noinline]] void free_uncached(unsigned slot, const handed_in& item, bool deferred) {
        std::unique_lock lock(shards_[slot].lock, std::adopt_lock);
        if (deferred) {
            hand_in(slot, item);
        } else if (item.freed.home->shard == slot) {
            release_locked(slot, item.freed);
        } else {
            lock.unlock();
            release(item.freed);
        }
    }

    void release_locked(unsigned slot, const block& freed) {
        shards_[slot].space.release(freed);
        if (freed.home->withdrawn.load(std::memory_order_relaxed) && freed.home->space.all_free()) {
            hand_in(slot, {{freed.home, {}}});
        }
    }

    void hand_in(unsigned slot, const handed_in& item) {
        std::vector<handed_in>& inbox = shards_[slot].inbox;
        inbox.push_back(item);
        if (inbox.size() == 1) {
            mail_.fetch_or(std::uint64_t{1} << slot, std::memory_order_acq_rel);
        }
    }

    directory* directory_;
    shard_set shards_;
    std::atomic<bool> has_open_blocks_{false};
    std::atomic<std::uint64_t> mail_{0};
};

} // namespace umem::detail
