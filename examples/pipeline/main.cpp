// Streams an array in pinned host memory through a few small slots of device memory: upload,
// kernel, download. With a queue for each stage, the copies of one chunk overlap another's kernel.
#include "../common/opencl_program.hpp"

#include <umem/unique_ptr.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <exception>
#include <numeric>
#include <optional>

namespace {

using queue = umem::queue<umem::opencl>;
using numbers = umem::unique_ptr<cl_uint[], umem::opencl>;
using milliseconds = std::chrono::duration<double, std::milli>;

constexpr std::size_t chunk_count = 32;
constexpr cl_uint multiplier = 1664525;

// Each number is the state of a random generator, which the kernel advances.
constexpr const char* source = R"(
    kernel void advance(global uint* states, uint multiplier, uint steps) {
        uint state = states[get_global_id(0)];
        for (uint step = 0; step < steps; ++step)
            state = state * multiplier + 1;
        states[get_global_id(0)] = state;
    })";

struct workload {
    std::size_t chunk_size;
    cl_uint steps;

    [[nodiscard]] std::size_t chunk_bytes() const { return chunk_size * sizeof(cl_uint); }
};

struct stages {
    queue upload;
    queue compute;
    queue download;
};

class pipeline {
public:
    pipeline(const umem::default_device<umem::opencl>& gpu, workload work)
        : work_(work), advance_(gpu.context, gpu.id, source, "advance"),
          device_memory_(umem::make_heap<umem::DeviceOnly>(gpu.device).value()) {
        for (slot& next : slots_) {
            next.memory = device_memory_.allocate(work.chunk_bytes()).value();
        }
    }

    /// Enqueues every chunk, and waits once.
    milliseconds run(const stages& on, const numbers& input, const numbers& output) {
        const auto start = std::chrono::steady_clock::now();
        umem::sync_guard guard{on.upload, on.compute, on.download};
        for (std::size_t chunk = 0; chunk < chunk_count; ++chunk) {
            const std::size_t first = chunk * work_.chunk_size;
            enqueue(on, slots_[chunk % slots_.size()], input.get() + first, output.get() + first);
        }
        guard.finish().value();
        return std::chrono::steady_clock::now() - start;
    }

private:
    struct slot {
        void* memory = nullptr;
        std::optional<umem::event<umem::opencl>> emptied;
    };

    void enqueue(const stages& on, slot& through, const cl_uint* from, cl_uint* to) const {
        if (through.emptied) {
            on.upload.wait_for(*through.emptied).value();
        }
        on.upload.copy(through.memory, from, work_.chunk_bytes()).value();

        const auto launch = [&] {
            return advance_.launch(on.compute.native(), work_.chunk_size, through.memory,
                                   multiplier, work_.steps);
        };
        on.compute.wait_for(on.upload.record().value()).value();
        on.compute.submit({umem::read_write(through.memory)}, launch).value();

        on.download.wait_for(on.compute.record().value()).value();
        on.download.copy(to, through.memory, work_.chunk_bytes()).value();
        through.emptied = on.download.record().value();
    }

    workload work_;
    example::kernel advance_;
    umem::basic_heap<umem::opencl> device_memory_;
    std::array<slot, 3> slots_; // One for each stage to work on.
};

/// Any number of steps comes to one multiply and one add, so the host can afford to check them all.
bool is_advanced(const numbers& input, const numbers& output, cl_uint steps) {
    cl_uint factor = 1;
    cl_uint offset = 0;
    for (cl_uint step = 0; step < steps; ++step) {
        factor *= multiplier;
        offset = offset * multiplier + 1;
    }
    return std::ranges::equal(input, output, {},
                              [&](cl_uint state) { return state * factor + offset; });
}

/// The strict test layer calls itself a GPU, but runs on the CPU.
bool is_real_gpu(cl_device_id device) {
    cl_device_type type = 0;
    example::check(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr),
                   "clGetDeviceInfo");
    return (type & CL_DEVICE_TYPE_GPU) != 0 && !example::device_name(device).starts_with("strict");
}

} // namespace

int main() try {
    const auto gpu = umem::open_default<umem::opencl>(example::wanted_device()).value();
    const bool on_gpu = is_real_gpu(gpu.id);
    const workload work = on_gpu ? workload{.chunk_size = 1 << 21, .steps = 1024}
                                 : workload{.chunk_size = 1 << 14, .steps = 16};
    std::printf("A pipeline on %s\n%zu chunks of %zu KiB are uploaded, advanced and downloaded.\n",
                example::device_name(gpu.id).c_str(), chunk_count, work.chunk_bytes() / 1024);

    const auto for_uploads = example::make_queue(gpu.context, gpu.id);
    const auto for_downloads = example::make_queue(gpu.context, gpu.id);
    const stages serial{gpu.queue, gpu.queue, gpu.queue};
    const stages overlapped{gpu.device.adopt(for_uploads.get()).value(), gpu.queue,
                            gpu.device.adopt(for_downloads.get()).value()};

    // Only copies use this memory, and every device can pin memory for that.
    const auto pinned =
        umem::make_heap<umem::PinnedHost>(gpu.device, {.copies_only = true}).value();
    const auto input = umem::make_unique<cl_uint[]>(pinned, chunk_count * work.chunk_size).value();
    const auto output = umem::make_unique<cl_uint[]>(pinned, input.size()).value();

    pipeline stream{gpu, work};
    bool all_right = true;
    cl_uint seed = 0;
    const auto measure = [&](const char* title, const stages& on) {
        stream.run(on, input, output); // Drivers do much of their setup at the first use.
        std::iota(input.begin(), input.end(), ++seed); // So that no earlier output is right.
        const milliseconds time = stream.run(on, input, output);
        const bool right = is_advanced(input, output, work.steps);
        std::printf("  %-13s %7.1f ms  (%s)\n", title, time.count(), right ? "right" : "WRONG");
        all_right = all_right && right;
        return time;
    };
    const milliseconds serial_time = measure("One queue:", serial);
    const milliseconds overlapped_time = measure("Three queues:", overlapped);
    std::printf("Three queues are %.2f times as fast.%s\n", serial_time / overlapped_time,
                on_gpu ? "" : " A CPU has no copy engine, so expect little here.");
    return all_right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
