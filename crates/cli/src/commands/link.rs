use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use lanescope_engine::link;
use lanescope_protocol::link::{Contents, Input, ViewState, is_link, length_warning};

use crate::output::Output;
use crate::source::{self, Source};

/// A link that opens a file in the page; or, given a link or a saved link file, the text inside it.
#[derive(Args)]
pub struct Link {
    /// The address of the page.
    #[arg(long, value_name = "URL", env = "LANESCOPE_SITE", default_value = "http://localhost:8080/")]
    site: String,
    /// Put the cursor on this line.
    #[arg(long)]
    line: Option<u32>,
    /// Keep the IR bodies and other text that no analysis reads.
    #[arg(long)]
    whole: bool,
    #[command(flatten)]
    source: Source,
}

impl Link {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let argument = self.source.file.to_string_lossy();
        let text =
            if is_link(&argument) { argument.into_owned() } else { source::read_text(&self.source.file)? };
        if is_link(&text) {
            let contents = link::decode(&text)?;
            match contents.shown().map(|document| &document.input) {
                Some(Input::Text(text)) => out.write_all(text.as_bytes())?,
                Some(Input::Example(id)) => {
                    bail!("the link holds no text: it opens the page's example `{id}`")
                }
                None => bail!("the link holds no text: it opens a lesson"),
            }
            return Ok(ExitCode::SUCCESS);
        }
        let settings = self.source.target.settings();
        let input = source::open_text(&self.source.file, text.clone(), &settings)?;
        let chosen = input.select(self.source.function.as_deref())?;
        let function = self.source.function.map(|_| input.function_id(chosen[0]));
        drop(input);
        let state = ViewState { settings, function, cursor: self.line, ..ViewState::default() };
        let name = source::display_name(self.source.file.file_name().map_or(&self.source.file, Path::new));
        let made = link::encode(Contents::of_one(&name, Input::Text(text), state), self.whole)?;
        let url = format!("{}#{}", self.site, made.fragment);
        writeln!(out, "{url}")?;
        if let Some(warning) = length_warning(url.len()) {
            source::note(&format!("the link has {} characters. {warning}", url.len()));
        }
        Ok(ExitCode::SUCCESS)
    }
}
