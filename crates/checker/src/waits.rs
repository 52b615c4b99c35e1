//! The hardware's counters of memory instructions in flight, as the ISA manuals give them.

use std::collections::VecDeque;

use lanescope_ir::{Function, Inst};
use lanescope_target::OpcodeFlags as F;

use crate::registers::Half;
use crate::symbol::Symbol;

/// Instructions of one queue finish in order, except scalar loads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Vector,
    Lds,
    Scalar,
    Sample,
    Async,
    Tensor,
}

const QUEUES: usize = Queue::Tensor as usize + 1;

#[derive(Clone)]
struct InFlight {
    action: Symbol,
    results: Vec<Half>,
    fills_lds: bool,
}

pub(crate) struct Waits<'a> {
    function: &'a Function,
    generation: u32,
    /// Before allocation the compiler has yet to place the waits for its own loads.
    is_allocated: bool,
    /// The oldest first.
    queues: [VecDeque<InFlight>; QUEUES],
}

impl<'a> Waits<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self {
            function,
            generation: function.target().map_or(9, |target| target.processor.generation()),
            is_allocated: function.operand_pool.iter().all(|operand| operand.vreg().is_none()),
            queues: Default::default(),
        }
    }

    /// The loads still in flight to these registers, or to the LDS that the instruction accesses.
    pub fn unwaited(&self, inst: Inst, needed: &[Half]) -> Vec<Symbol> {
        let accesses_lds = self.function.is(inst, F::LDS) && self.function.is(inst, F::LOADS | F::STORES);
        let is_needed = |load: &&InFlight| {
            (load.fills_lds && accesses_lds) || load.results.iter().any(|half| needed.contains(half))
        };
        self.queues.iter().flatten().filter(is_needed).map(|load| load.action).collect()
    }

    pub fn execute(&mut self, inst: Inst, action: Symbol, results: Vec<Half>) {
        let function = self.function;
        let name = &*function.opcode(inst).name;
        if name == "INLINEASM" {
            return self.execute_assembly(inst, InFlight { action, results, fills_lds: false });
        }
        // A function begins and ends by waiting for everything.
        if function.is(inst, F::CALL) {
            self.queues = Default::default();
        }
        let results = if self.is_allocated { results } else { Vec::new() };
        let issued = InFlight { action, results, fills_lds: function.is(inst, F::WRITES_LDS) };
        for queue in self.queues_of(inst) {
            self.queues[queue as usize].push_back(issued.clone());
        }
        let immediate =
            function.operands(inst).first().and_then(|it| function.text(it.text).parse::<i32>().ok());
        if let Some(immediate) = immediate {
            self.decode_wait(name.trim_end_matches("_soft"), usize::from(immediate as u16));
        }
    }

    fn queues_of(&self, inst: Inst) -> Vec<Queue> {
        let is = |flags| self.function.is(inst, flags);
        let name = &*self.function.opcode(inst).name;
        let has_result = self.function.insts[inst].results > 0;
        let mut queues = Vec::new();
        if is(F::WRITES_LDS | F::READS_LDS) && name.starts_with("TENSOR") {
            queues.push(Queue::Tensor);
        } else if is(F::WRITES_LDS | F::READS_LDS) && name.contains("ASYNC") {
            queues.push(Queue::Async);
        } else if is(F::VSAMPLE) || (is(F::IMAGE) && self.generation >= 12 && name.contains("SAMPLE")) {
            queues.push(Queue::Sample);
        } else if is(F::VECTOR_MEMORY) {
            // From gfx10 on, stores have a counter of their own.
            if has_result || is(F::WRITES_LDS) || (is(F::STORES) && self.generation < 10) {
                queues.push(Queue::Vector);
            }
        } else if is(F::SCALAR_MEMORY) {
            queues.push(Queue::Scalar);
        }
        // A flat address may turn out to be in LDS.
        if is(F::LDS) || name.starts_with("FLAT_") {
            queues.push(Queue::Lds);
        }
        queues
    }

    fn decode_wait(&mut self, opcode: &str, immediate: usize) {
        let bits = |lowest: u32, count: u32| immediate >> lowest & ((1 << count) - 1);
        match opcode {
            "S_WAITCNT" => {
                let (vmcnt, lgkmcnt) = match self.generation {
                    ..=8 => (bits(0, 4), bits(8, 4)),
                    9 => (bits(0, 4) + 16 * bits(14, 2), bits(8, 4)),
                    10 => (bits(0, 4) + 16 * bits(14, 2), bits(8, 6)),
                    _ => (bits(10, 6), bits(4, 6)),
                };
                self.wait("vmcnt", vmcnt);
                self.wait("lgkmcnt", lgkmcnt);
            }
            "S_WAIT_LOADCNT_DSCNT" => {
                self.wait("loadcnt", bits(8, 6));
                self.wait("dscnt", bits(0, 6));
            }
            "S_WAIT_STORECNT_DSCNT" => self.wait("dscnt", bits(0, 6)),
            _ => {
                if let Some(counter) = opcode.strip_prefix("S_WAIT_") {
                    self.wait(&counter.to_ascii_lowercase(), immediate);
                }
            }
        }
    }

    /// Reads loads, and waits such as `vmcnt(1)` and `s_wait_dscnt 0`, word by word.
    fn execute_assembly(&mut self, inst: Inst, issued: InFlight) {
        let code = self.function.operands(inst).first().map_or("", |code| self.function.text(code.text));
        let code = code.replace("\\0A", " ").replace("\\09", " ");
        let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
        let words: Vec<&str> = code.split(is_separator).filter(|word| !word.is_empty()).collect();
        for (index, word) in words.iter().enumerate() {
            let queue = match word.split('_').next() {
                Some("ds") => Some(Queue::Lds),
                Some("s") if word.contains("_load") => Some(Queue::Scalar),
                _ if word.contains("_load") => Some(Queue::Vector),
                _ => None,
            };
            if let Some(queue) = queue {
                self.queues[queue as usize].push_back(issued.clone());
            } else if let Some(count) = words.get(index + 1).and_then(|count| count.parse().ok()) {
                self.wait(word.trim_start_matches("s_wait_"), count);
            }
        }
    }

    /// Lets the counter fall to `most`.
    fn wait(&mut self, counter: &str, most: usize) {
        let counted: &[Queue] = match counter {
            "vmcnt" | "loadcnt" => &[Queue::Vector],
            "lgkmcnt" => &[Queue::Lds, Queue::Scalar],
            "dscnt" => &[Queue::Lds],
            "kmcnt" => &[Queue::Scalar],
            "samplecnt" => &[Queue::Sample],
            "asynccnt" => &[Queue::Async],
            "tensorcnt" => &[Queue::Tensor],
            _ => &[],
        };
        for &queue in counted.iter().filter(|queue| **queue != Queue::Scalar || most == 0) {
            let in_flight = &mut self.queues[queue as usize];
            in_flight.drain(..in_flight.len().saturating_sub(most));
        }
    }
}
