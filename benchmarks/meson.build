benchmark_dep = dependency('benchmark', include_type: 'system', required: get_option('benchmarks'))
if not benchmark_dep.found() or not get_option('benchmarks').require(
  jsoncpp_dep.found(),
  error_message: 'there is no JsonCpp',
).allowed()
  subdir_done()
endif

harness_dep = declare_dependency(
  compile_args: '-U_GLIBCXX_ASSERTIONS', # Recent Meson turns them on, and the peers have none.
  include_directories: include_directories('.'),
  link_with: static_library(
    'benchmark-harness',
    'common/harness.cpp',
    'common/json_report.cpp',
    'common/sampling.cpp',
    'common/table.cpp',
    dependencies: [benchmark_dep, jsoncpp_dep, cpp23_dep],
  ),
  dependencies: [benchmark_dep, support_headers_dep, umem_dep, cpp23_dep],
)

# An unoptimised build only checks the programs, so they share one compiled umem. Measurements are
# of umem as users get it by default, unless the whole build asks otherwise.
bench_umem = umem_compiled
wants_separate = get_option('cpp_args').contains('-DUMEM_SEPARATE_COMPILATION')
if get_option('optimization') != '0' and not wants_separate
  bench_umem = {'opencl': umem_dep, 'level_zero': umem_dep, 'hip': umem_dep}
endif
opencl_bench_deps = [harness_dep, support_dep, bench_umem['opencl']]

if hip_dep.found()
  executable(
    'umem-bench-hip',
    'hip/copies.cpp',
    'hip/main.cpp',
    'hip/null_stream.cpp',
    'hip/queue_ordered.cpp',
    'hip/round_trip.cpp',
    dependencies: [harness_dep, bench_umem['hip'], hip_support_dep, hip_dep],
    override_options: ['unity=on', 'unity_size=8'],
  )
endif

# The rest run on OpenCL, or compare with it.
if not opencl_dep.found()
  subdir_done()
endif

backend_files = ['opencl.cpp']
backend_deps = opencl_bench_deps
if level_zero_dep.found()
  backend_files += 'level_zero.cpp'
  backend_deps += bench_umem['level_zero']
  backend_deps += [level_zero_dep, declare_dependency(compile_args: '-DUMEM_HAS_LEVEL_ZERO')]
endif
if hip_dep.found()
  backend_files += 'hip.cpp'
  backend_deps += bench_umem['hip']
  backend_deps += [hip_support_dep, declare_dependency(compile_args: '-DUMEM_HAS_HIP')]
endif
foreach name, own_files : {'backends': ['main.cpp'], 'width': ['main.cpp', 'sheet.cpp']}
  sources = []
  foreach file : own_files + backend_files
    sources += name / file
  endforeach
  on_real_drivers = executable('umem-bench-' + name, sources, dependencies: [backend_deps, hip_dep])
  # The same on the strict HIP runtime. Level Zero's strict driver is chosen by the environment.
  if is_variable('strict_hip_dep')
    executable(
      'umem-bench-@0@-strict'.format(name),
      objects: on_real_drivers.extract_all_objects(recursive: false),
      dependencies: [backend_deps, strict_hip_dep],
    )
  endif
endforeach

executable(
  'umem-bench-launch',
  'launch/main.cpp',
  'launch/round_trip.cpp',
  'launch/streaming.cpp',
  'launch/submit_cost.cpp',
  'launch/waits.cpp',
  dependencies: opencl_bench_deps,
)

executable(
  'umem-bench-policy',
  'policy/copies.cpp',
  'policy/main.cpp',
  'policy/map_table.cpp',
  'policy/policies.cpp',
  dependencies: opencl_bench_deps,
  override_options: ['unity=on'],
)

executable(
  'umem-bench-on-demand',
  'on_demand/main.cpp',
  'on_demand/resident.cpp',
  'on_demand/round_trip.cpp',
  'on_demand/small_buffers.cpp',
  'on_demand/touches.cpp',
  'pool/new_counter.cpp',
  dependencies: opencl_bench_deps,
)

executable(
  'umem-bench-scale',
  'scale/main.cpp',
  'pool/new_counter.cpp',
  dependencies: opencl_bench_deps,
)

# The pool's peers are all optional. mimalloc is looked for at run time.
peer_deps = [cpp.find_library('dl', required: false)]
foreach peer : [
  {'name': 'umf', 'library': 'umf', 'header': 'umf/pools/pool_disjoint.h', 'needs': []},
  {
    'name': 'cudart',
    'library': 'cudart_static',
    'header': 'cuda_runtime_api.h',
    'needs': cpp.find_library('rt', required: false),
  },
]
  prefix = get_option(peer['name'] + '_prefix')
  # -idirafter, so that OpenCL headers under the same prefix do not replace the system's.
  include_args = prefix == '' ? [] : ['-idirafter' + prefix / 'include']
  peer_library = cpp.find_library(
    peer['library'],
    dirs: prefix == '' ? [] : [prefix / 'lib', prefix / 'lib64'],
    required: false,
  )
  if peer_library.found() and cpp.check_header(peer['header'], args: include_args)
    peer_deps += declare_dependency(
      compile_args: include_args + ['-DUMEM_HAS_' + peer['name'].to_upper()],
      dependencies: [peer_library, peer['needs']],
    )
  endif
endforeach

executable(
  'umem-bench-pool',
  'pool/churn.cpp',
  'pool/lookup.cpp',
  'pool/main.cpp',
  'pool/metadata.cpp',
  'pool/new_counter.cpp',
  'pool/queue_ordered.cpp',
  'pool/reserved_memory.cpp',
  'pool/svm_allocator_pool.cpp',
  dependencies: [opencl_bench_deps, peer_deps],
)
