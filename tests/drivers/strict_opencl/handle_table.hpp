// The objects behind the application's handles, counted by its own retains and releases.
#pragma once

#include "state.hpp"

#include <unordered_map>

namespace strict {

template <class Handle, class Object, std::size_t counters::* Live>
class handle_table {
public:
    struct entry {
        Object object;
        cl_uint references = 1;
        cl_uint pins = 0;
    };

    void add(Handle handle, Object object) {
        entries_.emplace(handle, entry{std::move(object)});
        ++(state().counts.*Live);
    }

    /// Returns null for a dead handle, and reports that as a breach in `call` unless it is null.
    entry* find(const char* call, Handle handle) {
        const auto found = entries_.find(handle);
        if (found != entries_.end()) {
            return &found->second;
        }
        if (handle != nullptr) {
            report(breach_kind::released_handle, call, " uses the released handle ", handle);
        }
        return nullptr;
    }

    bool retain(const char* call, Handle handle) {
        entry* const found = find(call, handle);
        if (found != nullptr && found->references++ == 0) {
            ++(state().counts.*Live);
        }
        return found != nullptr;
    }

    bool release(const char* call, Handle handle) {
        entry* const found = find(call, handle);
        if (found == nullptr) {
            return false;
        }
        if (found->references == 0) {
            report(breach_kind::released_handle, call, " releases ", handle, " once too often");
            return false;
        }
        if (--found->references == 0) {
            --(state().counts.*Live);
            erase_if_unused(handle);
        }
        return true;
    }

    /// Keeps a live handle valid, without counting as one of the application's references.
    void pin(Handle handle) { ++entries_.at(handle).pins; }

    void unpin(Handle handle) {
        --entries_.at(handle).pins;
        erase_if_unused(handle);
    }

private:
    void erase_if_unused(Handle handle) {
        const entry& found = entries_.at(handle);
        if (found.references == 0 && found.pins == 0) {
            entries_.erase(handle);
        }
    }

    std::unordered_map<Handle, entry> entries_;
};

} // namespace strict
