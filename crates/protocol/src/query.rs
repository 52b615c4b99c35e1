//! Questions that the page asks the worker. `queries.rs` lists them.
//!
//! Queries and answers travel as postcard, which names no fields. Both ends come from one build, so
//! they agree, but such a type cannot use serde's `flatten`, `untagged` or `skip_serializing_if`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::queries::Listed;

pub trait Query: Listed + Serialize + DeserializeOwned {
    type Answer: Serialize + DeserializeOwned;

    const NAME: &str;
    const WORKER: Worker;

    /// Puts bytes that travelled beside the query in their field.
    fn receive(&mut self, bulk: Vec<u8>);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worker {
    /// Holds the open input.
    Engine,
    /// Keeps nothing, and reads and writes archives, links and lesson files.
    Codec,
}

pub trait Answers<Q: Query> {
    fn answer(&mut self, query: Q) -> Result<Q::Answer, Error>;
}

/// A query as the worker gets it.
pub struct Request {
    pub name: String,
    pub body: Vec<u8>,
    /// A text or a piece of a log, which goes from the browser to the worker without entering the page's module.
    pub bulk: Option<Vec<u8>>,
}

impl Request {
    pub(crate) fn into_query<Q: Query>(self) -> Q {
        let mut query: Q = decode(&self.body);
        if let Some(bulk) = self.bulk {
            query.receive(bulk);
        }
        query
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages serialise")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("the page and its worker come from one build")
}
