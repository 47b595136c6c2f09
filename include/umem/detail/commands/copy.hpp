// Checks and submits copies.
#pragma once

#include <umem/detail/commands/command.hpp>
#include <umem/detail/commands/copy_shape.hpp>
#include <umem/detail/ordering/wait.hpp>

namespace umem::detail {

struct checked_copy {
    located to;
    located from;
    copy_shape shape;
    call_site where{};
};

template <backend B>
result<checked_copy> check_copy(device_state<B>& device, void* to, const void* from,
                                const copy_shape& shape, call_site where) {
    const result<located> target =
        locate(device, {"destination", to, shape.span(shape.to), access::write, true});
    UMEM_TRY(target);
    const result<located> source =
        locate(device, {"source", from, shape.span(shape.from), access::read, true});
    UMEM_TRY(source);
    if (overlaps(target.value().identity(), source.value().identity(), shape)) {
        return fail(errc::invalid_argument, "the ", shape.bytes(), " bytes at ", from, " and at ",
                    static_cast<const void*>(to), " overlap");
    }
    return checked_copy{target.value(), source.value(), shape, where};
}

template <backend B>
result<checked_copy> check_copy(device_state<B>& device, const pitched<void>& to,
                                const pitched<const void>& from, const extent& size,
                                call_site where) {
    const result<copy_shape> shape = checked_shape(to, from, size);
    UMEM_TRY(shape);
    return check_copy(device, to.pointer, from.pointer, shape.value(), where);
}

/// One driver call for each slice where the backend has 2D copies, else one for each row.
template <backend B>
driver_status enqueue_rows(B& calls, typename B::queue_type queue, const checked_copy& job) {
    const auto& [size, to, from] = job.shape;
    const bool by_slice = calls.can_copy_rows(job.to.after(0, to.row), job.from.after(0, from.row));
    driver_status outcome;
    for (std::size_t slice = 0; slice < size.slices; ++slice) {
        for (std::size_t row = 0; row < (by_slice ? 1 : size.rows) && outcome.code == 0; ++row) {
            const operand target = job.to.after(to.offset_of(row, slice), to.row);
            const operand source = job.from.after(from.offset_of(row, slice), from.row);
            outcome = by_slice ? calls.copy_rows(queue, target, source, size.row_bytes, size.rows)
                               : calls.copy(queue, target, source, size.row_bytes, {}, nullptr);
        }
    }
    return outcome;
}

/// If the copy is one command and `done` is set, that receives its event.
template <backend B>
result<tick> submit_copy(device_state<B>& device, queue_state<B>& queue, const checked_copy& job,
                         fence<B>* done = nullptr) {
    const capabilities& offered = device.calls.offers();
    const bool may_block =
        job.to.is_ordinary() || job.from.is_ordinary() ||
        !(offered.is_on_device(job.to.where.kind) || offered.is_on_device(job.from.where.kind));
    return submit_command(
        device, queue, {job.to.named, job.from.named}, job.where, may_block, [&](B& calls) {
            if (!job.shape.is_flat()) {
                return enqueue_rows(calls, queue.native(), job);
            }
            if (job.shape.bytes() == 0) {
                return driver_status{};
            }
            const fence<B> end =
                done != nullptr ? make_ref<fence_state<B>>(device.calls) : fence<B>{};
            typename B::event_type event{};
            const driver_status outcome =
                calls.copy(queue.native(), job.to.where, job.from.where, job.shape.bytes(), {},
                           done != nullptr ? &event : nullptr);
            if (done != nullptr && outcome.code == 0) {
                end->adopt(event);
                *done = end;
            }
            return outcome;
        });
}

template <backend B>
result<void> require_may_wait(device_state<B>& device) {
    if (device.callers.may_include(device.slabs.slots.mine())) [[unlikely]] {
        const std::lock_guard lock(device.mutex);
        return device.require_outside_callable("wait");
    }
    return {};
}

/// The copy's own event spares the wait a marker, which would cost half as much as a small copy.
template <backend B>
result<void> copy_and_finish(device_state<B>& device, queue_state<B>& queue,
                             const checked_copy& job) {
    UMEM_TRY(require_may_wait(device));
    UMEM_TRY(queue.require_not_capturing());
    fence<B> done;
    // Even after a failure, the caller may take its own memory back once this returns.
    const on_exit outlast_copy([&] {
        if (done && !done->has_ended()) [[unlikely]] {
            static_cast<void>(persist([&] { return done->wait(); }));
        }
    });
    const result<tick> at = submit_copy(device, queue, job, &done);
    UMEM_TRY(at);
    device_lock lock(device.mutex);
    UMEM_TRY(
        finish_queue(device, lock, queue, {}, queue.ends_with(at.value()) ? done : fence<B>{}));
    done = {};
    return {};
}

} // namespace umem::detail
