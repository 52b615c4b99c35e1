//! Charts of the Passes view.
