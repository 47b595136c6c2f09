// What HIP_API_PER_THREAD_DEFAULT_STREAM renames calls to. Each counts as the plain call.
#include "streams.hpp"

namespace {

hipStream_t per_thread_default(hipStream_t handle) {
    return handle == nullptr || strict_hip::is_legacy(handle) ? hipStreamPerThread : handle;
}

} // namespace

extern "C" {

hipError_t hipMemcpyAsync_spt(void* to, const void* from, size_t size, hipMemcpyKind direction,
                              hipStream_t handle) {
    return hipMemcpyAsync(to, from, size, direction, per_thread_default(handle));
}

hipError_t hipMemcpy2DAsync_spt(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                size_t width, size_t rows, hipMemcpyKind direction,
                                hipStream_t handle) {
    return hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, rows, direction,
                            per_thread_default(handle));
}

hipError_t hipMemsetAsync_spt(void* start, int value, size_t size, hipStream_t handle) {
    return hipMemsetAsync(start, value, size, per_thread_default(handle));
}

hipError_t hipStreamQuery_spt(hipStream_t handle) {
    return hipStreamQuery(per_thread_default(handle));
}

hipError_t hipStreamSynchronize_spt(hipStream_t handle) {
    return hipStreamSynchronize(per_thread_default(handle));
}

hipError_t hipStreamGetFlags_spt(hipStream_t handle, unsigned* flags) {
    return hipStreamGetFlags(per_thread_default(handle), flags);
}

hipError_t hipStreamWaitEvent_spt(hipStream_t handle, hipEvent_t event, unsigned flags) {
    return hipStreamWaitEvent(per_thread_default(handle), event, flags);
}

hipError_t hipStreamAddCallback_spt(hipStream_t handle, hipStreamCallback_t callback, void* data,
                                    unsigned flags) {
    return hipStreamAddCallback(per_thread_default(handle), callback, data, flags);
}

hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t handle) {
    return hipEventRecord(event, per_thread_default(handle));
}

hipError_t hipGraphLaunch_spt(hipGraphExec_t executable, hipStream_t handle) {
    return hipGraphLaunch(executable, per_thread_default(handle));
}

hipError_t hipStreamBeginCapture_spt(hipStream_t handle, hipStreamCaptureMode mode) {
    return hipStreamBeginCapture(per_thread_default(handle), mode);
}

hipError_t hipStreamEndCapture_spt(hipStream_t handle, hipGraph_t* made) {
    return hipStreamEndCapture(per_thread_default(handle), made);
}

hipError_t hipStreamIsCapturing_spt(hipStream_t handle, hipStreamCaptureStatus* status) {
    return hipStreamIsCapturing(per_thread_default(handle), status);
}

hipError_t hipMemcpy_spt(void* to, const void* from, size_t size, hipMemcpyKind direction) {
    const hipError_t error = hipMemcpyAsync(to, from, size, direction, hipStreamPerThread);
    return error != hipSuccess ? error : hipStreamSynchronize(hipStreamPerThread);
}

} // extern "C"
