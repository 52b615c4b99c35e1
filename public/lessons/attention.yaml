title: Why this kernel spills
summary: A real attention kernel from Triton, taken apart at its peak.
example: attention
steps:
  - title: Twice the budget
    text: |
      This is an attention kernel, as Triton hands it to LLVM's scheduler: {{instructions = 4061}}
      instructions. It asks for {{waves = 2}} waves, which leaves {{limit = 256}} registers for each.

      Its pressure peaks at {{vector = 522}}. What does not fit must be **spilled**: stored to
      memory and loaded again. The peak is in the main loop, so that would happen in every round.
    hide: [inspector, timeline]
  - title: Predict
    text: |
      The kernel multiplies matrices, so you might blame the accumulators. Or the loads from global
      memory, or the addresses. What holds the most registers at the peak?
    answer: |
      Reads from shared memory, LDS: {{origin lds = 288}} registers. Of those,
      {{origin lds in-loop = 256}} are read inside the loop, all before the first multiplication.
      Accumulators hold {{origin matrix = 80}}, and global loads {{origin global = 64}}.
    hide: [timeline, editor]
    state: { explore: { stacking: origin } }
  - title: Loaded long before use
    text: |
      Each bar is one LDS read that is live at the peak. The long ones were made before the loop.
      The short ones under them all start before the first of them ends, so they pile up.

      Loading early hides latency, and a compiler does it on purpose. But the algorithm needs only a
      few of these at a time: this pressure comes from the order.
    hide: [inspector, editor]
    state:
      zoom: [540, 1340]
      explore: { stacking: origin, order: start, filter: { search: DS_READ2, live_at_cursor: true } }
  - title: What the loop only carries
    text: |
      Addresses hold another {{origin address = 84}} registers, and only
      {{origin address in-loop = 16}} of those are made in the loop. The rest were computed once,
      before it, to save time. They now cost registers in every round.

      The advice on the right ranks what could be freed, and on which lines.
    hide: [timeline, editor]
    state: { explore: { stacking: origin } }
  - title: How low could it go?
    text: |
      Here the same instructions are reordered for low pressure alone. The result ignores latency, so
      it is no schedule to ship. It shows how much of the peak the order was to blame for.

      The kernel's author has two levers: smaller tiles, which shrink everything, or fewer pipeline
      stages, which load less ahead.
    state: { view: compare, compare: { steps: [min-pressure] } }
