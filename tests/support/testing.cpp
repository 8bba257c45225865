#include "testing.cuh"

#include <sanitizer/asan_interface.h>

#include <cmath>
#include <memory>
#include <string>
#include <utility>

namespace {

constexpr std::uint8_t marker = 0xc7;
constexpr std::size_t guard_bytes = 256;

std::vector<placing>& placings() {
  static std::vector<placing> current{{0, 0, aligned_rows}, {9, 5, 0}, {3, 14, 7}};
  return current;
}

bool uses_graphs = true;

enum class way { on_host, on_device, from_graph };

/// A picture laid out in an allocation of its own.
class laid_out {
 public:
  laid_out(const raw_picture& from, bool on_device, std::size_t before, std::size_t padding, std::size_t after)
      : on_device_(on_device), picture_(from), before_(gi::detail::round_up(before, from.alignment)) {
    pitch_ = padding == aligned_rows ? gi::detail::round_up<std::size_t>(from.row_bytes(), 32)
                                     : gi::detail::round_up(from.row_bytes() + padding, from.alignment);
    contents_.assign(before_ + pitch_ * std::size_t(from.size.height - 1) + from.row_bytes() + after, marker);
    for (int y = 0; y < from.size.height; ++y) std::memcpy(row(y), &from.bytes[from.offset(0, y)], from.row_bytes());
    if (on_device) {
      REQUIRE(cudaMalloc(&memory_, contents_.size()) == cudaSuccess);
      REQUIRE(cudaMemcpy(memory_, contents_.data(), contents_.size(), cudaMemcpyHostToDevice) == cudaSuccess);
    } else {
      memory_ = ::operator new(contents_.size(), alignment);
      std::memcpy(memory_, contents_.data(), contents_.size());
      ASAN_POISON_MEMORY_REGION(memory_, before_);
    }
  }

  laid_out(const laid_out&) = delete;
  laid_out& operator=(const laid_out&) = delete;

  ~laid_out() {
    if (on_device_) {
      cudaFree(memory_);
    } else {
      ::operator delete(memory_, alignment);
    }
  }

  raw_view view() const { return {static_cast<std::uint8_t*>(memory_) + before_, picture_.size, pitch_}; }

  raw_picture read_back() {
    if (on_device_) {
      REQUIRE(cudaMemcpy(contents_.data(), memory_, contents_.size(), cudaMemcpyDeviceToHost) == cudaSuccess);
    } else {
      ASAN_UNPOISON_MEMORY_REGION(memory_, before_);
      std::memcpy(contents_.data(), memory_, contents_.size());
    }
    raw_picture result = picture_;
    for (int y = 0; y < result.size.height; ++y) {
      std::memcpy(&result.bytes[result.offset(0, y)], row(y), result.row_bytes());
      std::memset(row(y), marker, result.row_bytes());
    }
    const auto guard_bytes_written = std::ranges::count_if(contents_, [](std::uint8_t byte) { return byte != marker; });
    REQUIRE(guard_bytes_written == 0);
    return result;
  }

 private:
  static constexpr std::align_val_t alignment{256};

  std::uint8_t* row(int y) { return &contents_[before_ + std::size_t(y) * pitch_]; }

  bool on_device_;
  const raw_picture& picture_;
  std::size_t before_;
  std::size_t pitch_ = 0;
  std::vector<std::uint8_t> contents_;
  void* memory_ = nullptr;
};

raw_picture run_once(const std::vector<const raw_picture*>& inputs, const raw_picture& destination,
                     const raw_call& call, way how, placing at) {
  // The usual layouts then take both kinds of stencil engine, and so do the random ones.
  const small_images in_some_layouts(at.source_offset % 4 == 1);
  const bool on_device = how != way::on_host;
  std::vector<std::unique_ptr<laid_out>> images;
  std::vector<raw_view> views;
  for (const raw_picture* input : inputs) {
    images.push_back(std::make_unique<laid_out>(*input, on_device, at.source_offset, at.padding, 0));
    views.push_back(images.back()->view());
  }
  laid_out output(destination, on_device, guard_bytes + at.destination_offset, at.padding, guard_bytes);
  views.push_back(output.view());
  if (how == way::from_graph) {
    // The tests are compiled so that the default stream is the one that is captured.
    const captured graph([&](cudaStream_t) { return call(views); });
    require_same(output.read_back(), destination);
    graph.replay();
  } else {
    call(views).check();
  }
  return output.read_back();
}

}  // namespace

only_placings::only_placings(std::vector<placing> wanted) : before_(std::exchange(placings(), std::move(wanted))) {}

only_placings::~only_placings() { placings() = std::move(before_); }

without_graphs::without_graphs() { uses_graphs = false; }

without_graphs::~without_graphs() { uses_graphs = true; }

void run_everywhere(const std::vector<const raw_picture*>& inputs, raw_picture& destination, const raw_call& on_host,
                    const raw_call& on_device, bool uses_gpu) {
  const raw_picture first = run_once(inputs, destination, on_host, way::on_host, placings().front());
  for (const placing& at : placings()) {
    if (is_brief() && &at != &placings().front() && &at != &placings().back()) continue;
    CAPTURE(at.source_offset, at.destination_offset, at.padding);
    if (uses_gpu) {
      INFO("on the GPU, which needs a build with GPUIMG_GPU_TESTS");
      require_same(run_once(inputs, destination, on_device, way::on_device, at), first);
    } else if (&at != &placings().front() && !gpu_in_use()) {
      require_same(run_once(inputs, destination, on_host, way::on_host, at), first);
    }
  }
  if (uses_gpu && uses_graphs && !is_brief()) {
    INFO("from a graph");
    require_same(run_once(inputs, destination, on_device, way::from_graph, placings().back()), first);
  }
  destination = first;
}

captured::captured(const std::function<gi::status(cudaStream_t)>& call) {
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal) == cudaSuccess);
  const gi::status result = call(cudaStreamPerThread);
  REQUIRE(cudaStreamEndCapture(cudaStreamPerThread, &graph_) == cudaSuccess);
  result.check();
  REQUIRE(cudaGraphInstantiate(&ready_, graph_) == cudaSuccess);
}

captured::~captured() {
  cudaGraphExecDestroy(ready_);
  cudaGraphDestroy(graph_);
}

std::size_t captured::node_count() const {
  std::size_t count = 0;
  REQUIRE(cudaGraphGetNodes(graph_, nullptr, &count) == cudaSuccess);
  return count;
}

void captured::replay() const {
  REQUIRE(cudaGraphLaunch(ready_, cudaStreamPerThread) == cudaSuccess);
  REQUIRE(cudaStreamSynchronize(cudaStreamPerThread) == cudaSuccess);
}

void require_same(const raw_picture& got, const raw_picture& expected) {
  REQUIRE((got.size == expected.size && got.pixel_bytes == expected.pixel_bytes));
  const auto [ours, theirs] = std::ranges::mismatch(got.bytes, expected.bytes);
  if (ours == got.bytes.end()) return;
  const auto index = std::size_t(ours - got.bytes.begin());
  FAIL("byte " << index % got.pixel_bytes << " of pixel (" << index % got.row_bytes() / got.pixel_bytes << ", "
               << index / got.row_bytes() << ") of " << got.size.width << "x" << got.size.height << " is " << int(*ours)
               << " and not " << int(*theirs));
}

void require_near(const numbers& got, const std::function<double(int, int, int)>& expected, double slack) {
  REQUIRE(!got.values.empty());
  for (int y = 0; y < got.size.height; ++y) {
    for (int x = 0; x < got.size.width; ++x) {
      for (int c = 0; c < got.count; ++c) {
        const double wanted = std::clamp(expected(x, y, c), got.lowest, got.highest);
        if (std::abs(got(x, y, c) - wanted) <= got.step[c] + slack) continue;
        FAIL("channel " << c << " of pixel (" << x << ", " << y << ") is " << got(x, y, c) << " and not " << wanted);
      }
    }
  }
}

void require_refusal(const gi::status& result, gi::status_code code, std::initializer_list<const char*> words) {
  const std::string message = result.message();
  CAPTURE(message);
  REQUIRE(!result);
  REQUIRE(result.code() == code);
  for (const char* word : words) {
    CAPTURE(word);
    REQUIRE(message.find(word) != std::string::npos);
  }
}
