//! The one facade over Lanescope's core: open an input, then ask typed questions about its
//! functions. The page's worker and the command line both go through it. It does no I/O.

pub mod check;
mod codec;
pub mod compare;
mod copies;
pub mod diff;
mod explore;
mod export;
mod figures;
pub mod files;
pub mod folder;
mod input;
pub mod kernels;
mod learn;
pub mod link;
pub mod names;
mod open;
pub mod pairing;
pub mod passes;
mod pressure;
pub mod render;
pub mod resources;
pub mod schedule;
mod session;
mod settings;
pub mod source;
mod verdict;

pub use codec::Codec;
pub use input::{Analysis, Input};
pub use lanescope_import::{MAX_INPUT_BYTES, size_refusal};
pub use session::Session;
