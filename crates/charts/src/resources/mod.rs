//! Charts of the Resources view.
