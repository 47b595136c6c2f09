// Mistakes that a checked heap must stop. Each takes "read" or "write".
#include "scene.hpp"

#include <thread>

namespace suite::pages::child {
namespace {

constexpr std::size_t block_ints = 1500;
constexpr const char* held = "while the device held it";
constexpr const char* taken_by = "taken by the submit at ";

class checked_scene : public scene {
public:
    explicit checked_scene(bool writes) : scene({.checked = true}), writes_(writes) {}

    [[nodiscard]] static int* allocate(const umem::basic_heap<backend>& from) {
        announce_next_line("allocated at ");
        return static_cast<int*>(from.allocate(block_ints * sizeof(int)).value());
    }

    static void free(const umem::basic_heap<backend>& to, int* block) {
        announce_next_line("freed at ");
        to.deallocate(block).value();
    }

    /// Not a kernel, since the strict layer opens the pages while one runs.
    [[nodiscard]] auto work_on(int* block) const {
        return [=, on = main.native()] {
            const int value = 7;
            return clEnqueueSVMMemFill(on, block, &value, sizeof value, sizeof value, 0, nullptr,
                                       nullptr);
        };
    }

    void submit(const umem::use& used, const auto& callable) const {
        announce_next_line(taken_by);
        main.submit({used}, callable).value();
    }

    void take(int* block) const { submit(umem::write(block), work_on(block)); }

    /// Touches the last int, which is on the block's second page.
    void touch(int* block, const char* why) const {
        int* const last = block + block_ints - 1;
        announce("the host touched ", last, ", at byte 5996 of the block of 6000 bytes at ", block);
        announce(why);
        if (writes_) {
            store(last, 1);
        } else {
            load(last);
        }
    }

private:
    bool writes_;
};

/// Each goes from a new block to a moment when the device holds it.
const std::map<std::string, void (*)(const checked_scene&, int*)> ways_to_take{
    {"after-submit", [](const checked_scene& s, int* block) { s.take(block); }},
    {"after-unlisted-submit",
     [](const checked_scene& s, int* block) {
         announce_next_line(taken_by);
         s.main.submit(s.work_on(block)).value();
     }},
    {"after-fill",
     [](const checked_scene& s, int* block) {
         announce_next_line(taken_by);
         s.main.fill(block, 0, 1).value();
     }},
    {"after-copy",
     [](const checked_scene& s, int* block) {
         announce_next_line(taken_by);
         s.main.copy(block, block + 1, sizeof(int)).value();
     }},
    {"after-driver-wait",
     [](const checked_scene& s, int* block) {
         s.submit(umem::read_write(block), [&] { return s.launch_add(block); });
         require(platform::drain(s.main.native()) == success, "the queue drains");
     }},
    {"after-finish-without-remap",
     [](const checked_scene& s, int* block) {
         s.take(block);
         s.main.finish_without_remap().value();
     }},
    {"after-gated-work",
     [](const checked_scene& s, int* block) {
         platform::gate shut(the_session());
         s.main.submit({}, [&] { return shut.hold(s.main.native()); }).value();
         s.take(block);
         shut.open();
         s.main.finish_without_remap().value();
     }},
    {"after-second-submit",
     [](const checked_scene& s, int* block) {
         s.main.fill(block, 0, 1).value();
         s.main.finish().value();
         store(block, 1);
         s.take(block);
     }},
    {"after-task-and-submit",
     [](const checked_scene& s, int* block) {
         s.main.host_task([=] { store(block, 1); }).value();
         s.take(block);
         s.main.finish_without_remap().value();
     }},
    {"after-new-block",
     [](const checked_scene& s, int* block) {
         s.take(block);
         s.main.finish_without_remap().value();
         store(static_cast<int*>(s.heap.allocate(block_ints * sizeof(int)).value()), 1);
     }},
    {"unnamed-block",
     [](const checked_scene& s, int* /*block*/) {
         s.take(static_cast<int*>(s.heap.allocate(16 * piece_bytes).value()));
     }},
};

/// Each ends with the block freed.
const std::map<std::string, void (*)(const checked_scene&, int*)> ways_to_free{
    {"freed", [](const checked_scene& s, int* block) { checked_scene::free(s.heap, block); }},
    {"freed-while-pending",
     [](const checked_scene& s, int* block) {
         s.take(block);
         checked_scene::free(s.heap, block);
     }},
    {"freed-before-wait",
     [](const checked_scene& s, int* block) {
         s.main.fill(block, 0, 1).value();
         checked_scene::free(s.heap, block);
         s.main.finish().value();
     }},
    {"freed-on-queue",
     [](const checked_scene& s, int* block) {
         announce_next_line("freed at ");
         s.heap.deallocate_on(s.main, block).value();
     }},
    {"freed-long-ago",
     [](const checked_scene& s, int* block) {
         checked_scene::free(s.heap, block);
         for (int round = 0; round < 100; ++round) {
             s.heap.deallocate(s.heap.allocate(block_ints * sizeof(int)).value()).value();
         }
         std::ignore = s.stepped_block();
     }},
};

void from_another_thread(const checked_scene& s) {
    int* const block = checked_scene::allocate(s.heap);
    s.take(block);
    std::thread([&] { s.touch(block, held); }).join();
}

void freed_fine_grain(const checked_scene& s) {
    const auto fine = umem::make_heap<umem::FineGrain>(s.gpu, {.checked = true}).value();
    int* const block = checked_scene::allocate(fine);
    checked_scene::free(fine, block);
    s.touch(block, "which was freed");
}

/// A view's pointer, kept past the view and a submit or past the whole buffer.
void stale_view(const checked_scene& s, bool drops_buffer) {
    int* stale = nullptr;
    {
        const auto values = s.heap.make_buffer<int>(block_ints).value();
        announce_next_line("allocated at "); // The first view makes the host's side.
        stale = values.host(umem::access::discard).value().data();
        if (!drops_buffer) {
            s.submit(umem::write(values), s.work_on(values.device_data()));
            return s.touch(stale, held);
        }
    }
    s.touch(stale, "which was freed");
}

} // namespace

case_table mistakes() {
    case_table cases;
    const auto add = [&](const std::string& name, auto body) {
        cases[name] = [body](arguments rest) {
            require(rest.size() == 1, "read or write is given");
            body(checked_scene(std::string_view(rest[0]) == "write"));
        };
    };
    const auto add_each = [&](const auto& ways, const char* why) {
        for (const auto& way : ways) {
            add(way.first, [prepare = way.second, why](const checked_scene& s) {
                int* const block = checked_scene::allocate(s.heap);
                prepare(s, block);
                s.touch(block, why);
            });
        }
    };
    add_each(ways_to_take, held);
    add_each(ways_to_free, "which was freed");
    add("from-another-thread", from_another_thread);
    add("freed-fine-grain", freed_fine_grain);
    add("stale-view", [](const checked_scene& s) { stale_view(s, false); });
    add("view-of-dropped-buffer", [](const checked_scene& s) { stale_view(s, true); });
    return cases;
}

} // namespace suite::pages::child
