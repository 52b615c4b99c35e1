//! Reordering instructions within a region.
