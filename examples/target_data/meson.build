examples += {'target_data': {'sources': files('main.cpp')}}
