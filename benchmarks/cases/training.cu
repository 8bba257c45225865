// Training batches, and a network's input and output.
#include <cuda_fp16.h>

#include <algorithm>
#include <random>

#include "../case_list.cuh"

namespace bench {
namespace {

namespace views = gi::views;

constexpr gi::extent input{224, 224};
constexpr int count = 256;
constexpr float3 mean{0.485F, 0.456F, 0.406F};
constexpr float3 deviation{0.229F, 0.224F, 0.225F};

/// The same values in both memory spaces.
template <class T>
class both_spaces {
 public:
  template <class Make>
  explicit both_spaces(Make make) {
    for (int i = 0; i < count; ++i) (*on_host_)(i, 0) = make(i);
    gi::copy(*on_host_, *on_device_).check();
  }

  template <class View>
  const T* beside(View) const {
    return View::space == gi::memory_space::host ? on_host_->data() : on_device_->data();
  }

 private:
  std::shared_ptr<gi::host_image<T>> on_host_ = std::make_shared<gi::host_image<T>>(gi::extent{count, 1});
  std::shared_ptr<gi::image<T>> on_device_ = std::make_shared<gi::image<T>>(gi::extent{count, 1});
};

/// Photographs that follow each other in one buffer.
struct photos {
  std::vector<gi::extent> sizes;

  shape to(gi::extent output, double share) const {
    std::size_t pixels = 0;
    for (const gi::extent size : sizes) pixels += bytes_of<std::uint8_t>(size);
    return {{4096, int(pixels / 4096 + 1)}, output, share};
  }

  template <class View>
  std::vector<View> in(View buffer) const {
    std::vector<View> all;
    for (auto* next = buffer.data(); const gi::extent size : sizes)
      all.emplace_back(std::exchange(next, next + bytes_of<std::uint8_t>(size)), size);
    return all;
  }

  /// Made once for each buffer. It outlives the stream.
  template <class View>
  gi::view_list<View>& listed(View buffer, cudaStream_t stream) const {
    static auto& made = *new std::map<std::pair<const void*, int>, gi::view_list<View>>;
    const auto [found, is_new] = made.try_emplace({buffer.data(), buffer.size().height});
    if (is_new) found->second = gi::view_list<View>(in(buffer).data(), count, stream);
    return found->second;
  }
};

template <class P, class View>
auto tensor_in(View buffer, int images = count) {
  return gi::nchw<P, View::space>(buffer.data(), images, input);
}

void add_validation_cases(case_list& cases, const photos& usual) {
  constexpr gi::extent tensor{input.width, 3 * input.height * count};
  const auto add = [&](const std::string& name, const photos& batch, auto filter) {
    cases.add<uchar3, float>(name, batch.to(tensor, 0.62), [=](auto in, auto out, auto stream) {
      return gi::normalize(batch.listed(in, stream) | views::resize_centre_crop(input, 256, filter),
                           tensor_in<float3>(out), mean, deviation, stream);
    });
  };
  add("imagenet_list_256", usual, gi::filter::pillow_bilinear);
  cases.last().times_host = true;
  // Only the host's time shows the refill, since a graph cannot hold an upload from pageable memory.
  cases.last().before_host_call = [usual, all = std::vector<gi::image_view<const uchar3>>()](buffers at) mutable {
    const gi::image_view<const uchar3> buffer(reinterpret_cast<const uchar3*>(at.in), usual.to({}, 1).from);
    if (all.empty()) all = usual.in(buffer);
    usual.listed(buffer, at.stream).assign(all.data(), count, at.stream).check();
  };
  photos with_large = usual;
  with_large.sizes[count / 2] = photo;
  add("imagenet_list_one_large", with_large, gi::filter::pillow_bilinear);
  add("imagenet_list_bicubic", usual, gi::filter::pillow_bicubic);

  constexpr int frames = 32;
  constexpr int rows = fhd.height * 3 / 2;
  cases.add<std::uint8_t, float>(
      "nv12_clip_32", {{fhd.width, rows * frames}, {input.width, 3 * input.height * frames}, 1080.0 / 1920},
      [](auto in, auto out, auto stream) {
        const gi::basic_yuv_view<const gi::nv12, decltype(in)::space> first(in.data(), fhd,
                                                                            gi::yuv_space::bt601_limited);
        return gi::normalize(gi::batch_view(first, frames, in.pitch() * rows) |
                                 views::resize_centre_crop(input, 224, gi::filter::pillow_bicubic),
                             tensor_in<float3>(out, frames), mean, deviation, stream);
      });
}

void add_augmentation_cases(case_list& cases, const photos& usual) {
  std::mt19937 random(2);
  const auto between = [&](double low, double high) { return low + (high - low) * double(random()) * 0x1p-32; };
  double box_pixels = 0;
  // As torchvision's RandomResizedCrop draws them.
  const both_spaces<gi::box> boxes([&](int i) {
    for (const auto [width, height] = usual.sizes[i];;) {
      const double area = width * height * between(0.08, 1);
      const double aspect = std::exp(between(std::log(0.75), -std::log(0.75)));
      const auto across = float(std::round(std::sqrt(area * aspect)));
      const auto down = float(std::round(std::sqrt(area / aspect)));
      if (across > float(width) || down > float(height)) continue;
      box_pixels += across * down;
      const auto left = float(int(between(0, float(width) - across + 1)));
      const auto top = float(int(between(0, float(height) - down + 1)));
      return gi::box{left, top, left + across, top + down};
    }
  });
  const both_spaces<bool> flips([&](int) { return random() % 2 == 0; });
  const both_spaces<float> brightness([&](int) { return float(between(0.6, 1.4)); });
  const both_spaces<float> saturation([&](int) { return float(between(0.6, 1.4)); });
  const both_spaces<float> sigmas([&](int) { return float(between(0.1, 2)); });
  const both_spaces<int> turns([&](int) { return int(random() % 8 + 1); });
  const both_spaces<gi::jitter> jitters([&](int) {
    gi::jitter drawn{float(between(0.6, 1.4)), float(between(0.6, 1.4)), float(between(0.6, 1.4)),
                     float(between(-0.1, 0.1))};
    std::ranges::shuffle(drawn.order, random);
    return drawn;
  });

  shape sizes = usual.to({input.width, 3 * input.height * count}, 1);
  sizes.share_read = box_pixels / double(bytes_of<std::uint8_t>(sizes.from));
  const auto cut = [=](auto in, cudaStream_t stream) {
    return usual.listed(in, stream) |
           views::crop_resize(input, {boxes.beside(in), count}, gi::filter::pillow_bilinear) |
           views::flip(gi::axis::x, gi::per_image{flips.beside(in)});
  };
  cases.add<uchar3, __half>("augment_256", sizes, [=](auto in, auto out, auto stream) {
    return gi::normalize(cut(in, stream) | views::adjust_brightness(gi::per_image{brightness.beside(in)}) |
                             views::adjust_saturation(gi::per_image{saturation.beside(in)}),
                         tensor_in<gi::rgb<__half>>(out), mean, deviation, stream);
  });
  cases.add<uchar3, __half>("augment_jitter_256", sizes, [=](auto in, auto out, auto stream) {
    return gi::normalize(cut(in, stream) | views::colour_jitter(gi::per_image{jitters.beside(in)}),
                         tensor_in<gi::rgb<__half>>(out), mean, deviation, workspace_for(stream));
  });

  const shape batch{{input.width, input.height * count}, {input.width, input.height * count}};
  const auto add_step = [&](const std::string& name, auto step) {
    cases.add<uchar3>(name, batch, [=](auto in, auto out, auto stream) {
      return gi::copy(stacked(in, count) | step(in), stacked(out, count), stream);
    });
  };
  add_step("each_gauss23_256",
           [=](auto in) { return views::gaussian_blur({23, 23}, gi::per_image{sigmas.beside(in)}); });
  add_step("each_orient_256", [=](auto in) { return views::orient(gi::per_image{turns.beside(in)}); });
  add_step("each_sharpness_256",
           [=](auto in) { return views::adjust_sharpness(gi::per_image{brightness.beside(in)}); });
  const both_spaces<gi::angle> angles([&](int) { return gi::degrees(between(-30, 30)); });
  add_step("each_rotate_256", [=](auto in) { return views::rotate(gi::per_image{angles.beside(in)}); });
  add_step("each_gamma_256", [=](auto in) { return views::gamma(gi::per_image{brightness.beside(in)}); });
  cases.add<uchar3>("one_of_256", batch, [=](auto in, auto out, auto stream) {
    const auto steps = views::one_of(gi::per_image{turns.beside(in)}, views::unchanged(), views::pillow_equalize(),
                                     views::adjust_sharpness(gi::per_image{brightness.beside(in)}),
                                     views::rotate(gi::per_image{angles.beside(in)}), views::invert());
    return gi::copy(stacked(in, count) | steps, stacked(out, count), workspace_for(stream));
  });
  add_step("hue_256", [](auto) { return views::adjust_hue(0.1); });
  add_step("noise_256", [](auto) { return views::gaussian_noise(0.1, 1); });
}

}  // namespace

void add_training_cases(case_list& cases) {
  std::mt19937 random(1);
  photos usual;
  for (int i = 0; i < count; ++i) usual.sizes.push_back({int(333 + random() % 300), int(333 + random() % 200)});
  add_validation_cases(cases, usual);
  add_augmentation_cases(cases, usual);
  cases.add<float, std::uint8_t>("best_class_21", {{160, 160 * 21}, fhd}, [](auto in, auto out, auto stream) {
    return gi::best_class(in, out, 21, gi::letterbox_placement(fhd, {640, 640}), {640, 640}, stream);
  });
}

}  // namespace bench
