#pragma once

#include <umem/detail/map_table/entry_storage.hpp>

#include <cstring>

namespace umem::detail {

inline result<host_range> checked_host_range(const void* pointer, std::size_t bytes) {
    if (pointer == nullptr && bytes != 0) {
        return fail(errc::invalid_argument, "the range is null");
    }
    if (bytes >= UINTPTR_MAX - address_of(pointer)) {
        return fail(errc::invalid_argument, bytes, " bytes at ", pointer,
                    " run past the end of memory");
    }
    return host_range{address_of(pointer), address_of(pointer) + bytes};
}

/// OpenMP's rules, in the order that LLVM applies them. Thread-safe.
template <backend B>
class mapping_rules : public counted {
public:
    mapping_rules(entry_storage<B> backing, bool on, bool required)
        : storage(std::move(backing)),
          calls(internals::handle_of(storage.blocks()).device()->calls), zero_copy(on),
          close_copies_(required) {}

    result<void*> enter(const queue<B>& on, host_range range, map flags) {
        if (has(flags, map::always | map::to)) {
            // Before the count, so that a failure changes nothing.
            UMEM_TRY(copy_if_present(on, range, flags, map::to));
        }
        const bool in_place = zero_copy && !(close_copies_ && has(flags, map::close));
        const bool adds = !in_place && !has(flags, map::present) && range.size() != 0;
        locked_entry entry;
        UMEM_TRY(
            find(entry, range, adds ? entry_set::if_absent::add : entry_set::if_absent::nothing));
        if (!entry) {
            UMEM_TRY(in_place ? result<void>{} : require_optional(range, flags));
            return in_place ? range.pointer() : nullptr;
        }
        if (entry->state == map_entry::phase::present) {
            UMEM_TRY(require_fit(*entry, range, flags));
        } else if (result<void> made = make(on, entry, flags); !made) {
            entries.remove(std::move(entry));
            return made.error();
        }
        ++entry->count(flags);
        return entry->device_address(range.begin);
    }

    result<void> exit(const queue<B>& on, host_range range, map flags) {
        for (bool copied = false;; copied = true) {
            locked_entry entry;
            UMEM_TRY(find(entry, range));
            if (!entry) {
                return on_absent(on, range, flags);
            }
            UMEM_TRY(require_fit(*entry, range, flags));
            if (is_last_exit(*entry, flags)) {
                return remove(on, std::move(entry), has(flags, map::from) ? range : host_range{});
            }
            if (!has(flags, map::always | map::from) || copied) {
                count_exit(*entry, flags);
                return {};
            }
            // Others may exit during the copy, so it then looks again.
            UMEM_TRY(storage.download(on, entry, range));
        }
    }

    result<void> update(const queue<B>& on, host_range range, map flags) {
        if (has(flags, map::to) == has(flags, map::from)) {
            return fail(errc::invalid_argument, "an update needs one of map::to and map::from");
        }
        const result<bool> present =
            copy_if_present(on, range, flags, has(flags, map::to) ? map::to : map::from);
        UMEM_TRY(present);
        return present.value() ? result<void>{} : on_absent(on, range, flags);
    }

    result<void> attach(const queue<B>& on, host_range at, std::uintptr_t section) {
        std::uintptr_t value = 0;
        std::memcpy(&value, at.pointer(), sizeof value);
        section = section != 0 ? section : value;
        bool mirrored = false;
        locked_entry target;
        UMEM_TRY(find(target, {section, section}));
        if (target) {
            value = address_of(target->device_address(value));
            mirrored = true;
            target = {};
        } else if (!zero_copy && section != 0) {
            return absent({section, section});
        }
        locked_entry holder;
        UMEM_TRY(find(holder, at));
        if (!holder) {
            return zero_copy && !mirrored ? result<void>{} : absent(at);
        }
        UMEM_TRY(require_fit(*holder, at, map::alloc));
        return storage.attach(on, holder, at, reinterpret_cast<void*>(value));
    }

    result<void> associate(host_range range, void* device_pointer) {
        if (range.size() == 0 || device_pointer == nullptr) {
            return fail(errc::invalid_argument,
                        range.size() == 0 ? "the range is empty" : "the device pointer is null");
        }
        auto& device = *internals::handle_of(storage.blocks()).device();
        UMEM_TRY(
            locate(device, {"device pointer", device_pointer, range.size(), access::read, true}));
        locked_entry entry;
        UMEM_TRY(find(entry, range, entry_set::if_absent::add));
        if (entry->state != map_entry::phase::present) {
            entry->associated = true;
            entry->device_begin = address_of(device_pointer);
            entry->state = map_entry::phase::present;
        }
        const bool same = entry->associated && entry->device_begin == address_of(device_pointer) &&
                          entry->host.contains(range) && range.contains(entry->host);
        return same ? result<void>{} : overlap(*entry, range);
    }

    result<void> disassociate(host_range at) {
        locked_entry entry;
        UMEM_TRY(find(entry, at));
        if (!entry || !entry->associated || entry->host.begin != at.begin) {
            return fail(errc::not_present, at.pointer(),
                        " is not the start of an associated range");
        }
        if (entry->hold_count != 0) {
            return fail(errc::invalid_argument, "the range at ", at.pointer(),
                        " has a hold count of ", entry->hold_count);
        }
        UMEM_TRY(begin_removal(entry));
        entries.remove(std::move(entry));
        return {};
    }

    static bool is_last_exit(map_entry& entry, map flags) {
        const std::uint64_t own = entry.count(flags);
        return (own <= 1 || has(flags, map::remove)) &&
               entry.dynamic_count + entry.hold_count == own && !entry.associated;
    }

    static void count_exit(map_entry& entry, map flags) {
        std::uint64_t& own = entry.count(flags);
        own = has(flags, map::remove) ? 0 : excess(own, 1);
    }

    entry_set entries;
    entry_storage<B> storage;
    const driver<B>& calls; ///< Kept at hand, since every entry and exit asks if it is open.
    const bool zero_copy;

private:
    [[gnu::cold]] static error absent(host_range range) {
        return fail(errc::not_present, "the ", range.size(), " bytes at ", range.pointer(),
                    " are not mapped");
    }

    [[gnu::cold]] static error overlap(const map_entry& entry, host_range range) {
        return fail(errc::overlap, "the ", range.size(), " bytes at ", range.pointer(),
                    " overlap the ", entry.host.size(), " mapped at ", entry.host.pointer());
    }

    static result<void> require_optional(host_range range, map flags) {
        return has(flags, map::present) ? absent(range) : result<void>{};
    }

    static result<void> require_fit(const map_entry& entry, host_range range, map flags) {
        return entry.host.contains(range) || has(flags, map::implicit) ? result<void>{}
                                                                       : overlap(entry, range);
    }

    /// Another thread's copy finishes a queue, which may in turn wait for this thread's callable.
    result<void> pause(backoff& pace) const {
        UMEM_TRY(require_may_wait(*internals::handle_of(storage.blocks()).device()));
        pace.pause();
        return {};
    }

    /// `entry_set::try_find`, waiting for an entry that is changing.
    result<void> find(locked_entry& found, host_range range,
                      entry_set::if_absent then = entry_set::if_absent::nothing) {
        for (backoff pace;;) {
            if (std::optional<locked_entry> settled = entries.try_find(range, then)) {
                found = std::move(*settled);
                return {};
            }
            UMEM_TRY(pause(pace));
        }
    }

    result<void> begin_removal(locked_entry& entry) const {
        entry->state = map_entry::phase::changing;
        for (backoff pace; entry->copies != 0;) {
            if (result<void> paused = entry.unlocked([&] { return pause(pace); }); !paused) {
                entry->state = map_entry::phase::present;
                return paused;
            }
        }
        return {};
    }

    result<void> make(const queue<B>& on, locked_entry& entry, map flags) {
        UMEM_TRY(storage.allocate(entry));
        if (result<void> sent =
                has(flags, map::to) ? storage.upload(on, entry, entry->host) : result<void>{};
            !sent) {
            storage.discard(*entry);
            return sent;
        }
        entry->state = map_entry::phase::present;
        return {};
    }

    result<void> remove(const queue<B>& on, locked_entry entry, host_range copied_back) {
        UMEM_TRY(begin_removal(entry));
        const bool copies = copied_back.size() != 0;
        if (result<void> done =
                copies ? storage.download(on, entry, copied_back) : storage.free(on, *entry);
            !done) {
            entry->state = map_entry::phase::present;
            return done;
        }
        if (copies) {
            storage.discard(*entry); // A free on the finished queue would count as new work there.
        }
        entries.remove(std::move(entry));
        return {};
    }

    result<bool> copy_if_present(const queue<B>& on, host_range range, map flags, map way) {
        locked_entry entry;
        UMEM_TRY(find(entry, range));
        if (entry) {
            UMEM_TRY(require_fit(*entry, range, flags));
            UMEM_TRY(way == map::to ? storage.upload(on, entry, range)
                                    : storage.download(on, entry, range));
        }
        return static_cast<bool>(entry);
    }

    /// With nothing to copy back, the host must still not read before the kernels have written.
    result<void> on_absent(const queue<B>& on, host_range range, map flags) const {
        if (!zero_copy) {
            return require_optional(range, flags);
        }
        if (!has(flags, map::from)) {
            return {};
        }
        UMEM_TRY(on.finish());
        return range.size() != 0 ? storage.blocks().owner().finish_using(range.pointer())
                                 : result<void>{};
    }

    const bool close_copies_;
};

} // namespace umem::detail
