examples += {'own_policy': {'sources': files('main.cpp')}}
