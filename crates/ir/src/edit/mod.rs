//! Changing a function, and printing it with its untouched lines as they came.
