// A 9×9 convolution over 16 channels and 8 outputs, fully unrolled. Lanescope was not tuned on it.
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void convolve(
    global const float *restrict image, constant float *restrict weights, global float *restrict out, int width) {
  int at = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  float sums[8] = {0};
#pragma unroll
  for (int channel = 0; channel < 16; channel++)
#pragma unroll
    for (int row = 0; row < 9; row++)
#pragma unroll
      for (int column = 0; column < 9; column++) {
        float pixel = image[at + (channel * 9 + row) * width + column];
#pragma unroll
        for (int output = 0; output < 8; output++)
          sums[output] += pixel * weights[((channel * 9 + row) * 9 + column) * 8 + output];
      }
#pragma unroll
  for (int output = 0; output < 8; output++) out[at * 8 + output] = sums[output];
}
