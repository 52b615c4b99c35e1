// A bitonic network on 128 keys in registers, with their payloads. Lanescope was not tuned on it.
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void sort(global uint *keys, global uint *payloads) {
  int base = (__builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x()) * 128;
  uint key[128], payload[128];
#pragma unroll
  for (int index = 0; index < 128; index++) key[index] = keys[base + index], payload[index] = payloads[base + index];
#pragma unroll
  for (int stage = 1; stage <= 7; stage++)
#pragma unroll
    for (int step = 6; step >= 0; step--)
#pragma unroll
      for (int low = 0; low < 128; low++) {
        int high = low ^ (1 << step);
        if (step >= stage || high < low) continue;
        bool swap = (key[low] > key[high]) == ((low >> stage & 1) == 0);
        uint k = key[low], p = payload[low];
        key[low] = swap ? key[high] : k, key[high] = swap ? k : key[high];
        payload[low] = swap ? payload[high] : p, payload[high] = swap ? p : payload[high];
      }
#pragma unroll
  for (int index = 0; index < 128; index++) keys[base + index] = key[index], payloads[base + index] = payload[index];
}
