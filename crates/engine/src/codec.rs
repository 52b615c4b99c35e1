use lanescope_protocol::{Request, dispatch_to_codec};

use crate::files::Attachments;

/// Answers the questions that need no open input, and only turn files of one format into another.
pub struct Codec<'a>(pub &'a dyn Attachments);

impl Codec<'_> {
    /// The encoded `Result` of the query.
    pub fn handle(&mut self, request: Request) -> Vec<u8> {
        dispatch_to_codec(request, self)
    }
}
