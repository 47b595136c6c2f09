#pragma once

#include <umem/backend/level_zero/copies.hpp>
#include <umem/backend/level_zero/inspect_queue.hpp>
#include <umem/backend/level_zero/lists.hpp>
#include <umem/backend/system_memory.hpp>

#include <span>

namespace umem::detail {

/// The Level Zero calls that work on memory. As thread-safe as `ze_lists`.
class ze_memory : public ze_lists {
public:
    using ze_lists::ze_lists;

    driver_status allocate(allocation& memory, const level_zero_queue& /*own*/) const {
        if (memory.kind == memory_kind::system) {
            return allocate_system(memory, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
        }
        auto relaxed = ze_blank<ze_relaxed_allocation_limits_exp_desc_t>(
            ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
        relaxed.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
        auto on_host = ze_blank<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
        auto on_device =
            ze_blank<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
        const void* limits = memory.bytes > facts().strict_limit ? &relaxed : nullptr;
        ze_context_handle_t context = facts().context;
        const memory_kind kind = source_of(memory);
        if (kind == memory_kind::usm_host || kind == memory_kind::staging) {
            on_host.pNext = limits;
            return {"zeMemAllocHost",
                    zeMemAllocHost(context, &on_host, memory.bytes, alignment, &memory.base)};
        }
        on_device.pNext = limits;
        ze_device_handle_t device = facts().devices.size() == 1 ? facts().devices.front() : nullptr;
        if (is_device_only(kind)) {
            return {"zeMemAllocDevice", zeMemAllocDevice(context, &on_device, memory.bytes,
                                                         alignment, device, &memory.base)};
        }
        return {"zeMemAllocShared", zeMemAllocShared(context, &on_device, &on_host, memory.bytes,
                                                     alignment, device, &memory.base)};
    }

    void free(const allocation& memory, const level_zero_queue& /*own*/) const {
        if (memory.kind == memory_kind::system) {
            free_system(memory);
        } else {
            zeMemFree(facts().context, memory.base);
        }
    }

    /// The token says that it is resident.
    driver_status make_resident(const operand& whole) const {
        if (facts().pages_on_demand || whole.token->load() != nullptr) {
            return {};
        }
        for (ze_device_handle_t device : facts().devices) {
            const ze_result_t code = zeContextMakeMemoryResident(
                facts().context, device, whole.allocation_base, whole.allocation_bytes);
            if (code != ZE_RESULT_SUCCESS) {
                return {"zeContextMakeMemoryResident", code};
            }
        }
        whole.token->store(whole.allocation_base);
        return {};
    }

    /// Intel's driver takes resident shared memory from the host at every launch.
    void evict(const operand& whole) const {
        if (is_shared(whole.kind) && whole.token->exchange(nullptr) != nullptr) {
            for (ze_device_handle_t device : facts().devices) {
                zeContextEvictMemory(facts().context, device, whole.allocation_base,
                                     whole.allocation_bytes);
            }
        }
    }

    /// An event's scope makes the device's writes visible. What is mapped on the prompt list is
    /// visible already, and a command there could have to wait for its engine.
    driver_status map(const level_zero_queue& on, void* /*pointer*/, std::size_t /*bytes*/,
                      ze_events /*earlier_on_this_queue*/, ze_event_handle_t& done) const {
        return is_prompt(on) ? signalled(done) : mark(on, done);
    }

    driver_status unmap(const level_zero_queue& on, void* pointer, std::size_t bytes,
                        ze_events after, ze_event_handle_t& done) const {
        return map(on, pointer, bytes, after, done);
    }

    /// Its event, like any other of umem's, ends after every earlier command.
    driver_status copy(const level_zero_queue& on, const operand& to, const operand& from,
                       std::size_t bytes, ze_events /*earlier_on_this_queue*/,
                       ze_event_handle_t* done) const {
        // The prompt list waits for no other, so blocking on it is the lesser harm.
        const bool avoids_blocking = (to.must_not_block || from.must_not_block) &&
                                     (facts().version >= ze_regions_since || !is_prompt(on));
        return enqueue(on, {}, done, [&](auto list, auto signal) {
            return ze_in_turn(
                [&] { return signal != nullptr ? ze_barrier(list, nullptr) : driver_status{}; },
                [&] { return ze_copy(list, to, from, bytes, signal, avoids_blocking); });
        });
    }

    /// Drivers take the regions of one allocation as overlapping.
    [[nodiscard]] bool can_copy_rows(const operand& to, const operand& from) const {
        return facts().version >= ze_regions_since && to.allocation_base != from.allocation_base;
    }

    driver_status copy_rows(const level_zero_queue& on, const operand& to, const operand& from,
                            std::size_t row_bytes, std::size_t rows) const {
        return enqueue(on, {}, nullptr, [&](auto list, auto /*signal*/) {
            return ze_copy_rows(list, to, from, row_bytes, rows);
        });
    }

    driver_status fill(const level_zero_queue& on, const operand& to,
                       std::span<const std::byte> pattern, std::size_t bytes) const {
        return enqueue(on, {}, nullptr, [&](auto list, auto /*signal*/) -> driver_status {
            return {"zeCommandListAppendMemoryFill",
                    zeCommandListAppendMemoryFill(list, to.pointer, pattern.data(), pattern.size(),
                                                  bytes, nullptr, 0, nullptr)};
        });
    }

    /// There is no prefetch to the host.
    driver_status migrate(const level_zero_queue& on, const operand& at, std::size_t bytes,
                          location to) const {
        if (!is_shared(at.kind) || to == location::host) {
            return {};
        }
        return enqueue(on, {}, nullptr, [&](auto list, auto /*signal*/) -> driver_status {
            return {"zeCommandListAppendMemoryPrefetch",
                    zeCommandListAppendMemoryPrefetch(list, at.pointer, bytes)};
        });
    }

    driver_status advise(const level_zero_queue& on, const operand& at, std::size_t bytes,
                         ze_memory_advice_t advice) const {
        if (!is_shared(at.kind)) {
            return {};
        }
        ze_device_handle_t device = on.device != nullptr ? on.device : facts().devices.front();
        if (const driver_status asked = ze_read_list_device(on.list, facts(), device);
            asked.code != 0) {
            return asked;
        }
        return enqueue(on, {}, nullptr, [&](auto list, auto /*signal*/) -> driver_status {
            return {"zeCommandListAppendMemAdvise",
                    zeCommandListAppendMemAdvise(list, device, at.pointer, bytes, advice)};
        });
    }

private:
    static constexpr std::size_t alignment = 128;

    /// One device's own memory is out of the others' reach, unless they are peers.
    [[nodiscard]] memory_kind source_of(const allocation& memory) const {
        const capabilities& offered = facts().offered;
        if (memory.kind == memory_kind::device && facts().devices.size() > 1) {
            return offered[memory_kind::usm_shared].available ? memory_kind::usm_shared
                                                              : memory_kind::usm_host;
        }
        return memory.kind == memory_kind::fine_grain
                   ? ze_fine_grain_source(offered, memory.atomics)
                   : memory.kind;
    }

    static bool is_shared(memory_kind kind) {
        return kind == memory_kind::coarse_grain || kind == memory_kind::usm_shared;
    }
};

} // namespace umem::detail
