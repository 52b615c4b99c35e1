//! The two kinds of state that a view may have. `web/clippy.toml` forbids it any other.

use std::ops::Deref;

use leptos::prelude::*;

/// What a link should not keep: hover, a drag, an open menu, a measured size, an answer on its way.
pub type Fleeting<T> = RwSignal<T>;

/// One field of a view's state, and so of every link. It is read as a memo, which wakes its readers
/// only when that field changes.
pub struct Field<T: Send + Sync + 'static> {
    value: Memo<T>,
    write: Callback<T>,
}

/// The [`Field`] at a path in one of the app's states: `field!(app.explore, filter.search)`.
macro_rules! field {
    ($state:expr, $($name:ident).+) => {
        $crate::app::Field::new($state, |state| &state.$($name).+, |state| &mut state.$($name).+)
    };
}
pub(crate) use field;

impl<T: Clone + PartialEq + Send + Sync + 'static> Field<T> {
    pub fn new<S: Send + Sync + 'static>(
        state: RwSignal<S>,
        read: fn(&S) -> &T,
        write: fn(&mut S) -> &mut T,
    ) -> Self {
        Self {
            value: Memo::new(move |_| read(&state.read()).clone()),
            write: Callback::new(move |value| *write(&mut state.write()) = value),
        }
    }

    pub fn set(self, value: T) {
        if self.value.with_untracked(|old| *old != value) {
            self.write.run(value);
        }
    }

    pub fn update(self, edit: impl FnOnce(&mut T)) {
        let mut value = self.value.get_untracked();
        edit(&mut value);
        self.set(value);
    }
}

impl<T: Send + Sync + 'static> Clone for Field<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Send + Sync + 'static> Copy for Field<T> {}

impl<T: Send + Sync + 'static> Deref for Field<T> {
    type Target = Memo<T>;

    fn deref(&self) -> &Memo<T> {
        &self.value
    }
}
