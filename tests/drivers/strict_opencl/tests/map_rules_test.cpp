// Each case runs twice: once breaking a rule, and once as its legal twin.
#include "rig.hpp"

#include <array>

namespace strict::test {
namespace {

constexpr std::size_t half_ints = block_ints / 2;
constexpr std::size_t half_bytes = block_bytes / 2;

} // namespace

TEST_CASE_METHOD(rig, "One write map bars commands from the whole allocation") {
    const bool broken = GENERATE(false, true);
    int* const other = allocate();
    int* const far_end = block + half_ints;
    map(first, block, sizeof(int));
    if (!broken) {
        unmap(first, block);
    }
    SECTION("kernel argument") {
        launch(first, "load", far_end, other);
    }
    SECTION("declared pointer") {
        const auto add = kernel("add");
        check(support::declare_pointers(add.get(), std::array<void*, 1>{far_end}), "declare");
        check(support::launch(first.get(), add.get(), 1, other, 1), "add");
    }
    SECTION("fill") {
        fill(first, far_end, 0, half_bytes);
    }
    SECTION("copy from") {
        copy(first, other, far_end, half_bytes);
    }
    SECTION("copy to") {
        copy(first, far_end, other, half_bytes);
    }
    SECTION("migrate") {
        const void* moved = far_end;
        enqueue({}, clEnqueueSVMMigrateMem, first.get(), 1U, &moved, nullptr, 0U);
    }
    finish(first);
    expect_breach_if(broken, breach_kind::use_while_mapped);
}

TEST_CASE_METHOD(rig, "A read map allows device reads but not writes") {
    const bool broken = GENERATE(false, true);
    int* const other = allocate();
    fill(first, other, 1);
    map(first, block, block_bytes, CL_MAP_READ);
    int* const source = broken ? other : block;
    int* const target = broken ? block : other;
    SECTION("copy") {
        copy(first, target, source, block_bytes);
    }
    SECTION("kernel") {
        launch(first, "load", source, target);
    }
    finish(first);
    expect_breach_if(broken, breach_kind::use_while_mapped);
}

TEST_CASE_METHOD(rig, "A command must be ordered after the unmap") {
    const bool broken = GENERATE(false, true);
    wait(map(first, block));
    const auto unmapped = unmap(first, block);
    flush(first);
    poll_until_ended(unmapped); // That it has in fact ended is no excuse.
    fill(second, block, 0, block_bytes, broken ? events{} : events{unmapped.get()});
    expect_breach_if(broken, breach_kind::use_before_unmap);
}

TEST_CASE_METHOD(rig, "A map must be ordered after earlier commands") {
    const bool broken = GENERATE(false, true);
    const cl_map_flags flags = GENERATE(as<cl_map_flags>{}, CL_MAP_READ, read_write);
    launch(first, "add", block, 1);
    map(broken ? second : first, block + half_ints, half_bytes, flags);
    finish(first);
    expect_breach_if(broken, breach_kind::unordered_map);
}

TEST_CASE_METHOD(rig, "Only a read map may run beside a device read") {
    const bool broken = GENERATE(false, true);
    copy(first, allocate(), block, block_bytes);
    map(second, block, block_bytes, broken ? CL_MAP_WRITE : CL_MAP_READ);
    expect_breach_if(broken, breach_kind::unordered_map);
}

TEST_CASE_METHOD(rig, "A map must be ordered after the unmap of its range") {
    const bool broken = GENERATE(false, true);
    map(first, block, half_bytes);
    unmap(first, block);
    map(second, block + half_ints - (broken ? 1 : 0), half_bytes);
    expect_breach_if(broken, breach_kind::unordered_map);
}

TEST_CASE_METHOD(rig, "Maps may not overlap") {
    const bool broken = GENERATE(false, true);
    map(first, block, half_bytes + (broken ? 1 : 0));
    map(first, block + half_ints, half_bytes);
    expect_breach_if(broken, breach_kind::overlapping_map);
}

TEST_CASE_METHOD(rig, "Disjoint maps may come and go on different queues") {
    const auto low = map(first, block, half_bytes);
    const auto high = map(second, block + half_ints, half_bytes);
    wait(low);
    wait(high);
    block[0] = 1;
    block[half_ints] = 2;
    const auto low_gone = unmap(second, block);
    const auto high_gone = unmap(first, block + half_ints);
    flush(first);
    flush(second);
    barrier(unordered, {low_gone.get(), high_gone.get()});
    CHECK(read_device(unordered, block) == 1);
    CHECK(read_device(unordered, block + half_ints) == 2);
    CHECK(take_breaches().empty());
}

TEST_CASE_METHOD(rig, "An unmap needs a map of that very pointer") {
    const bool broken = GENERATE(false, true);
    map(first, block);
    SECTION("twice") {
        unmap(first, block);
        if (!broken) {
            map(first, block);
        }
        unmap(first, block);
    }
    SECTION("interior pointer") {
        unmap(first, block + (broken ? 1 : 0));
    }
    expect_breach_if(broken, breach_kind::surplus_unmap);
}

TEST_CASE_METHOD(rig, "An unmap must be ordered after its map") {
    const bool broken = GENERATE(false, true);
    const auto mapped = map(unordered, block);
    unmap(unordered, block, broken ? events{} : events{mapped.get()});
    expect_breach_if(broken, breach_kind::unordered_unmap);
}

TEST_CASE_METHOD(rig, "Commands stay within their allocation") {
    const bool broken = GENERATE(false, true);
    const std::size_t bytes = block_bytes + (broken ? 1 : 0);
    std::vector<char> host(bytes);
    cl_command_queue queue = first.get();
    cl_int status = CL_SUCCESS;
    SECTION("map") {
        status = clEnqueueSVMMap(queue, CL_TRUE, read_write, block, bytes, 0, nullptr, nullptr);
    }
    SECTION("empty map") {
        status =
            clEnqueueSVMMap(queue, CL_TRUE, read_write, block, broken ? 0 : 1, 0, nullptr, nullptr);
    }
    SECTION("copy to") {
        status = clEnqueueSVMMemcpy(queue, CL_TRUE, block, host.data(), bytes, 0, nullptr, nullptr);
    }
    SECTION("copy from") {
        status = clEnqueueSVMMemcpy(queue, CL_TRUE, host.data(), block, bytes, 0, nullptr, nullptr);
    }
    SECTION("fill") {
        status = clEnqueueSVMMemFill(queue, block, host.data(), 1, bytes, 0, nullptr, nullptr);
    }
    SECTION("migrate") {
        const void* moved = block;
        status = clEnqueueSVMMigrateMem(queue, 1, &moved, &bytes, 0, 0, nullptr, nullptr);
    }
    CHECK(status == (broken ? CL_INVALID_VALUE : CL_SUCCESS));
    expect_breach_if(broken, breach_kind::out_of_range);
}

TEST_CASE_METHOD(rig, "WRITE_INVALIDATE_REGION stands alone") {
    const cl_map_flags extra = GENERATE(as<cl_map_flags>{}, 0, CL_MAP_READ, CL_MAP_WRITE);
    clEnqueueSVMMap(first.get(), CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION | extra, block,
                    block_bytes, 0, nullptr, nullptr);
    expect_breach_if(extra != 0, breach_kind::bad_map_flags);
}

TEST_CASE_METHOD(rig, "A copy may not overlap itself") {
    const bool broken = GENERATE(false, true);
    CHECK(clEnqueueSVMMemcpy(first.get(), CL_TRUE, block, block + half_ints - (broken ? 1 : 0),
                             half_bytes, 0, nullptr,
                             nullptr) == (broken ? CL_MEM_COPY_OVERLAP : CL_SUCCESS));
    expect_breach_if(broken, breach_kind::overlapping_copy);
}

TEST_CASE_METHOD(rig, "A fill pattern is a small power of two that divides address and size") {
    const bool broken = GENERATE(false, true);
    const std::array<char, 256> pattern{};
    const auto fill_with = [&](int* at, std::size_t pattern_size, std::size_t size) {
        clEnqueueSVMMemFill(first.get(), at, pattern.data(), pattern_size, size, 0, nullptr,
                            nullptr);
    };
    SECTION("power of two") {
        fill_with(block, broken ? 3 : 4, 12);
    }
    SECTION("at most 128") {
        fill_with(block, broken ? 256 : 128, 256);
    }
    SECTION("address") {
        fill_with(block + (broken ? 1 : 2), 8, 8);
    }
    SECTION("size") {
        fill_with(block, 8, broken ? 12 : 16);
    }
    expect_breach_if(broken, breach_kind::bad_fill_pattern);
}

} // namespace strict::test
