// The list of live blocks, and the leak report.
#include "../seeds.hpp"
#include "helpers.hpp"

#include <umem/block_tracker.hpp>
#include <umem/copier.hpp>
#include <umem/unique_ptr.hpp>

namespace suite::observing {
namespace {

std::string from(umem::call_site where) {
    return ", from " + (where.file_name() + (":" + std::to_string(where.line())));
}

TEST_CASE("The tracker has the line that made an owning pointer") {
    const rig r;
    const fresh_device d(r);
    const auto tracker = umem::track_blocks(d.gpu).value();
    const coarse_heap heap = d.make_heap({});
    const auto before = umem::call_site::current();
    const auto array = umem::make_unique<int[]>(heap, 1).value();
    const auto unset = umem::make_unique_for_overwrite<int>(heap).value();
    const auto unset_array = umem::make_unique_for_overwrite<int[]>(heap, 2).value();

    std::vector<std::size_t> lines;
    for (const umem::live_block& block : tracker->live_blocks().value()) {
        CHECK(block.file == before.file_name());
        lines.push_back(block.line - before.line());
    }
    std::ranges::sort(lines);
    CHECK(lines == std::vector<std::size_t>{1, 2, 3});
}

TEST_CASE("The tracker lists live blocks and buffers with their labels and calls") {
    const rig r;
    const fresh_device d(r);
    const auto tracker = umem::track_blocks(d.gpu).value();
    const coarse_heap heap = d.make_heap({.label = "model"});
    const auto here = umem::call_site::current();
    void* block = heap.allocate(1000, here).value();
    heap.set_label(block, "first").value();
    heap.set_label(block, std::string("second")).value();
    std::optional values = heap.make_buffer_from(std::array{1, 2, 3}, here).value();
    values->set_label("values").value();

    std::vector<umem::live_block> live = tracker->live_blocks().value();
    REQUIRE(live.size() == 2);
    std::ranges::sort(live, {}, &umem::live_block::bytes);
    CHECK(live[0].address == values->device_data());
    CHECK(live[0].bytes == 12);
    CHECK(live[0].role == umem::memory_role::buffer);
    CHECK(live[0].label == "values");
    CHECK(live[1].address == block);
    CHECK(live[1].bytes == 1000);
    CHECK(live[1].label == "second");
    CHECK(live[1].heap_label == "model");
    CHECK(live[1].heap_number == 1);
    CHECK(live[1].file == here.file_name());
    CHECK(live[1].line == here.line());

    values.reset();
    heap.deallocate(block).value();
    CHECK(tracker->report().value().empty());
    REQUIRE(heap.allocate(1000).value() == block);
    CHECK(tracker->live_blocks().value().at(0).label.empty());
}

TEST_CASE("The report at shutdown covers heaps that were dropped before it") {
    const rig r;
    const scratch_file log;
    std::FILE* out = std::fopen(log.path.c_str(), "w");
    const auto here = umem::call_site::current();
    const bool by_call = GENERATE(false, true);
    {
        const fresh_device d(r);
        umem::track_blocks(d.gpu, {.report_to = out}).value();
        for (int round = 0; round < 2; ++round) {
            d.make_heap({.label = "frame"}).allocate(300, here).value();
        }
        const coarse_heap kept = d.make_heap();
        kept.set_label(kept.allocate(5000, here).value(), "a \"b\"\n\x1b[2J").value();
        kept.deallocate(new_ints(kept)).value();
        CHECK(log.text().empty());
        if (by_call) {
            d.gpu.shutdown().value();
        }
    }
    CHECK(log.text() == "umem: not freed: 5600 bytes in 3 blocks\n"
                        R"(  5000 bytes in 1 block "a \"b\"\u000a\u001b[2J")" +
                            from(here) + (by_call ? "" : ", ended with the heap") +
                            "\n  600 bytes in 2 blocks of heap \"frame\"" + from(here) +
                            ", ended with the heap\n");
    std::fclose(out);
}

TEST_CASE("A program that frees its blocks has no leaks, whatever umem allocated for it") {
    const rig r;
    const fresh_device d(r);
    const auto tracker = umem::track_blocks(d.gpu).value();
    const auto seen = tally::attach(d.gpu);
    {
        const auto heap = umem::make_heap<umem::DeviceOnly>(d.gpu).value();
        const std::vector<char> text(8 * mib);
        void* block = heap.allocate(text.size()).value();
        umem::make_copier(d.gpu).value().copy(d.main, block, text.data(), text.size()).value();
        heap.deallocate(block).value();
    }
    d.gpu.shutdown().value();
    CHECK(seen->count(activity::make_heap) == 2);
    CHECK(tracker->report().value().empty());
}

TEST_CASE("The report groups blocks that are alike, and sums up past its last line") {
    const std::size_t blocks = model_setting("UMEM_TRACKED_BLOCKS", 1000);
    const rig r;
    const fresh_device d(r);
    const auto tracker = umem::track_blocks(d.gpu, {.max_lines = 2}).value();
    const auto heap = umem::make_heap<umem::DeviceOnly>(d.gpu).value();
    for (std::size_t index = 0; index < blocks; ++index) {
        void* block = heap.allocate(16, umem::call_site{}).value();
        if (index % 2 == 0) {
            heap.set_label(block, std::to_string(index)).value();
        }
    }
    CHECK(tracker->live_blocks().value().size() == blocks);
    d.gpu.shutdown().value();
    CHECK(tracker->live_blocks().value().empty());
    const auto amount = [](std::size_t count) {
        return std::to_string(16 * count) + " bytes in " + std::to_string(count) + " blocks";
    };
    CHECK(tracker->report().value() ==
          "umem: not freed: " + amount(blocks) + "\n  " + amount(blocks / 2) +
              "\n  16 bytes in 1 block \"0\"\n  and " + amount((blocks / 2) - 1) + " more\n");
}

} // namespace
} // namespace suite::observing
