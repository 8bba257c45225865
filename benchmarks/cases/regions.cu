// The whole-image algorithms, on an ordinary mask and on those that are hardest for them.
#include "../case_list.cuh"

namespace {

namespace gi = gpuimg;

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

/// Hands out the parts of a case's destination.
template <gi::memory_space Space>
struct parts_of {
  int* next;

  template <class Item>
  Item* take(int count) {
    return reinterpret_cast<Item*>(std::exchange(next, next + (count * sizeof(Item) / sizeof(int) + 1) / 2 * 2));
  }

  gi::basic_contour_table<Space> table(int contours, int points) {
    return {take<int>(1),       take<int>(1), contours, points, take<int>(contours + 1), take<gi::point>(points),
            take<int>(contours)};
  }
};

/// A case that traces the mask, and calls `then` with the table, the rest of the destination, and the workspace.
template <class Then>
void add_contours(bench::case_list& cases, const std::string& name, grey (*mask)(int, int), int contours, int points,
                  int tables, Then then) {
  const gi::extent room{1024, tables * (contours + points) / 512 + contours / 128 * (tables - 1) + 1};
  cases.add<grey, int>(name, {bench::uhd, room}, [=](auto in, auto out, auto stream) {
    constexpr gi::memory_space space = decltype(out)::space;
    parts_of<space> parts{out.data()};
    const auto table = parts.table(contours, points);
    gi::contours(in, table, bench::workspace_for(stream)).check();
    if (space == gi::memory_space::host && (*table.count > contours || *table.point_count > points))
      throw std::runtime_error(name + ": the table is too small");
    return then(table, parts, bench::workspace_for(stream));
  });
  cases.last().pattern = mask;
}

void add_shape_cases(bench::case_list& cases) {
  const auto no_more = [](const auto&...) { return gi::status(); };
  add_contours(cases, "contours_blobs", blobs, 2048, 300'000, 1, no_more);
  add_contours(cases, "contours_noise", half_at_random, 600'000, 6'500'000, 1, no_more);
  add_contours(cases, "contours_spiral", spiral<1>, 16, 8'400'000, 1, no_more);
  add_contours(cases, "contours_chessboard", chessboard<1>, 4'200'000, 16'700'000, 1, no_more);
  add_contours(cases, "contours_hulls_boxes_blobs", blobs, 2048, 300'000, 2, [](auto table, auto parts, auto& work) {
    const auto hulls = parts.table(table.capacity, table.point_capacity);
    gi::convex_hulls(table, hulls, work).check();
    return gi::min_area_boxes(hulls, parts.template take<gi::turned_box>(table.capacity), work);
  });
  add_contours(cases, "contours_simplify_blobs", blobs, 2048, 300'000, 2, [](auto table, auto parts, auto& work) {
    return gi::simplify(table, parts.table(table.capacity, table.point_capacity), 2, work);
  });
  cases.add<grey>("fill_holes_blobs", cases.same_size(),
                  [](auto in, auto out, auto stream) { return gi::fill_holes(in, out, bench::workspace_for(stream)); });
  cases.last().pattern = blobs;
  for (const int side : {16, 64}) {
    const gi::extent places{bench::fhd.width - side + 1, bench::fhd.height - side + 1};
    cases.add<grey, float>("template" + std::to_string(side) + "_gray8", {bench::fhd, places},
                           [=](auto in, auto out, auto stream) {
                             return gi::match_template(in, out, in.subview({0, 0, side, side}),
                                                       gi::match_method::ccoeff_normed, bench::workspace_for(stream));
                           });
  }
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
  if (!cases.odd()) add_shape_cases(cases);
}
