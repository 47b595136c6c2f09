// The plate as separately allocated tiles that point at their neighbours. The host code uses plain
// pointers throughout and never maps or copies.
#pragma once

#include "plate.hpp"

#include <support/opencl_session.hpp>

#include <cstdint>
#include <new>
#include <span>

namespace solver {

constexpr std::size_t tile_side = 16;
constexpr std::size_t tiles_across = plate_side / tile_side;
constexpr std::size_t tile_count = tiles_across * tiles_across;

// The kernel repeats these two layouts. It holds pointers as ulong, which OpenCL C 1.2 allows.
struct tile {
    tile* north;
    tile* south;
    tile* west;
    tile* east;
    float cells[tile_side][tile_side];
    float row_residuals[tile_side];
};

struct parameters {
    tile* tiles[tile_count];
    float omega;
    float top_edge;
    cl_int colour;
};

static_assert(sizeof(void*) == sizeof(cl_ulong) && tile_side == 16 && tile_count == 256);

constexpr const char* relax_source = R"(
    #define SIDE 16
    typedef struct {
        ulong north, south, west, east;
        float cells[SIDE][SIDE];
        float row_residuals[SIDE];
    } tile;
    typedef struct {
        ulong tiles[256];
        float omega, top_edge;
        int colour;
    } parameters;

    float cell_of(ulong neighbour, int row, int column, float edge) {
        return neighbour ? ((global tile*)neighbour)->cells[row][column] : edge;
    }

    // Each work item relaxes one row of one tile.
    kernel void relax(global const parameters* p) {
        global tile* t = (global tile*)p->tiles[get_global_id(0) / SIDE];
        const int y = get_global_id(0) % SIDE;
        const int last = SIDE - 1;
        float largest = 0;
        for (int x = (y + p->colour) % 2; x < SIDE; x += 2) {
            float north = y > 0 ? t->cells[y - 1][x] : cell_of(t->north, last, x, p->top_edge);
            float south = y < last ? t->cells[y + 1][x] : cell_of(t->south, 0, x, 0);
            float west = x > 0 ? t->cells[y][x - 1] : cell_of(t->west, y, last, 0);
            float east = x < last ? t->cells[y][x + 1] : cell_of(t->east, y, 0, 0);
            float residual = 0.25f * (north + south + west + east) - t->cells[y][x];
            t->cells[y][x] += p->omega * residual;
            largest = fmax(largest, fabs(residual));
        }
        t->row_residuals[y] = largest;
    })";

/// `Memory` has allocate, submit, finish and queue, and frees its blocks when it is destroyed.
template <class Memory>
class tiled_plate {
public:
    tiled_plate(Memory& memory, cl_kernel relax)
        : memory_(memory), kernel_(relax), parameters_(create<parameters>()) {
        parameters_->top_edge = top_edge;
        for (tile*& each : parameters_->tiles) {
            each = create<tile>();
        }
        for (std::size_t row = 0; row < tiles_across; ++row) {
            for (std::size_t column = 0; column < tiles_across; ++column) {
                tile* each = tile_at(row, column);
                each->north = tile_at(row - 1, column);
                each->south = tile_at(row + 1, column);
                each->west = tile_at(row, column - 1);
                each->east = tile_at(row, column + 1);
            }
        }
    }

    solution solve() {
        solution result;
        result.steps =
            iterate_until_converged([&](int colour, float omega) { return relax(colour, omega); });
        for (std::size_t row = 0; row < plate_side; ++row) {
            for (std::size_t column = 0; column < plate_side; ++column) {
                const tile* owner = tile_at(row / tile_side, column / tile_side);
                result.cells.push_back(owner->cells[row % tile_side][column % tile_side]);
            }
        }
        return result;
    }

    float relax(int colour, float omega) {
        parameters_->colour = colour;
        parameters_->omega = omega;

        // The kernel reaches the tiles through pointers, so the driver must be told of them.
        memory_.submit([&](std::span<void* const> reachable) {
            const cl_int status = support::declare_pointers(kernel_, reachable);
            return status != CL_SUCCESS ? status
                                        : support::launch(memory_.queue(), kernel_,
                                                          tile_count * tile_side, parameters_);
        });
        memory_.finish();

        float largest = 0;
        for (const tile* each : parameters_->tiles) {
            largest = std::max(largest, std::ranges::max(each->row_residuals));
        }
        return largest;
    }

private:
    template <class T>
    T* create() {
        return new (memory_.allocate(sizeof(T))) T{};
    }

    /// Null beyond the plate's edge, where an index below zero has wrapped round.
    [[nodiscard]] tile* tile_at(std::size_t row, std::size_t column) const {
        return row < tiles_across && column < tiles_across
                   ? parameters_->tiles[row * tiles_across + column]
                   : nullptr;
    }

    Memory& memory_;
    cl_kernel kernel_;
    parameters* parameters_;
};

} // namespace solver
