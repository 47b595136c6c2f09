#pragma once

#include <umem/policy/first_kind.hpp>
#include <umem/zero_copy.hpp>

#include <vector>

namespace umem {

/// Ordinary host memory where `decide_zero_copy` says that it pays, and coarse-grained memory
/// elsewhere. A `map_table` on the heap follows the same decision for the caller's own ranges.
template <backend Backend>
struct AutoZeroCopy {
    using backend_type = Backend;
    static constexpr const char* name = "AutoZeroCopy";

    static result<memory_plan> plan(const capabilities& offered, const heap_options& options) {
        // `insert` would be instantiated in every file that includes a backend.
        std::vector<capabilities> group(options.group.size() + 1, offered);
        for (std::size_t index = 0; index < options.group.size(); ++index) {
            group[index + 1] = options.group[index];
        }
        const result<zero_copy_decision> decision = decide_zero_copy(group, options.zero_copy);
        UMEM_TRY(decision);
        const memory_kind kind =
            decision.value().on ? memory_kind::system : memory_kind::coarse_grain;
        result<memory_plan> planned = plan_first_kind(name, {kind}, offered, options);
        UMEM_TRY(planned);
        planned.value().reason = decision.value().reason;
        return planned;
    }
};

} // namespace umem
