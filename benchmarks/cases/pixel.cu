// Moves, colour and compositing.
#include "../case_list.cuh"

void bench::add_pixel_cases(case_list& cases) {
  const gi::extent frame = cases.sized(uhd);
  const shape same = cases.same_size();

  const gi::rect cut{37, 19, 3001, 1701};
  const double cut_share = double(cut.width) * cut.height / frame.width / frame.height;
  cases.add<uchar3>("crop_rgb8", {frame, {cut.width, cut.height}, cut_share, 9216},
                    [=](auto in, auto out, auto stream) { return gi::crop(in, out, cut, stream); });
  cases.add<uchar3>("flip_rgb8", same,
                    [](auto in, auto out, auto stream) { return gi::flip(in, out, gi::axis::x, stream); });
  cases.add<uchar3>("transpose_rgb8", {frame, {frame.height, frame.width}},
                    [](auto in, auto out, auto stream) { return gi::transpose(in, out, stream); });
  cases.add<uchar3, std::uint8_t>("gray_rgb8", same,
                                  [](auto in, auto out, auto stream) { return gi::convert(in, out, stream); });

  const auto over = [](auto canvas, auto sprite, auto out, auto stream) {
    return gi::copy(canvas | gi::views::over(sprite), out, stream);
  };
  cases.add<uchar3, uchar3, uchar4>("over_rgb8", same, over);
  cases.add<uchar4, uchar4, uchar4>("over_rgba8", same, over);

  cases.add<uchar3>("pad_rgb8", {{frame.width - 64, frame.height - 64}, frame}, [](auto in, auto out, auto stream) {
    return gi::pad(in, out, {32, 32}, gi::border::reflect_101, stream);
  });
  cases.add<uchar3>("hsv_rgb8", same, [](auto in, auto out, auto stream) { return gi::rgb_to_hsv(in, out, stream); });
  cases.add<uchar3>("gamma_rgb8", same, [](auto in, auto out, auto stream) { return gi::gamma(in, out, 2.2, stream); });
}
