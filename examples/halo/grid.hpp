// The problem: heat spreading over a grid that wraps round at every edge. It is in whole numbers,
// so that every device, and any number of ranks, gives exactly the same answer.
#pragma once

#include <cstdint>
#include <vector>

namespace example {

using cell = std::uint32_t;

inline constexpr unsigned rows = 250;
inline constexpr unsigned columns = 256;
inline constexpr unsigned steps = 50;

/// Item i computes cell i of a strip, which has a halo row before it and another after it.
inline constexpr const char* spread_source = R"(
    kernel void spread(global const uint* now, global uint* next, uint columns) {
        const uint at = columns + get_global_id(0);
        const uint column = at % columns;
        global const uint* row = now + (at - column);
        next[at] = (4 * now[at] + now[at - columns] + now[at + columns] +
                    row[(column + columns - 1) % columns] + row[(column + 1) % columns]) / 8;
    })";

/// Uneven, so that a stale or misplaced row changes the answer. Under 2^28, so that sums fit.
inline cell first_heat(unsigned index) {
    return (index * index * 2654435761U + index) >> 4;
}

/// The whole grid on one rank's CPU, with no halos.
inline std::vector<cell> solve_on_one_rank() {
    std::vector<cell> now(rows * columns);
    std::vector<cell> next(rows * columns);
    for (unsigned index = 0; index < rows * columns; ++index) {
        now[index] = first_heat(index);
    }
    const auto at = [&](unsigned row, unsigned column) {
        return now[row % rows * columns + column % columns];
    };
    for (unsigned step = 0; step < steps; ++step) {
        for (unsigned index = 0; index < rows * columns; ++index) {
            const unsigned row = index / columns;
            const unsigned column = index % columns;
            next[index] = (4 * now[index] + at(row + rows - 1, column) + at(row + 1, column) +
                           at(row, column + columns - 1) + at(row, column + 1)) /
                          8;
        }
        now.swap(next);
    }
    return now;
}

} // namespace example
