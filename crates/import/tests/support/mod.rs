use lanescope_import::{Import, TargetChoice, import};

pub fn read(text: &str) -> Import {
    import(text.into(), TargetChoice::default())
}
