// Growing a list ahead of time, so that adding to it later cannot fail.
#pragma once

#include <umem/detail/hot_path.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace umem::detail {

template <class T>
[[gnu::noinline]] void grow(std::vector<T>& list, std::size_t total) {
    list.reserve(std::max(total, 2 * list.capacity()));
}

/// Until `list` has `total` items, adding one cannot fail.
template <class T>
UMEM_HOT void reserve_for(std::vector<T>& list, std::size_t total) {
    if (list.capacity() < total) [[unlikely]] {
        grow(list, total);
    }
}

template <class T>
UMEM_HOT void reserve_one_more(std::vector<T>& list) {
    if (list.size() == list.capacity()) [[unlikely]] {
        grow(list, list.size() + 1);
    }
}

} // namespace umem::detail
