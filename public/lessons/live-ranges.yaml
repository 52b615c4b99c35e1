title: Live ranges and pressure
summary: When a value needs a register, and how many are needed at once.
processor: gfx942
mir: |
  bb.0:
    %a:vgpr_32 = V_MOV_B32_e32 3, implicit $exec ; @first
    %b:vgpr_32 = V_MOV_B32_e32 4, implicit $exec
    %c:vgpr_32 = V_MOV_B32_e32 12, implicit $exec ; @third
    %a2:vgpr_32 = V_MUL_U32_U24_e32 %a, %a, implicit $exec ; @square
    %b2:vgpr_32 = V_MUL_U32_U24_e32 %b, %b, implicit $exec
    %c2:vgpr_32 = V_MUL_U32_U24_e32 %c, %c, implicit $exec
    %ab:vgpr_32 = V_ADD_U32_e32 %a2, %b2, implicit $exec ; @add
    %sum:vgpr_32 = V_ADD_U32_e32 %ab, %c2, implicit $exec
    S_ENDPGM 0, implicit %sum
steps:
  - title: Values, not yet registers
    text: |
      This is Machine IR, the form in which LLVM holds GPU code just before it chooses registers.
      It adds up three squares.

      Each line makes a **value**, named on the left of the `=`, from the values on the right.
      `vgpr_32` says that the value will need one vector register, a **VGPR**. You can ignore
      `implicit $exec`: it only says which threads are running.

      The code is yours to edit, in every lesson. The pictures and the figures will follow.
    at: first
    hide: [inspector, chart]
  - title: A live range
    text: |
      A value is **live** from the line that defines it to the last line that reads it. Only then
      does it need a register.

      Each bar is one live range. A post marks the definition and an arrowhead the last use.
      `%c` waits three lines for its reader, and holds a register all that time.
    at: third
    hide: [inspector, chart]
    state: { selection: "%c", explore: { order: start } }
  - title: Pressure
    text: |
      **Register pressure** is the number of registers that are needed at once: count the bars that
      cross one line. The chart draws that count.

      Here it peaks at {{vgpr = 3}}. No allocator can run this code, in this order, with fewer.
    at: third
    hide: [inspector]
    state: { explore: { order: start } }
  - title: Keeping count
    text: |
      A compiler does not count bars. It walks the code with a **tracker**, which adds what each
      instruction defines and takes away what it reads for the last time.

      This addition reads two values for the last time and makes one, so the count goes from
      {{vgpr before @add = 3}} to {{vgpr after @add = 2}}. Press Step to walk on.
    at: add
    state: { view: learn, learn: { direction: downward } }
  - title: Predict
    mir: |
      bb.0:
        %a:vgpr_32 = V_MOV_B32_e32 3, implicit $exec
        %a2:vgpr_32 = V_MUL_U32_U24_e32 %a, %a, implicit $exec
        %b:vgpr_32 = V_MOV_B32_e32 4, implicit $exec
        %b2:vgpr_32 = V_MUL_U32_U24_e32 %b, %b, implicit $exec
        %ab:vgpr_32 = V_ADD_U32_e32 %a2, %b2, implicit $exec
        %c:vgpr_32 = V_MOV_B32_e32 12, implicit $exec
        %c2:vgpr_32 = V_MUL_U32_U24_e32 %c, %c, implicit $exec
        %sum:vgpr_32 = V_ADD_U32_e32 %ab, %c2, implicit $exec
        S_ENDPGM 0, implicit %sum
    text: |
      These are the same instructions in another order. A result may take the register of an operand
      that has just died. What is the peak now?
    answer: |
      {{vgpr = 2}}. Each value is now made just before it is needed. Pressure belongs to the order
      as much as to the arithmetic.
    hide: [inspector]
    state: { explore: { order: start } }
