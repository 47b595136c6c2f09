#pragma once

#include <umem/copier.hpp>
#include <umem/detail/map_table/entry_set.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/policy/device_only.hpp>

#include <list>
#include <memory>
#include <utility>
#include <vector>

namespace umem::detail {

/// The device's side of a table's entries: their memory, and the copies to and from it. Each call
/// takes a locked entry, and unlocks it while it blocks. Thread-safe.
template <backend B>
class entry_storage {
public:
    entry_storage(heap<DeviceOnly<B>> blocks, copier<B> copies)
        : blocks_(std::move(blocks)), copies_(std::move(copies)) {}

    [[nodiscard]] const heap<DeviceOnly<B>>& blocks() const { return blocks_; }

    result<void> allocate(locked_entry& entry) {
        const std::size_t padding = padding_of(*entry);
        const std::size_t bytes = std::min(entry->host.size(), SIZE_MAX - padding) + padding;
        const result<void*> block = entry.unlocked([&] { return blocks_.allocate(bytes); });
        UMEM_TRY(block);
        entry->device_begin = address_of(block.value()) + padding;
        return {};
    }

    result<void> free(const queue<B>& on, const map_entry& entry) {
        return blocks_.deallocate_on(on, block_of(entry));
    }

    /// For an entry that only submits can still be using.
    void discard(const map_entry& entry) { static_cast<void>(blocks_.deallocate(block_of(entry))); }

    /// Attached pointers keep their device values.
    result<void> upload(const queue<B>& on, locked_entry& entry, host_range part) {
        return transfer(entry, part,
                        [&](std::byte* device, const attachments& kept) -> result<void> {
                            UMEM_TRY(copies_.copy(on, device, part.pointer(), part.size()));
                            return write_pointers(on, device, part, kept);
                        });
    }

    /// Sets one attached pointer on the device.
    result<void> attach(const queue<B>& on, locked_entry& entry, host_range at, void* value) {
        if (entry->attached && entry->attached->contains(at.begin) &&
            entry->attached->at(at.begin) == value) {
            return {};
        }
        // Its memory comes first, since the device's copy cannot be taken back.
        std::map<std::uintptr_t, void*> added{{at.begin, value}};
        if (!entry->attached) {
            entry->attached = std::make_unique<decltype(added)>();
        }
        UMEM_TRY(transfer(entry, at, [&](std::byte* device, const attachments&) {
            return write_pointers(on, device, at, {{at.begin, value}});
        }));
        entry->attached->insert(added.extract(added.begin())).position->second = value;
        return {};
    }

    /// Waits for any queue's work on the entry. Attached pointers keep their host values.
    result<void> download(const queue<B>& on, locked_entry& entry, host_range part) {
        return transfer(entry, part,
                        [&](std::byte* device, const attachments& kept) -> result<void> {
                            // This queue's own work is ahead of the copy anyway, but another's is
                            // not.
                            if (const auto owner = blocks_.owner(); owner.find(device)) {
                                UMEM_TRY(owner.finish_using(device));
                            }
                            return download_around(on, device, part, kept);
                        });
    }

private:
    /// A range that starts inside a struct keeps its members aligned.
    static std::size_t padding_of(const map_entry& entry) {
        return entry.host.begin %
               (entry.host.size() < slab_alignment ? min_alignment : slab_alignment);
    }

    static void* block_of(const map_entry& entry) {
        return reinterpret_cast<void*>(entry.device_begin - padding_of(entry));
    }

    /// Runs `copy(device address, attached pointers that overlap)` for `part`, unless it is empty.
    template <class Copy>
    static result<void> transfer(locked_entry& entry, host_range& part, Copy copy) {
        part = part.clipped_to(entry->host);
        if (part.size() == 0) {
            return {};
        }
        return attempt([&] {
            attachments overlapping;
            if (entry->attached) {
                overlapping.assign(
                    entry->attached->lower_bound(excess(part.begin, sizeof(void*) - 1)),
                    entry->attached->lower_bound(part.end));
            }
            auto* device = static_cast<std::byte*>(entry->device_address(part.begin));
            ++entry->copies;
            const on_exit ended([&] { --entry->copies; });
            return entry.unlocked([&] { return copy(device, overlapping); });
        });
    }

    /// Runs `use(awaited_copies&)`.
    template <class Use>
    static result<void> with_copies(const queue<B>& on, Use use) {
        const auto& handle = internals::handle_of(on);
        if (handle.get() == nullptr) {
            return moved_from();
        }
        awaited_copies<B> copies(*handle.device(), *handle.get());
        return use(copies);
    }

    /// Around the pointers, so that the host never holds a device address, even on failure.
    /// `device` is where `part` begins.
    result<void> download_around(const queue<B>& on, const std::byte* device, host_range part,
                                 const attachments& pointers) const {
        return with_copies(on, [&](awaited_copies<B>& small) -> result<void> {
            std::uintptr_t next = part.begin;
            for (const auto& [at, value] : pointers) {
                if (at > next) {
                    void* to = reinterpret_cast<void*>(next);
                    const std::byte* from = device + (next - part.begin);
                    UMEM_TRY(at - next < mib ? small.add(to, from, at - next)
                                             : copies_.copy(on, to, from, at - next));
                }
                next = std::min(at + sizeof value, part.end);
            }
            return copies_.copy(on, reinterpret_cast<void*>(next), device + (next - part.begin),
                                part.end - next);
        });
    }

    /// `device` is where `part` begins.
    result<void> write_pointers(const queue<B>& on, std::byte* device, host_range part,
                                const attachments& pointers) {
        if (pointers.empty()) {
            return {};
        }
        std::list<attachments> sources{pointers};
        result<void> written = with_copies(on, [&](awaited_copies<B>& copies) -> result<void> {
            for (const auto& [at, value] : sources.front()) {
                void* target = reinterpret_cast<void*>(address_of(device) + (at - part.begin));
                UMEM_TRY(copies.add(target, static_cast<const void*>(&value), sizeof value));
            }
            return copies.finish();
        });
        if (!written) {
            device_state<B>& owner = *internals::handle_of(blocks_).device();
            const std::lock_guard lock(owner.mutex);
            owner.failed_attachments.splice(owner.failed_attachments.end(), sources);
        }
        return written;
    }

    heap<DeviceOnly<B>> blocks_;
    copier<B> copies_;
};

} // namespace umem::detail
