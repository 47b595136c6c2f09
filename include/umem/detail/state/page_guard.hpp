// Decides whether a heap's pages are protected, for checks or for first touch, and sets that up.
#pragma once

#include <umem/detail/map_state/on_touch.hpp>
#include <umem/memory_plan.hpp>

#include <memory>

namespace umem::detail {

inline remap_decision decide_remap(const capabilities& offered, const memory_plan& plan,
                                   const heap_options& options) {
    const auto eager = [](const auto&... cause) {
        return remap_decision{remap::eager, join("it remaps eagerly: ", cause...)};
    };
    if (options.remap == remap::eager) {
        return eager("that was asked for");
    }
    if (!plan.needs_maps) {
        return eager("its memory is never mapped");
    }
    if (options.checked) {
        return eager("it is checked");
    }
    if (page_size() != lazy_pages::page) {
        return eager("first touch needs Linux with pages of 4 KiB");
    }
    if (offered.protection == page_protection::while_idle) {
        return eager("the kernels of ", offered.name, " would fault on protected pages too");
    }
    if (offered.protection == page_protection::never) {
        return eager("the driver of ", offered.name, " is not known to map protected pages");
    }
    return {remap::on_touch, "it remaps each piece when the host first touches it"};
}

inline result<void> require_checkable(const capabilities& offered, const memory_plan& plan) {
    if (page_size() == 0) {
        return fail(errc::unsupported, "a checked heap needs Linux");
    }
    if (offered.protection == page_protection::never) {
        return fail(errc::unsupported, "a checked heap protects pages, which the driver of ",
                    offered.name, " is not known to allow");
    }
    if (is_device_only(plan.kind)) {
        return fail(errc::unsupported, "device-only memory cannot be checked");
    }
    return {};
}

template <backend B>
void add_page_guard(device_state<B>& device, heap_state<B>& heap) {
    if (heap.options.checked) {
        heap.checks = std::make_unique<checked_pages>();
        heap.faults =
            std::make_unique<fault_server>(device.slabs, heap, [&heap](std::byte* address) {
                return heap.checks->report(address);
            });
        heap.update_deferral();
    } else if (decide_remap(device.calls.offers(), heap.plan, heap.options).mode ==
               remap::on_touch) {
        heap.lazy = std::make_unique<lazy_pages>();
        heap.faults = std::make_unique<fault_server>(
            device.slabs, heap,
            [&device, &heap](std::byte* address) { return answer_touch(device, heap, address); });
    }
}

} // namespace umem::detail
