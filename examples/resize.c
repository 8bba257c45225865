/* Resizes an ordinary array of floats, on the GPU if there is one. */
#include <gpuimg/c.h>
#include <stdio.h>

int main(void) {
  float small[2][3] = {{0, 0.5F, 1}, {1, 0.5F, 0}};
  float large[4][6];
  const gpuimg_image source = {
      .data = small, .width = 3, .height = 2, .format = GPUIMG_GRAY32F};
  const gpuimg_image destination = {
      .data = large, .width = 6, .height = 4, .format = GPUIMG_GRAY32F};
  const gpuimg_result result =
      gpuimg_resize(&source, &destination, GPUIMG_CUBIC, NULL);
  if (result.code != GPUIMG_SUCCESS) {
    fprintf(stderr, "%s\n", result.message);
    return 1;
  }

  printf("on the %s:\n", result.backend == GPUIMG_GPU ? "GPU" : "CPU");
  for (int y = 0; y < 4; ++y) {
    for (int x = 0; x < 6; ++x)
      printf("%7.3f%s", large[y][x], x == 5 ? "\n" : "");
  }
  return 0;
}
