#pragma once

#include <common/sampling.hpp>
#include <common/table.hpp>
#include <support/hip/session.hpp>
#include <umem/hip.hpp>

#include <string>
#include <vector>

namespace bench::hip {

using namespace std::chrono_literals;
using support::hip::check;

void add_queue_ordered_benchmarks();
void add_copy_benchmarks();
void add_null_stream_benchmarks();
void add_round_trip_benchmarks();

/// Its device is current on the main thread.
const support::hip::session& session();

/// A device, a stream and a heap, shared with no other contender.
template <template <class> class Policy>
struct umem_setup {
    support::hip::owned<hipStream_t> stream = session().make_stream();
    umem::device<umem::hip> device = umem::device<umem::hip>::adopt(session().ordinal()).value();
    umem::queue<umem::hip> queue = device.adopt(stream.get()).value();
    umem::heap<Policy<umem::hip>> heap = umem::make_heap<Policy>(device).value();
};

/// A row of the readings "umem" and "hip", each with `suffix`.
inline void add_comparison(const std::string& work, const std::string& baseline,
                           const readings& times, const verdict& judged,
                           const std::string& suffix = "") {
    add_row({work, format_reading(times, "umem" + suffix), baseline,
             format_reading(times, "hip" + suffix)},
            {judged});
}

} // namespace bench::hip
