examples += {
  'own_backend': {'sources': files('main.cpp'), 'dependencies': umem_dep, 'needs_device': false},
}
