// The controls that only the strict OpenCL layer has.
#pragma once

#include "../control.hpp"

#pragma GCC visibility push(default)
namespace strict {

/// Shows an OpenCL 3.0 device without SVM.
void hide_svm(bool hidden);

/// Shows an older OpenCL, such as 12 for 1.2. Calls that came later are then breaches.
void set_opencl_version(unsigned version);

/// Shows the embedded profile without 64-bit integers, whose largest type has 64 bytes.
void hide_long_integers(bool hidden);

/// Names NVIDIA as the platform's vendor, and lets the application close pages of the SVM that it
/// allocates from then on, as that driver does. Unlike there, an allocation is open to the host
/// while a kernel that was given it runs. A 2D copy that reaches past 4 GiB is a breach.
/// UMEM_STRICT_VENDOR=NVIDIA makes this the default.
void pose_as_nvidia(bool posing);

/// As NVIDIA's driver does, reads a copy's source in host memory as soon as no unset user event
/// lies before the copy.
void read_sources_early(bool early);

/// While they are held, clSVMAlloc and clSVMFree do not return. As on NVIDIA, any other call that
/// takes an SVM pointer is then a breach.
void hold_allocations(bool held);

/// While they are held, maps of SVM start but move nothing and do not end.
void hold_maps(bool held);
/// How many maps are being held.
std::size_t held_maps();

} // namespace strict
#pragma GCC visibility pop
