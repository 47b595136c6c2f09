// The plate as separately allocated tiles that point at their neighbours.
#pragma once

#include "plate.hpp"

#include <support/opencl_session.hpp>

#include <span>
#include <vector>

namespace solver {

constexpr std::size_t tile_side = 64;
constexpr std::size_t most_tiles_across = 16;

// The kernel repeats these layouts. It holds pointers as ulong, which OpenCL C 1.2 allows.
struct tile {
    tile* north;
    tile* south;
    tile* west;
    tile* east;
    float cells[tile_side][tile_side];
};

struct tile_table {
    tile* tiles[most_tiles_across * most_tiles_across];
};

/// All that the host touches between two steps.
struct control {
    float omega;
    float top_edge;
    cl_int colour;
    float largest_residual;
};

static_assert(sizeof(void*) == sizeof(cl_ulong) && tile_side == 64);

constexpr const char* relax_source = R"(
    #pragma OPENCL FP_CONTRACT OFF
    #define SIDE 64
    typedef struct {
        ulong north, south, west, east;
        float cells[SIDE][SIDE];
    } tile;
    typedef struct {
        float omega, top_edge;
        int colour;
        uint largest_residual; // Floats that are not negative compare as their bits do.
    } control;

    float cell_of(ulong neighbour, int row, int column, float edge) {
        return neighbour ? ((global tile*)neighbour)->cells[row][column] : edge;
    }

    // Each work item relaxes one column of one tile.
    kernel void relax(global const ulong* tiles, global control* c) {
        global tile* t = (global tile*)tiles[get_global_id(0) / SIDE];
        const int x = get_global_id(0) % SIDE;
        const int last = SIDE - 1;
        const float omega = c->omega, top_edge = c->top_edge;
        float largest = 0;
        for (int y = (x + c->colour) % 2; y < SIDE; y += 2) {
            float north = y > 0 ? t->cells[y - 1][x] : cell_of(t->north, last, x, top_edge);
            float south = y < last ? t->cells[y + 1][x] : cell_of(t->south, 0, x, 0);
            float west = x > 0 ? t->cells[y][x - 1] : cell_of(t->west, y, last, 0);
            float east = x < last ? t->cells[y][x + 1] : cell_of(t->east, y, 0, 0);
            float residual = 0.25f * (north + south + west + east) - t->cells[y][x];
            t->cells[y][x] += omega * residual;
            largest = fmax(largest, fabs(residual));
        }
        atomic_max(&c->largest_residual, as_uint(largest));
    })";

/// `Storage` is `on_pointers` or `in_buffers`.
template <class Storage>
class tiled_plate {
public:
    tiled_plate(Storage& storage, cl_kernel relax, std::size_t across)
        : storage_(storage), kernel_(relax), across_(across) {
        while (tiles_.size() < across * across) {
            tiles_.push_back(storage.template create<tile>());
        }
        tile_table table{};
        for (std::size_t index = 0; index < tiles_.size(); ++index) {
            const std::size_t row = index / across_;
            const std::size_t column = index % across_;
            table.tiles[index] = address_at(row, column);
            Storage::store(tiles_[index], {.north = address_at(row - 1, column),
                                           .south = address_at(row + 1, column),
                                           .west = address_at(row, column - 1),
                                           .east = address_at(row, column + 1),
                                           .cells = {}});
        }
        Storage::store(table_, table);
    }

    solution solve() {
        const std::size_t plate_side = across_ * tile_side;
        solution result;
        result.steps = iterate_until_converged(
            plate_side, [&](int colour, float omega) { return relax(colour, omega); });
        result.cells.resize(plate_side * plate_side);
        for (std::size_t index = 0; index < tiles_.size(); ++index) {
            const tile solved = Storage::load(tiles_[index]);
            const std::size_t corner = (index / across_ * plate_side + index % across_) * tile_side;
            for (std::size_t row = 0; row < tile_side; ++row) {
                std::ranges::copy(solved.cells[row], &result.cells[corner + row * plate_side]);
            }
        }
        return result;
    }

    float relax(int colour, float omega) {
        Storage::store(control_, {omega, top_edge, colour, 0});

        // The kernel reaches the tiles through pointers, so the driver must be told of them.
        storage_.run([&](std::span<void* const> reachable) {
            const cl_int status = support::declare_pointers(kernel_, reachable);
            return status != CL_SUCCESS
                       ? status
                       : support::launch(storage_.queue(), kernel_, tiles_.size() * tile_side,
                                         Storage::address(table_), Storage::address(control_));
        });
        return Storage::load(control_).largest_residual;
    }

private:
    template <class T>
    using object = Storage::template object<T>;

    /// Null beyond the plate's edge, where an index below zero has wrapped round.
    [[nodiscard]] tile* address_at(std::size_t row, std::size_t column) const {
        return row < across_ && column < across_ ? Storage::address(tiles_[row * across_ + column])
                                                 : nullptr;
    }

    Storage& storage_;
    cl_kernel kernel_;
    std::size_t across_;
    object<control> control_ = storage_.template create<control>();
    object<tile_table> table_ = storage_.template create<tile_table>();
    std::vector<object<tile>> tiles_;
};

} // namespace solver
