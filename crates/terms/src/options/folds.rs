use serde::{Deserialize, Serialize};

use super::{Field, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FoldOptions {
    pub two_copies: bool,
    pub remove_dead_copies: bool,
}

impl Default for FoldOptions {
    fn default() -> Self {
        Self { two_copies: true, remove_dead_copies: false }
    }
}

impl FoldOptions {
    pub fn fields(&mut self) -> Vec<Field<'_>> {
        let Self { two_copies, remove_dead_copies } = self;
        vec![
            Field {
                flag: "no-two-copies",
                help: "Fold no PHI input that is two copies away from its AGPR",
                label: "Through two copies",
                value: Value::Switch(two_copies),
            },
            Field {
                flag: "remove-dead-copies",
                help: "Remove every copy that a fold leaves unread",
                label: "Remove dead copies",
                value: Value::Switch(remove_dead_copies),
            },
        ]
    }
}
