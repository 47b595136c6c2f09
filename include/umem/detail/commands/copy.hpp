// Checks and submits copies.
#pragma once

#include <umem/detail/commands/command.hpp>
#include <umem/detail/commands/copy_shape.hpp>
#include <umem/detail/commands/early_reads.hpp>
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
driver_status enqueue_rows(backend_calls<B>& calls, typename B::queue_type queue,
                           const checked_copy& job) {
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

template <backend B>
driver_status enqueue_copy(backend_calls<B>& calls, typename B::queue_type queue,
                           const checked_copy& job, typename B::event_type* done) {
    if (job.shape.is_flat()) {
        return calls.copy(queue, job.to.where, job.from.where, job.shape.bytes(), {}, done);
    }
    const driver_status outcome = enqueue_rows<B>(calls, queue, job);
    return outcome.code == 0 && done != nullptr ? calls.mark(queue, *done) : outcome;
}

/// If `done` is set, it receives an event behind the copy, unless that is empty. `began` is set
/// once a part may be on the queue.
template <backend B>
result<tick> submit_copy(device_state<B>& device, queue_state<B>& queue, const checked_copy& job,
                         fence<B>* done = nullptr, bool* began = nullptr) {
    const capabilities& offered = device.calls.offers();
    const bool may_block =
        job.to.is_ordinary() || job.from.is_ordinary() ||
        !(offered.is_on_device(job.to.where.kind) || offered.is_on_device(job.from.where.kind));
    const auto in_host_memory = [&](const located& side, const strides& on) {
        const std::uintptr_t begin = address_of(side.where.pointer);
        const bool matters = offered.reads_host_early && side.where.kind == memory_kind::system;
        return range{begin, begin + (matters ? job.shape.span(on) : 0)};
    };
    if (const range source = in_host_memory(job.from, job.shape.from); !source.empty()) {
        UMEM_TRY(hold_behind_downloads(device, queue, source));
    }
    const range target = in_host_memory(job.to, job.shape.to);
    const auto command = [&](backend_calls<B>& calls) {
        if (job.shape.bytes() == 0) {
            return driver_status{};
        }
        const fence<B> end = done != nullptr ? make_ref<fence_state<B>>(device.calls) : fence<B>{};
        if (began != nullptr) {
            *began = true;
        }
        if (!target.empty()) {
            note_download(device, queue, target);
        }
        typename B::event_type event{};
        const driver_status outcome =
            enqueue_copy<B>(calls, queue.native(), job, done != nullptr ? &event : nullptr);
        if (done != nullptr && outcome.code == 0) {
            end->adopt(event);
            *done = end;
        }
        return outcome;
    };
    return submit_command(device, queue, {job.to.named, job.from.named}, job.where, may_block,
                          command);
}

template <backend B>
result<void> require_may_wait(device_state<B>& device) {
    if (device.callers.may_include(device.slabs.slots.mine())) [[unlikely]] {
        const std::lock_guard lock(device.mutex);
        return device.require_outside_callable("wait");
    }
    return {};
}

/// The copies of a blocking call. None outlasts this, even after a failure, so the caller may then
/// take its own memory back. Each gets an event, since waiting for that needs no host memory.
template <backend B>
class awaited_copies {
public:
    awaited_copies(device_state<B>& device, queue_state<B>& queue)
        : device_(&device), queue_(&queue) {}
    awaited_copies(const awaited_copies&) = delete;
    awaited_copies& operator=(const awaited_copies&) = delete;

    ~awaited_copies() {
        if (done_ && !done_->has_ended()) [[unlikely]] {
            static_cast<void>(persist([&] { return done_->wait(); }));
        }
    }

    result<void> add(const checked_copy& job) {
        UMEM_TRY(require_may_wait(*device_));
        UMEM_TRY(queue_->require_not_capturing());
        bool began = false;
        const result<tick> at = submit_copy(*device_, *queue_, job, &done_, &began);
        if (!at && began) [[unlikely]] {
            mark_after_failure(job.shape);
        }
        UMEM_TRY(at);
        latest_ = at.value();
        return {};
    }

    result<void> add(void* to, const void* from, std::size_t bytes) {
        const result<checked_copy> job =
            check_copy(*device_, to, from, copy_shape::flat(bytes), {});
        UMEM_TRY(job);
        return add(job.value());
    }

    /// The last copy's event spares the wait a marker, which costs half as much as a small copy.
    result<void> finish() {
        device_lock lock(device_->mutex);
        UMEM_TRY(finish_queue(*device_, lock, *queue_, {},
                              queue_->ends_with(latest_) ? done_ : fence<B>{}));
        done_ = {};
        return {};
    }

private:
    /// One command gets its memory before it is enqueued. Of several, some may be on the queue when
    /// the host runs out, and only a marker can tell their end, so it waits for memory.
    [[gnu::cold, gnu::noinline]] void mark_after_failure(const copy_shape& shape) {
        for (backoff pace;; pace.pause()) {
            const result<void> marked = persist([&] { return mark_end(); });
            if (marked || shape.is_flat() || marked.error().code() != errc::out_of_memory) {
                return;
            }
        }
    }

    result<void> mark_end() {
        device_lock lock(device_->mutex);
        UMEM_TRY(await_turn(*device_, lock, *queue_));
        UMEM_TRY(require_attached(*device_, *queue_));
        const result<fence<B>> end = queue_->mark();
        UMEM_TRY(end);
        done_ = end.value();
        return queue_->flush();
    }

    device_state<B>* device_;
    queue_state<B>* queue_;
    fence<B> done_;
    tick latest_ = 0;
};

template <backend B>
result<void> copy_and_finish(device_state<B>& device, queue_state<B>& queue,
                             const checked_copy& job) {
    awaited_copies<B> copies(device, queue);
    UMEM_TRY(copies.add(job));
    return copies.finish();
}

} // namespace umem::detail
