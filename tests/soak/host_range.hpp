#pragma once

#include "dice.hpp"

#include <memory>

namespace soak {

/// Some of the program's own memory, to register or to map.
class host_range {
public:
    /// Chooses another part of its pages, and fills that.
    void renew(dice& roll) {
        expected = roll.contents_of(roll.count_up_to(capacity / 2));
        on_host = pages_->values.data() + roll.below(capacity / 2);
        expected.write(on_host);
    }

    int* on_host = nullptr;
    int* on_device = nullptr; ///< Null while the device does not know it.
    contents expected;

private:
    static constexpr std::size_t capacity = 32768;

    /// Drivers pin whole pages.
    struct alignas(4096) pages {
        std::array<int, capacity> values{};
    };

    std::unique_ptr<pages> pages_ = std::make_unique<pages>();
};

} // namespace soak
