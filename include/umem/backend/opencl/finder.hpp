// Lists the OpenCL devices, and makes a context and a queue on one.
#pragma once

#include <umem/backend/opencl/backend.hpp>
#include <umem/backend/opencl/facts.hpp>
#include <umem/detail/device_choice.hpp>

#include <array>
#include <concepts>
#include <vector>

namespace umem::detail {

// A template, so that a file that opens no device compiles none of it.
template <std::same_as<opencl> Backend>
struct device_finder<Backend> {
    using found = found_device<cl_platform_id, cl_device_id>;

    static constexpr const char* driver_name = "OpenCL";

    static result<std::vector<found>> list() {
        std::vector<cl_platform_id> platforms;
        const cl_int code = read_list(platforms, clGetPlatformIDs);
        UMEM_TRY(opencl_checked("clGetPlatformIDs", code == CL_PLATFORM_NOT_FOUND_KHR ? 0 : code));
        std::vector<found> devices;
        for (cl_platform_id platform : platforms) {
            std::vector<cl_device_id> ids;
            const cl_int listed =
                read_list(ids, clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL});
            if (listed != CL_SUCCESS && listed != CL_DEVICE_NOT_FOUND) {
                // One broken driver must not hide the others.
                found& broken = devices.emplace_back();
                broken.name = "a platform";
                broken.note(opencl_checked("clGetDeviceIDs", listed).error());
            }
            for (cl_device_id id : ids) {
                found& next = devices.emplace_back(found{{}, platform, id});
                if (const result<void> described = describe(next); !described) {
                    next.note(described.error());
                }
            }
        }
        return devices;
    }

    static result<void> create(const found& on, cl_context& context, cl_command_queue& queue) {
        const result<opencl_version> version = opencl_version_of(on.id);
        UMEM_TRY(version);
        const std::array<cl_context_properties, 3> properties{
            CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(on.platform), 0};
        cl_int code = CL_SUCCESS;
        context = clCreateContext(properties.data(), 1, &on.id, nullptr, nullptr, &code);
        UMEM_TRY(opencl_checked("clCreateContext", code));
        const driver_status made = opencl_create_queue(context, on.id, version.value(), queue);
        return opencl_checked(made.call, made.code);
    }

    static void destroy(cl_device_id /*id*/, cl_context context, cl_command_queue queue) {
        if (queue != nullptr) {
            clReleaseCommandQueue(queue);
        }
        if (context != nullptr) {
            clReleaseContext(context);
        }
    }

private:
    /// Leaves `items` empty if it fails.
    template <class Item>
    static cl_int read_list(std::vector<Item>& items, auto get, auto... keys) {
        cl_uint count = 0;
        cl_int code = get(keys..., 0, nullptr, &count);
        if (code == CL_SUCCESS && count != 0) {
            items.resize(count);
            code = get(keys..., count, items.data(), nullptr);
            items.resize(code == CL_SUCCESS ? count : 0);
        }
        return code;
    }

    static result<void> describe(found& device) {
        const result<capabilities> offered = opencl_capabilities(device.id, true);
        UMEM_TRY(offered);
        device.name = offered.value().name;
        cl_device_type type = 0;
        UMEM_TRY(opencl_device_info(device.id, CL_DEVICE_TYPE, type));
        device.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
        device.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
        const result<std::string> platform = opencl_platform_text(device.id, CL_PLATFORM_NAME);
        UMEM_TRY(platform);
        device.platform_name = platform.value();
        device.nickname = device.platform_name == "Portable Computing Language" ? "pocl" : "";
        const auto& kinds = offered.value().kinds;
        if (std::none_of(kinds.begin(), kinds.end(), [](auto kind) { return kind.available; })) {
            device.flaw = "it has neither SVM nor USM";
        }
        return {};
    }
};

} // namespace umem::detail
