// umem's own time to finish the null stream: its finish, less a bare hipStreamSynchronize.
#include "benchmarks.hpp"

#include <algorithm>
#include <span>

namespace bench::hip {
namespace {

using streams = std::vector<support::hip::owned<hipStream_t>>;

/// A device of umem's that has adopted some streams, and has run a kernel on each.
class idle_streams {
public:
    explicit idle_streams(std::span<const streams::value_type> adopted) {
        void* block = setup_.heap.allocate(sizeof(int)).value();
        for (const auto& stream : adopted) {
            const auto& queue = queues_.emplace_back(setup_.device.adopt(stream.get()).value());
            queue.submit([&] { return session().launch(stream.get(), "add", 1, block, 1); })
                .value();
            queue.finish().value();
        }
    }

    /// Each finish is paired with a bare wait, since that alone may be far longer than umem's part.
    [[nodiscard]] double own_time() const {
        std::vector<double> differences(scaled(64));
        for (double& difference : differences) {
            difference = nanoseconds_for([&] { null_.finish().value(); }) - bare_time();
        }
        return median(std::move(differences));
    }

    static double bare_time() {
        return nanoseconds_for(
            [] { check(hipStreamSynchronize(nullptr), "hipStreamSynchronize"); });
    }

private:
    umem_setup<umem::DeviceOnly> setup_;
    umem::queue<umem::hip> null_ = setup_.device.adopt(hipStream_t{}).value();
    std::vector<umem::queue<umem::hip>> queues_;
};

/// The driver has all the streams throughout, so that only umem's part differs.
readings measure_null_stream(unsigned flags, const std::string& sort) {
    constexpr double clock_noise_ns = 50;
    streams all(scaled(1000));
    std::ranges::generate(all, [&] { return session().make_stream(flags); });
    const idle_streams one({all.data(), 1});
    const idle_streams many(all);
    readings times = interleave({{"umem", [&] { return many.own_time(); }},
                                 {"umem_one", [&] { return one.own_time(); }},
                                 {"bare", idle_streams::bare_time}},
                                1s);
    const double extra = times.at("umem") - times.at("umem_one");
    add_row({"umem's part of a null stream finish, " + format_count(all.size()) + " idle " + sort +
                 " streams (HIP's part: " + format_reading(times, "bare") + ")",
             format_reading(times, "umem"), "with one adopted", format_reading(times, "umem_one")},
            {{format_number(extra, 0) + " ns more", "within 10% or " + format_time(clock_noise_ns),
              extra <= std::max(clock_noise_ns, 0.1 * times.at("umem_one"))}});
    return times;
}

} // namespace

void add_null_stream_benchmarks() {
    add_benchmark("null_stream/blocking",
                  [] { return measure_null_stream(hipStreamDefault, "blocking"); });
    add_benchmark("null_stream/non_blocking",
                  [] { return measure_null_stream(hipStreamNonBlocking, "non-blocking"); });
}

} // namespace bench::hip
