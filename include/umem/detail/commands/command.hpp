// Submits driver calls of umem's own, fills and hints.
#pragma once

#include <umem/detail/commands/locate.hpp>
#include <umem/detail/ordering/submit.hpp>

#include <initializer_list>
#include <span>

namespace umem::detail {

/// Submits `command(backend)`, which returns a `driver_status`. Returns its place on the clock.
template <backend B, class Command>
result<tick> submit_command(device_state<B>& device, queue_state<B>& queue,
                            std::initializer_list<use> uses, Command command) {
    open_submit<B> submission(device, queue);
    UMEM_TRY(submission.open(std::span(uses), nullptr));
    const tick at = submission.at();
    driver_status outcome;
    device.calls.unless_abandoned([&](B& calls) { outcome = command(calls); });
    UMEM_TRY(submission.close(outcome));
    return at;
}

/// Submits `command(backend, operand)` on one range, unless that is empty.
template <backend B, class Command>
result<void> submit_on(device_state<B>& device, queue_state<B>& queue, const side& asked,
                       Command command) {
    const result<located> found = locate(device, asked);
    UMEM_TRY(found);
    UMEM_TRY(submit_command(device, queue, {found.value().named}, [&](B& calls) {
        return asked.bytes != 0 ? command(calls, found.value().where) : driver_status{};
    }));
    return {};
}

template <backend B>
result<void> submit_fill(device_state<B>& device, queue_state<B>& queue, void* to,
                         std::span<const std::byte> pattern, std::size_t count) {
    if (count > SIZE_MAX / pattern.size()) {
        return fail(errc::invalid_argument, count, " patterns of ", pattern.size(),
                    " bytes overflow a size");
    }
    if (address_of(to) % pattern.size() != 0) {
        return fail(errc::invalid_argument, "the destination, ", to,
                    ", is not aligned to the pattern's ", pattern.size(), " bytes");
    }
    if (count != 0 && device.slabs.slab_at(to).layout.kind == memory_kind::staging) {
        return fail(errc::unsupported, "the destination, ", to,
                    ", is pinned for copies only, so the host must fill it");
    }
    const std::size_t bytes = count * pattern.size();
    return submit_on(device, queue, {"destination", to, bytes, access::write, false},
                     [&](B& calls, const operand& target) {
                         return calls.fill(queue.native(), target, pattern, bytes);
                     });
}

} // namespace umem::detail
