//! Charts of the Compare view.
