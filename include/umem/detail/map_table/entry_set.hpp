#pragma once

#include <umem/detail/errors.hpp>
#include <umem/detail/map_table/hint_cache.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/recycler.hpp>
#include <umem/detail/state/range_table.hpp>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

namespace umem::detail {

/// An entry with its lock, or none.
class locked_entry {
public:
    locked_entry() = default;
    explicit locked_entry(map_entry& entry) : entry_(&entry), lock_(entry.lock) {}

    explicit operator bool() const { return entry_ != nullptr; }
    map_entry& operator*() const { return *entry_; }
    map_entry* operator->() const { return entry_; }

    /// Runs `blocking` without the lock. The caller has kept the entry from being removed.
    template <class Blocking>
    auto unlocked(Blocking blocking) {
        struct relock {
            ~relock() { lock->lock(); }
            std::unique_lock<spin_lock>* lock;
        };
        lock_.unlock();
        const relock afterwards{&lock_};
        return blocking();
    }

private:
    map_entry* entry_ = nullptr;
    std::unique_lock<spin_lock> lock_;
};

/// A table's entries, which do not overlap. Thread-safe. Its own lock comes before an entry's, and
/// neither is held across a copy.
class entry_set {
public:
    enum class if_absent : std::uint8_t { nothing, add };

    [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_acquire); }

    /// Calls `use(map_entry&)` on the entry that contains `range`, if a hint finds it. False if
    /// none does, or `use` returns false.
    template <class Use>
    UMEM_HOT bool try_use(const host_range& range, Use use) {
        map_entry* entry = hints_.guess(range.begin);
        if (entry == nullptr) {
            return false;
        }
        const spin_guard lock(entry->lock);
        return entry->state == map_entry::phase::present && entry->host.contains(range) &&
               use(*entry);
    }

    /// The lowest entry that overlaps `range`, as in LLVM, or no value while that is changing. An
    /// entry that it adds is changing, for the caller to complete.
    std::optional<locked_entry> try_find(const host_range& range, if_absent then) {
        if (then == if_absent::nothing && size() == 0) {
            return locked_entry{};
        }
        const std::lock_guard lock(lock_);
        map_entry* entry = overlapping(range);
        if (entry == nullptr) {
            return then == if_absent::add ? add(range) : locked_entry{};
        }
        if (locked_entry found(*entry); found->state == map_entry::phase::present) {
            hints_.remember(range.begin, *entry);
            return found;
        }
        return std::nullopt;
    }

    /// The present entry that holds `address`. It never waits for a copy.
    std::optional<map_info> describe(std::uintptr_t address) {
        std::optional<map_info> info;
        const auto read = [&](const map_entry& entry) { return (info = entry.info()).has_value(); };
        if (size() != 0 && !try_use({address, address}, read)) {
            const std::lock_guard lock(lock_);
            if (map_entry* entry = overlapping({address, address})) {
                hints_.remember(address, *entry);
                try_use({address, address}, read);
            }
        }
        return info;
    }

    /// Removes an entry that the caller has made changing.
    void remove(locked_entry removed) {
        map_entry& entry = *removed;
        removed = {};
        const std::lock_guard lock(lock_);
        by_address_.erase(entry.host.begin);
        size_.store(by_address_.size(), std::memory_order_release);
        entries_.give(entry);
        const std::lock_guard entry_lock(entry.lock);
        entry.state = map_entry::phase::unused;
        entry.attached.reset();
    }

private:
    /// An entry's range changes only under both locks.
    map_entry* overlapping(const host_range& range) {
        const auto size_of = [](const map_entry* entry) { return entry->host.size(); };
        const auto around = last_overlapping(by_address_, range.begin, range.begin + 1, size_of);
        if (around != by_address_.end()) {
            return around->second;
        }
        const auto next = by_address_.upper_bound(range.begin);
        return next != by_address_.end() && next->first < range.end ? next->second : nullptr;
    }

    locked_entry add(const host_range& range) {
        hints_.grow_for(by_address_.size() + 1);
        locked_entry added(entries_.take());
        on_exit give_back([&] { entries_.give(*added); });
        by_address_.emplace(range.begin, &*added);
        give_back.cancel();
        size_.store(by_address_.size(), std::memory_order_release);
        added->state = map_entry::phase::changing;
        added->host = range;
        added->associated = false;
        added->dynamic_count = 0;
        added->hold_count = 0;
        hints_.remember(range.begin, *added);
        return added;
    }

    hint_cache hints_;
    alignas(cache_line) spin_lock lock_;
    std::map<std::uintptr_t, map_entry*> by_address_;
    recycler<map_entry> entries_;
    alignas(cache_line) std::atomic<std::size_t> size_{0};
};

} // namespace umem::detail
