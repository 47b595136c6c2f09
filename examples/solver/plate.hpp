// The problem: the steady temperature of a square plate whose top edge is held at 1 and whose
// other edges are held at 0, found by red-black successive over-relaxation.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <stdexcept>
#include <vector>

namespace solver {

constexpr float top_edge = 1;

struct solution {
    std::vector<float> cells; ///< Row by row.
    int steps = 0;
};

/// The host's part of the iteration. `relax(colour, omega)` updates the cells of one colour and
/// returns their largest residual. Omega follows Chebyshev's schedule, so it changes at every
/// step. Returns the number of steps.
int iterate_until_converged(std::size_t plate_side, auto relax) {
    constexpr float tolerance = 1e-3F;
    constexpr int most_steps = 5000;
    const double jacobi_radius = std::cos(std::numbers::pi / static_cast<double>(plate_side + 1));

    double omega = 1;
    for (int step = 0; step < most_steps; ++step) {
        if (relax(step % 2, static_cast<float>(omega)) < tolerance) {
            return step + 1;
        }
        omega = 1 / (1 - jacobi_radius * jacobi_radius * omega / (step == 0 ? 2 : 4));
    }
    throw std::runtime_error("the solver did not converge");
}

/// The reference: one plain array with a border, and no device.
inline solution solve_on_cpu(std::size_t plate_side) {
    const std::size_t stride = plate_side + 2;
    std::vector<float> grid(stride * stride);
    std::fill_n(grid.begin(), stride, top_edge);

    solution result;
    result.steps = iterate_until_converged(plate_side, [&](int colour, float omega) {
        float largest = 0;
        for (std::size_t row = 0; row < plate_side; ++row) {
            const std::size_t first = (row + static_cast<std::size_t>(colour)) % 2;
            for (std::size_t column = first; column < plate_side; column += 2) {
                const std::size_t at = (row + 1) * stride + column + 1;
                const float residual =
                    0.25F * (grid[at - stride] + grid[at + stride] + grid[at - 1] + grid[at + 1]) -
                    grid[at];
                grid[at] += omega * residual;
                largest = std::max(largest, std::abs(residual));
            }
        }
        return largest;
    });
    for (std::size_t row = 1; row <= plate_side; ++row) {
        const float* first = &grid[row * stride + 1];
        result.cells.insert(result.cells.end(), first, first + plate_side);
    }
    return result;
}

} // namespace solver
