#pragma once

#include "contents.hpp"

#include <bit>
#include <random>

namespace soak {

/// One worker's random choices.
class dice {
public:
    explicit dice(std::uint64_t seed) : engine_(seed) {}

    std::size_t below(std::size_t bound) { return engine_() % bound; }
    bool one_in(std::size_t odds) { return below(odds) == 0; }
    auto& one_of(auto& items) { return items[below(items.size())]; }

    /// Each doubling is as likely as the next, but the four largest are rare.
    std::size_t count_up_to(std::size_t most) {
        most = one_in(8) ? most : std::max<std::size_t>(1, most / 16);
        const std::size_t floor = std::size_t{1}
                                  << below(static_cast<std::size_t>(std::bit_width(most)));
        return std::min(most, floor + below(floor));
    }

    contents contents_of(std::size_t count) {
        // Few launch sizes, since PoCL compiles a kernel again for each.
        const std::size_t window = count >= 4096 ? 4096 : count >= 64 ? 64 : 1;
        return {.count = count,
                .first = static_cast<std::uint32_t>(engine_()),
                .stride = static_cast<std::uint32_t>(engine_()),
                .window_begin = below(count - window + 1),
                .window_count = window};
    }

private:
    std::mt19937_64 engine_;
};

} // namespace soak
