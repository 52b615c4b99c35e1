title: Counting registers
summary: Uses, defs, hardware inputs, calls, and when AGPRs can be skipped.
processor: gfx90a
mir: |
  name: gaps
  tracksRegLiveness: true
  body: |
    bb.0:
      $vgpr0 = V_MOV_B32_e32 1, implicit $exec
      $vgpr9 = V_MOV_B32_e32 2, implicit $exec
      $vgpr0 = V_ADD_U32_e32 $vgpr0, $vgpr9, implicit $exec
      S_ENDPGM 0, implicit $vgpr0
steps:
  - title: The count is not the pressure
    text: |
      After allocation, values have real registers, such as `$vgpr9`. The hardware gives a wave one
      unbroken run of them, starting from `$vgpr0`.

      So the **count** is the highest register named, plus one, and gaps are paid for. This code has
      at most {{vgpr = 2}} registers live, and a count of {{count vgpr = 10}}.
    hide: [functions, occupancy]
    state: { view: resources }
  - title: Skipping AGPRs
    text: |
      A compiler keeps tables with a slot for each register. If the AGPRs are numbered last, a
      function without any can stop short: here that saves {{slots-saved = 256}} slots in each.

      But "has no AGPRs" is three questions. The processor has them; this code names none; and
      until allocation is done, some may still be added as spill space. Only a look at the operands answers the second.
    hide: [functions, occupancy]
    state: { view: resources }
  - title: Predict
    mir: |
      name: partly_written
      tracksRegLiveness: true
      body: |
        bb.0:
          $vgpr0 = V_MOV_B32_e32 0, implicit $exec
          $vgpr1 = V_MOV_B32_e32 0, implicit $exec
          $vgpr2 = V_MOV_B32_e32 7, implicit $exec
          GLOBAL_STORE_DWORDX4 $vgpr0_vgpr1, $vgpr2_vgpr3_vgpr4_vgpr5, 0, 0, implicit $exec
          S_ENDPGM 0
    text: |
      It is tempting to count only the registers that are written. This store reads a whole tuple,
      of which one register was written. What count do the defs give, and what does LLVM give?
    answer: |
      Defs alone give {{defs-only vgpr = 3}}, and LLVM gives {{count vgpr = 6}}. The hardware reads
      the whole tuple, so the smaller count would let it reach past the wave's registers. That is
      why uses count too.
    hide: [functions, occupancy]
    state: { view: resources, resources: { defs_only: true } }
  - title: Hardware inputs
    mir: |
      --- |
        define amdgpu_cs void @shader([12 x i32] %inputs) { ret void }
      ...
      name: shader
      tracksRegLiveness: true
      machineFunctionInfo: { isEntryFunction: true, numWaveDispatchVGPRs: 12 }
      body: |
        bb.0:
          liveins: $vgpr1
          $vgpr0 = V_MOV_B32_e32 $vgpr1, implicit $exec
          S_ENDPGM 0
    text: |
      Before a shader starts, the hardware writes its inputs into registers, whether or not the code
      wants them. They need room too.

      This one names only two registers, and its count is {{count vgpr = 12}}.
    hide: [functions, occupancy]
    state: { view: resources }
  - title: Calls
    mir: |
      --- |
        define void @helper() norecurse { ret void }
        define amdgpu_kernel void @main() { ret void }
      ...
      name: helper
      body: |
        bb.0:
          $vgpr23 = V_MOV_B32_e32 0, implicit $exec
          SI_RETURN
      ...
      name: main
      frameInfo: { hasCalls: true }
      machineFunctionInfo: { isEntryFunction: true }
      body: |
        bb.0:
          $vgpr0 = V_MOV_B32_e32 0, implicit $exec
          $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, @helper, csr_amdgpu
          S_ENDPGM 0
    text: |
      A wave gets its registers once, at launch, and the functions that it calls run in the same
      ones. So a kernel's count is the largest among itself and all that it may call.

      `main` uses {{vgpr = 1}} VGPR itself. Because of `helper`, its count is {{count vgpr = 24}}.
    hide: [functions, occupancy]
    state: { view: resources, function: { name: main } }
