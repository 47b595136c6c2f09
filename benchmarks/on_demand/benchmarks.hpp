#pragma once

#include <common/umem_setup.hpp>

#include <optional>
#include <stdexcept>
#include <string>

namespace bench {

void add_resident_benchmarks();
void add_touch_benchmarks();
void add_small_buffer_benchmarks();
void add_round_trip_benchmarks();

using word_buffer = umem::buffer<cl_uint, umem::opencl>;

/// 256 MiB, in equal parts.
struct resident_shape {
    std::size_t parts = 1;

    [[nodiscard]] std::size_t part_bytes() const { return scaled(256 * mib) / parts; }
    [[nodiscard]] std::size_t part_words() const { return part_bytes() / sizeof(cl_uint); }
    [[nodiscard]] std::string label() const {
        return format_count(parts) + " × " + format_bytes(part_bytes());
    }
};

inline void expect(bool right, const char* otherwise) {
    if (!right) {
        throw std::runtime_error(otherwise);
    }
}

/// A row of umem's time and a peer's. Without a verdict, the peer's cell gives the ratio.
inline void add_comparison(const std::string& work, double ours, double theirs,
                           const std::string& peer, const std::optional<verdict>& judged = {}) {
    const std::string cell = format_time(theirs) + ", " + peer;
    if (judged) {
        add_row({work, format_time(ours), cell}, {*judged});
    } else {
        add_row({work, format_time(ours),
                 cell + " (umem takes " + format_number(ours / theirs, 2) + "×)"},
                {});
    }
}

/// The verdict, if the heap does remap on touch. Otherwise it notes why not.
inline std::optional<verdict> if_on_touch(const umem::remap_decision& remap, verdict judged) {
    if (remap.mode == umem::remap::on_touch) {
        return judged;
    }
    add_note("on_touch is not in force, so its rows time eager maps and are not judged: " +
             remap.reason);
    return std::nullopt;
}

} // namespace bench
