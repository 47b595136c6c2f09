// What a checked heap closes, and when. mistake_test.cpp has what a touch of it does.
#include "helpers.hpp"

#include <umem/any_heap.hpp>

#include <algorithm>
#include <set>
#include <vector>

namespace suite::pages {
namespace {

/// Runs `body(heap)` on a checked heap of each policy whose memory kernels and the host share.
void for_each_checked_policy(const rig& r, const auto& body) {
    for (umem::policy_report report : r.gpu.policies()) {
        const umem::heap_options& options = report.asked.options;
        if (report.plan && options.kind != umem::usm_kind::device && !options.copies_only) {
            CAPTURE(report.label);
            report.asked.options.checked = true;
            body(umem::choose_heap(r.gpu, {report.asked}).value());
        }
    }
}

TEST_CASE_METHOD(checked_rig, "Checked blocks take whole pages", "[checked]") {
    for (const std::size_t bytes : {std::size_t{1}, page_bytes, page_bytes + 1, mib + 1}) {
        const umem::block_info block = gpu.find(heap.allocate(bytes).value()).value();
        CHECK(reinterpret_cast<std::uintptr_t>(block.base) % page_bytes == 0);
        CHECK(block.size % page_bytes == 0);
        CHECK(block.size >= bytes);
    }
    CHECK(reinterpret_cast<std::uintptr_t>(heap.allocate(1, mib).value()) % mib == 0);
    CHECK(heap.allocate(0).value() == nullptr);
}

TEST_CASE_METHOD(checked_rig, "A submit closes the heaps that it takes, whole", "[checked]") {
    const coarse_heap apart = make_heap({.named_only = true, .checked = true});
    const std::span<int> spared = new_ramp(apart, page_bytes);
    const std::span<int> unnamed = new_ramp(heap, mib);
    const std::span<int> named = new_ramp(heap, page_bytes);

    main.submit({}, no_work).value();
    CHECK(is_ramp(named, 0));
    (GENERATE(false, true) ? add : add_unlisted)(main, named.data(), 1, named.size()).value();
    main.finish_without_remap().value();
    const std::span<int> late = new_ramp(heap, page_bytes);
    CHECK(open_bytes(named) + open_bytes(unnamed) == 0);
    CHECK(is_ramp(spared, 0));
    CHECK(is_ramp(late, 0));

    main.finish().value();
    CHECK(is_ramp(named, 1));
    CHECK(is_ramp(unnamed, 0));
}

TEST_CASE_METHOD(checked_rig, "A freed block stays closed through submits and waits", "[checked]") {
    const std::span<int> freed = new_ramp(heap, page_bytes);
    const std::span<int> neighbour = new_ramp(heap, page_bytes);
    heap.deallocate(freed.data()).value();
    for (int round = 0; round < 3; ++round) {
        CHECK(open_bytes(freed) == 0);
        CHECK(is_ramp(neighbour, round));
        CHECK(new_ints(heap) != freed.data());
        step(*this, neighbour);
    }
}

TEST_CASE_METHOD(checked_rig, "A freed block is reused only after 4,096 more", "[checked]") {
    std::set<int*> seen;
    while (seen.size() < 10'000) {
        int* const block = new_ints(heap);
        store(block, 1);
        heap.deallocate(block).value();
        if (!seen.insert(block).second) {
            break;
        }
    }
    CHECK(seen.size() > 4096);
    CHECK(seen.size() < 10'000);
}

TEST_CASE_METHOD(checked_rig, "Large freed blocks are kept only up to 256 MiB", "[checked]") {
    for (int round = 0; round < 12; ++round) {
        void* const block = heap.allocate(64 * mib).value();
        store(static_cast<int*>(block), 1);
        heap.deallocate(block).value();
        CHECK_FALSE(is_readable(block));
        CHECK(heap.stats().reserved_bytes < 512 * mib);
    }
}

TEST_CASE_METHOD(checked_rig, "Trim ends the quarantine", "[checked]") {
    for (int round = 0; round < 3; ++round) {
        const std::span<int> small = stepped_ramp(*this, 64);
        const std::span<int> large = stepped_ramp(*this, mib);
        heap.deallocate(small.data()).value();
        heap.deallocate(large.data()).value();
        heap.trim().value();
        CHECK(heap.stats().reserved_bytes == 0);
    }
}

TEST_CASE_METHOD(checked_rig, "A checked heap refuses bad frees and closes nothing", "[checked]") {
    const std::span<int> ramp = new_ramp(heap, 2 * page_bytes);
    int* const freed = new_ints(heap);
    int outside = 0;
    heap.deallocate(freed).value();
    check_error(heap.deallocate(freed), errc::invalid_free);
    check_error(heap.deallocate(&ramp[page_ints]), errc::invalid_free);
    check_error(heap.deallocate(&outside), errc::unknown_pointer);
    check_error(make_heap(checking).deallocate(ramp.data()), errc::unknown_pointer);
    heap.deallocate(nullptr).value();
    CHECK(is_ramp(ramp, 0));
}

TEST_CASE_METHOD(rig, "Every policy can be checked", "[checked]") {
    for_each_checked_policy(*this, [&](const umem::basic_heap<backend>& checked) {
        const std::span<int> ramp = new_ramp(checked, page_bytes);
        const std::span<int> freed = new_ramp(checked, page_bytes);
        add_to_all(main, ramp, 1);
        main.finish_without_remap().value();
        CHECK(is_readable(ramp.data()) == !checked.plan().changes_hands);

        gate shut = make_gate();
        stall(main, shut);
        add_to_all(main, freed, 1);
        checked.deallocate(freed.data()).value();
        shut.open();
        main.finish().value();
        CHECK(is_ramp(ramp, 1));
        CHECK_FALSE(is_readable(freed.data()));
    });
}

TEST_CASE_METHOD(rig, "A block freed on a queue serves the work before it", "[checked]") {
    for_each_checked_policy(*this, [&](const umem::basic_heap<backend>& checked) {
        auto* const block = static_cast<int*>(checked.allocate_on(main, sizeof(int)).value());
        gate shut = make_gate();
        stall(main, shut);
        // Memory that never changes hands needs no submit.
        if (checked.plan().changes_hands) {
            add(main, block, 1).value();
        } else {
            must_succeed(launch_add(main, block, 1));
        }
        checked.deallocate_on(main, block).value();
        shut.open();
        main.finish().value();
        CHECK_FALSE(is_readable(block));
    });
}

TEST_CASE_METHOD(rig, "Buffers of a checked heap work through views", "[checked]") {
    for_each_checked_policy(*this, [&](const umem::basic_heap<backend>& checked) {
        const auto values = checked.make_buffer<int>(3 * page_ints).value();
        const auto bystander = checked.make_buffer_from(std::array{0, 1, 2}).value();
        const auto open = bystander.host(umem::access::read).value();
        const std::span<int> raw = new_ramp(checked, page_bytes);
        {
            const auto view = values.host(umem::access::discard).value();
            std::iota(view.begin(), view.end(), 0);
        }
        for (int round = 1; round <= 3; ++round) {
            const auto launch = [&] {
                return launch_add(main, values.device_data(), 1, values.size());
            };
            main.submit({umem::read_write(values)}, launch).value();
            CHECK(is_ramp(raw, 0));
            CHECK(is_ramp(open, 0));
            CHECK(is_ramp(values.host(umem::access::read, {5, 2}).value(), round + 5));
            step(*this, new_ramp(checked, page_bytes));
            CHECK(is_ramp(values.host(umem::access::read_write).value(), round));
        }
    });
}

TEST_CASE_METHOD(checked_rig, "At most 4,096 buffers have their host side closed", "[checked]") {
    std::vector<umem::buffer<int, backend>> buffers;
    std::vector<const int*> host_sides;
    std::vector<umem::use> uses;
    for (int value = 0; value < 4200; ++value) {
        const auto& made = buffers.emplace_back(heap.make_buffer_from(std::array{value}).value());
        host_sides.push_back(made.host(umem::access::read).value().data());
        uses.push_back(umem::read(made));
    }
    const auto closed_by_submit = [&] {
        main.submit(uses, no_work).value();
        main.finish().value();
        return std::ssize(host_sides) -
               std::count_if(host_sides.begin(), host_sides.end(), is_readable);
    };
    CHECK(closed_by_submit() == 4096);

    // A view makes room for another, and so does dropping a buffer.
    for (int value = 0; value < 4200; ++value) {
        const auto& next = buffers[static_cast<std::size_t>(value)];
        REQUIRE(next.host(umem::access::read).value()[0] == value);
    }
    CHECK(closed_by_submit() == 4096);
    buffers.erase(buffers.begin(), buffers.begin() + 200);
    host_sides.erase(host_sides.begin(), host_sides.begin() + 200);
    uses.erase(uses.begin(), uses.begin() + 200);
    CHECK(closed_by_submit() == 4000);
}

TEST_CASE_METHOD(rig, "Registered ranges of a checked heap work", "[checked]") {
    std::vector<int> own(3 * page_ints);
    std::iota(own.begin(), own.end(), 0);
    const auto checked = umem::make_heap<umem::AutoZeroCopy>(gpu, checking).value();
    auto* const on_device =
        static_cast<int*>(checked.register_range(own.data(), own.size() * sizeof(int)).value());
    for (int round = 1; round <= 3; ++round) {
        step(*this, {on_device, own.size()});
        CHECK(is_ramp(own, round));
    }
    checked.unregister_range(own.data()).value();
    CHECK(is_ramp(own, 3));
}

} // namespace
} // namespace suite::pages
