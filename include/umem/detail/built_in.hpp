// A built-in backend has only types and traits. Its calls are in another class, which a file with
// UMEM_SEPARATE_COMPILATION never reads, so the concepts look at declarations in its place.
#pragma once

#include <umem/backend/arguments.hpp>
#include <umem/backend/traits.hpp>
#include <umem/capabilities.hpp>
#include <umem/result.hpp>

#include <concepts>
#include <string_view>
#include <type_traits>

namespace umem::detail {

/// A built-in backend specialises it with its `calls`, the `context` that `open_default` makes, and
/// an `any_call` for each optional call.
template <class B>
struct built_in {
    using calls = B;
};

template <class B>
concept is_built_in = !std::same_as<typename built_in<B>::calls, B>;

template <class Result = driver_status>
struct any_call {
    Result operator()(auto&&... arguments) const;
};

template <class B>
struct declared_calls : built_in<B> {
    struct hold_type {};

    static result<declared_calls> open(auto... arguments);
    static B::queue_type canonical(B::queue_type queue);
    static std::string_view code_name(int code);

    any_call<const capabilities&> offers;
    any_call<result<queue_traits>> adopt_queue;
    any_call<bool> can_copy_rows, is_lost;
    any_call<void> close, release_queue, destroy_queue, free, release_event;
    any_call<> create_queue, flush, allocate, map, unmap, mark, barrier, copy, copy_rows, fill,
        migrate, advise, query, wait, hold, let_go;
};

template <class B>
using declared = std::conditional_t<is_built_in<B>, declared_calls<B>, B>;

} // namespace umem::detail
