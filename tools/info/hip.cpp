#include "examine.hpp"

#include <support/hip/session.hpp>
#include <umem/hip.hpp>

#include <cstring>

namespace info {
namespace {

class hip_rig {
    using memory = std::shared_ptr<void>;

    support::hip::session session_;
    support::hip::scoped_device current_{session_.ordinal()};
    support::hip::owned<hipStream_t> stream_ = session_.make_stream();

    static memory allocate_pinned(std::size_t bytes) {
        void* pinned = nullptr;
        support::hip::check(hipHostMalloc(&pinned, bytes, hipHostMallocMapped), "hipHostMalloc");
        return {static_cast<std::byte*>(std::memset(pinned, 0, bytes)), support::hip::destroyer{}};
    }

public:
    explicit hip_rig(int ordinal) : session_(ordinal) {}

    static void with_device(int ordinal, const auto& use) {
        use(umem::device<umem::hip>::adopt(ordinal).value());
    }

    [[nodiscard]] hipError_t add_one(int* values, std::size_t count) const {
        return session_.launch(stream_.get(), "add", {count, group_size}, values, 1);
    }

    [[nodiscard]] hipError_t note_and_add(int* value, const memory& notes, int place,
                                          int amount) const {
        return session_.launch(stream_.get(), "note_and_add", 1, value, notes.get(), place, amount);
    }

    static memory make_notes() { return allocate_pinned(sizeof(three_ints)); }
    static three_ints read(const memory& notes) { return three_ints_at(notes.get()); }

#if UMEM_HIP_ON_NVIDIA
    // Managed memory can hang the card.
    static const char* plain_memory() { return "hipHostMalloc"; }
    static memory allocate_plain() { return allocate_pinned(sizeof(int)); }
#else
    static const char* plain_memory() { return "hipMallocManaged"; }
    static memory allocate_plain() {
        void* managed = nullptr;
        support::hip::check(hipMallocManaged(&managed, sizeof(int), hipMemAttachGlobal),
                            "hipMallocManaged");
        return {managed, [](void* done) { std::ignore = hipFree(done); }};
    }
#endif

    void wait(hipError_t launched) const {
        support::hip::check(launched, "hipModuleLaunchKernel");
        support::hip::check(hipStreamSynchronize(stream_.get()), "hipStreamSynchronize");
    }

    umem::device<umem::hip> device = umem::device<umem::hip>::adopt(session_.ordinal()).value();
    umem::queue<umem::hip> queue = device.adopt(stream_.get()).value();
};

} // namespace

std::vector<candidate> list_hip() {
    return list_candidates<hip_rig, umem::hip>([](const auto& device) { return device.id; });
}

} // namespace info
