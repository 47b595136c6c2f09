// 256 MiB stays on the device, and the host reads a 64 B result after each launch.
#include "benchmarks.hpp"
#include "by_hand.hpp"
#include <common/sampling.hpp>

#include <support/known_fix.hpp>
#include <support/umem_memory.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t result_words = 16;
constexpr std::size_t result_bytes = result_words * sizeof(cl_uint);

/// Each step counts up some words of the next part, all of which start at `first_count`, and
/// reports them.
class counting_program {
public:
    static constexpr cl_uint first_count = 1000;

    counting_program(const support::opencl_session& on, resident_shape shape)
        : kernel_(on.build_kernel(R"(
              kernel void count(global uint* part, uint stride, global uint* result) {
                  result[get_global_id(0)] = ++part[get_global_id(0) * stride];
              })",
                                  "count")),
          stride_(static_cast<cl_uint>(shape.part_words() / result_words)) {}

    void add_part(void* on_device) { parts_.push_back(on_device); }

    cl_int launch(cl_command_queue queue, void* result) {
        const std::size_t step = steps_++;
        expected_ = first_count + 1 + static_cast<cl_uint>(step / parts_.size());
        return support::launch(queue, kernel_.get(), result_words, parts_[step % parts_.size()],
                               stride_, result);
    }

    void check(const void* result) const {
        const auto* words = static_cast<const cl_uint*>(result);
        expect(std::count(words, words + result_words, expected_) == result_words,
               "the host read a wrong result");
    }

private:
    support::owned_kernel kernel_;
    cl_uint stride_;
    std::vector<void*> parts_;
    std::size_t steps_ = 0;
    cl_uint expected_ = 0;
};

class buffer_steps {
public:
    explicit buffer_steps(resident_shape shape) : program_(session(), shape) {
        for (std::size_t index = 0; index < shape.parts; ++index) {
            const word_buffer& part =
                parts_.emplace_back(setup_.heap.make_buffer<cl_uint>(shape.part_words()).value());
            std::ranges::fill(part.host(umem::access::discard).value(),
                              counting_program::first_count);
            program_.add_part(part.device_data());
            uses_.push_back(umem::read_write(part));
        }
        uses_.push_back(umem::write(result_));
    }

    [[nodiscard]] cl_command_queue queue() const { return setup_.native_queue.get(); }

    void operator()() {
        setup_.queue.submit(uses_, [&] { return program_.launch(queue(), result_.device_data()); })
            .value();
        program_.check(result_.host(umem::access::read).value().data());
    }

private:
    counting_program program_;
    umem_setup<> setup_;
    word_buffer result_ = setup_.heap.make_buffer<cl_uint>(result_words).value();
    std::vector<word_buffer> parts_;
    std::vector<umem::use> uses_;
};

/// The parts lie in one block that is never mapped.
class floor_steps {
public:
    floor_steps(cl_command_queue queue, resident_shape shape)
        : queue_(queue), program_(session(), shape),
          state_(session().context(), shape.parts * shape.part_bytes()) {
        support::check(clEnqueueSVMMemFill(queue, state_.data(), &counting_program::first_count,
                                           sizeof(cl_uint), state_.size(), 0, nullptr, nullptr),
                       "clEnqueueSVMMemFill");
        for (std::size_t index = 0; index < shape.parts; ++index) {
            program_.add_part(static_cast<cl_uint*>(state_.data()) + index * shape.part_words());
        }
    }

    void copying_to_pinned() { copying_to(pinned_.data()); }

    void copying_to_stack() {
        std::array<cl_uint, result_words> result{};
        copying_to(result.data());
    }

    void mapping() {
        support::check(program_.launch(queue_, result_.data()), "launching count");
        support::check(clEnqueueSVMMap(queue_, CL_TRUE, CL_MAP_READ, result_.data(), result_bytes,
                                       0, nullptr, nullptr),
                       "clEnqueueSVMMap");
        program_.check(result_.data());
        support::check(result_.unmap(queue_), "clEnqueueSVMUnmap");
    }

private:
    void copying_to(cl_uint* host) {
        support::check(program_.launch(queue_, result_.data()), "launching count");
        copy_by_hand(queue_, CL_TRUE, host, result_.data(), result_bytes);
        program_.check(host);
    }

    cl_command_queue queue_;
    counting_program program_;
    support::svm_block state_;
    support::svm_block result_{session().context(), result_bytes};
    pinned_words pinned_{queue_, result_bytes}; // Last, since it drains the queue as it goes.
};

template <class Memory>
class pointer_steps {
public:
    pointer_steps(Memory& memory, const support::opencl_session& on, resident_shape shape)
        : memory_(memory), program_(on, shape), result_(memory.allocate(result_bytes)) {
        for (std::size_t index = 0; index < shape.parts; ++index) {
            auto* part = static_cast<cl_uint*>(memory.allocate(shape.part_bytes()));
            std::fill_n(part, shape.part_words(), counting_program::first_count);
            program_.add_part(part);
        }
    }

    void operator()() {
        memory_.submit([&] { return program_.launch(memory_.queue(), result_); });
        memory_.finish();
        program_.check(result_);
    }

private:
    Memory& memory_;
    counting_program program_;
    void* result_;
};

contender timing(std::string name, auto step) {
    return {std::move(name), [step] { return nanoseconds_for(step); }};
}

readings measure_buffers(resident_shape shape) {
    buffer_steps buffers{shape};
    // The same queue as umem's: two queues of one device can differ by more than the target.
    floor_steps floor{buffers.queue(), shape};
    readings times = interleave({timing("umem", std::ref(buffers)),
                                 timing("floor_pinned", [&] { floor.copying_to_pinned(); }),
                                 timing("floor_stack", [&] { floor.copying_to_stack(); }),
                                 timing("floor_map", [&] { floor.mapping(); })},
                                1s);
    const double best = best_floor(times);
    add_comparison("read 64 B a step; buffers, " + shape.label() + ", all named", times.at("umem"),
                   best, "the floor", at_most(1.2, times.at("umem"), best, "the floor"));
    return times;
}

readings measure_pointers(resident_shape shape) {
    support::umem_memory lazy{session(), {.remap = umem::remap::on_touch}};
    support::known_fix fix{peer_session()};
    pointer_steps ours{lazy, session(), shape};
    pointer_steps theirs{fix, peer_session(), shape};
    readings times =
        interleave({timing("umem", std::ref(ours)), timing("known_fix", std::ref(theirs))}, 1s);
    const double on_touch = times.at("umem");
    const double known_fix = times.at("known_fix");
    add_comparison(
        "read 64 B a step; on_touch, " + shape.label(), on_touch, known_fix, "the known fix",
        if_on_touch(lazy.heap().remap(), faster_by(100, on_touch, known_fix, "the known fix")));
    return times;
}

} // namespace

void add_resident_benchmarks() {
    for (const std::size_t parts : {1U, 256U}) {
        const std::string count = std::to_string(parts);
        add_benchmark("resident/buffers/" + count, [parts] { return measure_buffers({parts}); });
        add_benchmark("resident/on_touch/" + count, [parts] { return measure_pointers({parts}); });
    }
}

} // namespace bench
