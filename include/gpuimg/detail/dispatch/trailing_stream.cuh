// A stream or a workspace may follow the last argument that the caller gives, so it may stand where an option would.
#pragma once

#include <gpuimg/memory/workspace.cuh>

namespace gpuimg::detail {

/// In an option's place, 0 is a number and not the default stream.
template <class Given>
concept is_stream = stream_like<Given> && !std::is_integral_v<std::remove_cvref_t<Given>>;

/// What may stand in the place of an option of type `T`.
template <class Given, class T>
concept or_stream = is_stream<Given> || std::is_convertible_v<Given, T>;

/// The default of a second option. Its type shows that the caller did not give one after the stream.
template <class T>
struct left_out {
  T value;

  operator T() const { return value; }
};

/// Returns `call(stream, options...)`, with the options that came before the stream.
template <class Call, class Option, class Stream>
status call_with_stream(Call call, Option& option, [[maybe_unused]] Stream& stream) {
  if constexpr (is_stream<Option>) {
    static_assert(!is_workspace<Stream>, "gpuimg: give a stream or a workspace, and not both");
    return call(option);
  } else {
    return call(stream, option);
  }
}

template <class Call, class First, class Second, class Stream>
status call_with_stream(Call call, First& first, [[maybe_unused]] Second& second, Stream& stream) {
  if constexpr (is_stream<First>) {
    static_assert(instance_of<Second, left_out>, "gpuimg: the stream or the workspace must be the last argument");
    return call(first);
  } else if constexpr (instance_of<Second, left_out>) {
    return call(stream, first, second.value);
  } else if constexpr (is_stream<Second>) {
    static_assert(!is_workspace<Stream>, "gpuimg: give a stream or a workspace, and not both");
    return call(second, first);
  } else {
    return call(stream, first, second);
  }
}

}  // namespace gpuimg::detail
