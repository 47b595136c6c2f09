#include "examine.hpp"

#include <support/level_zero/kernels.hpp>
#include <support/level_zero/stream.hpp>
#include <umem/level_zero.hpp>

namespace info {
namespace {

namespace ze = support::level_zero;

class level_zero_rig {
    ze::session session_;
    ze::kernels kernels_{session_};
    ze::event_store events_{session_};
    bool in_order_ = session_.info().api_minor_version >= ze::in_order_since;
    ze::stream stream_{session_, events_,
                       in_order_ ? ze::stream_sort::in_order : ze::stream_sort::immediate,
                       session_.compute_group()};

    static umem::device<umem::level_zero> adopt(const ze::session& session) {
        return umem::device<umem::level_zero>::adopt(session.context(), session.device()).value();
    }

public:
    explicit level_zero_rig(const ze::device_info& where) : session_(where) {}

    static void with_device(const ze::device_info& where, const auto& use) {
        const ze::session session(where);
        use(adopt(session));
    }

    ze_result_t add_one(int* values, std::size_t count) {
        return kernels_.launch(stream_.list(), "add", {count, group_size}, values, 1);
    }

    ze_result_t note_and_add(int* value, const ze::owned_memory& notes, int place, int amount) {
        return kernels_.launch(stream_.list(), "note_and_add", 1, value, notes.get(), place,
                               amount);
    }

    [[nodiscard]] ze::owned_memory make_notes() const {
        return session_.allocate_host(sizeof(three_ints));
    }

    static three_ints read(const ze::owned_memory& notes) { return three_ints_at(notes.get()); }

    [[nodiscard]] const char* plain_memory() const {
        return has_shared_memory() ? "zeMemAllocShared" : "zeMemAllocHost";
    }

    [[nodiscard]] ze::owned_memory allocate_plain() const {
        if (!has_shared_memory()) {
            return session_.allocate_host(sizeof(int));
        }
        const auto on_device =
            ze::typed<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
        const auto on_host =
            ze::typed<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
        void* memory = nullptr;
        ze::check(zeMemAllocShared(session_.context(), &on_device, &on_host, sizeof(int), 0,
                                   session_.device(), &memory),
                  "zeMemAllocShared");
        return {memory, {session_.context()}};
    }

    void wait(ze_result_t launched) {
        ze::check(launched, "zeCommandListAppendLaunchKernel");
        ze::check(zeEventHostSynchronize(stream_.mark(), ze::forever), "zeEventHostSynchronize");
    }

    umem::device<umem::level_zero> device = adopt(session_);
    umem::queue<umem::level_zero> queue =
        device.adopt(in_order_ ? umem::level_zero_queue::in_order(stream_.list()) : stream_.list())
            .value();

private:
    [[nodiscard]] bool has_shared_memory() const {
        return session_.info().access.sharedSingleDeviceAllocCapabilities != 0;
    }
};

} // namespace

std::vector<candidate> list_level_zero() {
    return list_candidates<level_zero_rig, umem::level_zero>(
        [](const auto& device) { return ze::describe(device.platform, device.id); });
}

} // namespace info
