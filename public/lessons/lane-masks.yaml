title: Tuples and lane masks
summary: One value in several registers, each part with a life of its own.
processor: gfx1100
mir: |
  bb.0:
    %address:vreg_64 = IMPLICIT_DEF
    %quad:vreg_128 = GLOBAL_LOAD_DWORDX4 %address, 0, 0, implicit $exec ; @load
    undef %trio.sub0:vreg_96 = COPY %quad.sub0 ; @undef
    %trio.sub1:vreg_96 = COPY %quad.sub2 ; @partial
    undef %half.lo16:vgpr_32 = IMPLICIT_DEF ; @low
    %half.hi16:vgpr_32 = IMPLICIT_DEF ; @high
    S_ENDPGM 0, implicit %trio, implicit %half, implicit %quad.sub3 ; @end
steps:
  - title: Lanes are parts of a register
    text: |
      A wide value lives in a **tuple** of neighbouring registers. `%quad` is a `vreg_128`: four of
      them, called `sub0` to `sub3`. LLVM calls these parts **lanes**.

      **They are not the threads of a wave**, which GPU manuals also call lanes. Every thread has
      its own copy of the whole tuple. Here a lane is always a part of one value.
    at: load
    hide: [inspector, chart]
    state: { selection: "%quad", explore: { order: start, opened: ["%quad"] } }
  - title: Masks, and dead lanes
    text: |
      A **lane mask** has two bits for each register, so `sub0` is `0x3` and `sub1` is `0xC`.

      The load writes all of `%quad`, and needs {{vgpr @load = 4}} registers for that instant.
      But nothing reads `sub1`. It is dead on arrival, and the mask that stays live is
      {{lanes %quad @load = 0xF3}}, which is {{vgpr after @load = 3}} registers.
    at: load
    state: { view: learn, learn: { direction: downward } }
  - title: Partial definitions and undef
    text: |
      `%trio` is built a lane at a time. The first write is marked `undef`, which says that the
      other lanes hold nothing yet. Its mask is then {{lanes %trio @undef = 0x3}}.

      The second write leaves `sub0` alone, and makes the mask {{lanes %trio @partial = 0xF}}.
      Nothing ever defines `sub2`, so it costs nothing, even though the last line names the whole tuple.
    at: partial
    hide: [inspector, chart]
    state: { selection: "%trio", explore: { order: start, opened: ["%trio"] } }
  - title: Halves
    text: |
      Why two bits? Newer processors can use each 16-bit half of a register on its own. Writing
      `lo16` makes the mask of `%half` {{lanes %half @low = 0x2}}, and writing `hi16` makes it
      {{lanes %half @high = 0x3}}.

      Either half takes up the whole register, so the second write is free: the pressure is
      {{vgpr after @low = 4}} before it and {{vgpr after @high = 4}} after.
    at: high
    state: { view: learn, learn: { direction: downward } }
  - title: Predict
    text: |
      The last line names `%trio`, `%half` and a part of `%quad`. Their classes have eight registers
      between them. How many are live as that line reads them?
    answer: |
      {{vgpr before @end = 4}}: the lanes of `%trio` that were defined, the one register of `%half`,
      and `sub3` of `%quad`. A tracker without lane masks would have counted every tuple whole.
    at: end
    hide: [inspector, chart]
    state: { explore: { order: start, opened: ["%quad", "%trio", "%half"] } }
