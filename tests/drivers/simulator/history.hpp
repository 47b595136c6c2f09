// Which commands are known to have ended, at some point in a queue or on the host.
#pragma once

#include "queue.hpp"

#include <compare>

namespace simulator {

class storage;
using storage_ptr = std::shared_ptr<storage>;

struct position {
    std::uint64_t lane = 0; ///< Its queue.
    std::uint64_t index = 0;

    std::strong_ordering operator<=>(const position&) const = default;
};

/// What the rules remember of a command.
struct stamp {
    static constexpr std::uint64_t never = UINT64_MAX;

    const char* call = nullptr;
    position at{};
    bool covers_earlier = false;      ///< It follows all earlier commands of its lane.
    std::uint64_t seen_at = never;    ///< On the host's clock.
    std::vector<storage_ptr> used{};  ///< Until the host sees it end.
    std::vector<storage_ptr> loans{}; ///< Until the host sees that with scope::host.
};

using stamp_ptr = std::shared_ptr<stamp>;

/// Makes the stamp of a command that the host has yet to see end.
stamp_ptr make_stamp(const char* call, position at, bool covers_earlier);

class history {
public:
    [[nodiscard]] bool contains(const stamp& earlier) const;
    void add(const stamp_ptr& ended);
    void add(const history& other);
    /// Adds all that the host has seen so far.
    void add_host_knowledge();

    void show_to_host(scope seen) const;
    [[nodiscard]] bool known_to_host() const;

private:
    std::uint64_t host_time_ = 0; ///< Holds all that the host had seen by then, and these:
    std::map<position, stamp_ptr> latest_;
};

} // namespace simulator
