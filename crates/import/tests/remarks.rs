mod support;

use lanescope_ir::{Figure, Function};
use support::read;

const OPTION: &str = " [-Rpass-analysis=kernel-resource-usage]";

/// The lines that clang prints for a kernel, each as its place, its severity and its message.
fn remarks(place: &str, name: &str, vgprs: u32) -> Vec<[String; 3]> {
    let messages = [
        format!("Function Name: {name}"),
        "    TotalSGPRs: 20".into(),
        format!("    VGPRs: {vgprs}"),
        format!("    ScratchSize [bytes/lane]: {}", 4 * vgprs),
        "    Occupancy [waves/SIMD]: 4".into(),
        "    SGPRs Spill: 0".into(),
        format!("    VGPRs Spill: {}", vgprs + 1),
        "    LDS Size [bytes/block]: 0".into(),
    ];
    messages.map(|message| [format!("{place}: "), "remark: ".into(), format!("{message}{OPTION}")]).into()
}

fn lines(place: &str, name: &str, vgprs: u32) -> Vec<String> {
    remarks(place, name, vgprs).iter().map(|pieces| pieces.concat() + "\n").collect()
}

fn alternating(one: &[String], other: &[String]) -> String {
    one.iter().zip(other).map(|(one, other)| format!("{one}{other}")).collect()
}

/// Each function's name, VGPRs and whether it is marked.
fn kernels(log: &str) -> String {
    let describe = |function: &Function| {
        let vgprs = function.header.stated.get(Figure::Vgprs).map_or("?".into(), |vgprs| vgprs.to_string());
        format!("{} {vgprs}{}", function.name, if function.approximate { " marked" } else { "" })
    };
    read(log).module.functions.iter().map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn interleaved_lines_go_to_the_kernel_at_their_place() {
    let log = alternating(&lines("./a.hip:3:1", "a", 10), &lines("../b.hip:3:1", "b", 20));
    assert_eq!(kernels(&log), "a 10, b 20");
    assert_eq!(read(&log).diagnostics, []);
}

#[test]
fn instances_of_a_template_follow_one_another_even_in_a_filtered_log() {
    let log = [lines("t.h:7:1", "a", 10), lines("t.h:7:1", "b", 20), lines("t.h:7:1", "a", 30)].concat();
    assert_eq!(kernels(&log.concat()), "a 10, b 20, a 30");
    let filtered: String =
        log.into_iter().filter(|line| line.contains("Name") || line.contains("VGPRs:")).collect();
    assert_eq!(kernels(&filtered), "a 10, b 20, a 30");
}

#[test]
fn instances_in_step_lose_only_the_figures_on_which_they_differ() {
    let log = alternating(&lines("t.h:7:1", "a", 10), &lines("t.h:7:1", "b", 20));
    assert_eq!(kernels(&log), "a ? marked, b ? marked");
    let import = read(&log);
    assert_eq!(import.module.functions[0].header.stated.get(Figure::Sgprs), Some(20));
    assert_eq!(import.diagnostics.iter().map(|found| found.line).collect::<Vec<_>>(), [3]);
    assert_eq!(kernels(&alternating(&lines("t.h:7:1", "a", 10), &lines("t.h:7:1", "b", 10))), "a 10, b 10");
}

#[test]
fn spliced_lines_are_repaired_where_the_order_of_keys_decides() {
    let (a, b) = (lines("a.hip:3:1", "a", 10), lines("b.hip:8:1", "b", 20));
    let [place, severity, message] = &remarks("a.hip:3:1", "a", 10)[2];
    let joined = format!("{}{}\n", a[2].trim_end(), b[1]);
    let nested = format!("{place}{severity}{}{message}\n", b[1]);
    for splice in [joined, nested] {
        let log = [&a[..2], &b[..1], &[splice], &a[3..], &b[2..]].concat().concat();
        assert_eq!(kernels(&log), "a 10, b 20", "{log}");
    }
}

#[test]
fn however_compilers_interleave_no_unmarked_kernel_has_anothers_figures() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut unmarked = 0;
    for _ in 0..300 {
        let writes = |compiler: u32| {
            let kernels = (0..3).map(move |kernel| 10 * compiler + kernel);
            let place =
                |vgprs| if vgprs % 10 == 0 { "t.h:7:1".into() } else { format!("f{compiler}.hip:{vgprs}:1") };
            let lines = kernels.flat_map(move |vgprs| remarks(&place(vgprs), &format!("k{vgprs}"), vgprs));
            lines.flat_map(|pieces| pieces.into_iter().chain(["\n".into()])).collect::<Vec<_>>().into_iter()
        };
        let mut compilers = vec![writes(1), writes(2), writes(3)];
        let mut log = String::new();
        while !compilers.is_empty() {
            let running = random.usize(..compilers.len());
            log.extend(compilers[running].by_ref().take(random.usize(1..60)));
            compilers.retain(|compiler| compiler.len() > 0);
        }
        for function in read(&log).module.functions.iter().filter(|function| !function.approximate) {
            let vgprs: u32 = function.name[1..].parse().unwrap();
            let found = [Figure::Vgprs, Figure::ScratchBytes, Figure::VgprSpills]
                .map(|figure| function.header.stated.get(figure));
            assert_eq!(found, [vgprs, 4 * vgprs, vgprs + 1].map(Some), "{}\n{log}", function.name);
            unmarked += 1;
        }
    }
    assert!(unmarked > 900, "{unmarked} of 2700");
}

#[test]
fn the_processor_comes_from_the_commands_only_where_they_agree() {
    let remarks = [lines("src/a.hip:3:1", "a", 10), lines("t.h:7:1", "t", 20)].concat().concat();
    let processors = |commands: &str| -> Vec<_> {
        let functions = read(&format!("{commands}\n{remarks}")).module.functions;
        functions.iter().map(|function| function.target().map(|target| target.processor.name())).collect()
    };
    let one = "/opt/bin/hipcc --offload-arch=gfx90a:xnack- -c /project/src/a.hip";
    assert_eq!(processors(one), [Some("gfx90a"); 2]);
    assert_eq!(processors(&format!("{one}\nhipcc --offload-arch=gfx942 -c b.hip")), [Some("gfx90a"), None]);
    assert_eq!(processors(&format!("{one}\nhipcc --offload-arch=gfx942 -c a.hip")), [None; 2]);
    assert_eq!(processors("hipcc --offload-arch=gfx90a --offload-arch=gfx1100 a.hip"), [None; 2]);
    assert_eq!(processors("hipcc --offload-arch=gfx90a,gfx1100 a.hip"), [None; 2]);
    assert_eq!(processors("hipcc --offload-arch=native a.hip"), [None; 2]);
}
