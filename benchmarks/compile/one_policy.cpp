// The file whose compile is timed: one backend, one policy, and the calls that every user makes.
#include UMEM_BACKEND_HEADER

using backend = umem::UMEM_BACKEND;

backend::status_type launch(int* block);

int round_trip(backend::context_type context, backend::device_type id, backend::queue_type native) {
    auto device = umem::device<backend>::adopt(context, id).value();
    auto queue = device.adopt(native).value();
    auto heap = umem::make_heap<umem::CoarseGrainMapped>(device).value();
    auto* block = static_cast<int*>(heap.allocate(4096).value());
    *block = 1;
    {
        const umem::sync_guard guard{queue};
        queue.submit([&] { return launch(block); }).value();
    }
    const int answer = *block;
    heap.deallocate(block).value();
    return answer;
}
