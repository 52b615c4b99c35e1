title: AGPR PHIs
summary: Keeping an accumulator in its bank, through one copy and through two.
processor: gfx908
mir: |
  bb.0:
    %in:vgpr_32 = IMPLICIT_DEF
    %zero:vreg_128 = IMPLICIT_DEF
  bb.1:
    %carried:vreg_128 = PHI %zero, %bb.0, %out, %bb.1 ; @phi
    %old:areg_128 = COPY %carried
    %new:areg_128 = V_MFMA_F32_4X4X1F32_e64 %in, %in, %old, 0, 0, 0, implicit $mode, implicit $exec
    %out:vreg_128 = COPY %new
    S_CBRANCH_SCC1 %bb.1, implicit undef $scc
  bb.2:
    S_ENDPGM 0, implicit %new
steps:
  - title: A round trip
    text: |
      The matrix instruction `V_MFMA` reads and writes its sum in AGPRs. But the PHI that carries
      the sum round the loop was given VGPRs.

      So in every round the sum is copied out of AGPRs and back in. Follow the colours: blue is a
      VGPR, and orange an AGPR. Each register that crosses is one more instruction.
    at: phi
    hide: [inspector, chart]
    state: { explore: { order: start } }
  - title: Through one copy
    text: |
      LLVM sees that `%out` is only a copy of an AGPR value. It lets the PHI read `%new` directly,
      and moves the PHI itself into AGPRs. This is a **fold**.

      The registers that cross banks in each round go from {{before loop-copies = 8}} to
      {{after loop-copies = 0}}. What is left goes out and straight back, and a later pass removes it.
    state: { view: compare, compare: { steps: [{ fold-agpr: { remove_dead_copies: true } }] } }
  - title: Predict
    mir: |
      bb.0:
        %in:vgpr_32 = IMPLICIT_DEF
        %zero:vreg_64 = IMPLICIT_DEF
      bb.1:
        %low:vreg_64 = PHI %zero, %bb.0, %out_low, %bb.1
        %high:vreg_64 = PHI %zero, %bb.0, %out_high, %bb.1
        %old:areg_128 = REG_SEQUENCE %low, %subreg.sub0_sub1, %high, %subreg.sub2_sub3
        %new:areg_128 = V_MFMA_F32_4X4X1F32_e64 %in, %in, %old, 0, 0, 0, implicit $mode, implicit $exec
        %out:vreg_128 = COPY %new
        %out_low:vreg_64 = COPY %out.sub0_sub1
        %out_high:vreg_64 = COPY %out.sub2_sub3
        S_CBRANCH_SCC1 %bb.1, implicit undef $scc
      bb.2:
        S_ENDPGM 0, implicit %new
    text: |
      LLVM often splits a wide PHI into narrow ones. Each input is now a copy of a part of a copy.
      If the fold looks through only one copy, how many registers still cross banks in each round?
    answer: |
      All {{after loop-copies = 8}}. One step back from `%out_low` is `%out`, which is in VGPRs, so
      the fold sees no AGPR and does nothing.
    state: { view: compare, compare: { steps: [{ fold-agpr: { two_copies: false } }] } }
  - title: Through two copies
    text: |
      Looking one copy further finds `%new`. Each PHI can read its own part of it, and the crossings
      fall from {{before loop-copies = 8}} to {{after loop-copies = 0}}.

      In a real kernel the sum has many tuples and the loop runs thousands of times, so this small
      change removes much of the loop.
    state: { view: compare, compare: { steps: [{ fold-agpr: { remove_dead_copies: true } }] } }
