#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

namespace soak {

/// What an array of ints should hold. It is a formula and not a copy, so that the soak's own memory
/// stays the same and hides no leak.
struct contents {
    [[nodiscard]] std::size_t bytes() const { return count * sizeof(int); }

    [[nodiscard]] int at(std::size_t index) const {
        const std::uint32_t plain = first + (stride * static_cast<std::uint32_t>(index));
        // Halved, so that a kernel's additions do not overflow.
        return static_cast<int>(plain / 2) - (index - window_begin < window_count ? taken : 0);
    }

    void write(int* values) const {
        for (std::size_t index = 0; index < count; ++index) {
            values[index] = at(index);
        }
    }

    /// Throws unless `values` are the elements from number `begin` on.
    void check(std::span<const int> values, const char* what, std::size_t begin = 0) const {
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (values[index] != at(begin + index)) {
                throw std::runtime_error(
                    std::string("wrong data in ") + what + ": int " +
                    std::to_string(begin + index) + " of " + std::to_string(count) + " is " +
                    std::to_string(values[index]) + ", not " + std::to_string(at(begin + index)));
            }
        }
    }

    void check(const int* values, const char* what) const { check({values, count}, what); }

    std::size_t count = 0;
    std::uint32_t first = 0;
    std::uint32_t stride = 0;
    std::size_t window_begin = 0; ///< The part that kernels work on.
    std::size_t window_count = 0;
    int taken = 0; ///< What they have subtracted there.
};

} // namespace soak
