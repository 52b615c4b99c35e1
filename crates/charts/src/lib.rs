//! Chart geometry and drawing. It knows only protocol types, and draws through plotters, so the
//! page's canvases and the exported SVG share every line of it.

pub mod axis;
pub mod compare;
pub mod export;
pub mod kernels;
pub mod minimap;
mod painter;
mod palette;
pub mod passes;
pub mod pressure;
pub mod resources;
pub mod rows;
pub mod schedule;
mod sheet;
pub mod timeline;
pub mod tracks;
mod viewport;

pub use painter::{Align, Font, Painter, Rect, svg};
pub use palette::{Color, Palette};
pub use sheet::Sheet;
pub use viewport::{Column, Horizontal, Viewport};
