#pragma once

#include <umem/detail/map_table/mapping_rules.hpp>
#include <umem/map_table.hpp>

namespace umem {

namespace detail {

/// The fast path: a range inside a present entry, with nothing to copy.
template <backend B, class Use>
UMEM_HOT bool try_use_entry(mapping_rules<B>* rules, const void* host, std::size_t bytes, map flags,
                            Use use) {
    const std::uintptr_t begin = address_of(host);
    return rules != nullptr && rules->calls.is_open() && !has(flags, map::always) &&
           begin + bytes >= begin && rules->entries.try_use({begin, begin + bytes}, use);
}

template <backend B, class Action>
[[gnu::noinline]] auto run_on_range(mapping_rules<B>* rules, const char* call, const void* host,
                                    std::size_t bytes, Action action) {
    return public_call(call, [&]() -> decltype(action(host_range{})) {
        const result<host_range> range =
            rules != nullptr ? checked_host_range(host, bytes) : moved_from();
        UMEM_TRY(range);
        UMEM_TRY(rules->calls.require_open());
        return action(range.value());
    });
}

} // namespace detail

template <backend Backend>
auto map_table<Backend>::make(const basic_heap<Backend>& like, copier_options copies)
    -> result<map_table> {
    heap_options options = like.options();
    options.atomics = false;
    options.checked = false;
    options.label = "map table";
    auto blocks = make_heap<DeviceOnly>(like.owner(), options);
    UMEM_TRY(blocks);
    auto copier = make_copier(like.owner(), std::move(copies));
    UMEM_TRY(copier);
    return map_table(new rules(
        detail::entry_storage<Backend>(std::move(blocks).value(), std::move(copier).value()),
        like.zero_copy().on, options.zero_copy == zero_copy_mode::require));
}

template <backend Backend>
result<void*> map_table<Backend>::enter(const queue<Backend>& on, const void* host,
                                        std::size_t bytes, map flags) const {
    void* address = nullptr;
    const auto count = [&](detail::map_entry& entry) UMEM_HOT_LAMBDA {
        ++entry.count(flags);
        address = entry.device_address(detail::address_of(host));
        return true;
    };
    if (detail::try_use_entry(rules_.get(), host, bytes, flags, count)) [[likely]] {
        return address;
    }
    return detail::run_on_range(
        rules_.get(), "map_table::enter", host, bytes,
        [this, &on, flags](auto range) { return rules_->enter(on, range, flags); });
}

template <backend Backend>
result<void> map_table<Backend>::exit(const queue<Backend>& on, const void* host, std::size_t bytes,
                                      map flags) const {
    const auto count = [&](detail::map_entry& entry) UMEM_HOT_LAMBDA {
        if (rules::is_last_exit(entry, flags)) {
            return false;
        }
        rules::count_exit(entry, flags);
        return true;
    };
    if (detail::try_use_entry(rules_.get(), host, bytes, flags, count)) [[likely]] {
        return {};
    }
    return detail::run_on_range(
        rules_.get(), "map_table::exit", host, bytes,
        [this, &on, flags](auto range) { return rules_->exit(on, range, flags); });
}

template <backend Backend>
result<void> map_table<Backend>::update(const queue<Backend>& on, const void* host,
                                        std::size_t bytes, map flags) const {
    return detail::run_on_range(rules_.get(), "map_table::update", host, bytes,
                                [&](auto range) { return rules_->update(on, range, flags); });
}

template <backend Backend>
result<void> map_table<Backend>::associate(const void* host, std::size_t bytes,
                                           void* device_pointer) const {
    return detail::run_on_range(rules_.get(), "map_table::associate", host, bytes, [&](auto range) {
        return rules_->associate(range, device_pointer);
    });
}

template <backend Backend>
result<void> map_table<Backend>::disassociate(const void* host) const {
    return detail::run_on_range(rules_.get(), "map_table::disassociate", host, 0,
                                [&](auto range) { return rules_->disassociate(range); });
}

template <backend Backend>
std::optional<map_info> map_table<Backend>::find(const void* host) const {
    return rules_ ? rules_->entries.describe(detail::address_of(host)) : std::nullopt;
}

template <backend Backend>
void* map_table<Backend>::device_address(const void* host) const {
    if (const std::optional<map_info> entry = find(host)) {
        return static_cast<std::byte*>(entry->device_base) +
               (detail::address_of(host) - detail::address_of(entry->host_base));
    }
    return is_zero_copy() ? const_cast<void*>(host) : nullptr;
}

template <backend Backend>
bool map_table<Backend>::is_zero_copy() const {
    return rules_ && rules_->zero_copy;
}

template <backend Backend>
std::size_t map_table<Backend>::size() const {
    return rules_ ? rules_->entries.size() : 0;
}

template <backend Backend>
const heap<DeviceOnly<Backend>>& map_table<Backend>::mirrors() const {
    return rules_->storage.blocks();
}

template <backend Backend>
result<void> map_table<Backend>::attach_at(const queue<Backend>& on, const void* location,
                                           const void* section) const {
    return detail::run_on_range(
        rules_.get(), "map_table::attach", location, sizeof(void*),
        [&](auto range) { return rules_->attach(on, range, detail::address_of(section)); });
}

} // namespace umem
