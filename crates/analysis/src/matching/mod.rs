//! Pairs the blocks, instructions and values of two builds by structure.
