// Happens-before between commands, as vector clocks.
//
// Commands are laid on chains, each totally ordered: one for an in-order queue, and as many as an
// out-of-order queue has commands side by side. What the host has waited for precedes everything
// judged later, so it is noted once, on the chain, and dropped from every clock. That keeps clocks
// small however long the program runs.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

namespace strict {

struct chain {
    std::uint64_t queue_id = 0;
    std::uint64_t length = 0;
    std::uint64_t waited_for = 0; ///< The host has waited for this many of its commands.
};

/// Names one command.
struct stamp {
    std::shared_ptr<chain> on;
    std::uint64_t position = 0;

    [[nodiscard]] bool waited_for() const { return position <= on->waited_for; }
};

/// A set of commands with all that precede them. Even a new one holds all the host has waited for.
class history {
public:
    void add(const stamp& command);
    void add(const history& other);
    /// Adds a new command of the given queue, which follows all the others.
    stamp append(std::uint64_t queue_id);

    [[nodiscard]] bool contains(const stamp& command) const;
    [[nodiscard]] bool contains(const history& other) const;

    void mark_waited_for();

private:
    void forget_waited_for();

    std::map<std::shared_ptr<chain>, std::uint64_t> latest_;
};

/// Where a command stands when it is judged.
struct moment {
    const char* call; ///< The OpenCL function, for messages.
    const history& past;
    stamp self;
};

} // namespace strict
