// Raw Level Zero calls on the strict driver, without umem.
#pragma once

#include "catch.hpp"

#include <simulator/control.hpp>
#include <support/kernels/twins.hpp>
#include <support/level_zero/gate.hpp>
#include <support/level_zero/kernels.hpp>
#include <support/level_zero/stream.hpp>

namespace self_test {

using namespace support::level_zero;
using strict::breach_kind;

/// Takes the breaches so far. There must be some if `broken`, all of that kind, and otherwise none.
inline void expect_breach(breach_kind kind, bool broken = true) {
    const std::vector<strict::breach> found = strict::take_breaches();
    CHECK(found.empty() == !broken);
    for (const strict::breach& next : found) {
        INFO(next);
        CHECK((broken && next.kind == kind));
    }
}

/// Runs the case twice: once against the rule, and once as its legal twin.
inline bool either_way() {
    return GENERATE(false, true);
}

inline void ok(ze_result_t status) {
    REQUIRE(status == ZE_RESULT_SUCCESS);
}

/// Sets the device up, and fails the case for any breach that it did not expect.
struct audit {
    explicit audit(const simulator::device_profile& profile) {
        support::register_twins();
        ok(zeInit(0));
        REQUIRE(strict::active());
        simulator::set_devices({profile, profile});
    }
    audit(const audit&) = delete;
    audit& operator=(const audit&) = delete;

    ~audit() {
        strict::reset();
        for (const strict::breach& found : strict::take_breaches()) {
            FAIL_CHECK("unexpected breach: " << found);
        }
    }
};

inline const auto device_memory =
    typed<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
inline const auto host_memory =
    typed<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);

struct rig {
    static constexpr std::size_t block_bytes = 4096;

    explicit rig(const simulator::device_profile& profile) : checked(profile) {}
    explicit rig(std::string_view profile = "discrete") : rig(simulator::profile_named(profile)) {}

    /// Memory lasts until the rig's own list has drained.
    int* host_ints() { return keep(on.allocate_host(block_bytes).release()); }

    int* shared_ints() {
        void* made = nullptr;
        ok(zeMemAllocShared(on.context(), &device_memory, &host_memory, block_bytes, 256,
                            on.device(), &made));
        return keep(std::memset(made, 0, block_bytes));
    }

    int* keep(void* memory) {
        blocks.emplace_back(memory, memory_releaser{on.context()});
        return static_cast<int*>(memory);
    }

    void add(ze_command_list_handle_t to, int* value, int amount = 1) {
        ok(programs.launch(to, "add", 1, value, amount));
    }

    void drain() { ok(main.drain()); }

    audit checked;
    session on{choose_device("0")};
    event_store events{on};
    kernels programs{on};
    std::vector<owned_memory> blocks;
    stream main{on, events, stream_sort::immediate, 0};
    ze_command_list_handle_t list = main.list();
};

inline ze_result_t barrier(ze_command_list_handle_t on, ze_event_handle_t signal = nullptr) {
    return zeCommandListAppendBarrier(on, signal, 0, nullptr);
}

inline ze_result_t store(ze_command_list_handle_t on, int* target, int value,
                         ze_event_handle_t signal = nullptr) {
    return zeCommandListAppendMemoryFill(on, target, &value, sizeof value, sizeof value, signal, 0,
                                         nullptr);
}

/// Destroys the object, and gives what was its handle.
template <class Owned>
Owned::pointer stale_handle(Owned object) {
    const typename Owned::pointer handle = object.release();
    object.get_deleter()(handle);
    return handle;
}

inline void wait_for(ze_event_handle_t awaited) {
    ok(zeEventHostSynchronize(awaited, forever));
}

} // namespace self_test
