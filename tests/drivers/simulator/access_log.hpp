// Finds races between the commands that use one allocation.
#pragma once

#include "history.hpp"

namespace simulator {

class access_log {
public:
    /// Notes that `user`, with that past, touches the bytes [first, last). Returns an earlier
    /// command that it races with, or null.
    stamp_ptr add(const stamp_ptr& user, const history& past, std::size_t first, std::size_t last,
                  access kind);

private:
    struct touch {
        stamp_ptr user;
        access kind;
    };
    using run_map = std::map<std::size_t, std::vector<touch>>;

    run_map::iterator split_at(std::size_t offset);

    /// Each run of bytes lasts until the next. It holds the touches that no later one stands for.
    run_map runs_{{0, {}}};
};

} // namespace simulator
