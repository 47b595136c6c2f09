// Submits, round trips and allocations under each policy that the device has.
#include "benchmarks.hpp"

#include <common/echo.hpp>
#include <common/umem_setup.hpp>
#include <umem/any_heap.hpp>

namespace bench {
namespace {

using namespace std::chrono_literals;

/// The mean time of `count` calls of `step`.
double time_each(std::size_t count, auto step) {
    const double elapsed = nanoseconds_for([&] {
        for (std::size_t index = 0; index < count; ++index) {
            step();
        }
    });
    return elapsed / static_cast<double>(count);
}

verdict at_most_over(double limit_ns, double extra_ns) {
    return {format_number(extra_ns, 1) + " ns more", "under " + format_time(limit_ns),
            extra_ns < limit_ns};
}

/// The callable makes no driver call, since the noise of one is a hundred times the target.
readings measure_submit(const umem::policy_report& variant) {
    const umem_queue setup;
    const auto heap = umem::choose_heap(setup.device, {variant.asked}).value();
    void* block = heap.allocate(4 * kib).value();
    const auto callable = [] { return cl_int{CL_SUCCESS}; };
    const auto time_submits = [&](auto submit) {
        submit(); // This one takes the heap, if that changes hands.
        const double each = time_each(1000, submit);
        setup.queue.finish().value();
        return each;
    };
    readings times = interleave(
        {{"umem", [&] { return time_submits([&] { setup.queue.submit(callable).value(); }); }},
         {"umem_named",
          [&] {
              return time_submits(
                  [&] { setup.queue.submit({umem::read_write(block)}, callable).value(); });
          }}},
        200ms);
    const std::string work = "submit, " + variant.label;
    add_comparison(work + ", no use list", "the bare call", times,
                   {at_most_over(30, times.at("umem"))});
    add_comparison(work + ", names one", "the bare call", times,
                   {at_most_over(30, times.at("umem_named"))}, "_named");
    return times;
}

/// A host store, a launch, a wait and a host read, beside the launch and wait alone.
readings measure_trip(const umem::policy_report& variant, std::size_t bytes, bool registered) {
    const umem_queue setup;
    const auto heap = umem::choose_heap(setup.device, {variant.asked}).value();
    std::vector<cl_uint> own(bytes / sizeof(cl_uint));
    void* host = registered ? own.data() : heap.allocate(bytes).value();
    void* for_kernel = registered ? heap.register_range(host, bytes).value() : host;
    const auto scratch = umem::make_heap<umem::DeviceOnly>(setup.device, {.named_only = true});
    void* unmoved = scratch.value().allocate(kib).value();
    echo_kernel echo{session()};

    const auto trip = [&] {
        const auto launch = [&] { return echo.launch(setup.queue.native(), for_kernel); };
        setup.queue.submit({umem::read_write(host)}, launch).value();
        setup.queue.finish().value();
    };
    const auto bare = [&] {
        support::check(echo.launch(setup.queue.native(), unmoved), "launching echo");
        support::check(clFinish(setup.queue.native()), "clFinish");
    };
    readings times = interleave({{"umem", [&] { return echo.time_trip(host, trip); }},
                                 {"baseline", [&] { return nanoseconds_for(bare); }}},
                                200ms);
    add_comparison("round trip of " + format_bytes(bytes) + ", " +
                       (registered ? "a registered range" : variant.label),
                   "launch and wait", times, {});
    return times;
}

double time_allocations(const auto& heap, std::size_t bytes) {
    return time_each(10'000, [&] { heap.deallocate(heap.allocate(bytes).value()).value(); });
}

/// OpenCL's own way to pinned memory.
void pin_and_unpin(cl_command_queue queue, std::size_t bytes) {
    cl_int status = CL_SUCCESS;
    const support::owned_buffer buffer{clCreateBuffer(
        session().context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status)};
    support::check(status, "clCreateBuffer");
    void* pinned = clEnqueueMapBuffer(queue, buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      bytes, 0, nullptr, nullptr, &status);
    support::check(status, "clEnqueueMapBuffer");
    support::check(clEnqueueUnmapMemObject(queue, buffer.get(), pinned, 0, nullptr, nullptr),
                   "clEnqueueUnmapMemObject");
    support::check(clFinish(queue), "clFinish");
}

readings measure_pinning(std::size_t bytes) {
    const umem_setup<umem::PinnedHost> setup{{}, {.copies_only = true}};
    const auto pin = [&] { pin_and_unpin(setup.queue.native(), bytes); };
    readings times = interleave({{"umem", [&] { return time_allocations(setup.heap, bytes); }},
                                 {"baseline", [&] { return time_each(2, pin); }}},
                                300ms);
    add_comparison("pinned allocate + free, " + format_bytes(bytes), "a mapped buffer", times,
                   {faster_by(1000, times.at("umem"), times.at("baseline"), "the driver")});
    return times;
}

readings measure_erasure() {
    const umem_setup<> setup;
    const auto erased =
        umem::choose_heap(setup.device, {{umem::policy_id::coarse_grain_mapped}}).value();
    readings times = interleave({{"umem", [&] { return time_allocations(erased, 256); }},
                                 {"baseline", [&] { return time_allocations(setup.heap, 256); }}},
                                300ms);
    add_comparison("allocate + free through any_heap", "heap<Policy>", times,
                   {at_most_over(3, times.at("umem") - times.at("baseline"))});
    return times;
}

} // namespace

void add_policy_benchmarks() {
    const std::vector<umem::policy_report> variants = umem_queue{}.device.policies();
    const auto add_trips = [](const umem::policy_report& variant, bool registered) {
        for (const std::size_t bytes : {4 * kib, 16 * mib}) {
            add_benchmark("trip/" + (registered ? "registered" : variant.label) + "/" +
                              std::to_string(bytes),
                          [=] { return measure_trip(variant, bytes, registered); });
        }
    };
    for (const umem::policy_report& variant : variants) {
        if (variant.plan && !variant.plan.value().needs_maps) {
            add_benchmark("submit/" + variant.label, [=] { return measure_submit(variant); });
        }
    }
    for (const umem::policy_report& variant : variants) {
        if (!variant.plan) {
            add_note(variant.plan.error().message() + ".");
        } else if (!umem::is_device_only(variant.plan.value().kind) &&
                   !variant.asked.options.copies_only) {
            add_trips(variant, false);
        }
    }
    add_trips(variants.back(), true);
    for (const std::size_t bytes : {4 * kib, 4 * mib}) {
        add_benchmark("pinned/" + std::to_string(bytes), [=] { return measure_pinning(bytes); });
    }
    add_benchmark("erased", measure_erasure);
}

} // namespace bench
