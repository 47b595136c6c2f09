#include "examine.hpp"

#include <support/kernels/source.hpp>
#include <support/pointer_calls.hpp>
#include <support/svm_block.hpp>
#include <umem/opencl.hpp>

namespace info {
namespace {

class opencl_rig {
    support::opencl_session session_;
    support::owned_queue native_ = session_.make_queue();
    support::pointer_calls pointers_{session_};
    support::owned_program program_ = session_.build_program(support::kernel_source);
    support::owned_kernel add_ = support::opencl_session::make_kernel(program_, "add");
    support::owned_kernel note_ = support::opencl_session::make_kernel(program_, "note_and_add");

    static umem::device<umem::opencl> adopt(const support::opencl_session& session) {
        return umem::device<umem::opencl>::adopt(session.context(), session.device()).value();
    }

public:
    explicit opencl_rig(const support::device_info& where) : session_(where) {}

    static void with_device(const support::device_info& where, const auto& use) {
        use(adopt(support::opencl_session(where)));
    }

    cl_int add_one(int* values, std::size_t count) const {
        return support::launch(native_.get(), add_.get(), count, pointers_.argument(values), 1);
    }

    cl_int note_and_add(int* value, const support::owned_buffer& notes, int place,
                        int amount) const {
        return support::launch(native_.get(), note_.get(), 1, pointers_.argument(value),
                               notes.get(), place, amount);
    }

    [[nodiscard]] support::owned_buffer make_notes() const {
        return session_.make_buffer(sizeof(three_ints));
    }

    [[nodiscard]] three_ints read(const support::owned_buffer& notes) const {
        three_ints values{};
        support::read_buffer(native_.get(), notes, values);
        return values;
    }

    static const char* plain_memory() { return "clSVMAlloc, never mapped"; }

    [[nodiscard]] std::shared_ptr<void> allocate_plain() const {
        const auto block = std::make_shared<support::svm_block>(session_.context(), sizeof(int));
        return {block, block->data()};
    }

    void wait(cl_int launched) const {
        support::check(launched, "clEnqueueNDRangeKernel");
        support::check(clFinish(native_.get()), "clFinish");
    }

    umem::device<umem::opencl> device = adopt(session_);
    umem::queue<umem::opencl> queue = device.adopt(native_.get()).value();
};

} // namespace

std::vector<candidate> list_opencl() {
    return list_candidates<opencl_rig, umem::opencl>([](const auto& device) {
        return support::device_info{device.id, device.platform, device.name, device.platform_name};
    });
}

} // namespace info
