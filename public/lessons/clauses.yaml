title: Soft clauses
summary: Keeping addresses alive with no hint, a BUNDLE, or KILLs.
processor: gfx900
mir: |
  bb.0:
    %p:vreg_64 = IMPLICIT_DEF
    %q:vreg_64 = IMPLICIT_DEF
    %r:vreg_64 = IMPLICIT_DEF
    %x:vgpr_32 = GLOBAL_LOAD_DWORD %p, 0, 0, implicit $exec ; @first
    %y:vgpr_32 = GLOBAL_LOAD_DWORD %q, 0, 0, implicit $exec
    %z:vgpr_32 = GLOBAL_LOAD_DWORD %r, 0, 0, implicit $exec
    S_ENDPGM 0, implicit %x, implicit %y, implicit %z
steps:
  - title: No hint
    text: |
      Loads that stand together issue as one **clause**. If a page is missing, the hardware may
      replay the whole clause, so no load in it may overwrite the address of another.

      Left alone, `%p` dies at its load, and the allocator is free to put `%y` there. The peak is only
      {{vgpr = 6}}, but the clause would have to be broken up.
    at: first
    hide: [inspector]
    state: { selection: "%p", explore: { order: start } }
  - title: Predict
    text: |
      To keep the clause, LLVM adds a `KILL` for each address after the last load. A `KILL` makes no
      code; it is only a late reader. What is the peak then?
    answer: |
      {{after vgpr = 9}}, up from {{before vgpr = 6}}. With {{after kills = 3}} `KILL`s, every
      address and every result is live at the last load. That is the price of the clause.
    state: { view: compare, compare: { steps: [{ form-clauses: {} }] } }
  - title: The older way
    text: |
      LLVM used to wrap the loads in a `BUNDLE`, which acts as one instruction, and mark its results
      `early-clobber`, so that none may share a register with an address.

      The pressure is the same, {{after vgpr = 9}}. The difference shows when registers run short.
    state: { view: compare, compare: { steps: [{ form-clauses: { hint: bundle } }] } }
  - title: Why the bundle had to go
    mir: |
      bb.0:
        %p:vreg_64 = IMPLICIT_DEF
        undef %x.sub0:vreg_512 = GLOBAL_LOAD_DWORD %p, 0, 0, implicit $exec
        undef %y.sub0:vreg_512 = GLOBAL_LOAD_DWORD %p, 4, 0, implicit $exec
        S_NOP 0, implicit %x.sub0
        S_ENDPGM 0, implicit %y.sub0
    text: |
      Here each load fills one lane of a large tuple, and the kernel may use {{limit = 24}}
      registers. By lanes the bundle is tiny: {{after vgpr = 4}}.

      But the allocator must place both tuples whole, at one instant, and can spill nothing inside a
      bundle. So {{after overfull-bundles = 1}} bundle cannot be allocated, and compiling fails. With
      `KILL`s it could spill between the loads: slower, but never stuck.
    state:
      view: compare
      settings: { work_group_size: [1, 64], waves_per_eu: [10, 10] }
      compare: { steps: [{ form-clauses: { hint: bundle } }] }
