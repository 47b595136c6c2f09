#pragma once

#include <umem/policy/first_kind.hpp>

namespace umem {

/// The host and the device share it live, with no maps. With `.atomics`, they can exchange values
/// while a kernel runs.
template <backend Backend>
struct FineGrain {
    using backend_type = Backend;
    static constexpr const char* name = "FineGrain";

    static result<memory_plan> plan(const capabilities& offered, const heap_options& options) {
        return plan_first_kind(name, {memory_kind::fine_grain}, offered, options);
    }
};

} // namespace umem
