// Each case runs twice: once breaking a rule, and once as its legal twin.
#include "rig.hpp"

namespace strict::test {
namespace {

void enqueue_free(const owned_queue& queue, void* base) {
    clEnqueueSVMFree(queue.get(), 1, &base, nullptr, nullptr, 0, nullptr, nullptr);
}

} // namespace

TEST_CASE_METHOD(rig, "A mapped allocation may not be freed") {
    const bool broken = GENERATE(false, true);
    wait(map(first, block, sizeof(int), CL_MAP_READ));
    if (!broken) {
        wait(unmap(first, block));
    }
    SECTION("at once") {
        clSVMFree(context, block);
    }
    SECTION("in a queue") {
        enqueue_free(first, block);
    }
    expect_breach_if(broken, breach_kind::free_while_mapped);
}

TEST_CASE_METHOD(rig, "clSVMFree needs a host wait for every command") {
    const bool broken = GENERATE(false, true);
    support::gate gate{context};
    owned_event last;
    SECTION("a fill that polling shows has ended") {
        last = fill(first, block, 0);
        flush(first);
        poll_until_ended(last);
    }
    SECTION("an unmap") {
        wait(map(first, block));
        last = unmap(first, block);
    }
    SECTION("a kernel behind a user event") {
        check(gate.hold(first.get()), "hold");
        launch(first, "add", block, 1);
        last = marker(first);
    }
    if (!broken) {
        gate.open();
        wait(last);
    }
    clSVMFree(context, block);
    gate.open();
    finish(first);
    expect_breach_if(broken, breach_kind::free_in_use);
}

TEST_CASE_METHOD(rig, "clEnqueueSVMFree must be ordered after every command") {
    const bool broken = GENERATE(false, true);
    const std::size_t live = counts().live_allocations;
    fill(first, block, 0);
    enqueue_free(broken ? second : first, block);
    finish(first);
    finish(second);
    CHECK(counts().live_allocations == live - 1);
    expect_breach_if(broken, breach_kind::free_in_use);
}

TEST_CASE_METHOD(rig, "A callback replaces the queued free, and may itself free") {
    const auto free_it = [](cl_command_queue, cl_uint, void** bases, void* owner) {
        clSVMFree(static_cast<cl_context>(owner), bases[0]);
    };
    const std::size_t live = counts().live_allocations;
    void* base = block;
    fill(first, block, 0);
    wait(enqueue({}, clEnqueueSVMFree, first.get(), 1U, &base, +free_it, context));
    CHECK(counts().live_allocations == live - 1);
    CHECK(take_breaches().empty());
}

TEST_CASE_METHOD(rig, "Only the base of a live allocation may be freed") {
    const bool broken = GENERATE(false, true);
    SECTION("interior") {
        clSVMFree(context, block + (broken ? 1 : 0));
    }
    SECTION("interior, in a queue") {
        enqueue_free(first, block + (broken ? 1 : 0));
    }
    SECTION("twice") {
        clSVMFree(context, block);
        clSVMFree(context, broken ? block : nullptr);
    }
    expect_breach_if(broken, breach_kind::bad_free);
}

TEST_CASE_METHOD(rig, "A freed allocation may not be used") {
    const bool broken = GENERATE(false, true);
    int* const freed = broken ? block : allocate();
    int value = 0;
    SECTION("copy") {
        clSVMFree(context, freed);
        clEnqueueSVMMemcpy(first.get(), CL_TRUE, &value, block, sizeof value, 0, nullptr, nullptr);
    }
    SECTION("kernel") {
        clSVMFree(context, freed);
        static_cast<void>(support::launch(first.get(), kernel("add").get(), 1, block, 1));
    }
    SECTION("behind a queued free") {
        const support::gate gate{context};
        check(gate.hold(first.get()), "hold");
        enqueue_free(first, freed);
        fill(first, block, 0);
    }
    finish(first);
    expect_breach_if(broken, breach_kind::use_after_free);
}

TEST_CASE_METHOD(rig, "Only SVM may be mapped") {
    const bool broken = GENERATE(false, true);
    int plain = 0;
    clEnqueueSVMMap(first.get(), CL_TRUE, read_write, broken ? &plain : block, sizeof plain, 0,
                    nullptr, nullptr);
    expect_breach_if(broken, breach_kind::unknown_pointer);
}

TEST_CASE_METHOD(rig, "A released queue or event may not be used") {
    const bool broken = GENERATE(false, true);
    SECTION("event") {
        cl_event event = marker(first).release();
        if (!broken) {
            clRetainEvent(event);
        }
        clReleaseEvent(event);
        clReleaseEvent(event);
    }
    SECTION("queue") {
        cl_command_queue queue = first.get();
        (broken ? first : second).reset();
        clFlush(queue);
    }
    expect_breach_if(broken, breach_kind::released_handle);
}

TEST_CASE_METHOD(rig, "Contexts do not mix") {
    const bool broken = GENERATE(false, true);
    const support::opencl_session stranger;
    const auto foreign = stranger.make_queue();
    cl_command_queue queue = broken ? foreign.get() : second.get();
    SECTION("allocation") {
        clEnqueueSVMMap(queue, CL_TRUE, read_write, block, block_bytes, 0, nullptr, nullptr);
    }
    SECTION("event") {
        const support::gate gate{context};
        static_cast<void>(gate.hold(queue));
    }
    SECTION("free") {
        clSVMFree(broken ? stranger.context() : context, block);
    }
    expect_breach_if(broken, breach_kind::wrong_context);
}

} // namespace strict::test
