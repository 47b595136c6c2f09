#pragma once

#include <umem/copier.hpp>
#include <umem/map_flags.hpp>
#include <umem/policy/device_only.hpp>

#include <optional>
#include <utility>

namespace umem {

namespace detail {
template <backend B>
class mapping_rules;
} // namespace detail

/// OpenMP's device data environment, from `make_map_table`: counted ranges of the caller's memory,
/// mirrored in device memory or, under zero-copy, used in place. A cheap shared handle;
/// thread-safe. Its mirrors end with its last handle, and are not copied back.
///
/// A call that copies does so on the queue given, and finishes that queue. One that fails changes
/// no count and removes nothing. Kernels take the addresses that it returns, and use lists those
/// that lie in a block.
template <backend Backend>
class map_table {
public:
    /// What `make_map_table` calls.
    static result<map_table> make(const basic_heap<Backend>& like, copier_options copies);

    /// Counts one more use of the range, mapping it if it is new, and returns its device address.
    /// If another thread is mapping it, this waits for that upload. An empty range that is in no
    /// entry gives null, unless zero-copy is on.
    UMEM_HOT_MEMBER result<void*> enter(const queue<Backend>& on, const void* host,
                                        std::size_t bytes, map flags) const;

    /// Counts one use less, and removes the entry when both its counts are 0. With `map::from` the
    /// host then has the results, under zero-copy too. A range that is not mapped is ignored.
    UMEM_HOT_MEMBER result<void> exit(const queue<Backend>& on, const void* host, std::size_t bytes,
                                      map flags) const;

    /// Copies part of a mapped range `map::to` the device or `map::from` it.
    result<void> update(const queue<Backend>& on, const void* host, std::size_t bytes,
                        map flags) const;

    /// Points the device's copy of the pointer at `location` to the device's copy of its target.
    /// Later copies leave each side's value alone. If the mapped part of the target starts further
    /// on than the pointer points, `section` is that part.
    template <class T>
    result<void> attach(const queue<Backend>& on, T* const* location,
                        const void* section = nullptr) const {
        return attach_at(on, static_cast<const void*>(location), section);
    }

    /// Maps a range to device memory that the caller has, until `disassociate`. It copies nothing,
    /// but later calls do, even under zero-copy.
    result<void> associate(const void* host, std::size_t bytes, void* device_pointer) const;

    result<void> disassociate(const void* host) const;

    /// The entry that holds `host`. It never waits, so a callable may call it.
    [[nodiscard]] std::optional<map_info> find(const void* host) const;

    /// What a kernel uses for `host`, or null if that is not mapped. It never waits.
    [[nodiscard]] void* device_address(const void* host) const;

    [[nodiscard]] bool is_zero_copy() const;

    /// How many entries it has.
    [[nodiscard]] std::size_t size() const;

    /// The heap of the mirrors: to name in a use list, to trim, or for its stats. The table must
    /// not have been moved from.
    [[nodiscard]] const heap<DeviceOnly<Backend>>& mirrors() const;

private:
    using rules = detail::mapping_rules<Backend>;

    explicit map_table(rules* made) : rules_(made) {}

    result<void> attach_at(const queue<Backend>& on, const void* location,
                           const void* section) const;

    detail::opaque_ref<rules> rules_;
};

/// A table that follows the zero-copy decision of `like`, usually an `AutoZeroCopy` heap. Its
/// mirrors get a heap of their own, with the same limits and `named_only`.
template <backend Backend>
result<map_table<Backend>> make_map_table(const basic_heap<Backend>& like,
                                          copier_options copies = {}) {
    return detail::public_call("make_map_table",
                               [&] { return map_table<Backend>::make(like, std::move(copies)); });
}

} // namespace umem

#if !defined(UMEM_SEPARATE_COMPILATION)
#include <umem/definitions/map_table.hpp>
#endif
