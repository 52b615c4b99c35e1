title: From pressure to occupancy
summary: Why a few registers can cost a wave, in split and unified files.
processor: gfx942
mir: |
  bb.0:
    %a:vreg_1024_align2 = IMPLICIT_DEF
    %b:vreg_1024_align2 = IMPLICIT_DEF
    %c:vreg_1024_align2 = IMPLICIT_DEF
    %extra:vreg_128_align2 = IMPLICIT_DEF
    S_NOP 0, implicit %extra
    S_NOP 0, implicit %c
    S_ENDPGM 0, implicit %a, implicit %b
steps:
  - title: Waves share one file
    text: |
      A GPU runs threads in groups called **waves**, and hides slow memory by switching between
      them. The number that one SIMD unit holds at once is its **occupancy**.

      All those waves share one register file. This processor, gfx942, has slots for
      {{max-waves = 8}} waves. But each wave of this code needs {{vgpr = 100}} registers, and only
      {{waves = 4}} such waves fit.
    hide: [inspector, timeline]
  - title: Steps
    text: |
      Registers are handed out in blocks, and a wave fits whole or not at all. So occupancy falls in
      steps: the dashed lines.

      Saving registers gains nothing until the peak goes under a line. Here {{fewer = 4}} fewer would
      do it. Try it: delete the line that defines `%extra`, and the line that reads it.
    hide: [inspector, timeline]
  - title: A second bank
    processor: gfx908
    mir: |
      bb.0:
        %a:vreg_1024_align2 = IMPLICIT_DEF
        %b:vreg_1024_align2 = IMPLICIT_DEF
        %sum:areg_1024_align2 = IMPLICIT_DEF
        %more:areg_512_align2 = IMPLICIT_DEF
        S_NOP 0, implicit %more
        S_NOP 0, implicit %b
        S_ENDPGM 0, implicit %a, implicit %sum
    text: |
      Matrix instructions keep their sums in accumulation registers, **AGPRs**. On gfx908 these have
      a **separate** file, as large as that of the VGPRs, and only the fuller file matters.

      With {{vgpr = 64}} VGPRs and {{agpr = 48}} AGPRs, this code needs {{needed = 64}} of each
      file's `256`, and runs {{waves = 4}} waves.
    hide: [inspector, timeline]
  - title: Predict
    text: |
      From gfx90a on there is one **unified** file of `512` registers, which each kernel divides
      between the banks. How many registers does the same code need on gfx942, and how many waves fit?
    answer: |
      The banks now add up, to {{needed = 112}}, and {{waves = 4}} waves fit. The file is twice as
      large, but nothing in it is free. A kernel without AGPRs gains the most.
    hide: [inspector, timeline]
  - title: Other limits
    text: |
      Registers are only one bound. Scalar registers, shared memory (LDS) and the size of a
      work-group each set another, and the lowest wins. Move the controls to see which takes over.
    hide: [functions]
    state: { view: resources }
