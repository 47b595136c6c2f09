// The real runtime, with its devices hidden: adopting must fail with the runtime's own code.
#include <umem/hip.hpp>

#include <cstdio>

int main() {
    int count = 0;
    const hipError_t expected = hipGetDeviceCount(&count);
    if (expected == hipSuccess) {
        std::puts("Skipped: the runtime still has a device.");
        return 77;
    }
    const auto adopted = umem::device<umem::hip>::adopt(0);
    if (adopted) {
        std::puts("A device was adopted where there is none.");
        return 1;
    }
    const umem::error& failure = adopted.error();
    std::puts(failure.message().c_str());
    const bool names_the_cause =
        failure.message().find(hipGetErrorName(expected)) != std::string::npos;
    return names_the_cause && failure.driver_code() == expected ? 0 : 1;
}
