info_sources = files('json.cpp', 'main.cpp', 'options.cpp', 'recommend.cpp', 'survey.cpp', 'table.cpp')
info_args = []
info_deps = [jsoncpp_dep, cpp23_dep] # All but HIP's runtime, for which the tests have another.
foreach backend, uses : {
  'opencl': opencl_dep.found() ? [support_dep] : [],
  'level_zero': level_zero_dep.found() ? [level_zero_support_dep] : [],
  'hip': hip_dep.found() ? [hip_support_dep] : [],
}
  built = uses.length() > 0
  info_args += '-DUMEM_INFO_LIST_@0@=@1@'.format(backend.to_upper(), built ? 'list_' + backend : 'nullptr')
  if built
    info_sources += files(backend + '.cpp')
    info_deps += [uses, umem_compiled[backend]]
  endif
endforeach

umem_info = executable(
  'umem-info',
  info_sources,
  cpp_args: info_args,
  dependencies: [info_deps, hip_dep],
  override_options: ['unity=on', 'unity_size=32'],
  install: true,
)
