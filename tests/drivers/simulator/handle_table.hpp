// The objects behind a driver's handles.
#pragma once

#include "../common/state.hpp"

#include <bit>
#include <unordered_map>

namespace simulator {

enum class handle_values : std::uint8_t {
    unique,   ///< So that every stale handle is caught.
    recycled, ///< The last one freed comes next, as from malloc.
};

/// A `Handle` is a pointer that points to nothing.
template <class Handle, class Object, handle_values Values = handle_values::unique>
class handle_table {
public:
    Handle add(std::shared_ptr<Object> object) {
        if (spare_.empty()) {
            spare_.push_back(std::bit_cast<Handle>(next_ += alignof(std::max_align_t)));
        }
        const Handle handle = spare_.back();
        spare_.pop_back();
        live_.emplace(handle, std::move(object));
        return handle;
    }

    /// A breach, and null, unless the handle is live.
    std::shared_ptr<Object> find(const char* call, Handle handle) const {
        const auto found = live_.find(handle);
        if (found == live_.end()) {
            strict::report(strict::breach_kind::released_handle, call, " was given the handle ",
                           static_cast<const void*>(handle), ", which is not live");
            return nullptr;
        }
        return found->second;
    }

    void remove(Handle handle) {
        if (live_.erase(handle) != 0 && Values == handle_values::recycled) {
            spare_.push_back(handle);
        }
    }

    [[nodiscard]] const auto& live() const { return live_; }

private:
    std::unordered_map<Handle, std::shared_ptr<Object>> live_;
    std::vector<Handle> spare_;
    /// Tables lie at different addresses, so their handles differ too.
    std::uintptr_t next_ = std::bit_cast<std::uintptr_t>(this) << 24U;
};

} // namespace simulator
