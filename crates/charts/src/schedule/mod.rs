//! Charts of the Schedule view.
