// Passes a block's label to the observers, which alone keep it.
#pragma once

#include <umem/detail/state/device_state.hpp>

#include <string>
#include <string_view>

namespace umem::detail {

template <backend B>
result<void> label_block(device_state<B>& device, heap_state<B>& heap, const void* pointer,
                         std::string_view label) {
    UMEM_TRY(device.calls.require_open());
    if (pointer == nullptr) {
        return {};
    }
    const auto require_block = [&]() -> result<void> {
        if (device.slabs.start_at(pointer).layout.owner == &heap) {
            return {};
        }
        return fail(errc::unknown_pointer, pointer,
                    " is not the start of a live block of this heap");
    };
    if (heap.observers == nullptr) {
        return require_block();
    }
    // The text may lie in a first-touch heap, whose thread could not answer during the turn.
    const std::string copy(label);
    const observer_list::turn turn(*heap.observers);
    UMEM_TRY(require_block());
    heap.tell(turn, {.what = activity::label, .address = pointer, .label = copy});
    return {};
}

} // namespace umem::detail
