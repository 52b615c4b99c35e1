//! The call graph round one function.

use lanescope_analysis::resources::Callee;
use lanescope_protocol::resources::{Relative, Relatives};
use lanescope_protocol::wording::title;

use super::Resources;
use crate::names::short_titles;

/// More boxes than this are no longer a picture.
const MOST_MEMBERS: usize = 48;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Both,
    ToCallees,
    ToCallers,
}

impl Resources<'_> {
    pub fn relatives(&self, chosen: usize) -> Relatives {
        let (members, is_cut) = self.nearest(chosen);
        let mut calls = Vec::new();
        for (from, member) in members.iter().enumerate() {
            let position = |callee: &Callee| members.iter().position(|other| other == callee);
            calls.extend(self.callees(member).filter_map(|callee| Some((from, position(callee)?))));
        }
        if calls.is_empty() {
            return Relatives::default();
        }
        let names = members.iter().map(|member| match member {
            Callee::Defined(index) => self.parts(*index).0.name.as_str(),
            Callee::External(name) => name,
            Callee::Indirect => "",
        });
        let titles = short_titles(&names.collect::<Vec<_>>());
        let members = members.iter().zip(titles).map(|(member, short)| match *member {
            Callee::Defined(index) => {
                let report = Box::new(self.report(index));
                Relative::Function { index, title: title(&short, report.pass.as_deref()), report }
            }
            Callee::External(_) => Relative::External { title: short },
            Callee::Indirect => Relative::Indirect,
        });
        Relatives { members: members.collect(), calls, is_cut }
    }

    fn callees(&self, caller: &Callee) -> impl Iterator<Item = &Callee> {
        let calls = if let Callee::Defined(index) = caller { self.usage.graph.calls(*index) } else { &[] };
        calls.iter().map(|call| &call.callee)
    }

    /// A search by breadth, and whether it was cut short.
    fn nearest(&self, chosen: usize) -> (Vec<Callee>, bool) {
        let (mut members, mut ways) = (vec![Callee::Defined(chosen)], vec![Way::Both]);
        let mut position = 0;
        while let Some(member) = members.get(position).cloned() {
            let way = ways[position];
            let below = self.callees(&member).filter(|_| way != Way::ToCallers);
            let above = (0..self.usage.functions.len()).map(Callee::Defined).filter(|caller| {
                way != Way::ToCallees && self.callees(caller).any(|callee| *callee == member)
            });
            let below = below.map(|callee| (callee.clone(), Way::ToCallees));
            for (found, way) in below.chain(above.map(|caller| (caller, Way::ToCallers))) {
                if !members.contains(&found) {
                    if members.len() == MOST_MEMBERS {
                        return (members, true);
                    }
                    members.push(found);
                    ways.push(way);
                }
            }
            position += 1;
        }
        (members, false)
    }
}
