// Lists the OpenCL devices and picks the one to run on.
#pragma once

#include "opencl_handles.hpp"
#include "wanted_device.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace support {

struct device_info {
    cl_device_id id = nullptr;
    cl_platform_id platform = nullptr;
    std::string name;
    std::string platform_name;
    cl_device_type type = 0;
    cl_device_svm_capabilities svm = 0;

    [[nodiscard]] bool is_gpu() const { return (type & CL_DEVICE_TYPE_GPU) != 0; }
    [[nodiscard]] bool is_cpu() const { return (type & CL_DEVICE_TYPE_CPU) != 0; }
    [[nodiscard]] bool has_svm() const { return svm != 0; }
    [[nodiscard]] bool coarse_only() const { return svm == CL_DEVICE_SVM_COARSE_GRAIN_BUFFER; }
};

inline device_info describe(cl_platform_id platform, cl_device_id id) {
    device_info device{.id = id,
                       .platform = platform,
                       .name = info_text(clGetDeviceInfo, id, cl_device_info{CL_DEVICE_NAME}),
                       .platform_name = info_text(clGetPlatformInfo, platform,
                                                  cl_platform_info{CL_PLATFORM_NAME})};
    check(clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof device.type, &device.type, nullptr),
          "clGetDeviceInfo");
    // An OpenCL 1.2 device refuses this query, which leaves the right answer: no SVM.
    clGetDeviceInfo(id, CL_DEVICE_SVM_CAPABILITIES, sizeof device.svm, &device.svm, nullptr);
    return device;
}

/// Every device of every platform, with or without SVM.
inline std::vector<device_info> list_devices() {
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
        return {};
    }
    std::vector<cl_platform_id> platforms(count);
    check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");

    std::vector<device_info> devices;
    for (cl_platform_id platform : platforms) {
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) {
            continue;
        }
        std::vector<cl_device_id> ids(count);
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
              "clGetDeviceIDs");
        for (cl_device_id id : ids) {
            devices.push_back(describe(platform, id));
        }
    }
    return devices;
}

/// `wanted` is gpu, cpu, pocl, or part of a device's or platform's name. Empty matches all.
inline bool matches(const device_info& device, std::string_view wanted) {
    const std::string key = trimmed_lower_case(wanted);
    if (key == "gpu") {
        return device.is_gpu();
    }
    if (key == "cpu") {
        return device.is_cpu();
    }
    if (key == "pocl") {
        return device.platform_name == "Portable Computing Language";
    }
    const auto has_key = [&](const std::string& name) {
        return trimmed_lower_case(name).find(key) != std::string::npos;
    };
    return has_key(device.name) || has_key(device.platform_name);
}

/// A matching device with SVM, a GPU for preference. Throws, listing the devices, if none matches.
inline device_info choose_device(std::string_view wanted = wanted_device()) {
    const std::vector<device_info> devices = list_devices();
    for (const bool only_gpus : {true, false}) {
        for (const device_info& device : devices) {
            if ((device.is_gpu() || !only_gpus) && device.has_svm() && matches(device, wanted)) {
                return device;
            }
        }
    }
    std::string listing;
    for (const device_info& device : devices) {
        listing += "\n  " + device.name + " (" + device.platform_name +
                   (device.has_svm() ? ")" : ", no SVM)");
    }
    const std::string problem = wanted.empty()
                                    ? "no OpenCL device has SVM"
                                    : "no OpenCL device with SVM matches \"" + std::string(wanted) +
                                          "\" (UMEM_DEVICE takes gpu, cpu, pocl or part of a name)";
    throw std::runtime_error(problem + ". Devices:" + (devices.empty() ? " none" : listing));
}

} // namespace support
