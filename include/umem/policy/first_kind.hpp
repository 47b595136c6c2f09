#pragma once

#include <umem/detail/errors.hpp>
#include <umem/policy/concept.hpp>

#include <array>
#include <initializer_list>
#include <string>

namespace umem {

/// The kind in words, for messages.
[[nodiscard]] inline const char* describe(memory_kind kind) {
    constexpr std::array<const char*, memory_kind_count> words{
        "coarse-grained shared virtual memory (SVM)",
        "fine-grained shared virtual memory (SVM)",
        "device memory that has an address, such as SVM",
        "host unified shared memory (USM)",
        "device unified shared memory (USM)",
        "shared unified shared memory (USM)",
        "pinned memory for copies",
        "ordinary host memory",
        "pinned host memory that the device may cache",
    };
    return words[static_cast<std::size_t>(kind)];
}

/// The plan for the first of `kinds` that the device has, with atomics if `options` ask for them.
/// The error says what `policy_name` needs.
inline result<memory_plan> plan_first_kind(const char* policy_name,
                                           std::initializer_list<memory_kind> kinds,
                                           const capabilities& offered,
                                           const heap_options& options) {
    std::string needed;
    for (const memory_kind kind : kinds) {
        const kind_support& support = offered[kind];
        if (support.available && (support.atomics || !options.atomics)) {
            const bool needs_maps = kind == memory_kind::coarse_grain;
            return memory_plan{.kind = kind,
                               .changes_hands =
                                   needs_maps || !(support.concurrent || is_device_only(kind)),
                               .needs_maps = needs_maps,
                               .atomics = options.atomics,
                               .reason = describe(kind)};
        }
        needed += detail::join(needed.empty() ? "" : " or ", describe(kind),
                               options.atomics ? " with atomics" : "");
    }
    return detail::fail(errc::unsupported, policy_name, " needs ", needed, ", which ", offered.name,
                        " lacks");
}

/// `plan_first_kind` for pinned host memory, which is not coherent where `options` allow that.
inline result<memory_plan> plan_host_kind(const char* policy_name,
                                          std::initializer_list<memory_kind> coherent_kinds,
                                          const capabilities& offered,
                                          const heap_options& options) {
    constexpr memory_kind cached = memory_kind::noncoherent_host;
    if (!options.coherent && !options.atomics && offered[cached].available) {
        return plan_first_kind(policy_name, {cached}, offered, options);
    }
    return plan_first_kind(policy_name, coherent_kinds, offered, options);
}

} // namespace umem
