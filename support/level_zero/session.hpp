// What a runtime already owns before it meets umem: a context, lists and queues.
#pragma once

#include "device_choice.hpp"

#include <cstring>

namespace support::level_zero {

/// ZE_COMMAND_QUEUE_FLAG_IN_ORDER, which headers before API 1.7 do not name.
inline constexpr ze_command_queue_flags_t in_order_flag = ZE_BIT(1);
inline constexpr std::uint32_t in_order_since = 7;

inline ze_command_queue_desc_t
queue_description(std::uint32_t ordinal, ze_command_queue_flags_t flags = 0,
                  ze_command_queue_mode_t mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS) {
    auto description = typed<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
    description.ordinal = ordinal;
    description.flags = flags;
    description.mode = mode;
    return description;
}

/// One device and a context that holds it. Thread-safe. Failures throw.
class session {
public:
    explicit session(device_info device = choose_device()) : device_(std::move(device)) {
        const auto description = typed<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
        context_ =
            create<owned_context>("zeContextCreate", zeContextCreate, device_.driver, &description);
    }

    /// Another device of the same driver, in the same context.
    session(device_info device, const session& other)
        : device_(std::move(device)), context_(other.context_) {}

    [[nodiscard]] const device_info& info() const { return device_; }
    [[nodiscard]] ze_context_handle_t context() const { return context_.get(); }
    [[nodiscard]] ze_device_handle_t device() const { return device_.handle; }
    [[nodiscard]] std::uint32_t compute_group() const { return device_.first_group(true).value(); }

    [[nodiscard]] owned_list make_immediate_list(const ze_command_queue_desc_t& description) const {
        return create<owned_list>("zeCommandListCreateImmediate", zeCommandListCreateImmediate,
                                  context(), device(), &description);
    }

    [[nodiscard]] owned_queue make_queue(const ze_command_queue_desc_t& description) const {
        return create<owned_queue>("zeCommandQueueCreate", zeCommandQueueCreate, context(),
                                   device(), &description);
    }

    [[nodiscard]] owned_list make_regular_list(std::uint32_t ordinal) const {
        auto description = typed<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
        description.commandQueueGroupOrdinal = ordinal;
        return create<owned_list>("zeCommandListCreate", zeCommandListCreate, context(), device(),
                                  &description);
    }

    [[nodiscard]] owned_event_pool
    make_event_pool(std::uint32_t size,
                    ze_event_pool_flags_t flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE) const {
        auto description = typed<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
        description.flags = flags;
        description.count = size;
        return create<owned_event_pool>("zeEventPoolCreate", zeEventPoolCreate, context(),
                                        &description, 0U, nullptr);
    }

    /// Zeroed.
    [[nodiscard]] owned_memory allocate_host(std::size_t bytes) const {
        const auto description =
            typed<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
        void* memory = nullptr;
        check(zeMemAllocHost(context(), &description, bytes, 0, &memory), "zeMemAllocHost");
        return {std::memset(memory, 0, bytes), {context()}};
    }

private:
    device_info device_;
    std::shared_ptr<owned_context::element_type> context_;
};

inline owned_event make_event(const owned_event_pool& pool, std::uint32_t index,
                              ze_event_scope_flags_t scope = ZE_EVENT_SCOPE_FLAG_HOST) {
    auto description = typed<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
    description.index = index;
    description.signal = scope;
    description.wait = scope;
    return create<owned_event>("zeEventCreate", zeEventCreate, pool.get(), &description);
}

inline owned_fence make_fence(ze_command_queue_handle_t queue) {
    const auto description = typed<ze_fence_desc_t>(ZE_STRUCTURE_TYPE_FENCE_DESC);
    return create<owned_fence>("zeFenceCreate", zeFenceCreate, queue, &description);
}

} // namespace support::level_zero
