#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace umem {

/// Calls `job(index)` once for each index below `count`, and returns when all have returned. It
/// may run them on any threads, at once or in turn.
using executor =
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& job)>;

/// The options of `make_copier`.
struct copier_options {
    /// How many threads fill pieces, the caller's among them: 1 to 64, or 0 for one a core up
    /// to 12.
    std::size_t threads = 0;

    /// The ring has two pieces for each thread. At least 4 KiB.
    std::size_t piece_bytes = std::size_t{2} << 20U;

    /// Copies of this size and more go through the ring. By default that is where it starts to
    /// pay, and never on an integrated device.
    std::optional<std::size_t> min_staged_bytes{};

    /// Runs the threads' jobs. Without it the copier starts threads of its own, when first needed.
    executor run_jobs{};
};

} // namespace umem
