use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use lanescope_engine::link;
use lanescope_protocol::link::{Contents, Document, Input, View, ViewState, is_link, length_warning};
use lanescope_protocol::workspace::{Build, BuildId};

use crate::arguments::{self, OneInput, cannot_read};
use crate::collection::{Collection, Member, Strays};
use crate::output::Output;
use crate::selection::{Layout, Scope, Selection};
use crate::source_files::{SourceFinder, SourceRoots};

/// A link that opens a file or a folder in the page; or, given a link or a saved link file, the text inside it.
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
    /// Put the source files that the code names into the link. They are listed as they go in.
    #[arg(long)]
    with_source: bool,
    #[command(flatten)]
    roots: SourceRoots,
    #[command(flatten)]
    input: OneInput,
}

impl Link {
    pub fn run(self, out: &mut Output) -> Result<ExitCode> {
        let argument = self.input.file.to_string_lossy();
        if is_link(&argument) {
            return print_text(out, &argument);
        }
        let mut collection = Collection::find(&[&self.input.file], Strays::PassOver)?;
        let sources = std::mem::take(&mut collection.sources);
        let mut contents = if collection.is_one_file {
            let member = collection.into_only()?;
            let (build, name) = (member.build.clone(), member.relative.clone());
            let text = member.text().map_err(cannot_read)?;
            if is_link(&text) {
                return print_text(out, &text);
            }
            self.of_file(build, &name, text)?
        } else {
            self.of_folder(collection)?
        };
        if self.with_source {
            contents.sources = sources_of(&contents, &self.roots.finder(&[&self.input.file], sources)?);
        }
        let attached: Vec<String> = contents.sources.iter().map(|source| source.path.clone()).collect();
        let link = link::encode(contents, self.whole, &|_| self.with_source)?;
        match (self.with_source, [attached, link.embedded].concat().join(", ").as_str()) {
            (true, "") => arguments::note("no source file was found; name its folder with --source-root"),
            (true, paths) => arguments::note(&format!("the link holds the source of {paths}")),
            (false, "") => {}
            (false, paths) => {
                arguments::note(&format!("left out the embedded source of {paths}; --with-source keeps it"))
            }
        }
        let url = format!("{}#{}", self.site, link.fragment);
        writeln!(out, "{url}")?;
        if let Some(warning) = length_warning(url.len()) {
            arguments::note(&format!("the link has {} characters. {warning}", url.len()));
        }
        Ok(ExitCode::SUCCESS)
    }

    fn of_file(&self, build: Build, name: &str, text: String) -> Result<Contents> {
        let settings = self.input.target.settings();
        let input = lanescope_engine::Input::of_build(text.clone(), &build.launch, &settings);
        let input = arguments::with_functions(&build.path, input)?;
        let chosen = input.select(self.input.function.as_deref())?;
        let function = self.input.function.as_ref().map(|_| input.function_id(chosen[0]));
        let state = ViewState { settings, function, cursor: self.line, ..ViewState::default() };
        let mut contents = Contents::of_one(name, Input::Text(text), state);
        (contents.builds[0].launch, contents.builds[0].variables) = (build.launch, build.variables);
        Ok(contents)
    }

    /// It opens in the table of kernels. No path in it says where the folder is.
    fn of_folder(&self, Collection { members, mut unreadable, .. }: Collection) -> Result<Contents> {
        if let Some(first) = unreadable.drain(..).next() {
            return Err(cannot_read(first));
        }
        if self.line.is_some() {
            bail!("--line is for one file");
        }
        let mut state =
            ViewState { settings: self.input.target.settings(), view: View::Kernels, ..ViewState::default() };
        state.kernels.arrangement.filter.search = self.input.function.clone().unwrap_or_default();
        let mut contents = Contents { state, ..Contents::default() };
        let (function, settings) = (self.input.function.as_deref(), self.input.target.settings());
        let selection = Selection { paths: &[], function, settings, scope: Scope::All, layout: Layout::Text };
        for (member, id) in selection.best_fits(members)?.into_iter().zip(0..) {
            let Member { build, relative, .. } = &member;
            contents.builds.push(Build { id: BuildId(id), path: relative.clone(), ..build.clone() });
            let (path, text) = (relative.clone(), member.text().map_err(cannot_read)?);
            contents.documents.push(Document { path, input: Input::Text(text), edited: false });
        }
        Ok(contents)
    }
}

/// Each goes by the path that the code has for it, so that the link does not tell where it was found.
fn sources_of(contents: &Contents, finder: &SourceFinder) -> Vec<Document> {
    let mut sources: Vec<Document> = Vec::new();
    for document in &contents.documents {
        let Input::Text(code) = &document.input else { continue };
        let input = lanescope_engine::Input::open(code.clone(), &contents.state.settings);
        for index in 0..input.function_names().len() {
            input.visit(index, |analysis| {
                for path in analysis.source_files() {
                    let is_known = sources.iter().chain(&contents.documents).any(|own| own.path == path);
                    let found = (!is_known).then(|| finder.text(analysis, &path, &document.path)).flatten();
                    let apart = found.filter(|found| found.from.is_some());
                    sources.extend(apart.map(|found| Document {
                        path,
                        input: Input::Text(found.text),
                        edited: false,
                    }));
                }
            });
        }
    }
    sources
}

fn print_text(out: &mut Output, link: &str) -> Result<ExitCode> {
    let contents = link::decode(link)?;
    let Some(shown) = contents.shown() else { bail!("the link holds no text: it opens a lesson") };
    match &shown.input {
        Input::Text(text) => out.write_all(text.as_bytes())?,
        Input::Example(id) => bail!("the link holds no text: it opens the page's example `{id}`"),
    }
    if contents.documents.len() > 1 {
        let builds = contents.documents.len();
        arguments::note(&format!("that is {}, the one shown of the link's {builds} builds", shown.path));
    }
    Ok(ExitCode::SUCCESS)
}
