//! Components that more than one view uses.

mod canvas;
mod controls;
mod dialog;
mod split;
mod stage;

pub use canvas::{Canvas, paint, size_of};
pub use controls::{
    EditorHost, LaneStrip, LineLink, RegisterLink, Segmented, Select, Swatch, is_in_text_field, is_typing,
    show_more,
};
pub use dialog::{Dialog, Menu};
pub use split::Split;
pub use stage::{Pointer, Stage, local_position};
