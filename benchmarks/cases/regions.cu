// The whole-image algorithms, on an ordinary mask and on those that are hardest for them.
#include "../case_list.cuh"

namespace {

using grey = std::uint8_t;

grey on_if(bool is_set) { return is_set ? 255 : 0; }

grey blobs(int x, int y) { return on_if(std::sin(x / 23.0) + std::sin(y / 17.0) + std::sin((x + y) / 41.0) > 1); }

grey half_at_random(int x, int y) { return on_if(bench::scrambled(x, y) >> 63 != 0); }

/// One line that winds inwards, `Width` pixels wide and as far from itself. Canny sees no line of one pixel.
template <int Width>
grey spiral(int x, int y) {
  x /= Width;
  y /= Width;
  const int ring = std::min({x, y, bench::uhd.width / Width - 1 - x, bench::uhd.height / Width - 1 - y});
  return on_if((ring % 2 == 0) != (x == ring && y == ring + 1));
}

template <int Width>
grey chessboard(int x, int y) {
  return on_if((x / Width + y / Width) % 2 == 0);
}

}  // namespace

void bench::add_region_cases(case_list& cases) {
  const shape same = cases.same_size();
  const struct {
    std::string name;
    grey (*fine)(int, int);
    grey (*coarse)(int, int) = fine;
  } masks[] = {{"blobs", blobs},
               {"noise", half_at_random},
               {"spiral", spiral<1>, spiral<3>},
               {"chessboard", chessboard<1>, chessboard<3>},
               {"full", [](int, int) { return on_if(true); }}};
  for (const auto& mask : masks) {
    // The table lies in the rows below the labels.
    constexpr int capacity = 2048;
    cases.add<grey, int>(
        "label_" + mask.name, {same.from, {same.to.width, same.to.height + 5}}, [](auto in, auto out, auto stream) {
          int* const below = &out(0, in.size().height);
          auto* const centroids = reinterpret_cast<float2*>(below + reinterpret_cast<std::uintptr_t>(below) / 4 % 2);
          auto* const boxes = reinterpret_cast<gi::box*>(centroids + capacity);
          auto* const areas = reinterpret_cast<int*>(boxes + capacity);
          return gi::label(in, out.subview(gi::detail::whole(in.size())),
                           {areas + capacity, capacity, boxes, areas, centroids}, gi::neighbours::eight,
                           workspace_for(stream));
        });
    cases.last().pattern = mask.fine;
    cases.add<grey>("canny_" + mask.name, same,
                    [](auto in, auto out, auto stream) { return gi::canny(in, out, 100, 200, workspace_for(stream)); });
    cases.last().pattern = mask.coarse;
    cases.add<grey, float>("distance_" + mask.name, same, [](auto in, auto out, auto stream) {
      return gi::distance_transform(in, out, workspace_for(stream));
    });
    cases.last().pattern = mask.fine;
    if (cases.odd()) break;
  }
  cases.add<grey, int>("integral_gray8", {same.from, {same.to.width + 1, same.to.height + 1}},
                       [](auto in, auto out, auto stream) { return gi::integral(in, out, workspace_for(stream)); });
}
