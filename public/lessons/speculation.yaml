title: Speculation
summary: Why lanes taken from the old live ranges mislead a scheduler.
processor: gfx908
mir: |
  bb.0:
    %sums:areg_512 = IMPLICIT_DEF
    %x:vgpr_32 = COPY %sums.sub4 ; @x
    %y:vgpr_32 = COPY %sums.sub9 ; @y
    %z:vgpr_32 = COPY %sums.sub14 ; @z
    S_ENDPGM 0, implicit %x, implicit %y, implicit %z
steps:
  - title: An order that does not exist yet
    text: |
      A **scheduler** reorders instructions. LLVM's often builds the new order from the bottom up,
      and before each pick it asks: what would the pressure be if this one went next?

      Three copies read one lane each of `%sums`. They do not depend on each other, so any could go
      last. In the order as written, {{agpr before @x = 3}} lanes are live above the first copy and
      {{agpr before @z = 1}} above the last.
    at: x
    hide: [inspector, chart]
    state: { selection: "%sums", explore: { order: start } }
  - title: Counting whole tuples
    text: |
      The ready list shows three ways to guess the AGPR pressure above each candidate.

      The crudest charges a value's whole class as soon as one lane is live. It says
      {{estimate whole-class @z = 16}} for every copy, where the truth is {{estimate truth @z = 1}}.
    at: x
    state: { view: schedule, schedule: { figure: agpr, estimate: whole-class } }
  - title: Predict
    text: |
      A second way looks up which lanes were live above the instruction **in the old order**.
      Suppose that the copy to `%x` is picked to go last. What does this way say is live above it,
      and what really is?
    answer: |
      It says {{estimate old-intervals @x = 3}}, and the truth is {{estimate truth @x = 1}}. The old
      ranges include the lanes that the other copies read, but those copies would now be above this
      one. Equal candidates look unequal, and the old order always looks best.
    at: x
    state: { view: schedule, schedule: { figure: agpr, estimate: old-intervals } }
  - title: Ask the operands
    text: |
      The cure is to take the lanes from the instruction itself: it reads one, so it makes one live.
      That gives {{estimate operands @x = 1}} for `%x` and {{estimate operands @y = 1}} for `%y`,
      whatever the order was.

      Pick the candidates yourself, and watch which estimates go wrong.
    at: x
    state: { view: schedule, schedule: { figure: agpr, estimate: operands } }
