//! A quick, seeded stand-in for the fuzzers: it damages their seeds and asks everything of the result.

mod exercise;

use std::fs;

const ROUNDS: u64 = 150;

fn seeds(target: &str) -> Vec<Vec<u8>> {
    let mut paths: Vec<_> = fs::read_dir(format!("../../fuzz/seeds/{target}"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths.into_iter().map(|path| fs::read(path).unwrap()).collect()
}

fn damage(random: &mut fastrand::Rng, bytes: &mut Vec<u8>) {
    const ODD: [&str; 10] = ["\n", "é", "4294967295", "0", "{", "}", "\"", "%", ", ", "undef "];
    let at = random.usize(..=bytes.len());
    let run = at..(at + random.usize(..60)).min(bytes.len());
    match random.u8(..4) {
        0 => drop(bytes.drain(run)),
        1 => drop(bytes.splice(at..at, ODD[random.usize(..ODD.len())].bytes())),
        2 => {
            let (copy, to) = (bytes[run].to_vec(), random.usize(..=bytes.len()));
            bytes.splice(to..to, copy);
        }
        _ => bytes[at..]
            .iter_mut()
            .find(|byte| byte.is_ascii_digit())
            .into_iter()
            .for_each(|digit| *digit = random.u8(b'0'..=b'9')),
    }
}

fn survives(target: &str, exercise: fn(&[u8])) {
    let seeds = seeds(target);
    seeds.iter().for_each(|seed| exercise(seed));
    for round in 0..ROUNDS {
        let random = &mut fastrand::Rng::with_seed(round);
        let mut bytes = seeds[random.usize(..seeds.len())].clone();
        (0..random.usize(1..5)).for_each(|_| damage(random, &mut bytes));
        assert!(
            std::panic::catch_unwind(|| exercise(&bytes)).is_ok(),
            "round {round}:\n{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn damaged_mir() {
    survives("mir", exercise::text);
}

#[test]
fn damaged_assembly() {
    survives("assembly", exercise::text);
}

#[test]
fn damaged_reports() {
    survives("report", exercise::text);
}

#[test]
fn damaged_logs() {
    survives("log", exercise::pass_log);
}

#[test]
fn damaged_links() {
    survives("link", exercise::link);
}
