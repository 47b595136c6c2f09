// What the driver's handles stand for.
#pragma once

#include "entry.hpp"

#include <simulator/handle_table.hpp>

namespace strict::level_zero {

struct context {
    using handle = ze_context_handle_t;
};

/// A list's handle is soon given out again, as a real driver's is.
template <class Object>
auto& table_of() {
    using simulator::handle_values;
    constexpr bool is_list = std::is_same_v<typename Object::handle, ze_command_list_handle_t>;
    return immortal<
        simulator::handle_table<typename Object::handle, Object,
                                is_list ? handle_values::recycled : handle_values::unique>>();
}

/// Refuses the call unless the handle is live.
template <class Object>
std::shared_ptr<Object> find(typename Object::handle handle) {
    if (handle == nullptr) {
        throw refusal{ZE_RESULT_ERROR_INVALID_NULL_HANDLE};
    }
    std::shared_ptr<Object> found = table_of<Object>().find(this_call(), handle);
    if (!found) {
        throw refusal{ZE_RESULT_ERROR_INVALID_ARGUMENT};
    }
    return found;
}

template <class Object>
typename Object::handle add(Object object) {
    return table_of<Object>().add(std::make_shared<Object>(std::move(object)));
}

/// Ends a handle, whose children must have gone first.
template <class Object>
std::shared_ptr<Object> remove(typename Object::handle handle) {
    std::shared_ptr<Object> found = find<Object>(handle);
    if constexpr (requires { found->children; }) {
        if (found->children != 0) {
            complain(breach_kind::destroyed_in_use, "leaves ", found->children,
                     " handles that were made from it");
        }
    }
    if constexpr (requires { found->parent; }) {
        --found->parent->children;
    }
    table_of<Object>().remove(handle);
    return found;
}

/// For the `parent` of an object that is about to be added.
template <class Object>
std::shared_ptr<Object> new_child_of(typename Object::handle handle) {
    std::shared_ptr<Object> parent = find<Object>(handle);
    ++parent->children;
    return parent;
}

inline void require_context(const void* wanted, const void* given, const char* what) {
    if (given != wanted) {
        refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, breach_kind::wrong_context, "was given ", what,
               " of another context");
    }
}

} // namespace strict::level_zero
