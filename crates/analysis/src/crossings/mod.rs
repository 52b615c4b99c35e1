//! Copies between VGPRs and AGPRs, and what caused them.
