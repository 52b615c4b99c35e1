//! Register counts, scratch and spills of allocated code.
