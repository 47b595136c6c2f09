// System calls do not fault, so `prefault` brings a range back for them.
#include "helpers.hpp"

#include <unistd.h>

#include <cstdio>
#include <memory>

namespace suite::pages {
namespace {

/// Each call gives 0, or its error number.
class scratch_file {
public:
    [[nodiscard]] int write(std::span<const int> from) const {
        return outcome(pwrite(fileno(file_.get()), from.data(), from.size_bytes(), 0), from);
    }

    [[nodiscard]] int read(std::span<int> to) const {
        return outcome(pread(fileno(file_.get()), to.data(), to.size_bytes(), 0), to);
    }

private:
    static int outcome(ssize_t moved, std::span<const int> asked) {
        if (moved < 0) {
            return errno;
        }
        return std::cmp_equal(moved, asked.size_bytes()) ? 0 : EIO;
    }

    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

TEST_CASE_METHOD(touch_rig, "A system call needs a prefault", "[on-touch]") {
    const scratch_file file;
    const std::span<int> ramp = stepped_ramp(*this, mib);
    const std::span<int> part = ramp.subspan(1000, 3 * piece_ints);

    CHECK(file.write(part) == EFAULT);
    gpu.prefault(part.data(), part.size_bytes()).value();
    CHECK(file.write(part) == 0);

    step(*this, ramp);
    CHECK(file.read(part) == EFAULT);
    gpu.prefault(part.data(), part.size_bytes()).value();
    CHECK(file.read(part) == 0);

    step(*this, ramp);
    CHECK(is_ramp(ramp.first(1000), 3));
    CHECK(is_ramp(part, 1002));
}

TEST_CASE_METHOD(touch_rig, "A prefault maps only the pages that are missing", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    const auto prefault = [&](std::size_t first, std::size_t count) {
        return mapped_by(heap, [&] { gpu.prefault(&ramp[first], count * sizeof(int)).value(); });
    };
    CHECK(prefault(5, 0) == 0);
    CHECK(prefault(page_ints - 1, 2) == 2 * page_bytes);
    CHECK(prefault(0, 2 * page_ints) == 0);
    store(&ramp[1], -1);
    CHECK(mapped_by_load(*this, ramp, 2 * page_ints) == piece_bytes - 2 * page_bytes);
    CHECK(prefault(0, ramp.size()) == mib - piece_bytes);

    gpu.finish().value();
    CHECK(open_bytes(ramp) == mib);
    CHECK(load(&ramp[1]) == -1);
    CHECK(is_ramp(ramp.subspan(2), 3));
}

TEST_CASE_METHOD(touch_rig, "A prefault refuses what is not the host's", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);

    SECTION("past the block") {
        check_error(gpu.prefault(&ramp[1], mib), errc::invalid_argument, "past their block");
        check_error(gpu.prefault(&ramp[1], SIZE_MAX), errc::invalid_argument, "device::prefault");
    }
    SECTION("freed") {
        int* const freed = new_ints(heap);
        heap.deallocate(freed).value();
        check_error(gpu.prefault(freed, 1), errc::unknown_pointer, "not in a live block");
    }
    SECTION("work is pending") {
        const gate shut = make_gate();
        stall(main, shut);
        add(main, ramp.data(), 0).value();
        check_error(gpu.prefault(ramp.data(), 1), errc::invalid_argument, "until the next wait");
    }
    SECTION("no wait has remapped") {
        load(ramp.data());
        add(main, ramp.data(), 0).value();
        main.finish_without_remap().value();
        check_error(gpu.prefault(ramp.data(), 1), errc::invalid_argument, "until the next wait");
    }
    main.finish().value();
    CHECK(open_bytes(ramp) == 0);
    CHECK(is_ramp(ramp, 1));
}

TEST_CASE_METHOD(touch_rig, "A prefault returns a failed map", "[on-touch][strict]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    fail_call("clEnqueueSVMMap", 1);
    check_error(gpu.prefault(ramp.data(), mib), errc::driver_failure, "clEnqueueSVMMap");
    CHECK(open_bytes(ramp) == 0);
    gpu.prefault(ramp.data(), mib).value();
    CHECK(open_bytes(ramp) == mib);

    step(*this, ramp);
    strict::lose_device();
    check_error(gpu.prefault(ramp.data(), mib), errc::device_lost);
}

} // namespace
} // namespace suite::pages
