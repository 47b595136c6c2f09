// What the public types hold. Nothing here needs a state's definition, so that a file which is
// compiled with UMEM_SEPARATE_COMPILATION never reads those.
#pragma once

#include <umem/backend/concept.hpp>
#include <umem/detail/ref.hpp>

#include <memory>
#include <type_traits>
#include <utility>

namespace umem::detail {

template <backend B>
struct device_state;
template <backend B>
struct queue_state;
template <backend B>
struct heap_state;
template <backend B>
struct event_state;
template <backend B>
struct buffer_state;
template <backend B>
struct capture_state;

struct owns_handle;
struct owns_buffer;
struct borrows_queue;

/// The ownership `Role`, for code that has only declarations of it and of `State`.
template <class State, class Role>
struct opaque {
    static std::atomic<std::size_t>& count(State& state) noexcept;
    static void drop(State* state) noexcept;
};

template <class State, class Role = owns_memory>
using opaque_ref = ref<State, opaque<State, Role>>;

template <backend B>
using device_handle = opaque_ref<device_state<B>, owns_handle>;

template <backend B>
using buffer_handle = opaque_ref<buffer_state<B>, owns_buffer>;

/// A handle to a queue or heap, which also keeps its device.
template <backend B, class State>
class handle {
    // A heap's handles share one handle to its device, so copying one is one atomic operation.
    using device_link = std::conditional_t<std::is_same_v<State, heap_state<B>>, device_state<B>*,
                                           device_handle<B>>;

public:
    handle() = default;
    handle(const device_handle<B>& device, State& state) : device_(device.get()), state_(&state) {}

    handle(const handle&) = default;
    handle(handle&& other) noexcept
        : device_(std::exchange(other.device_, {})), state_(std::move(other.state_)) {}
    ~handle() = default;

    // Swaps, so that the old state is dropped before its device.
    handle& operator=(handle other) noexcept {
        std::swap(device_, other.device_);
        std::swap(state_, other.state_);
        return *this;
    }

    [[nodiscard]] device_state<B>* device() const noexcept { return std::to_address(device_); }
    [[nodiscard]] State* get() const noexcept { return state_.get(); }
    bool operator==(const handle& other) const { return state_ == other.state_; }

    /// Runs `action(device, state)`, and reports a failure as coming from `call`.
    template <class Action>
    UMEM_HOT_MEMBER auto run(const char* call, Action action) const;

    /// The same with `action(device, lock, state)`, under the device's lock.
    template <class Action>
    auto run_locked(const char* call, Action action) const;

private:
    device_link device_{};
    opaque_ref<State, owns_handle> state_;
};

/// Lets the layers over the core reach a public type's state.
struct internals {
    static const auto& handle_of(const auto& owner) { return owner.handle_; }

    static bool regain(const auto& heap, const volatile void* object) noexcept {
        return heap.regain(const_cast<const void*>(object));
    }

    template <class Public, class... Parts>
    static Public make(Parts... parts) {
        return Public(std::move(parts)...);
    }
};

} // namespace umem::detail
