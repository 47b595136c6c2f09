// Prints the device that the tests, examples and benchmarks will choose. The scripts read this.
#include <support/device_choice.hpp>

#include <cstdio>
#include <exception>

int main() try {
    const support::device_info device = support::choose_device();
    std::printf("%s (%s, %s, %s)\n", device.name.c_str(), device.platform_name.c_str(),
                device.is_gpu() ? "GPU" : "not a GPU",
                device.coarse_only() ? "coarse-grained SVM only" : "fine-grained SVM");
    return 0;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
