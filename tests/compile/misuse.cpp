// Mistakes that must not compile. check-messages compiles this once, and expects of each marked
// line a short error with the words after the mark.
#include <umem/allocator.hpp>
#include <umem/backend/opencl/calls.hpp>
#include <umem/opencl.hpp>
#include <umem/unique_ptr.hpp>

#include <string>
#include <vector>

struct other_backend : umem::backend_calls<umem::opencl> {
    static umem::result<other_backend> open(cl_context, std::span<const cl_device_id>);
};

struct lacks_a_call : umem::backend_calls<umem::opencl> {
    static umem::result<lacks_a_call> open(cl_context, std::span<const cl_device_id>);
    int flush;
};

struct lacks_a_type {
    using context_type = int;
    using device_type = int;
    using event_type = int;
    using advice_type = int;
    using hold_type = int;
};

template <class Backend>
struct lacks_a_plan {
    using backend_type = Backend;
};

using cl = umem::opencl;

void submits(const umem::queue<cl>& q, int* p, std::vector<umem::use> uses) {
    q.submit([] {}).value();                                // error: returns the driver's status
    q.submit({umem::read(p)}, [] { return true; }).value(); // error: returns the driver's status
    q.submit(uses, [](int) { return 0; }).value();          // error: nothing or indirect_pointers
    q.submit({}, [] {}).value();                            // error: returns the driver's status
    q.submit({p, p}, [] { return 0; }).value();             // error: Wrap each entry in umem::read
    q.host_task([](int) {}).value();                        // error: callable with no arguments
    q.host_task(uses, 3).value();                           // error: callable with no arguments
    q.fill(p, std::array<char, 3>{}, 1).value(); // error: 1, 2, 4, 8, 16, 32, 64 or 128 bytes
    q.fill(p, std::string(), 1).value();         // error: trivially copyable
}

void use_lists(const umem::basic_heap<cl>& heap, std::vector<int> plain) {
    auto first = umem::read(3.0);                    // error: takes a pointer, heap or buffer
    auto second = umem::write(plain);                // error: a container in a heap
    auto third = umem::read_write(heap.allocate(4)); // error: takes a pointer, heap or buffer
}

void heaps(const umem::device<cl>& gpu, const umem::basic_heap<cl>& heap) {
    umem::make_heap<lacks_a_plan>(gpu).value();  // error: a static plan()
    umem::make_heap<umem::USM<cl>>(gpu).value(); // error: Write make_heap<USM>(device)
    heap.make_buffer<std::string>(1).value();    // error: trivially copyable
    heap.make_buffer_from(std::vector<std::string>()).value(); // error: trivially copyable
    umem::make_unique<int[4]>(heap).value();               // error: make_unique<T[]>(heap, count)
    umem::make_unique_for_overwrite<int[4]>(heap).value(); // error: make_unique<T[]>(heap, count)
}

void backends(const umem::basic_heap<cl>& heap, const umem::queue<cl>& q,
              const umem::queue<other_backend>& other) {
    heap.allocate_on(other, 4).value();          // error: queue belongs to another backend
    q.wait_for(other.record().value()).value();  // error: event belongs to another backend
    umem::open_default<other_backend>().value(); // error: only for the three built-in backends
    umem::device<lacks_a_call>* first;           // concept error: flush
    umem::device<lacks_a_type>* second;          // concept error: queue_type
}
