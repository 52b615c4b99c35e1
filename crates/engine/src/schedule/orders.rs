//! Applies the user's orders, each only to the region that it was made for.

use lanescope_ir::edit::Edit;
use lanescope_protocol::schedule::{Reordering, Subject};
use lanescope_transform::schedule::{Regions, reorder};
use lanescope_transform::{Outcome, Remark};

use super::identity::{Identities, checksums};
use crate::Analysis;

/// The edit is a fresh one of the analysed function, which is `subject`.
pub(crate) fn apply_orders(
    edit: &mut Edit<'_>,
    analysis: Analysis<'_>,
    subject: Subject,
    orders: &[Reordering],
) -> Vec<Remark> {
    let regions = Regions::new(analysis.function, analysis.liveness);
    let identities = Identities { subject, regions: &regions, checksums: &checksums(analysis, &regions) };
    let (mut fitting, mut refusals) = (Vec::new(), Vec::new());
    for made in orders {
        let Some(region) = &made.region else {
            fitting.push((made.start, &made.order[..]));
            continue;
        };
        match identities.start(region) {
            Some(start) => fitting.push((start, &made.order[..])),
            None => refusals.push(refusal(&region.subject, &identities.subject)),
        }
    }
    refusals.dedup();
    let mut remarks: Vec<Remark> =
        refusals.into_iter().map(|text| Remark::about_function(Outcome::Declined, text)).collect();
    if !fitting.is_empty() {
        remarks.extend(reorder(edit, fitting));
    }
    remarks
}

fn refusal(made_for: &Subject, shown: &Subject) -> String {
    let name = &made_for.function.name;
    let reason = if made_for.build != shown.build {
        format!("it was made for {name} in another build")
    } else if *name != shown.function.name {
        format!("it was made for {name}")
    } else if made_for != shown {
        "it was made for another function of this name".into()
    } else {
        "its region's instructions have changed since it was made".into()
    };
    format!("Your order is kept, but not applied here: {reason}.")
}
