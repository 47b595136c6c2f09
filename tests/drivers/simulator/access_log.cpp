#include "access_log.hpp"

namespace simulator {

stamp_ptr access_log::add(const stamp_ptr& user, const history& past, std::size_t first,
                          std::size_t last, access kind) {
    const auto begin = split_at(first);
    const auto end = split_at(last);
    stamp_ptr rival;
    for (auto run = begin; run != end; ++run) {
        for (const touch& earlier : run->second) {
            const bool conflicts = kind == access::write || kind != earlier.kind;
            if (conflicts && !past.contains(*earlier.user)) {
                rival = earlier.user;
            }
        }
        std::erase_if(run->second, [&](const touch& earlier) {
            return kind == access::write || (kind == earlier.kind && past.contains(*earlier.user));
        });
        run->second.push_back({user, kind});
    }
    if (kind == access::write) {
        runs_.erase(std::next(begin), end);
    }
    return rival;
}

access_log::run_map::iterator access_log::split_at(std::size_t offset) {
    const auto holder = std::prev(runs_.upper_bound(offset));
    return runs_.try_emplace(offset, holder->second).first;
}

} // namespace simulator
