#pragma once

#include <umem/detail/host_memory.hpp>
#include <umem/detail/list_room.hpp>
#include <umem/detail/notice_board.hpp>
#include <umem/detail/pool/shard.hpp>

#include <atomic>
#include <mutex>
#include <vector>

namespace umem::detail {

/// Where an allocation went. With no `address`, the pool had no room.
struct placement {
    [[nodiscard]] bool is_ready() const { return address != nullptr && unmapped_in == nullptr; }

    std::byte* address = nullptr;
    slab* unmapped_in = nullptr; ///< Set if part of the block must still be mapped.
};

/// What a free must wait for, besides the submits that could use its block.
struct free_order {
    void* queue = nullptr;   ///< Everything now on this queue.
    bool never_used = false; ///< Nothing, not even those: no work knows the block.
};

/// The part of a pool that any thread may call without the device's lock: handing out blocks and
/// taking them back. It locks one shard at a time and makes no driver call.
///
/// No cache hands out a block of a withdrawn slab: a free looks at `withdrawn` before it caches a
/// block, and every cache is disturbed after that is set. A free that finds `withdrawn` or
/// `defers_frees` cleared acquires it, so the block's next use comes after the wait that cleared
/// it.
class block_pool {
public:
    block_pool(directory& slabs, memory_kind of_kind, bool takes_turns, bool maps,
               bool alone = false)
        : kind(of_kind), changes_hands(takes_turns), needs_maps(maps), solitary(alone),
          directory_(&slabs), shards_(slabs) {}

    [[nodiscard]] bool belongs_to(const directory& slabs) const { return directory_ == &slabs; }

    UMEM_HOT placement allocate(unsigned slot, const request& wanted) {
        shard* mine = shards_.find(slot);
        if (mine == nullptr) [[unlikely]] {
            return {};
        }
        const block_cache::view cached = mine->cache.look(wanted.size_class);
        if (!cached.is_empty()) [[likely]] {
            const auto [address, start] = mine->cache.newest(cached);
            const spin_guard lock(mine->lock);
            if ((reinterpret_cast<std::uintptr_t>(address) & (wanted.alignment - 1)) == 0 &&
                !mine->cache.is_disturbed()) [[likely]] {
                mine->cache.pop(cached);
                block_table::set_state(*start, cell_state::live);
                mine->meter.allocated(wanted.size);
                return {address};
            }
        }
        return allocate_uncached(*mine, wanted.size, wanted.alignment, wanted.size_class);
    }

    /// False, with nothing changed, unless a live block of this pool starts at `pointer`. A free on
    /// a queue also fails if the host is out of memory.
    UMEM_HOT bool deallocate(unsigned slot, void* pointer, free_order order = {}) {
        const sighting seen = directory_->slab_at(pointer);
        if (seen.layout.owner != this) [[unlikely]] {
            return false;
        }
        const block_table table = seen.layout.table();
        const std::size_t offset = seen.layout.offset_of(pointer);
        cell& start = table.cell_at(offset);
        std::uint32_t word = start.load(std::memory_order_acquire);
        // Unless the layout is still true, the word may be that of another slab's block.
        if (!table.starts_live_block(word, offset) || !seen.still_true()) [[unlikely]] {
            return false;
        }
        shard* mine = shards_.find(slot);
        const block_cache::view cached =
            mine != nullptr ? mine->cache.look(block_table::class_of(word)) : block_cache::view{};
        // The exchange lets only one of two racing frees through.
        if (!start.compare_exchange_strong(word, block_table::with_state(word, cell_state::idle),
                                           std::memory_order_acq_rel)) [[unlikely]] {
            return false;
        }
        if (!seen.still_true()) [[unlikely]] {
            start.store(word, std::memory_order_release); // The table now serves another slab.
            return false;
        }
        const std::size_t size = table.size_of(word, offset);
        if (order.queue != nullptr ||
            (!order.never_used && defers_frees.load(std::memory_order_acquire))) [[unlikely]] {
            return free_deferred(mine, *seen.record, {offset, offset + size}, order.queue);
        }
        if (!cached.is_full() && !seen.record->withdrawn.load(std::memory_order_acquire))
            [[likely]] {
            mine->cache.push(cached, {static_cast<std::byte*>(pointer), &start});
            mine->meter.cached(size);
        } else {
            free_uncached(*seen.record, {offset, offset + size});
        }
        return true;
    }

    /// Takes back a freed block that no work can use.
    void release(const block& freed) noexcept {
        shard& keeper = lock_keeper(*freed.home);
        const std::lock_guard lock(keeper.lock, std::adopt_lock);
        release_to(keeper, freed);
    }

    /// Takes back a block that no caller has seen. It may not be mapped, so no cache gets it.
    void undo_allocation(void* pointer) noexcept {
        if (const std::optional<found_block> made = directory_->find(pointer)) {
            block_table::set_state(made->where.start(), cell_state::idle);
            free_uncached(*made->where.home, made->where.bytes);
        }
    }

    /// True if a slab that is not withdrawn may hold a live block.
    [[nodiscard]] bool may_have_open_blocks() const {
        return has_open_blocks_.load(std::memory_order_acquire);
    }

    [[nodiscard]] bool has_mail() const { return mail_.load(std::memory_order_relaxed) != 0; }

    /// Takes the pool off its board, unless it has mail. Needs the device's lock.
    void review_mail_notice() {
        mail_board->remove(mail_notice);
        // A write, so that a free either comes before it or finds that it must post.
        if (mail_.fetch_or(0, std::memory_order_acq_rel) != 0) {
            mail_board->post(mail_notice);
        }
    }

    /// Names the pool whenever it has mail. Set before the first free.
    notice_board<block_pool>* mail_board = nullptr;
    notice<block_pool> mail_notice{this};

    const memory_kind kind;

    /// Slabs are withdrawn while the device has them.
    const bool changes_hands;

    /// And the host has only what is mapped.
    const bool needs_maps;

    /// No two blocks share a slab.
    const bool solitary;

    /// Set while work may be using a pool that does not change hands.
    std::atomic<bool> defers_frees{false};

    /// Set once a submit has moved one block's slab and not the rest. From then on, what shares a
    /// slab costs time.
    std::atomic<bool> moves_by_name{false};

    /// Set while the heap should not grow, so that searches try harder.
    std::atomic<bool> at_budget{false};

protected:
    [[nodiscard]] tolerance tolerated() const {
        return {shards_.totals.peak_bytes(), moves_by_name.load(std::memory_order_relaxed),
                solitary};
    }

    placement place(shard& from, const block& carved) {
        if (carved.home == nullptr) {
            return {};
        }
        from.meter.allocated(carved.bytes.size());
        if (!has_open_blocks_.load(std::memory_order_relaxed)) {
            has_open_blocks_.store(true, std::memory_order_release);
        }
        const bool ready = !needs_maps || carved.home->mapped.covers(carved.bytes);
        return {carved.address(), ready ? nullptr : carved.home};
    }

    /// Returns a shard's cached blocks to their slabs. The caller does not hold its lock.
    [[gnu::noinline]] void flush_cache(shard& owner) noexcept {
        std::vector<block> foreign;
        {
            const std::lock_guard lock(owner.lock);
            owner.cache.drain([&](std::byte* address, std::size_t size) {
                const sighting seen = directory_->slab_at(address);
                const std::size_t offset = seen.layout.offset_of(address);
                const block cached{seen.record, {offset, offset + size}};
                if (seen.record->keeper.load(std::memory_order_relaxed) == &owner) {
                    release_to(owner, cached);
                } else if (!fits_in_memory([&] { foreign.push_back(cached); })) {
                    strand(cached);
                }
            });
        }
        for (const block& cached : foreign) {
            release(cached);
        }
    }

    directory* directory_;
    shard_set shards_;
    std::atomic<bool> has_open_blocks_{false};
    std::atomic<std::uint64_t> mail_{0}; ///< The bits of the shards that have some.
    std::atomic<bool> has_stranded_{false};

private:
    /// The request comes in parts, so that the fast path can keep it in registers. If the host is
    /// out of memory, it leaves the error to the slow path.
    [[gnu::noinline, gnu::flatten]] placement
    allocate_uncached(shard& mine, std::size_t size, std::size_t alignment, unsigned size_class) {
        placement placed;
        fits_in_memory([&] { placed = carve_or_borrow(mine, {size, alignment, size_class}); });
        return placed;
    }

    placement carve_or_borrow(shard& mine, const request& wanted) {
        std::unique_lock lock(mine.lock);
        while (mine.cache.is_disturbed() && !mine.cache.reopen()) [[unlikely]] {
            lock.unlock();
            flush_cache(mine);
            lock.lock();
        }

        const effort how =
            at_budget.load(std::memory_order_relaxed) ? effort::thorough : effort::quick;
        const placement placed = place(mine, mine.space.carve(wanted, how, tolerated()));
        // A shortage that lasts goes to the device's lock, under which a whole slab can move.
        constexpr unsigned loans_before_moving = 64;
        if (placed.address != nullptr || how == effort::quick ||
            ++mine.loans % loans_before_moving == 0) [[likely]] {
            return placed;
        }
        lock.unlock();
        return borrow(mine, wanted);
    }

    [[gnu::noinline]] placement borrow(shard& mine, const request& wanted) {
        shard* const first = mine.lender.load(std::memory_order_acquire);
        shard* asked = first;
        do {
            const std::lock_guard lock(asked->lock);
            const block carved = asked->space.carve(wanted, effort::thorough, tolerated());
            if (carved.home != nullptr) {
                mine.lender.store(asked, std::memory_order_release);
                return place(*asked, carved);
            }
            asked = asked->next.load(std::memory_order_acquire);
        } while (asked != first);
        return {};
    }

    [[gnu::noinline, gnu::flatten]] void free_uncached(slab& home, range bytes) {
        shard& keeper = lock_keeper(home);
        const std::lock_guard lock(keeper.lock, std::adopt_lock);
        keeper.meter.freed(bytes.size());
        release_to(keeper, {&home, bytes});
    }

    [[gnu::noinline, gnu::flatten]] bool free_deferred(shard* mine, slab& home, range bytes,
                                                       void* on_queue) {
        shard& via = mine != nullptr ? *mine : *home.keeper.load(std::memory_order_acquire);
        const std::lock_guard lock(via.lock);
        if (!hand_in(via, home, bytes, on_queue)) [[unlikely]] {
            const block freed{&home, bytes};
            if (on_queue != nullptr) {
                block_table::set_state(freed.start(), cell_state::live);
                return false;
            }
            strand(freed);
        }
        via.meter.freed(bytes.size());
        return true;
    }

    void release_to(shard& keeper, const block& freed) {
        if (!fits_in_memory([&] { keeper.space.release(freed); })) [[unlikely]] {
            strand(freed);
        } else if (freed.home->withdrawn.load(std::memory_order_relaxed) &&
                   freed.home->space.all_free() && !hand_in(keeper, *freed.home, {}, nullptr)) {
            ask_for_search();
        }
    }

    /// False if the host is out of memory. The item comes in parts, which travel in registers.
    [[gnu::noinline, gnu::flatten]] bool hand_in(shard& via, slab& home, range bytes,
                                                 void* on_queue) {
        const bool noted = fits_in_memory([&] {
            reserve_one_more(via.inbox);
            via.inbox.emplace_back() = {{&home, bytes}, on_queue};
        });
        if (via.inbox.size() == 1) {
            raise_mail(via.bit);
        }
        return noted;
    }

    /// A free must not fail, so with no memory it leaves a mark for `collect_mail` to search for.
    [[gnu::cold, gnu::noinline]] void strand(const block& freed) {
        block_table::set_stranded(freed.start(), true);
        ask_for_search();
    }

    [[gnu::cold, gnu::noinline]] void ask_for_search() {
        has_stranded_.exchange(true, std::memory_order_release);
        raise_mail(1);
    }

    void raise_mail(std::uint64_t senders) {
        mail_.fetch_or(senders, std::memory_order_acq_rel);
        mail_board->post(mail_notice);
    }
};

} // namespace umem::detail
