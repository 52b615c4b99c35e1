/// One option: how it is offered, and the place that holds it.
pub struct Field<'a> {
    /// On the command line, without its dashes. A switch's flag turns it from its default.
    pub flag: &'static str,
    /// What the flag does.
    pub help: &'static str,
    /// On the page.
    pub label: &'static str,
    pub value: Value<'a>,
}

pub enum Value<'a> {
    Switch(&'a mut bool),
    /// `None` follows the input.
    Count {
        unit: &'static str,
        count: &'a mut Option<u32>,
    },
    /// `chosen` and the argument of `choose` are positions in `choices`.
    OneOf {
        choices: Vec<Choice>,
        chosen: usize,
        choose: Box<dyn FnMut(usize) + 'a>,
    },
}

#[derive(Clone, Copy)]
pub struct Choice {
    /// On the command line.
    pub word: &'static str,
    /// On the page.
    pub label: &'static str,
    pub help: Option<&'static str>,
}

impl Choice {
    pub(crate) fn new(word: &'static str, label: &'static str) -> Self {
        Self { word, label, help: None }
    }

    pub(crate) fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }
}

impl<'a> Value<'a> {
    pub(crate) fn one_of<T: Copy + PartialEq, const N: usize>(
        place: &'a mut T,
        offered: [(T, Choice); N],
    ) -> Self {
        Self::OneOf {
            choices: offered.iter().map(|(_, choice)| *choice).collect(),
            chosen: offered.iter().position(|(value, _)| value == place).expect("every value is offered"),
            choose: Box::new(move |position| *place = offered[position].0),
        }
    }
}
