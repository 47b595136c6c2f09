#pragma once

#include <umem/detail/map_table/mapping_rules.hpp>
#include <umem/map_flags.hpp>

#include <optional>
#include <utility>

namespace umem {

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
    static result<map_table> make(const basic_heap<Backend>& like, copier_options copies) {
        heap_options options = like.options();
        options.atomics = false;
        options.checked = false;
        auto blocks = make_heap<DeviceOnly>(like.owner(), options);
        UMEM_TRY(blocks);
        auto copier = make_copier(like.owner(), std::move(copies));
        UMEM_TRY(copier);
        return map_table(detail::make_ref<rules>(
            detail::entry_storage<Backend>(std::move(blocks).value(), std::move(copier).value()),
            like.zero_copy().on, options.zero_copy == zero_copy_mode::require));
    }

    /// Counts one more use of the range, mapping it if it is new, and returns its device address.
    /// If another thread is mapping it, this waits for that upload. An empty range that is in no
    /// entry gives null, unless zero-copy is on.
    UMEM_HOT result<void*> enter(const queue<Backend>& on, const void* host, std::size_t bytes,
                                 map flags) const {
        void* address = nullptr;
        const auto count = [&](detail::map_entry& entry) {
            ++entry.count(flags);
            address = entry.device_address(detail::address_of(host));
            return true;
        };
        if (try_use(host, bytes, flags, count)) [[likely]] {
            return address;
        }
        return run("map_table::enter", host, bytes,
                   [&](auto range) { return rules_->enter(on, range, flags); });
    }

    /// Counts one use less, and removes the entry when both its counts are 0. With `map::from` the
    /// host then has the results, under zero-copy too. A range that is not mapped is ignored.
    UMEM_HOT result<void> exit(const queue<Backend>& on, const void* host, std::size_t bytes,
                               map flags) const {
        const auto count = [&](detail::map_entry& entry) {
            if (rules::is_last_exit(entry, flags)) {
                return false;
            }
            rules::count_exit(entry, flags);
            return true;
        };
        if (try_use(host, bytes, flags, count)) [[likely]] {
            return {};
        }
        return run("map_table::exit", host, bytes,
                   [&](auto range) { return rules_->exit(on, range, flags); });
    }

    /// Copies part of a mapped range `map::to` the device or `map::from` it.
    result<void> update(const queue<Backend>& on, const void* host, std::size_t bytes,
                        map flags) const {
        return run("map_table::update", host, bytes,
                   [&](auto range) { return rules_->update(on, range, flags); });
    }

    /// Points the device's copy of the pointer at `location` to the device's copy of its target.
    /// Later copies leave each side's value alone. If the mapped part of the target starts further
    /// on than the pointer points, `section` is that part.
    template <class T>
    result<void> attach(const queue<Backend>& on, T* const* location,
                        const void* section = nullptr) const {
        return run(
            "map_table::attach", static_cast<const void*>(location), sizeof(void*),
            [&](auto range) { return rules_->attach(on, range, detail::address_of(section)); });
    }

    /// Maps a range to device memory that the caller has, until `disassociate`. It copies nothing,
    /// but later calls do, even under zero-copy.
    result<void> associate(const void* host, std::size_t bytes, void* device_pointer) const {
        return run("map_table::associate", host, bytes,
                   [&](auto range) { return rules_->associate(range, device_pointer); });
    }

    result<void> disassociate(const void* host) const {
        return run("map_table::disassociate", host, 0,
                   [&](auto range) { return rules_->disassociate(range); });
    }

    /// The entry that holds `host`. It never waits, so a callable may call it.
    [[nodiscard]] std::optional<map_info> find(const void* host) const {
        return rules_ ? rules_->entries.describe(detail::address_of(host)) : std::nullopt;
    }

    /// What a kernel uses for `host`, or null if that is not mapped. It never waits.
    [[nodiscard]] void* device_address(const void* host) const {
        if (const std::optional<map_info> entry = find(host)) {
            return static_cast<std::byte*>(entry->device_base) +
                   (detail::address_of(host) - detail::address_of(entry->host_base));
        }
        return is_zero_copy() ? const_cast<void*>(host) : nullptr;
    }

    [[nodiscard]] bool is_zero_copy() const { return rules_ && rules_->zero_copy; }

    /// How many entries it has.
    [[nodiscard]] std::size_t size() const { return rules_ ? rules_->entries.size() : 0; }

    /// The heap of the mirrors: to name in a use list, to trim, or for its stats. The table must
    /// not have been moved from.
    [[nodiscard]] const heap<DeviceOnly<Backend>>& mirrors() const {
        return rules_->storage.blocks();
    }

private:
    using rules = detail::mapping_rules<Backend>;

    explicit map_table(detail::ref<rules> made) : rules_(std::move(made)) {}

    /// The fast path: a range inside a present entry, with nothing to copy.
    template <class Use>
    UMEM_HOT bool try_use(const void* host, std::size_t bytes, map flags, Use use) const {
        const std::uintptr_t begin = detail::address_of(host);
        return rules_ && rules_->calls.is_open() && !has(flags, map::always) &&
               begin + bytes >= begin && rules_->entries.try_use({begin, begin + bytes}, use);
    }

    template <class Action>
    [[gnu::noinline]] auto run(const char* call, const void* host, std::size_t bytes,
                               Action action) const -> decltype(action(detail::host_range{})) {
        const result<detail::host_range> range =
            rules_ ? detail::checked_host_range(host, bytes) : detail::moved_from();
        if (!range) {
            return range.error().from(call);
        }
        UMEM_TRY(detail::reported_by(call, rules_->calls.require_open()));
        return detail::public_call(call, [&] { return action(range.value()); });
    }

    detail::ref<rules> rules_;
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
