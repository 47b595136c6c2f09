#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/pages/protection.hpp>
#include <umem/detail/pool/slab.hpp>
#include <umem/detail/run_map.hpp>

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

namespace umem::detail {

/// For `remap::on_touch`: which pages of a heap are closed, and which slabs the host sweeps. A live
/// page that is not mapped is closed from the wait until a map of it has ended. Guarded by the
/// device's lock.
class lazy_pages {
public:
    static constexpr std::size_t page = 4 * kib;

    /// The next `note_unmapped` of it cannot fail.
    void reserve(slab& record) {
        slabs_[&record];
        reserve_for(due_, slabs_.size());
    }

    /// A submit has unmapped part of the slab, so the next wait must map it or close it.
    void note_unmapped(slab& record) {
        reserve(record);
        state& mine = slabs_[&record];
        if (std::exchange(mine.due, true)) {
            return;
        }
        if (!std::exchange(mine.listed, true)) {
            due_.push_back(&record);
        }
        if (std::exchange(mine.probing, false)) {
            mine.eager_period = 0;
        }
        mine.eager = mine.eager_left != 0;
        mine.eager_left -= mine.eager ? 1 : 0;
    }

    /// The host wants all of it. It is mapped eagerly for a while, and longer each time.
    void note_swept(slab& record) {
        constexpr unsigned longest_period = 16;
        state& mine = slabs_[&record];
        mine.probing = false;
        mine.eager_period = std::clamp(2 * mine.eager_period, 1U, longest_period);
        mine.eager_left = mine.eager_period;
    }

    void note_given_back(const slab& record) {
        if (const auto found = slabs_.find(&record); found != slabs_.end()) {
            found->second.due = false;
        }
    }

    /// Includes each that was unmapped and has been neither given back nor closed since.
    [[nodiscard]] const std::vector<slab*>& due() const { return due_; }

    [[nodiscard]] bool is_eager(const slab& record) const {
        const state& mine = slabs_.at(&record);
        return mine.due && mine.eager;
    }

    [[nodiscard]] bool is_due(const slab& record) const {
        const auto found = slabs_.find(&record);
        return found != slabs_.end() && found->second.due;
    }

    /// Counts a fault on an open page. True once one address has had more than threads could.
    bool repeats(const void* address) {
        constexpr unsigned most = 1U << 16U;
        repeats_ = std::exchange(repeated_, address) == address ? repeats_ + 1 : 0;
        return repeats_ > most;
    }

    /// Keeps the due slabs for which `stays(slab&)` is true.
    template <class Stays>
    void filter_due(Stays stays) {
        for (slab* record : due_) {
            state& mine = slabs_[record];
            mine.due = mine.due && stays(*record);
        }
        std::erase_if(due_, [&](slab* record) {
            state& mine = slabs_[record];
            mine.listed = mine.due;
            return !mine.listed;
        });
    }

    /// Closes what is not mapped. If the system refuses, the slab must be mapped instead.
    bool close(slab& record) {
        state& mine = slabs_[&record];
        bool done = true;
        for (const range& open : mine.closed.runs_of(false, {0, record.size()})) {
            record.mapped.for_each_missing(open, [&](range part) {
                mine.closed.assign(part, true); // A refusal may have closed some of it.
                done = done && set_page_access(record.base() + part.begin, part.size(), false);
            });
        }
        mine.probing = done;
        mine.eager = !done;
        faults = 0;
        repeats_ = 0;
        return done;
    }

    bool open(slab& record, range part) {
        if (!is_closed(record, part)) {
            return true;
        }
        run_map<bool>& closed = slabs_[&record].closed;
        closed.reserve(part);
        const bool done = set_page_access(record.base() + part.begin, part.size(), true);
        closed.assign(done ? part : range{}, false);
        return done;
    }

    void open_whole(slab& record) noexcept {
        if (is_closed(record, {0, record.size()}) &&
            set_page_access(record.base(), record.size(), true)) {
            slabs_[&record].closed.assign_all(false);
        }
    }

    [[nodiscard]] bool is_closed(const slab& record, range part) const {
        const auto found = slabs_.find(&record);
        return found != slabs_.end() && found->second.closed.has(true, part);
    }

    /// How many bytes are open just before `piece`, and just after it.
    [[nodiscard]] std::pair<std::size_t, std::size_t> open_around(const slab& record,
                                                                  range piece) const {
        std::pair<std::size_t, std::size_t> around;
        for (const range& open : slabs_.at(&record).closed.runs_of(false, {0, record.size()})) {
            around.first = open.end == piece.begin ? open.size() : around.first;
            around.second = open.begin == piece.end ? open.size() : around.second;
        }
        return around;
    }

    /// The slab is going back to the driver.
    void forget(slab& record) {
        open_whole(record);
        if (const auto known = slabs_.extract(&record); known && known.mapped().listed) {
            std::erase(due_, &record);
        }
    }

    unsigned faults = 0; ///< Since pages were last closed.

private:
    struct state {
        run_map<bool> closed;
        unsigned eager_period = 0;
        unsigned eager_left = 0;
        bool eager = false;   ///< At the next wait.
        bool probing = false; ///< It was closed, and has not been swept since.
        bool due = false;
        bool listed = false;
    };

    std::unordered_map<const slab*, state> slabs_;
    std::vector<slab*> due_;
    const void* repeated_ = nullptr;
    unsigned repeats_ = 0;
};

} // namespace umem::detail
