// How a call reports what went wrong.
#pragma once

#include <gpuimg/core/config.cuh>

namespace gpuimg {

enum class status_code {
  success,
  null_pointer,   ///< An image that has pixels has no memory.
  bad_size,       ///< A side is negative or past `max_side`, or a source is empty.
  bad_pitch,      ///< A pitch is shorter than a row, or past `max_pitch`.
  misaligned,     ///< A pointer or a pitch does not suit the pixel type's alignment.
  out_of_bounds,  ///< A rectangle leaves its image.
  size_mismatch,  ///< Two images that must have one size do not.
  bad_value,      ///< A parameter is not finite, or is outside its range.
  bad_texture,    ///< A texture cannot be read as the view's pixel type.
  overlap,        ///< The destination shares bytes with a source.
  out_of_memory,
  cuda_failure,  ///< See `status::cuda_error()`.
  bad_format,    ///< A run-time format, or another library's array, is not of the kind that is needed.
};

class status;

namespace detail {
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the compiler checks a printf format
GPUIMG_DETAIL_PRINTF(2) inline status failure(status_code code, const char* format, ...);
inline status from_cuda(cudaError_t error, const char* action);
}  // namespace detail

/// The outcome of a call: true on success. It holds its own message and allocates nothing.
class [[nodiscard]] status {
 public:
  /// Success. Clearing the message would take most of the time that checking a list does.
  constexpr status() noexcept {  // NOLINT(modernize-use-equals-default)
    for (int i = 0; i < (std::is_constant_evaluated() ? int(sizeof message_) : 1); ++i) message_[i] = 0;
  }

  explicit operator bool() const noexcept { return code_ == status_code::success; }
  status_code code() const noexcept { return code_; }
  /// What CUDA reported, or `cudaSuccess` if CUDA was not at fault.
  cudaError_t cuda_error() const noexcept { return cuda_error_; }
  /// Names the argument and its value. It lives as long as this status.
  const char* message() const noexcept { return *this ? "success" : message_; }
  /// Throws `gpuimg::error` on failure.
  void check() const;

 private:
  friend status detail::failure(status_code, const char*, ...);
  friend status detail::from_cuda(cudaError_t, const char*);

  status_code code_ = status_code::success;
  cudaError_t cuda_error_ = cudaSuccess;
  char message_[216];
};

/// What `status::check()` and the owners' constructors throw.
class error : public std::exception {
 public:
  explicit error(const gpuimg::status& cause) noexcept : cause_(cause) {}
  const char* what() const noexcept override { return cause_.message(); }
  const gpuimg::status& status() const noexcept { return cause_; }

 private:
  gpuimg::status cause_;
};

inline void status::check() const {
  if (!*this) throw error(*this);
}

inline status detail::failure(status_code code, const char* format, ...) {
  status result;
  result.code_ = code;
  std::va_list values;
  va_start(values, format);
  std::vsnprintf(result.message_, sizeof result.message_, format, values);
  va_end(values);
  return result;
}

// Takes a call's own return value. cudaGetLastError() would blame, and clear, somebody else's error.
inline status detail::from_cuda(cudaError_t error, const char* action) {
  if (error == cudaSuccess) return {};
  const auto code = error == cudaErrorMemoryAllocation ? status_code::out_of_memory : status_code::cuda_failure;
  status result = failure(code, "%s failed: %s", action, cudaGetErrorString(error));
  result.cuda_error_ = error;
  return result;
}

}  // namespace gpuimg
