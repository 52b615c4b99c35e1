//! The mangled names are clang 22's, for HIP. Their demangled forms are llvm-cxxfilt 22's.

use std::collections::HashSet;

use lanescope_engine::Input;
use lanescope_engine::names::{Pattern, demangle, short_titles};
use lanescope_engine::passes::Log;
use lanescope_protocol::explore::FunctionId;
use lanescope_protocol::{Error, Settings};

const FLOAT: &str = "_Z4gemmIfLi8ELi8EEvPKT_S2_Pfi";
const HALF: &str = "_Z4gemmIDF16_Li4ELi8EEvPKT_S2_Pfi";

/// In the manner of Composable Kernel.
fn library_kernel(element: &str, unroll: u32, has_tail: bool) -> String {
    format!(
        "_ZN2ck15kernel_gemm_xdlINS_4GridI{element}NS_5TupleIJNS_8SequenceIJLi4ELi64ELi1EEEENS3_IJLi1ELi0ELi2EEEE\
         NS3_IJLi{unroll}ELi2EEEEEEENS_16tensor_operation11PassThroughELNS_2OpE1ELb1ELm256EEELb{}EEEvNT_3ArgE",
        u8::from(has_tail)
    )
}

#[test]
fn names_read_as_llvm_prints_them() {
    let grid = "ck::Grid<_Float16, ck::Tuple<ck::Sequence<4, 64, 1>, ck::Sequence<1, 0, 2>, ck::Sequence<8, 2>>, \
                ck::tensor_operation::PassThrough, (ck::Op)1, true, 256ul>";
    let cases = [
        (HALF, "void gemm<_Float16, 4, 8>(_Float16 const*, _Float16 const*, float*, int)"),
        (
            "_Z4gemmIDF16bLi4ELi4EEvPKT_S2_Pfi",
            "void gemm<std::bfloat16_t, 4, 4>(std::bfloat16_t const*, std::bfloat16_t const*, float*, int)",
        ),
        (&library_kernel("DF16_", 8, true), &format!("void ck::kernel_gemm_xdl<{grid}, true>({grid}::Arg)")),
        ("_Z3valITnDaLi3EEvPf", "void val<3>(float*)"),
        ("_ZNK1SltEi", "S::operator<(int) const"),
        ("_ZL4statPi.intern.4a5b6c", "stat(int*) (.intern.4a5b6c)"),
    ];
    for (mangled, expected) in cases {
        assert_eq!(demangle(mangled).as_deref(), Some(expected));
    }
}

#[test]
fn templates_may_nest_twenty_deep() {
    let mangled = format!("_Z1fI{}i{}Evv", "N2ck1AIJ".repeat(20), "EEE".repeat(20));
    assert_eq!(demangle(&mangled), Some(format!("void f<{}int{}>()", "ck::A<".repeat(20), ">".repeat(20))));
}

#[test]
fn other_names_are_left_alone() {
    // `f` and `i` would be types, and the last doubles its length 35 times.
    let doubling: String =
        "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY".chars().map(|id| format!("S_IS{id}_S{id}_E")).collect();
    let deep = format!("_Z1f{}i", "P".repeat(100_000));
    let nested = format!("_Z1fI{}", "N2ck1AIJ".repeat(10_000));
    for name in ["attn_fwd", "f", "i", "_Z", "_Z4gem", &deep, &nested, &format!("_Z1f1AIiE{doubling}")] {
        assert_eq!(demangle(name), None);
    }
}

#[test]
fn titles_keep_what_differs() {
    assert_eq!(
        short_titles(&[FLOAT, HALF, "attn", FLOAT]),
        ["gemm<float, 8, 8>", "gemm<_Float16, 4, 8>", "attn", "gemm<float, 8, 8>"]
    );
    let library = [library_kernel("f", 8, true), library_kernel("f", 4, true), library_kernel("d", 8, false)];
    assert_eq!(
        short_titles(&library.each_ref().map(String::as_str)),
        [
            "kernel_gemm_xdl<Grid<float, Tuple<…, Sequence<8, 2>>, …>, true>",
            "kernel_gemm_xdl<Grid<float, Tuple<…, Sequence<4, 2>>, …>, true>",
            "kernel_gemm_xdl<Grid<double, Tuple<…, Sequence<8, 2>>, …>, false>",
        ]
    );
    assert_eq!(short_titles(&[&library[0]]), ["kernel_gemm_xdl<…>"]);
    let lambdas = ["_Z4eachIZ6launchPfEUlfE_EvT_S0_", "_Z4eachIZ6launchPfEUlfE0_EvT_S0_", "_ZNK1SclEf"];
    assert_eq!(
        short_titles(&lambdas),
        [
            "each<launch(float*)::{lambda(float)#1}>",
            "each<launch(float*)::{lambda(float)#2}>",
            "S::operator()"
        ]
    );
}

#[test]
fn namespaces_parameters_and_suffixes_return_where_nothing_else_differs() {
    assert_eq!(short_titles(&["_ZN1a1fEv", "_ZN1b1fEv", "_ZN1b1gEv"]), ["a::f", "b::f", "g"]);
    assert_eq!(
        short_titles(&["_Z1fi", "_Z1fd", "_Z1fd.1", "f"]),
        ["f(int)", "f(double)", "f(double) (.1)", "f"]
    );
    // A static function and one that is not.
    assert_eq!(short_titles(&["_Z1fi", "_ZL1fi"]), ["_Z1fi", "_ZL1fi"]);
}

#[test]
fn every_title_is_distinct_and_finds_its_function() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let mut name =
            || library_kernel(["f", "d", "DF16_"][random.usize(..3)], random.u32(1..4), random.bool());
        let names: HashSet<String> = std::iter::repeat_with(&mut name).take(6).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let titles = short_titles(&names);
        assert_eq!(titles.iter().collect::<HashSet<_>>().len(), names.len());
        for (index, title) in titles.iter().enumerate() {
            assert!(Pattern::new(title).select(names.iter().copied()).contains(&index), "{title}");
        }
    }
}

#[test]
fn an_exact_name_wins_over_parts() {
    let names = [FLOAT, HALF, "_ZN4blas4scalEPf", "_Z9scal_tailPf", "attn", "attn_bwd"];
    let select = |pattern| Pattern::new(pattern).select(names);
    assert_eq!(select(HALF), [1]);
    assert_eq!(select("gemm"), [0, 1]);
    assert_eq!(select("gemm<float,8,8>"), [0]);
    assert_eq!(select("void gemm<float, 8, 8>(float const *, float const *, float *, int)"), [0]);
    assert_eq!(select("scal"), [2]);
    assert_eq!(select("sca"), [2, 3]);
    assert_eq!(select("attn"), [4]);
    assert_eq!(select("bwd"), [5]);
    assert!(select(" ").is_empty());
}

#[test]
fn a_function_id_is_no_pattern() {
    let function = |name, class| {
        format!(
            "---\nname: {name}\nbody: |\n  bb.0:\n    %0:{class} = IMPLICIT_DEF\n    S_ENDPGM 0, implicit %0\n...\n"
        )
    };
    let input = Input::open(function(FLOAT, "vgpr_32") + &function(HALF, "vreg_64"), &Settings::default());
    assert_eq!(input.select(Some("<float")), Ok(vec![0]));
    assert!(matches!(input.select(Some("gemv")), Err(Error::NoSuchFunction { .. })));
    assert_eq!(input.choose(Some(&input.function_id(0))), 0);
    assert_eq!(input.choose(Some(&FunctionId { name: "gemm".into(), occurrence: 0 })), 1);
    let summary = &input.summaries()[0];
    assert_eq!((summary.name.as_str(), Some(summary.title())), (FLOAT, demangle(FLOAT)));
}

#[test]
fn a_log_keeps_the_best_fit_wherever_it_comes() {
    let dump = |name| {
        format!(
            "# *** IR Dump After Machine code sinking (machine-sink) ***:\n# Machine code for function {name}: IsSSA\n\n\
             bb.0:\n  %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n  S_ENDPGM 0\n\n# End machine code for function {name}.\n"
        )
    };
    let text = ["_Z9scal_tailPf", "_Z4scalPf", FLOAT].map(dump).concat();
    let found = |pattern| {
        let mut log = Log::new(&Settings::default(), Some(pattern), 0).unwrap();
        log.feed(text.as_bytes()).unwrap();
        log.finish().unwrap();
        log.functions().map(|function| function.title()).collect::<Vec<_>>()
    };
    assert_eq!(found("scal"), ["scal(float*)"]);
    assert_eq!(found("sca"), ["scal_tail(float*)", "scal(float*)"]);
}
