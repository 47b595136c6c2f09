#pragma once

#include <concepts>
#include <iterator>

namespace umem::detail {

/// Holds a driver's handle as the classes of Khronos's CL/opencl.hpp do.
template <class Wrapper, class Handle>
concept wrapper_of = requires(const Wrapper& wrapper) {
    { wrapper() } -> std::same_as<const Handle&>;
};

template <class List, class Handle>
concept wrappers_of =
    std::ranges::input_range<const List> && wrapper_of<std::ranges::range_value_t<List>, Handle>;

} // namespace umem::detail
