//! Finds the machine-code dumps in a pass log that arrives in chunks.
