// Submits driver calls of umem's own, fills and hints.
#pragma once

#include <umem/detail/commands/locate.hpp>
#include <umem/detail/ordering/host_task.hpp>

#include <cstring>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

namespace umem::detail {

/// Refuses a command that blocks, if this thread is running a host task that it would come after.
template <backend B>
[[gnu::noinline]] result<void>
require_may_block(device_state<B>& device, const queue_state<B>& queue, std::span<const use> uses) {
    const std::lock_guard lock(device.mutex);
    const queue_state<B>* running = queue_of_this_task(device);
    if (running == nullptr) {
        return {};
    }
    UMEM_TRY(resolve(device, uses));
    const bool needs_its_heap =
        std::any_of(device.claims.begin(), device.claims.end(), [&](const claim<B>& next) {
            return find_lane(*next.heap, *running) != nullptr;
        });
    return needs_its_heap || is_behind_task(queue, *running) ? blocked_by_this_task()
                                                             : result<void>{};
}

/// Submits `command(backend)`, which returns a `driver_status`. Returns its `place_in_order`.
template <backend B, class Command>
result<tick> submit_command(device_state<B>& device, queue_state<B>& queue,
                            std::initializer_list<use> uses, call_site where, bool may_block,
                            Command command) {
    may_block = may_block && B::traits.commands_block_queue;
    if (may_block && device.callers.may_include(device.slabs.slots.mine())) [[unlikely]] {
        UMEM_TRY(require_may_block(device, queue, uses));
    }
    open_submit<B> submission(device, queue);
    UMEM_TRY(submission.open(std::span(uses), nullptr, where));
    const tick at = submission.place_in_order();
    if (may_block) {
        const std::lock_guard lock(device.mutex);
        ++queue.blocking_commands;
    }
    driver_status outcome;
    const bool fitted = fits_in_memory([&] {
        device.calls.unless_abandoned([&](backend_calls<B>& calls) { outcome = command(calls); });
    });
    if (may_block) {
        --queue.blocking_commands;
    }
    UMEM_TRY(submission.close(outcome));
    return fitted ? result<tick>(at) : no_host_memory();
}

/// Submits `command(backend)` on `bytes` of `memory`, unless that is none. `is_memset` if it is
/// one fill by the driver, which never blocks.
template <backend B, class Command>
result<void> submit_on(device_state<B>& device, queue_state<B>& queue, const located& memory,
                       std::size_t bytes, call_site where, Command command,
                       bool is_memset = false) {
    const bool may_block =
        bytes != 0 && !is_memset && !device.calls.offers().is_on_device(memory.where.kind);
    UMEM_TRY(submit_command(
        device, queue, {memory.named}, where, may_block,
        [&](backend_calls<B>& calls) { return bytes != 0 ? command(calls) : driver_status{}; }));
    return {};
}

/// Drivers fill only memory of their own: PoCL 7.1 crashes on the host's, although it reaches it.
template <backend B>
result<void> fill_on_host(device_state<B>& device, queue_state<B>& queue, const located& target,
                          std::span<const std::byte> pattern, std::size_t bytes) {
    auto fill = [to = static_cast<std::byte*>(target.where.pointer), bytes,
                 seed = std::vector(pattern.begin(), pattern.end())] {
        std::memcpy(to, seed.data(), seed.size());
        for (std::size_t done = seed.size(); done < bytes; done *= 2) {
            std::memcpy(to + done, to, std::min(done, bytes - done));
        }
    };
    std::unique_ptr<task_body> body = std::make_unique<task_of<decltype(fill)>>(std::move(fill));
    device_lock lock(device.mutex);
    return enqueue_task(device, lock, queue, std::span(&target.named, 1), body);
}

/// A pattern that is too long for the driver is written once in pieces, and then doubled by copies.
template <backend B>
driver_status enqueue_fill(backend_calls<B>& calls, const queue_state<B>& queue,
                           const located& target, std::span<const std::byte> pattern,
                           std::size_t bytes) {
    const std::size_t piece = queue.traits.max_fill_pattern;
    if (pattern.size() <= piece || std::equal(pattern.begin() + static_cast<std::ptrdiff_t>(piece),
                                              pattern.end(), pattern.begin())) {
        return calls.fill(queue.native(), target.where,
                          pattern.first(std::min(piece, pattern.size())), bytes);
    }
    driver_status outcome;
    for (std::size_t done = 0; done < pattern.size() && outcome.code == 0; done += piece) {
        outcome =
            calls.fill(queue.native(), target.after(done), pattern.subspan(done, piece), piece);
    }
    for (std::size_t done = pattern.size(); done < bytes && outcome.code == 0; done *= 2) {
        outcome = queue.in_order() ? outcome : calls.barrier(queue.native(), {});
        if (outcome.code == 0) {
            outcome = calls.copy(queue.native(), target.after(done), target.where,
                                 std::min(done, bytes - done), {}, nullptr);
        }
    }
    return outcome;
}

template <backend B>
result<void> submit_fill(device_state<B>& device, queue_state<B>& queue, void* to,
                         std::span<const std::byte> pattern, std::size_t count, call_site where) {
    if (count > SIZE_MAX / pattern.size()) {
        return fail(errc::invalid_argument, count, " patterns of ", pattern.size(),
                    " bytes overflow a size");
    }
    if (address_of(to) % pattern.size() != 0) {
        return fail(errc::invalid_argument, "the destination, ", to,
                    ", is not aligned to the pattern's ", pattern.size(), " bytes");
    }
    const std::size_t bytes = count * pattern.size();
    const result<located> found = locate(device, {"destination", to, bytes, access::write, false});
    UMEM_TRY(found);
    const operand& target = found.value().where;
    if (bytes != 0 && (target.kind == memory_kind::system || target.kind == memory_kind::staging)) {
        return fill_on_host(device, queue, found.value(), pattern, bytes);
    }
    return submit_on(
        device, queue, found.value(), bytes, where,
        [&](backend_calls<B>& calls) {
            return enqueue_fill(calls, queue, found.value(), pattern, bytes);
        },
        pattern.size() <= queue.traits.max_fill_pattern);
}

} // namespace umem::detail
