//! Questions that the page asks the worker. Each view declares its own with `queries!`.
//!
//! Queries and answers travel as postcard, which names no fields. Both ends come from one build, so
//! they agree, but such a type cannot use serde's `flatten`, `untagged` or `skip_serializing_if`.

use serde::Serialize;
use serde::de::DeserializeOwned;

pub trait Query: Serialize + DeserializeOwned {
    type Answer: Serialize + DeserializeOwned;

    const NAME: &str;

    /// Puts bytes that travelled beside the query in their field.
    fn receive(&mut self, bulk: Vec<u8>);
}

/// The error is a sentence for the user.
pub trait Answers<Q: Query> {
    fn answer(&mut self, query: Q) -> Result<Q::Answer, String>;
}

/// A query as the worker gets it.
pub struct Request {
    pub name: String,
    pub body: Vec<u8>,
    /// A text or a piece of a log, which goes from the browser to the worker without entering the page's module.
    pub bulk: Option<Vec<u8>>,
}

impl Request {
    /// The query, if it is a `Q`.
    pub fn take<Q: Query>(&mut self) -> Option<Q> {
        let mut query: Q = (self.name == Q::NAME).then(|| decode(&self.body))?;
        self.bulk.take().into_iter().for_each(|bulk| query.receive(bulk));
        Some(query)
    }

    /// The handler's `Result`, encoded, if the query is a `Q`.
    pub fn put_to<Q: Query>(&mut self, handler: &mut impl Answers<Q>) -> Option<Vec<u8>> {
        Some(encode(&handler.answer(self.take()?)))
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages serialise")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("the page and its worker come from one build")
}

/// Pairs each query with its answer. A field in brackets is the one that takes a request's bulk.
macro_rules! queries {
    ($view:ident: $($query:ident $([$bulk:tt])? => $answer:ty),* $(,)?) => {
        $(impl $crate::Query for $query {
            type Answer = $answer;

            const NAME: &str = concat!(stringify!($view), ".", stringify!($query));

            fn receive(&mut self, _bulk: Vec<u8>) {
                $(self.$bulk = $crate::Column(_bulk).into();)?
            }
        })*

        /// The encoded answer, if the request is one of this view's.
        pub fn dispatch<H>(request: &mut $crate::Request, handler: &mut H) -> Option<Vec<u8>>
        where
            $(H: $crate::Answers<$query>),*
        {
            None$(.or_else(|| request.put_to::<$query>(handler)))*
        }
    };
}

pub(crate) use queries;
