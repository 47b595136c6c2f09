#pragma once

#include <umem/copier_options.hpp>
#include <umem/heap.hpp>

#include <utility>

namespace umem {

namespace detail {
template <backend B>
class copier_state;
} // namespace detail

/// Blocking copies, from `make_copier`. Large ones between ordinary host memory and a block go
/// through a ring of pinned pieces that several threads fill. A cheap shared handle; thread-safe.
///
/// The ring grows as copies need it and serves one copy at a time; others meanwhile go straight
/// to the driver. Dropping the last handle joins the copier's threads. A copy that fails in the
/// driver may have copied a part.
template <backend Backend>
class copier {
public:
    /// What `make_copier` calls.
    static result<copier> make(const device<Backend>& owner, copier_options options);

    /// Does what `on.copy_and_finish` does.
    result<void> copy(const queue<Backend>& on, void* to, const void* from, std::size_t bytes,
                      call_site where = call_site::current()) const;

    /// A 2D or 3D copy, and then `on.finish()`.
    result<void> copy(const queue<Backend>& on, const pitched<void>& to,
                      const pitched<const void>& from, const extent& size,
                      call_site where = call_site::current()) const;

    /// The pinned memory that the ring holds.
    [[nodiscard]] std::size_t pinned_bytes() const;

private:
    using state_type = detail::copier_state<Backend>;

    explicit copier(state_type* made) : state_(made) {}

    detail::opaque_ref<state_type> state_;
};

/// A new copier. Fails on options out of range, or on a device that cannot copy by address.
template <backend Backend>
result<copier<Backend>> make_copier(const device<Backend>& owner, copier_options options = {}) {
    return detail::attempt([&] { return copier<Backend>::make(owner, std::move(options)); });
}

} // namespace umem

#if !defined(UMEM_SEPARATE_COMPILATION)
#include <umem/definitions/copier.hpp>
#endif
