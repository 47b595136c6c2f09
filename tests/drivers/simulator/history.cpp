#include "history.hpp"

#include "storage.hpp"

#include <algorithm>
#include <utility>

namespace simulator {
namespace {

using stamp_map = std::map<position, stamp_ptr>;

struct host_knowledge {
    std::uint64_t clock = 0;
    stamp_map unseen;
    std::vector<stamp_ptr> seen_with_loans;
};

host_knowledge& host() {
    return strict::immortal<host_knowledge>();
}

/// The entries of `stamps` that have ended once `last` has.
auto implied_by(const stamp& last, stamp_map& stamps) {
    const position first{last.at.lane, last.covers_earlier ? 0 : last.at.index};
    return std::pair{stamps.lower_bound(first), stamps.upper_bound(last.at)};
}

void mark_seen(const stamp_ptr& ended) {
    ended->seen_at = ++host().clock;
    for (const storage_ptr& used : std::exchange(ended->used, {})) {
        used->end_use();
    }
    if (!ended->loans.empty()) {
        host().seen_with_loans.push_back(ended);
    }
}

} // namespace

stamp_ptr make_stamp(const char* call, position at, bool covers_earlier) {
    return host().unseen[at] = std::make_shared<stamp>(stamp{call, at, covers_earlier});
}

bool history::contains(const stamp& earlier) const {
    if (earlier.seen_at <= host_time_ || latest_.contains(earlier.at)) {
        return true;
    }
    // Only a lane's first entry can cover others, since add() drops what is covered.
    const auto first = latest_.lower_bound({earlier.at.lane, 0});
    return first != latest_.end() && first->first.lane == earlier.at.lane &&
           first->second->covers_earlier && first->first >= earlier.at;
}

void history::add(const stamp_ptr& ended) {
    if (!contains(*ended)) {
        const auto [first, last] = implied_by(*ended, latest_);
        latest_.erase(first, last);
        latest_.emplace(ended->at, ended);
    }
}

void history::add(const history& other) {
    host_time_ = std::max(host_time_, other.host_time_);
    for (const auto& [at, ended] : other.latest_) {
        add(ended);
    }
}

void history::add_host_knowledge() {
    host_time_ = host().clock;
}

void history::show_to_host(scope seen) const {
    for (const auto& [at, ended] : latest_) {
        const auto [first, last] = implied_by(*ended, host().unseen);
        std::for_each(first, last, [](const auto& entry) { mark_seen(entry.second); });
        host().unseen.erase(first, last);
    }
    if (seen == scope::device) {
        return;
    }
    for (const stamp_ptr& borrower : host().seen_with_loans) {
        if (contains(*borrower)) {
            for (const storage_ptr& lent : std::exchange(borrower->loans, {})) {
                lent->take_back();
            }
        }
    }
    std::erase_if(host().seen_with_loans, [](const stamp_ptr& one) { return one->loans.empty(); });
}

bool history::known_to_host() const {
    return std::ranges::none_of(
        latest_, [](const auto& entry) { return entry.second->seen_at == stamp::never; });
}

} // namespace simulator
