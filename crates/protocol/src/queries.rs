//! Every question that the page can ask, with its answer. A type that is not listed here is no
//! [`Query`], and the engine does not compile until it answers each that is.

use crate::query::{Answers, Query, Request, Worker, encode};
use crate::{
    Column, compare, explore, export, kernels, learn, link, passes, resources, schedule, source, workspace,
};

/// Keeps [`Query`] from being implemented anywhere else.
pub trait Listed {}

/// A field in brackets is the one that takes a request's bulk.
macro_rules! queries {
    ($dispatch:ident for $worker:ident: $($view:ident::$query:ident $([$bulk:tt])? => $answer:ty,)*) => {
        $(impl Listed for $view::$query {}

        impl Query for $view::$query {
            type Answer = $answer;

            const NAME: &str = concat!(stringify!($view), ".", stringify!($query));
            const WORKER: Worker = Worker::$worker;

            fn receive(&mut self, _bulk: Vec<u8>) {
                $(self.$bulk = Column(_bulk).into();)?
            }
        })*

        /// The handler's `Result`, encoded.
        pub fn $dispatch<H>(request: Request, handler: &mut H) -> Vec<u8>
        where
            $(H: Answers<$view::$query>),*
        {
            match request.name.as_str() {
                $($view::$query::NAME => encode(&handler.answer(request.into_query::<$view::$query>())),)*
                name => unreachable!("the page and its worker come from one build, which has no {name}"),
            }
        }
    };
}

queries! {
    dispatch_to_codec for Codec:

    workspace::Unpack => Vec<String>,
    link::MakeLink => link::Link,
    link::ReadLink => link::Contents,
    learn::ReadLesson => learn::Lesson,
}

queries! {
    dispatch_to_engine for Engine:

    workspace::Inspect => Vec<workspace::Inspected>,
    workspace::Assemble => workspace::Catalogue,
    workspace::HasFunctions => bool,

    explore::Open[text] => explore::Opened,
    explore::Explain => explore::Explanation,
    explore::LlvmOverlay => Column<explore::LlvmPoint>,
    explore::ListProcessors => Vec<String>,

    source::ReadSource => Option<source::SourceText>,
    source::PairLines => Vec<source::LinePair>,

    compare::OpenOther => (),
    compare::Apply => compare::Comparison,
    compare::CompareBuild => compare::Comparison,
    compare::SurveyBuild => compare::BuildOverview,
    compare::Rewrite => String,
    compare::CompareHints => [compare::Figures; 3],

    passes::BeginLog => (),
    passes::FeedLog[0] => (),
    passes::EndLog => (),
    passes::ListFunctions => passes::Contents,
    passes::GetHistory => passes::History,
    passes::LocateDump => (u32, u32),
    passes::ExtractDump[bytes] => String,
    passes::FindPlace => passes::Place,
    passes::PassEffect => crate::difference::FunctionChange,

    kernels::Measure => (),
    kernels::Retain => (),
    kernels::GetOutline => kernels::Outline,
    kernels::ListRows => kernels::Rows,
    kernels::Locate => Option<kernels::Location>,

    resources::Survey => resources::Overview,
    resources::MapRegisters => Option<resources::RegisterMap>,
    resources::Calculate => resources::OccupancyPanel,

    schedule::Show => schedule::Board,
    schedule::Bind => schedule::Bind,
    schedule::List => schedule::Listing,
    schedule::FindFloor => schedule::Floor,
    schedule::Finish => Vec<u32>,

    export::Print => String,

    learn::Narrate => Vec<learn::Prose>,
    learn::Trace => learn::TraceStep,
}
