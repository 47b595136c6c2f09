#include "rig.hpp"

namespace self_test {
namespace {

struct queue_rig : rig {
    ~queue_rig() { zeCommandQueueSynchronize(queue.get(), forever); }

    ze_result_t execute(const owned_list& run, ze_fence_handle_t fence = nullptr) const {
        ze_command_list_handle_t handle = run.get();
        return zeCommandQueueExecuteCommandLists(queue.get(), 1, &handle, fence);
    }

    void close_and_execute(const owned_list& run, ze_fence_handle_t fence = nullptr) const {
        ok(zeCommandListClose(run.get()));
        ok(execute(run, fence));
    }

    void synchronize() const { ok(zeCommandQueueSynchronize(queue.get(), forever)); }

    owned_queue queue = on.make_queue(queue_description(0));
    owned_list first = on.make_regular_list(0);
    owned_list second = on.make_regular_list(0);
    int* value = host_ints();
};

TEST_CASE("a regular list runs each time it is executed, until it is reset") {
    queue_rig r;
    r.add(r.first.get(), r.value);
    ok(zeCommandListClose(r.first.get()));
    CHECK(*r.value == 0);
    for (const int expected : {1, 2}) {
        ok(r.execute(r.first));
        r.synchronize();
        CHECK(*r.value == expected);
    }
    ok(zeCommandListReset(r.first.get()));
    r.close_and_execute(r.first);
    r.synchronize();
    CHECK(*r.value == 2);
}

TEST_CASE("a queue takes only closed regular lists of its own group and context") {
    queue_rig r;
    const session other(r.on.info());
    const owned_list immediate = r.on.make_immediate_list(queue_description(0));
    const owned_list for_copies = r.on.make_regular_list(1);
    const owned_list foreign = other.make_regular_list(0);
    ok(zeCommandListClose(for_copies.get()));
    ok(zeCommandListClose(foreign.get()));
    for (const owned_list* refused : {&std::as_const(r.first), &immediate, &for_copies}) {
        CHECK(r.execute(*refused) != ZE_RESULT_SUCCESS);
        expect_breach(breach_kind::invalid_call);
    }
    CHECK(r.execute(foreign) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::wrong_context);
}

TEST_CASE("a closed list takes no commands") {
    const queue_rig r;
    ok(zeCommandListClose(r.first.get()));
    CHECK(barrier(r.first.get()) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::invalid_call);
}

TEST_CASE("a list must have finished before it is reset, destroyed or executed again") {
    const std::string seen =
        GENERATE("nothing", "first command", "final barrier", "later list", "fence", "queue");
    const std::string then = GENERATE("reset", "destroy");
    CAPTURE(seen, then);
    queue_rig r;
    const owned_fence fence = make_fence(r.queue.get());
    const std::array marks{r.events.make(), r.events.make(), r.events.make()};
    ok(store(r.first.get(), r.value, 1, marks[0]));
    ok(barrier(r.first.get(), marks[1]));
    r.close_and_execute(r.first, fence.get());
    ok(barrier(r.second.get(), marks[2]));
    r.close_and_execute(r.second);

    if (seen == "fence") {
        ok(zeFenceHostSynchronize(fence.get(), forever));
    } else if (seen == "queue") {
        r.synchronize();
    } else if (seen != "nothing") {
        wait_for(marks[seen == "first command" ? 0 : seen == "final barrier" ? 1 : 2]);
    }
    ok(then == "reset" ? zeCommandListReset(r.first.get())
                       : zeCommandListDestroy(r.first.release()));
    expect_breach(breach_kind::destroyed_in_use, seen == "nothing" || seen == "first command");
    r.synchronize();
}

TEST_CASE("executing a list that is still pending is a breach") {
    const bool broken = either_way();
    const queue_rig r;
    ok(barrier(r.first.get()));
    r.close_and_execute(r.first);
    if (!broken) {
        r.synchronize();
    }
    ok(r.execute(r.first));
    expect_breach(breach_kind::destroyed_in_use, broken);
}

TEST_CASE("the lists of one queue overlap unless a barrier parts them") {
    const bool broken = either_way();
    queue_rig r;
    r.add(r.first.get(), r.value);
    if (!broken) {
        ok(barrier(r.second.get()));
    }
    r.add(r.second.get(), r.value);
    r.close_and_execute(r.first);
    r.close_and_execute(r.second);
    r.synchronize();
    expect_breach(breach_kind::data_race, broken);
}

TEST_CASE("a fence is reset only once it is seen, and before it is used again") {
    const bool broken = either_way();
    const queue_rig r;
    const owned_fence fence = make_fence(r.queue.get());
    CHECK(zeFenceQueryStatus(fence.get()) == ZE_RESULT_NOT_READY);
    ok(barrier(r.first.get()));
    r.close_and_execute(r.first, fence.get());
    if (!broken) {
        ok(zeFenceHostSynchronize(fence.get(), forever));
        ok(zeFenceReset(fence.get()));
    }
    ok(barrier(r.second.get()));
    r.close_and_execute(r.second, fence.get());
    expect_breach(breach_kind::invalid_call, broken);
    if (!broken) {
        ok(zeFenceHostSynchronize(fence.get(), forever));
    }
    ok(zeFenceReset(fence.get()));
    expect_breach(breach_kind::destroyed_in_use, broken);
}

TEST_CASE("a queue must outlive its work") {
    const bool broken = either_way();
    queue_rig r;
    ze_event_handle_t end = r.events.make();
    ok(barrier(r.first.get(), end));
    r.close_and_execute(r.first);
    if (!broken) {
        wait_for(end);
    }
    r.queue = r.on.make_queue(queue_description(0));
    expect_breach(breach_kind::destroyed_in_use, broken);
    wait_for(end);
}

} // namespace
} // namespace self_test
