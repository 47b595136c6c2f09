// Blocking copies between malloc's memory and device-only memory, beside the driver's own.
#include "benchmarks.hpp"

#include <common/sampling.hpp>
#include <common/umem_setup.hpp>
#include <umem/copier.hpp>

#include <numeric>
#include <stdexcept>

namespace bench {
namespace {

using namespace std::chrono_literals;

class copy_race {
public:
    explicit copy_race(std::size_t bytes)
        : sent_(bytes / sizeof(cl_uint)), received_(sent_.size()),
          block_(setup_.heap.allocate(bytes).value()) {
        std::iota(sent_.begin(), sent_.end(), 1U);
    }

    /// Copies rows `pitch` apart on the device and packed on the host, each way.
    readings run(umem::extent size, std::size_t pitch) {
        const auto ours = [&](umem::pitched<void> to, umem::pitched<const void> from) {
            return nanoseconds_for([&] {
                (size.rows == 1
                     ? copier_.copy(setup_.queue, to.pointer, from.pointer, size.row_bytes)
                     : copier_.copy(setup_.queue, to, from, size))
                    .value();
            });
        };
        const auto drivers = [&](umem::pitched<void> to, umem::pitched<const void> from) {
            return nanoseconds_for([&] { copy_by_rows(to, from, size); });
        };
        const auto up = [&](auto copy) {
            return copy({block_, pitch}, {sent_.data(), size.row_bytes});
        };
        const auto down = [&](auto copy) {
            return copy({received_.data(), size.row_bytes}, {block_, pitch});
        };

        up(ours);
        down(ours);
        const auto words =
            static_cast<std::ptrdiff_t>(size.row_bytes * size.rows / sizeof(cl_uint));
        if (!std::equal(sent_.begin(), sent_.begin() + words, received_.begin())) {
            throw std::runtime_error("a copy to the device and back changed the data");
        }
        return interleave({{"umem", [&] { return up(ours); }},
                           {"baseline", [&] { return up(drivers); }},
                           {"umem_back", [&] { return down(ours); }},
                           {"baseline_back", [&] { return down(drivers); }}},
                          400ms);
    }

private:
    void copy_by_rows(umem::pitched<void> to, umem::pitched<const void> from,
                      umem::extent size) const {
        for (std::size_t row = 0; row < size.rows; ++row) {
            const cl_bool blocking = row + 1 == size.rows ? CL_TRUE : CL_FALSE;
            support::check(
                clEnqueueSVMMemcpy(setup_.queue.native(), blocking,
                                   static_cast<char*>(to.pointer) + (row * to.row_pitch),
                                   static_cast<const char*>(from.pointer) + (row * from.row_pitch),
                                   size.row_bytes, 0, nullptr, nullptr),
                "clEnqueueSVMMemcpy");
        }
    }

    std::vector<cl_uint> sent_;
    std::vector<cl_uint> received_;
    umem_setup<umem::DeviceOnly> setup_;
    umem::copier<umem::opencl> copier_ = umem::make_copier(setup_.device).value();
    void* block_;
};

void report_copies(const std::string& what, const std::string& baseline, const readings& times,
                   double faster_up, double faster_back) {
    const auto report = [&](const char* way, const std::string& suffix, double factor) {
        add_comparison("copy " + what + way, baseline, times,
                       {faster_by(factor, times.at("umem" + suffix), times.at("baseline" + suffix),
                                  "the driver")},
                       suffix);
    };
    report(" to the device", "", faster_up);
    report(" back", "_back", faster_back);
}

} // namespace

void add_copy_benchmarks() {
    constexpr double five_percent_slower = 1 / 1.05;
    for (const std::size_t bytes : {std::size_t{64}, 4 * kib, 100 * kib, mib, 1536 * kib, 3 * mib,
                                    7 * mib, 32 * mib, 256 * mib, 1024 * mib}) {
        if (quick() && bytes > 8 * mib) {
            break;
        }
        add_benchmark("copy/" + std::to_string(bytes), [=] {
            readings times = copy_race(bytes).run({bytes}, bytes);
            const bool headline = bytes == 256 * mib;
            report_copies(format_bytes(bytes), "a blocking copy", times,
                          headline ? 4 : five_percent_slower, headline ? 2.5 : five_percent_slower);
            return times;
        });
    }
    for (const std::size_t row_bytes : {std::size_t{64}, 16 * kib}) {
        add_benchmark("copy_rows/" + std::to_string(row_bytes), [=] {
            const std::size_t rows = scaled(2048);
            readings times = copy_race(2 * row_bytes * rows).run({row_bytes, rows}, 2 * row_bytes);
            report_copies(format_count(rows) + " rows of " + format_bytes(row_bytes),
                          "a copy for each row", times, 1, 1);
            return times;
        });
    }
}

} // namespace bench
