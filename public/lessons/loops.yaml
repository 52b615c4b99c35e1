title: Loops, PHIs and two trackers
summary: Values that go round, and the two directions in which to count them.
processor: gfx942
mir: |
  bb.0:
    %factor:vgpr_32 = V_MOV_B32_e32 3, implicit $exec
    %later:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
    %start:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
  bb.1:
    %sum:vgpr_32 = PHI %start, %bb.0, %next, %bb.1 ; @phi
    %scaled:vgpr_32 = V_MUL_U32_U24_e32 %factor, %sum, implicit $exec ; @multiply
    %next:vgpr_32 = V_ADD_U32_e32 %scaled, %sum, implicit $exec ; @add
    S_CBRANCH_SCC1 %bb.1, implicit undef $scc ; @branch
  bb.2:
    S_ENDPGM 0, implicit %next, implicit %later
steps:
  - title: Live round a loop
    text: |
      Code is cut into **blocks**, `bb.0` to `bb.2`. The branch at the end of `bb.1` may go back to
      its start, which makes a loop.

      A value is live wherever some path may still read it. `%factor` is read near the top of the
      loop, yet stays live to the bottom, for the next round. `%later` is not used in the loop at
      all, and is live throughout.
    at: branch
    hide: [inspector]
    state: { selection: "%factor", explore: { order: start } }
  - title: A PHI chooses
    text: |
      Each value has one definition, so a running sum needs a **PHI**: `%sum` is `%start` when
      control comes from `bb.0`, and `%next` when it comes round again.

      A PHI's inputs end on their edges, at the bottom of the block that they come from. They are
      not live into the loop: only {{vgpr before @phi = 2}} registers are.
    at: phi
    state: { view: learn, learn: { direction: downward } }
  - title: Walking upward
    text: |
      Going down, a tracker cannot know that a read is the last without looking ahead. Going **up**
      it can: the first read that it meets is the last use.

      At each instruction the upward tracker ends the results, and then starts the operands. So a
      result may share a register with an operand, and this addition needs {{vgpr @add = 4}}.
    at: add
    state: { view: learn, learn: { direction: upward } }
  - title: Predict
    text: |
      LLVM's **downward** tracker adds an instruction's results first, and frees its operands only
      on reaching the next one. What does it report at the addition?
    answer: |
      {{vgpr downward @add = 5}}: `%factor`, `%later`, both operands and the result, all together.
      Between instructions the two trackers always agree. The dark line is the downward one.
    at: add
    hide: [inspector]
    state: { explore: { order: start, llvm: downward } }
