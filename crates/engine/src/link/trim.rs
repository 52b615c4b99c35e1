//! Removes from `.mir` text what no analysis reads: IR function bodies, unused metadata, and
//! `registers:` entries that the body repeats. Lines are emptied, never removed, so that a line
//! number means the same to the sender and the receiver.

use lanescope_import::TargetChoice;
use lanescope_ir::{Function, Module, RegisterName, Span};
use rustc_hash::FxHashSet;

/// `None` where there is nothing to remove.
pub fn trim(text: &str) -> Option<String> {
    let module = lanescope_import::import(text.to_owned(), TargetChoice::default()).module;
    let source = module.source.as_str();
    let ir = module.embedded_ir.unwrap_or_default().range();
    let metadata = reachable_metadata(&module);
    let mut functions = module.functions.iter().peekable();
    let mut current: Option<(&Function, FxHashSet<u32>)> = None;
    let mut in_ir_body = false;
    let mut trimmed = String::with_capacity(source.len() / 2);
    for (number, line) in (1..).zip(source.split_inclusive('\n')) {
        if let Some(function) = functions.next_if(|function| function.lines.start <= number) {
            current = Some((function, declared_only(function)));
        }
        let content = line.trim_ascii();
        let is_needed = if ir.contains(&(Span::locate(source, line).start as usize)) {
            let needed = if in_ir_body { content == "}" } else { is_needed_ir(content, &metadata) };
            in_ir_body = if in_ir_body {
                content != "}"
            } else {
                content.starts_with("define ") && content.ends_with('{')
            };
            needed
        } else {
            let entry = content
                .strip_prefix("- { id: ")
                .filter(|entry| entry.contains(", class: ") && entry.ends_with('}'));
            let id = entry.and_then(|entry| entry.split(',').next()?.parse().ok());
            let declarations = current.as_ref().filter(|(function, _)| function.lines.contains(&number));
            id.zip(declarations).is_none_or(|(id, (_, needed))| needed.contains(&id))
        };
        trimmed.push_str(if is_needed { line } else { &line[line.trim_end_matches('\n').len()..] });
    }
    (trimmed.len() < source.len()).then_some(trimmed)
}

/// The registers whose class no operand states.
fn declared_only(function: &Function) -> FxHashSet<u32> {
    let stated = function.operand_pool.iter().filter(|operand| function.text(operand.text).contains(':'));
    let stated: FxHashSet<_> = stated.filter_map(|operand| operand.vreg()).collect();
    let unstated = function.vregs.iter().filter(|(reg, _)| !stated.contains(reg));
    unstated
        .filter_map(
            |(_, data)| if let RegisterName::Number(number) = data.name { Some(number) } else { None },
        )
        .collect()
}

fn is_needed_ir(line: &str, metadata: &FxHashSet<u32>) -> bool {
    match metadata_number(line) {
        Some(number) => metadata.contains(&number) || line.contains("amdhsa_code_object_version"),
        None => !(line.starts_with(';') || (line.starts_with("declare ") && line.contains("@llvm."))),
    }
}

fn metadata_number(text: &str) -> Option<u32> {
    text.strip_prefix('!')?.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

/// The nodes that lead from an instruction's `debug-location` to its file, and its alias scopes.
fn reachable_metadata(module: &Module) -> FxHashSet<u32> {
    let referenced = |text: &str, keys: &[&str]| -> Vec<u32> {
        keys.iter().flat_map(|key| text.split(key).skip(1).filter_map(metadata_number)).collect()
    };
    let ir = &module.source[module.embedded_ir.unwrap_or_default().range()];
    let nodes: rustc_hash::FxHashMap<u32, &str> =
        ir.lines().filter_map(|line| Some((metadata_number(line.trim_ascii_start())?, line))).collect();
    let trailers = module
        .functions
        .iter()
        .flat_map(|function| function.insts.values().map(|inst| function.text(inst.trailer)));
    let keys = ["debug-location ", "scope: ", "!alias.scope ", "!noalias "];
    let mut work: Vec<u32> = trailers.flat_map(|trailer| referenced(trailer, &keys)).collect();
    let mut reached = FxHashSet::default();
    while let Some(number) = work.pop() {
        if let Some(node) = nodes.get(&number).filter(|_| reached.insert(number)) {
            // A scope list and a scope are tuples, and all their items matter.
            let keys: &[&str] = if node.contains("!{") { &["{", ", "] } else { &["scope: ", "file: "] };
            work.extend(referenced(node, keys));
        }
    }
    reached
}
