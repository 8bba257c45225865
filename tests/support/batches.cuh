// Batches made of the parts of one picture.
#pragma once

#include "layouts.cuh"
#include "testing.cuh"

template <class View>
auto listed(View view, const std::vector<gi::rect>& areas) {
  std::vector<View> all;
  for (const gi::rect area : areas) all.push_back(view.subview(area));
  return gi::view_list<View>(all.data(), int(all.size()));
}

template <class P>
picture<P> part_of(const picture<P>& whole, gi::rect area) {
  return draw({area.width, area.height}, [&](int x, int y) { return whole(area.x + x, area.y + y); });
}
