# Rewrites what Doxygen cannot read in a header, line for line.

# A nested inline namespace.
s/::inline UMEM_HIP_NAMESPACE//

# A specialisation of a standard template. The name `detail` leaves it out.
s/^struct std::[a-z_]*<[^{]*/struct detail /

# A backend's page names the header that users include.
s#^struct \(opencl\|level_zero\|hip\) {#/** \\headerfile "" <umem/\1.hpp> */ &#
