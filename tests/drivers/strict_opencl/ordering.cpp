#include "ordering.hpp"

#include <algorithm>

namespace strict {

void history::add(const stamp& command) {
    forget_waited_for();
    auto& position = latest_[command.on];
    position = std::max(position, command.position);
}

void history::add(const history& other) {
    for (const auto& [on, position] : other.latest_) {
        if (!contains(stamp{on, position})) {
            latest_[on] = position;
        }
    }
}

stamp history::append(std::uint64_t queue_id) {
    for (auto& [on, position] : latest_) {
        if (on->queue_id == queue_id && position == on->length) {
            position = ++on->length;
            return {on, position};
        }
    }
    const auto fresh = std::make_shared<chain>(chain{.queue_id = queue_id, .length = 1});
    latest_[fresh] = 1;
    return {fresh, 1};
}

bool history::contains(const stamp& command) const {
    const auto found = latest_.find(command.on);
    return command.waited_for() || (found != latest_.end() && found->second >= command.position);
}

bool history::contains(const history& other) const {
    return std::ranges::all_of(other.latest_, [this](const auto& entry) {
        return contains(stamp{entry.first, entry.second});
    });
}

void history::mark_waited_for() {
    for (const auto& [on, position] : latest_) {
        on->waited_for = std::max(on->waited_for, position);
    }
    latest_.clear();
}

void history::forget_waited_for() {
    std::erase_if(latest_,
                  [](const auto& entry) { return stamp{entry.first, entry.second}.waited_for(); });
}

} // namespace strict
