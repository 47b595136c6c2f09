// Each public call that can reach the driver, for cases that hold them all to one rule.
#pragma once

#include "helpers.hpp"

#include <umem/copier.hpp>
#include <umem/map_table.hpp>

#include <optional>

namespace suite::hip_cases {

/// Something of everything for a call to act on, with work that umem has not seen end.
struct stage {
    stage(const rig& owner, const queue& acted_on) : r(owner), on(acted_on) {
        *value = 0;
        registered = pinned.register_range(range.data(), range.size()).value();
        on_device.deallocate(on_device.allocate(8 * mib).value()).value();
        add(on, value, 1).value();
        earlier = on.record().value();
        add(on, value, 1).value();
        on.submit({umem::write(*away)}, no_work).value();
        spare->fill(device_block, 0, 1).value();
    }
    stage(const stage&) = delete;
    stage& operator=(const stage&) = delete;
    ~stage() { std::ignore = r.gpu.shutdown(); } // Before the ranges go.

    const rig& r;
    queue on;
    std::vector<std::byte> range = std::vector<std::byte>(256 * kib);
    std::vector<std::byte> pageable = std::vector<std::byte>(256 * kib);
    std::optional<queue> spare = r.make_queue();
    std::optional<event> earlier;
    some_heap pinned = make_pinned_heap(r);
    some_heap on_device = r.make_device_heap({.max_bytes = 64 * mib});
    std::optional<some_heap> spare_heap = r.make_device_heap();
    umem::copier<backend> copier = umem::make_copier(r.gpu, {.min_staged_bytes = 0}).value();
    umem::map_table<backend> table = umem::make_map_table(on_device).value();
    hipStream_t unadopted = r.natives.make();
    int* value = new_ints(r.heap);
    void* pinned_block = pinned.allocate(256 * kib).value();
    void* device_block = spare_heap->allocate(kib).value();
    void* large_block = on_device.allocate(256 * kib).value();
    void* registered = nullptr;
    std::optional<umem::buffer<int, backend>> away = r.heap.make_buffer<int>(kib).value();
    umem::buffer<int, backend> at_home = on_device.make_buffer_from(std::array{1, 2}).value();
};

struct public_call {
    const char* name;
    umem::result<void> (*make)(stage&);
};

inline bool mentions(const public_call& call, std::string_view text) {
    return std::string_view(call.name).find(text) != std::string_view::npos;
}

// A call is named by its own text, and may return any result.
#define PUBLIC_CALL(...)                                                                           \
    public_call {                                                                                  \
        #__VA_ARGS__, [](stage& s) { return outcome_of(__VA_ARGS__); }                             \
    }

umem::result<void> drop(auto& handle) {
    handle.reset();
    return {};
}

inline umem::result<void> capture_nothing(const queue& on) {
    UMEM_TRY(on.begin_capture());
    return outcome_of(on.end_capture());
}

inline umem::result<void> read_stats(const stage& s) {
    expect(s.r.heap.stats().live_bytes > 0, "the heap has a block");
    return {};
}

/// The driver's allocation fails, or umem's limit does, after all the reclaiming that it can do.
inline umem::result<void> run_out_of_memory(const stage& s) {
    const umem::result<void*> block = s.on_device.allocate(64 * mib);
    return block || block.error().code() == errc::out_of_memory ? umem::result<void>{}
                                                                : outcome_of(block);
}

inline const std::vector<public_call> every_call{
    PUBLIC_CALL(adopt_device(s.r.session.arguments())),
    PUBLIC_CALL(s.r.gpu.adopt(s.unadopted)),
    PUBLIC_CALL(s.r.gpu.adopt(s.on.native())),
    PUBLIC_CALL(s.r.gpu.adopt(null_stream).value().finish()),
    PUBLIC_CALL(s.r.gpu.adopt(null_stream).value().record()),
    PUBLIC_CALL(s.r.gpu.adopt(null_stream).value().fill(s.large_block, 1, 1)),
    PUBLIC_CALL(s.r.gpu.adopt(hipStreamPerThread).value().submit(no_work)),
    PUBLIC_CALL(s.r.gpu.finish_using(s.value)),
    PUBLIC_CALL(s.r.gpu.finish()),
    PUBLIC_CALL(s.r.gpu.shutdown()),

    PUBLIC_CALL(umem::make_heap<umem::FineGrain>(s.r.gpu).value().allocate(1)),
    PUBLIC_CALL(s.r.heap.allocate(4 * mib)),
    PUBLIC_CALL(s.pinned.allocate(4 * mib)),
    PUBLIC_CALL(s.on_device.allocate(16 * mib)),
    PUBLIC_CALL(s.on_device.allocate_on(s.on, 16 * mib)),
    PUBLIC_CALL(run_out_of_memory(s)),
    PUBLIC_CALL(s.r.heap.deallocate(s.value)),
    PUBLIC_CALL(s.on_device.deallocate_on(s.on, s.large_block)),
    PUBLIC_CALL(s.r.heap.reserve(mib)),
    PUBLIC_CALL(s.on_device.trim()),
    PUBLIC_CALL(s.pinned.register_range(s.pageable.data(), s.pageable.size())),
    PUBLIC_CALL(s.pinned.unregister_range(s.range.data())),
    PUBLIC_CALL(read_stats(s)),
    PUBLIC_CALL(drop(s.spare_heap)),

    PUBLIC_CALL(s.on.submit(no_work)),
    PUBLIC_CALL(s.on.submit({read_write(s.value), read_write(s.registered)}, no_work)),
    PUBLIC_CALL(s.on.host_task([] {})),
    PUBLIC_CALL(s.on.copy(s.large_block, s.pinned_block, kib)),
    PUBLIC_CALL(s.on.copy(s.large_block, s.pageable.data(), kib)),
    PUBLIC_CALL(s.on.copy({s.large_block, 128}, {s.pinned_block, 64}, {64, 4})),
    PUBLIC_CALL(s.on.copy_and_finish(s.pageable.data(), s.large_block, kib)),
    PUBLIC_CALL(s.on.fill(s.large_block, 7, 16)),
    PUBLIC_CALL(s.on.fill(s.large_block, std::array<int, 8>{1, 2, 3}, 16)),
    PUBLIC_CALL(s.on.fill(s.pinned_block, char{7}, 16)),
    PUBLIC_CALL(s.on.migrate(s.value, sizeof(int), umem::location::device)),
    PUBLIC_CALL(s.on.advise(s.value, sizeof(int), facts::some_advice)),
    PUBLIC_CALL(s.on.record()),
    PUBLIC_CALL(s.on.wait_for(*s.earlier)),
    PUBLIC_CALL(s.spare->wait_for(*s.earlier)),
    PUBLIC_CALL(s.on.finish()),
    PUBLIC_CALL(s.on.finish_without_remap()),
    PUBLIC_CALL(s.spare->finish()),
    PUBLIC_CALL(s.spare->submit(no_work)),
    PUBLIC_CALL(umem::sync_guard(s.on, *s.spare).finish()),
    PUBLIC_CALL(s.r.gpu.adopt(s.unadopted).value().already_waited()),
    PUBLIC_CALL(s.on.detach()),
    PUBLIC_CALL(capture_nothing(*s.spare)),
    PUBLIC_CALL(drop(s.spare)),

    PUBLIC_CALL(s.earlier->wait()),
    PUBLIC_CALL(s.earlier->wait_without_remap()),
    PUBLIC_CALL(s.earlier->status()),
    PUBLIC_CALL(s.earlier->status_without_remap()),
    PUBLIC_CALL(drop(s.earlier)),

    PUBLIC_CALL(s.r.heap.make_buffer<int>(mib)),
    PUBLIC_CALL(s.away->host(umem::access::read)),
    PUBLIC_CALL(s.on.submit({read_write(s.at_home)}, no_work)),
    PUBLIC_CALL(drop(s.away)),

    PUBLIC_CALL(s.copier.copy(s.on, s.large_block, s.pageable.data(), s.pageable.size())),
    PUBLIC_CALL(s.copier.copy(s.on, s.pageable.data(), s.large_block, s.pageable.size())),
    PUBLIC_CALL(s.table.enter(s.on, s.pageable.data(), kib, umem::map::to)),
};

#undef PUBLIC_CALL

} // namespace suite::hip_cases
