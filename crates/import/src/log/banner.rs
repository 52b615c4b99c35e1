//! The lines with which LLVM says where in the pipeline a dump comes from.

/// When a dump was printed, relative to the pass that its banner names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Moment {
    Before,
    After,
    /// By the pass itself, as in a `-debug-only` log.
    #[default]
    During,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Banner {
    pub moment: Moment,
    /// `Machine Instruction Scheduler`. Empty where nothing names the pass.
    pub title: String,
    /// `machine-scheduler`, or the title where the banner has no short name.
    pub pass: String,
}

pub(crate) struct Announcement<'a> {
    pub banner: Banner,
    /// Empty where the banner does not say.
    pub function: &'a str,
    /// Whether `-print-changed` left the dump out.
    pub is_omitted: bool,
}

impl Banner {
    pub(crate) const START: &str = "*** IR Dump ";

    /// Reads what follows [`Self::START`].
    pub(crate) fn parse(text: &str) -> Option<Announcement<'_>> {
        let (moment, text) = moment_of(text.split(" ***").next()?)?;
        let unchanged = text.strip_suffix(" omitted because no change");
        let text = unchanged.unwrap_or(text);
        // A legacy title may have " on " in it, and ends in its short name.
        let (name, function) =
            text.rsplit_once(" on ").filter(|(_, function)| !function.contains(')')).unwrap_or((text, ""));
        let (title, pass) =
            name.strip_suffix(')').and_then(|name| name.rsplit_once(" (")).unwrap_or((name, name));
        let analysis =
            pass.strip_prefix("RequireAnalysisPass<llvm::").and_then(|rest| rest.split(',').next());
        let banner = Self { moment, title: title.into(), pass: analysis.unwrap_or(pass).into() };
        Some(Announcement { banner, function, is_omitted: unchanged.is_some() })
    }

    /// The verifier's `# After Greedy Register Allocator`, or the scheduler's `Before MISched:`.
    pub(crate) fn of_remark(line: &str) -> Option<Self> {
        let (moment, title) = moment_of(line.strip_prefix("# ").unwrap_or(line))?;
        let title = title.trim_end_matches([':', '.']);
        Some(Self { moment, title: title.into(), pass: title.into() })
    }

    /// `********** GREEDY REGISTER ALLOCATION **********`, with which a pass opens its debug output.
    pub(crate) fn of_landmark(line: &str) -> Option<Self> {
        let title = line.strip_prefix("*****")?.strip_suffix("*****")?.trim_matches(['*', ' ']);
        let names_a_listing = ["", "INTERVALS", "MACHINEINSTRS", "REGISTER MAP", "DEBUG VARIABLES"];
        (!names_a_listing.contains(&title)).then(|| Self {
            moment: Moment::During,
            title: title.into(),
            pass: title.to_ascii_lowercase(),
        })
    }

    /// As the legacy pass manager writes it. Empty where nothing names the pass.
    pub(crate) fn line(&self) -> String {
        let moment = ["Before", "After", "During"][self.moment as usize];
        match (&self.title, &self.pass) {
            (title, _) if title.is_empty() => String::new(),
            (title, pass) if title == pass => format!("# {}{moment} {title} ***:\n", Self::START),
            (title, pass) => format!("# {}{moment} {title} ({pass}) ***:\n", Self::START),
        }
    }
}

fn moment_of(text: &str) -> Option<(Moment, &str)> {
    let (word, rest) = text.split_once(' ')?;
    let moments = [("Before", Moment::Before), ("After", Moment::After), ("During", Moment::During)];
    Some((moments.into_iter().find(|(name, _)| *name == word)?.1, rest))
}
