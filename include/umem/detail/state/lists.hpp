// Adding to and removing from the vectors in which states list each other.
#pragma once

#include <umem/detail/ref.hpp>

#include <utility>
#include <vector>

namespace umem::detail {

/// Makes `list` an owner of `added`. It has room.
template <class State>
State& keep_in(std::vector<ref<State>>& list, const ref<State>& added) {
    added->place = list.size();
    return *list.emplace_back(added);
}

/// May destroy `removed`.
template <class State>
void remove_from(std::vector<ref<State>>& list, State& removed) {
    list.back()->place = removed.place;
    std::swap(list[removed.place], list.back());
    list.pop_back();
}

/// Out of line, since a vector's growth would crowd a fast path that seldom needs it.
template <class T>
[[gnu::noinline]] void append_to(std::vector<T>& list, T item) {
    list.push_back(item);
}

/// Adds `item` to `list` unless `listed` says that it is there. Room was made when the item was.
template <class T>
void enlist(std::vector<T*>& list, T& item, bool& listed) {
    if (!listed) [[unlikely]] {
        append_to(list, &item);
        listed = true;
    }
}

} // namespace umem::detail
