#pragma once

#include <concepts>

namespace umem::detail {

template <class Signature>
class function_ref;

/// Passes a lambda, which must outlive it, to a function that is not a template.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
public:
    template <std::invocable<Arguments...> Lambda>
    function_ref(const Lambda& lambda) noexcept : lambda_(&lambda), call_(&call<Lambda>) {}

    Result operator()(Arguments... arguments) const { return call_(lambda_, arguments...); }

private:
    template <class Lambda>
    static Result call(const void* lambda, Arguments... arguments) {
        return (*static_cast<const Lambda*>(lambda))(arguments...);
    }

    const void* lambda_;
    Result (*call_)(const void*, Arguments...);
};

} // namespace umem::detail
