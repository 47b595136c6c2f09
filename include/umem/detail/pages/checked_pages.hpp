#pragma once

#include <umem/call_site.hpp>
#include <umem/detail/errors.hpp>
#include <umem/detail/host_memory.hpp>
#include <umem/detail/pages/fault_server.hpp>
#include <umem/detail/pages/protection.hpp>
#include <umem/detail/state/range_table.hpp>

#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace umem::detail {

/// For a checked heap: where each block came from, and which pages the host may not touch.
/// Thread-safe, and it makes no driver call.
class checked_pages {
public:
    void allocated(void* base, std::size_t asked, std::size_t size, call_site where) {
        const std::lock_guard lock(mutex_);
        blocks_[address_of(base)] = {size, asked, where};
    }

    /// False unless a live block starts at `base`. Work that is running may go on using it.
    bool freed(void* base, call_site where, bool after_unseen_work) {
        const std::lock_guard lock(mutex_);
        const auto found = blocks_.find(address_of(base));
        if (found == blocks_.end() || found->second.freed) {
            return false;
        }
        found->second.freed = where;
        closed_sides_ -= found->second.taken ? 1U : 0U;
        if (after_unseen_work) {
            return true; // `close_after_work` follows, once that work is counted.
        }
        if (running_) {
            fits_in_memory([&] { to_close_.push_back(found->first); }); // Or it stays open.
        } else {
            set_closed(*found, true);
        }
        return true;
    }

    /// Undoes `freed` after unseen work.
    void keep(void* base) {
        const std::lock_guard lock(mutex_);
        blocks_.at(address_of(base)).freed.reset();
    }

    void close_after_work(void* freed_block) {
        const std::lock_guard lock(mutex_);
        to_close_.push_back(address_of(freed_block));
    }

    /// A freed block may now be handed out again.
    void forget(void* base) {
        const std::lock_guard lock(mutex_);
        if (const auto found = blocks_.find(address_of(base)); found != blocks_.end()) {
            set_closed(*found, false);
            blocks_.erase(found);
        }
    }

    /// For the host's side of a buffer, which the device has from a submit until a view.
    void set_block_taken(void* base, std::optional<call_site> by) {
        const std::lock_guard lock(mutex_);
        auto& found = *blocks_.find(address_of(base));
        constexpr std::size_t most_closed = 4096; // Each may cost the process two mappings.
        if (by.has_value() != found.second.taken.has_value() &&
            (!by || closed_sides_ < most_closed)) {
            closed_sides_ = by ? closed_sides_ + 1 : closed_sides_ - 1;
            found.second.taken = by;
            set_closed(found, by.has_value());
        }
    }

    /// `seal` closes it.
    void slab_taken(const slab& record, call_site by) {
        const std::lock_guard lock(mutex_);
        std::optional<call_site>& first = hold(record).by;
        first = first.value_or(by);
    }

    /// Opens all of it until `seal`, since an unmap may read even its freed blocks.
    void slab_unmapping(const slab& record) {
        const std::lock_guard lock(mutex_);
        hold(record).state = pages::open;
        running_ = true;
        set_access(address_of(record.base()), record.size(), true);
    }

    void slab_given_back(const slab& record) {
        const std::lock_guard lock(mutex_);
        if (const auto found = held_.find(address_of(record.base())); found != held_.end()) {
            close_by_block(*found);
            held_.erase(found);
        }
    }

    /// The slab is going back to the driver.
    void forget_slab(const slab& record) {
        const std::lock_guard lock(mutex_);
        const std::uintptr_t begin = address_of(record.base());
        held_.erase(begin);
        blocks_.erase(blocks_.lower_bound(begin), blocks_.lower_bound(begin + record.size()));
        set_access(begin, record.size(), true);
    }

    /// Until `seal`.
    void keep_freed_open() {
        const std::lock_guard lock(mutex_);
        running_ = true;
    }

    /// Opens what work may touch, until `seal`.
    void start_running() {
        const std::lock_guard lock(mutex_);
        running_ = true;
        for (auto& next : held_) {
            if (next.second.state == pages::sealed) {
                close_by_block(next);
            }
        }
    }

    /// Closes the held slabs and the freed blocks, which the driver no longer touches.
    void seal() {
        const std::lock_guard lock(mutex_);
        running_ = false;
        for (auto& [begin, held] : held_) {
            if (std::exchange(held.state, pages::sealed) != pages::sealed) {
                set_access(begin, held.size, false);
            }
        }
        for (const std::uintptr_t begin : std::exchange(to_close_, {})) {
            if (const auto found = blocks_.find(begin);
                found != blocks_.end() && found->second.freed) {
                set_closed(*found, true);
            }
        }
    }

    fault_verdict report(const void* touched) {
        const std::lock_guard lock(mutex_);
        const std::uintptr_t at = address_of(touched);
        const auto found = holding(blocks_, at);
        const auto held = holding(held_, at);
        std::string text = join("the host touched ", touched);
        std::optional<call_site> taken = held != held_.end() ? held->second.by : std::nullopt;
        if (found == blocks_.end()) {
            return taken ? report_fatal(join(text, ", which is in no block"))
                         : fault_verdict::foreign;
        }
        const block_record& block = found->second;
        taken = block.taken ? block.taken : taken;
        if (!block.freed && !taken) {
            return fault_verdict::foreign;
        }
        text += join(", at byte ", at - found->first, " of the block of ", block.asked,
                     " bytes at ", reinterpret_cast<const void*>(found->first),
                     block.freed ? ", which was freed" : ", while the device held it",
                     line("allocated at ", block.allocated), line("freed at ", block.freed),
                     line("taken by the submit at ", taken));
        return report_fatal(text);
    }

private:
    struct block_record {
        std::size_t size = 0;
        std::size_t asked = 0;
        call_site allocated;
        std::optional<call_site> freed{};
        std::optional<call_site> taken{};
        bool closed = false; ///< Even while its slab is not sealed.
    };

    enum class pages : std::uint8_t { by_block, open, sealed };

    struct held_slab {
        std::size_t size;
        std::optional<call_site> by{};
        pages state = pages::by_block;
    };

    held_slab& hold(const slab& record) {
        return held_.try_emplace(address_of(record.base()), held_slab{record.size()}).first->second;
    }

    template <class Map>
    static Map::iterator holding(Map& ranges, std::uintptr_t at) {
        return last_overlapping(ranges, at, at + 1, [](const auto& next) { return next.size; });
    }

    static std::string line(const char* words, const std::optional<call_site>& where) {
        return where && where->line() != 0 ? join("\n  ", words, where->file_name(), ":",
                                                  where->line(), ", in ", where->function_name())
                                           : "";
    }

    /// If the system refuses to close a page, a mistake there goes unseen.
    static void set_access(std::uintptr_t begin, std::size_t bytes, bool allowed) {
        set_page_access(reinterpret_cast<void*>(begin), bytes, allowed);
    }

    void set_closed(std::pair<const std::uintptr_t, block_record>& block, bool closed) {
        const auto held = holding(held_, block.first);
        if (std::exchange(block.second.closed, closed) != closed &&
            (held == held_.end() || held->second.state == pages::by_block)) {
            set_access(block.first, block.second.size, !closed);
        }
    }

    void close_by_block(std::pair<const std::uintptr_t, held_slab>& held) {
        const pages before = std::exchange(held.second.state, pages::by_block);
        if (before == pages::by_block) {
            return;
        }
        std::uintptr_t begin = held.first;
        const std::uintptr_t end = begin + held.second.size;
        for (auto next = blocks_.lower_bound(begin); next != blocks_.end() && next->first < end;
             ++next) {
            if (next->second.closed) {
                set_access(begin, next->first - begin, true);
                if (before == pages::open) {
                    set_access(next->first, next->second.size, false);
                }
                begin = next->first + next->second.size;
            }
        }
        set_access(begin, end - std::min(begin, end), true);
    }

    std::mutex mutex_;
    std::map<std::uintptr_t, block_record> blocks_;
    std::map<std::uintptr_t, held_slab> held_;
    std::vector<std::uintptr_t> to_close_;
    std::size_t closed_sides_ = 0;
    bool running_ = false;
};

} // namespace umem::detail
