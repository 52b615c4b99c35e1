//! Questions that the page asks the worker. Each view declares its own with `queries!`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{compare, explore, learn, passes, resources, schedule};

pub trait Query {
    type Answer: Serialize + DeserializeOwned;

    fn into_request(self) -> Request;
}

/// The error is a sentence for the user.
pub trait Answers<Q: Query> {
    fn answer(&mut self, query: Q) -> Result<Q::Answer, String>;
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    Explore(explore::Request),
    Compare(compare::Request),
    Passes(passes::Request),
    Resources(resources::Request),
    Schedule(schedule::Request),
    Learn(learn::Request),
}

/// Pairs each query with its answer, and gathers them in a `Request` for one variant of [`Request`].
macro_rules! queries {
    ($view:ident: $($query:ident => $answer:ty),* $(,)?) => {
        #[derive(Debug, serde::Serialize, serde::Deserialize)]
        pub enum Request {
            $($query($query)),*
        }

        $(impl $crate::Query for $query {
            type Answer = $answer;

            fn into_request(self) -> $crate::Request {
                $crate::Request::$view(Request::$query(self))
            }
        })*

        impl Request {
            /// Serialises the handler's `Result`.
            pub fn dispatch<H, S: serde::Serializer>(self, handler: &mut H, serializer: S) -> Result<S::Ok, S::Error>
            where
                $(H: $crate::Answers<$query>),*
            {
                match self {
                    $(Self::$query(query) => {
                        serde::Serialize::serialize(&$crate::Answers::<$query>::answer(handler, query), serializer)
                    })*
                }
            }
        }
    };
}

pub(crate) use queries;
