// One rank's rows of the grid. They are in umem buffers, which stay on the device: a view of one
// row moves that row alone. MPI sees ordinary host memory, so it need not know of GPUs.
#pragma once

#include "../common/opencl_program.hpp"
#include "grid.hpp"

#include <mpi.h>

#include <utility>
#include <vector>

namespace example {

struct place {
    int rank = 0;
    int ranks = 1;

    /// The grid's first row that `owner` has.
    [[nodiscard]] unsigned first_row(int owner) const {
        return rows * static_cast<unsigned>(owner) / static_cast<unsigned>(ranks);
    }

    [[nodiscard]] unsigned rows_of(int owner) const {
        return first_row(owner + 1) - first_row(owner);
    }
};

/// Rows 1 to `height_` are its own. Row 0 and the last are halos: copies of its neighbours' edges.
class strip {
public:
    strip(const umem::default_device<umem::opencl>& gpu, const umem::basic_heap<umem::opencl>& heap,
          place here)
        : here_(here), height_(here.rows_of(here.rank)), queue_(gpu.queue),
          spread_(gpu.context, gpu.id, spread_source, "spread"),
          now_(heap.make_buffer<cell>((height_ + 2) * columns).value()),
          next_(heap.make_buffer<cell>((height_ + 2) * columns).value()) {
        unsigned index = here.first_row(here.rank) * columns;
        for (cell& heat : now_.host(umem::access::discard, {columns, height_ * columns}).value()) {
            heat = first_heat(index++);
        }
    }

    /// Every rank must call it.
    void step() {
        const int above = (here_.rank + here_.ranks - 1) % here_.ranks;
        const int below = (here_.rank + 1) % here_.ranks;
        exchange(1, above, height_ + 1, below);
        exchange(height_, below, 0, above);

        // The submit uploads what the views wrote, which is the two halos.
        const auto launch = [&] {
            return spread_.launch(queue_.native(), height_ * columns, now_.device_data(),
                                  next_.device_data(), cl_uint{columns});
        };
        queue_.submit({umem::read(now_), umem::discard(next_)}, launch).value();
        std::swap(now_, next_);
    }

    /// The whole grid on rank 0, and nothing on the others. Every rank must call it.
    [[nodiscard]] std::vector<cell> gather() const {
        std::vector<int> counts;
        std::vector<int> starts;
        for (int rank = 0; rank < here_.ranks; ++rank) {
            counts.push_back(static_cast<int>(here_.rows_of(rank) * columns));
            starts.push_back(static_cast<int>(here_.first_row(rank) * columns));
        }
        std::vector<cell> whole(here_.rank == 0 ? rows * columns : 0);
        const auto own = now_.host(umem::access::read, {columns, height_ * columns}).value();
        MPI_Gatherv(own.data(), static_cast<int>(own.size()), MPI_UINT32_T, whole.data(),
                    counts.data(), starts.data(), MPI_UINT32_T, 0, MPI_COMM_WORLD);
        return whole;
    }

private:
    /// The views wait for the last kernel. They must stay open for as long as MPI uses them.
    void exchange(unsigned edge_row, int to, unsigned halo_row, int from) const {
        const auto edge = now_.host(umem::access::read, {edge_row * columns, columns}).value();
        const auto halo = now_.host(umem::access::discard, {halo_row * columns, columns}).value();
        MPI_Sendrecv(edge.data(), columns, MPI_UINT32_T, to, 0, halo.data(), columns, MPI_UINT32_T,
                     from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }

    place here_;
    unsigned height_;
    umem::queue<umem::opencl> queue_;
    kernel spread_;
    umem::buffer<cell, umem::opencl> now_;
    umem::buffer<cell, umem::opencl> next_;
};

} // namespace example
