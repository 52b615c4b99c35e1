use lanescope_analysis::resources::{AgprFacts, MayAddAgprs};
use lanescope_ir::Function;
use lanescope_protocol::resources::{AgprAnswers, Mention};
use lanescope_target::AgprFile;

use super::reasons::{at_instruction, words};

pub(super) fn answers(function: &Function, is_allocated: bool) -> AgprAnswers {
    let facts = AgprFacts::new(function, is_allocated);
    let answer = |yes, reason: &str| (Some(yes), words(reason));
    let unknown = || (None, words("the processor is not known"));
    AgprAnswers {
        processor_has: match facts.file {
            None => unknown(),
            Some(AgprFile::None) => answer(false, "only gfx908, gfx90a, gfx942 and gfx950 do"),
            Some(AgprFile::Separate) => answer(true, "in a file of their own"),
            Some(AgprFile::Unified) => answer(true, "in one file with the VGPRs"),
        },
        code_uses: match facts.first_use {
            Some(inst) => {
                (Some(true), Mention { text: "first named".into(), ..at_instruction(function, inst) })
            }
            None => answer(false, "no operand names one"),
        },
        allocation_may_add: match facts.may_add {
            None => unknown(),
            Some(MayAddAgprs::NoneOnProcessor) => answer(false, "there are none to add"),
            Some(MayAddAgprs::AlreadyAllocated) => answer(false, "allocation is done"),
            Some(MayAddAgprs::NoRoom) => answer(false, "the budget leaves them no room"),
            Some(MayAddAgprs::UpTo(most)) => {
                answer(true, &format!("up to {most}, for av_* values and as spill space"))
            }
        },
        slots: facts.slots,
        slots_saved: facts.slots_unskipped - facts.slots,
    }
}
