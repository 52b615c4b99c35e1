//! Components that more than one view uses.

mod canvas;
mod controls;
mod dialog;
mod events;
mod scroll;
mod split;
mod stage;

pub use canvas::{Canvas, paint, size_of};
pub use controls::{EditorHost, LaneStrip, LineLink, Pages, RegisterLink, Segmented, Select, Swatch};
pub use dialog::{Dialog, Menu};
pub use events::{comes_from, is_in_text_field, is_plain, is_typing, on_key};
pub use scroll::{Content, Scroller};
pub use split::Split;
pub use stage::{Pointer, Stage, local_position};
