// What umem-info finds out. Nothing here names a driver's types.
#pragma once

#include <umem/policy/catalog.hpp>
#include <umem/zero_copy.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

namespace info {

using three_ints = std::array<int, 3>;

/// The host stores 1, 2 and 3, with a launch and a wait after each. The second kernel adds 100.
struct stores_seen {
    three_ints device_saw{};
    three_ints host_read{};

    bool operator==(const stores_seen&) const = default;
    [[nodiscard]] bool is_right() const { return *this == stores_seen{{1, 2, 3}, {1, 102, 3}}; }
};

/// In nanoseconds.
struct timings {
    double allocate_and_free = 0;
    double small_trip = 0;
    double large_trip = 0;
    double large_kernel = 0; ///< On memory that the device already has.
    std::size_t large_bytes = 0;

    void keep_shortest(const timings& other) {
        for (const auto time : {&timings::allocate_and_free, &timings::small_trip,
                                &timings::large_trip, &timings::large_kernel}) {
            this->*time = std::min(this->*time, other.*time);
        }
    }

    /// The kernel reads each byte and writes it.
    [[nodiscard]] double kernel_gigabytes_per_second() const {
        return 2 * static_cast<double>(large_bytes) / large_kernel;
    }
};

inline constexpr std::size_t small_bytes = 4096;

struct policy_findings {
    umem::policy_report offer;
    std::optional<stores_seen> check{};
    std::optional<timings> bench{};
    std::string
        same_as{};       ///< An earlier policy that gives the same memory, and was timed for both.
    std::string error{}; ///< Why a check or a measurement did not end.

    /// Whether the host and kernels can both use a block, with no copies.
    [[nodiscard]] bool has_one_address() const {
        return offer.plan && !umem::is_device_only(offer.plan.value().kind) &&
               offer.plan.value().kind != umem::memory_kind::staging;
    }
    [[nodiscard]] bool lost_a_store() const { return check && !check->is_right(); }
};

struct recommendation {
    std::string policy;
    std::string reason;
};

struct device_report {
    std::size_t index = 0;
    std::string name{};
    std::string platform{};
    std::optional<umem::capabilities> offered{}; ///< Empty if umem cannot use the device.
    std::string error{};                         ///< Why not, or why kernels cannot run on it.
    umem::zero_copy_decision zero_copy{};
    umem::zero_copy_decision zero_copy_if_forced{};
    std::vector<policy_findings> policies{};
    std::string plain_memory{}; ///< What `without_umem` ran on.
    std::optional<stores_seen> without_umem{};
    std::optional<recommendation> recommended{};
};

struct backend_report {
    std::string id;
    std::string name;
    std::string note{}; ///< Why it has no device.
    std::vector<device_report> devices{};
};

using report = std::vector<backend_report>;

std::string as_table(const report& found);
std::string as_json(const report& found);

/// The best of the policies that were timed, have one address and lost no store. Atomics are a
/// need and not a choice, so that variant takes no part.
std::optional<recommendation> recommend(const std::vector<policy_findings>& policies);

} // namespace info
