//! Two groups of cases compared along the genome.

use itertools::Itertools;

use super::column::{Grouping, find_column};
use super::contrast::{LEAST_IN_GROUP, Tally, fisher_exact};
use crate::base::parameters::{Names, Parameter};
use crate::base::words::listed;
use crate::base::{Problem, Result};
use crate::genome::Locus;
use crate::model::Cohort;
use crate::patterns::grid;
use crate::stats;

crate::parameters! {
    /// Two groups along the genome
    GroupChoice {
        /// The column whose groups are compared along the genome. By default the first tested column that has two
        /// values, else the sheet's groups if the cases fall into two.
        column: Option<String> = None => Parameter::new("compare-by", "Compare by").offering(Names::Columns, &[("auto", "Automatic")]);
        /// The two values of that column to compare, or one to set against all others. By default the two commonest.
        groups: Vec<String> = Vec::new() => Parameter::new("compare-groups", "Groups to compare").advanced();
    }
}

/// About one for each 500 kb of a human genome.
const BINS: u64 = 6000;

/// A stretch over which the numbers of carriers stay the same.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// Where it lies.
    pub locus: Locus,
    /// 1 for gains, -1 for losses.
    pub sign: i8,
    /// The carriers in each group.
    pub tallies: [Tally; 2],
    /// From Fisher's exact test.
    pub p: f64,
    /// Corrected over all stretches of both signs.
    pub q: f64,
}

/// The frequencies of gains and losses in two groups.
#[derive(Clone, Debug)]
pub struct GroupComparison {
    /// The column that they come from.
    pub column: String,
    /// The two groups.
    pub grouping: Grouping,
    /// The stretches where any case has a gain, then those with a loss, each in genome order.
    pub stretches: Vec<Stretch>,
}

/// Compares the chosen groups; `None` if none were chosen and nothing suggests two.
pub(super) fn compare_groups(
    cohort: &Cohort,
    choice: &GroupChoice,
    tested: &[&str],
) -> Result<Option<GroupComparison>> {
    let sheet = &cohort.sheet;
    let grouping_by = |column: Option<&str>| {
        let own_group = |case: &str| Some(sheet.info(case).group.as_str()).filter(|group| !group.is_empty());
        let label = |case: &str| column.map_or_else(|| own_group(case), |column| sheet.cell(case, column));
        let labels = cohort.cases().map(|case| label(case.name())).collect_vec();
        (column.unwrap_or("group").to_owned(), Grouping::of(&labels))
    };
    let is_pair =
        |(_, all): &(String, Grouping)| all.names.len() == 2 && all.size(0).min(all.size(1)) >= LEAST_IN_GROUP;
    let found = match &choice.column {
        Some(typed) => Some(grouping_by(Some(&find_column(sheet, typed, "compare-by")?))),
        None if !choice.groups.is_empty() => Some(grouping_by(None)),
        None => tested.iter().copied().map(Some).chain([None]).map(grouping_by).find(is_pair),
    };
    let Some((column, all)) = found else { return Ok(None) };
    let grouping = two_of(&all, &choice.groups).ok_or_else(|| {
        let sizes = all.names.iter().enumerate().map(|(group, name)| format!("{name} ({})", all.size(group)));
        Problem::refusal(format!(
            "Comparing needs two groups of at least {LEAST_IN_GROUP} cases, and \"{column}\" has: {}. Choose a column \
             with --compare-by, and one or two of its values with --compare-groups.",
            if all.names.is_empty() { "no values".into() } else { listed(sizes, 10) }
        ))
    })?;
    Ok(Some(GroupComparison { column, stretches: stretches(cohort, &grouping), grouping }))
}

fn two_of(all: &Grouping, typed: &[String]) -> Option<Grouping> {
    let find = |typed: &String| all.names.iter().position(|name| name.eq_ignore_ascii_case(typed));
    let commonest =
        (0..all.names.len()).sorted_by_cached_key(|&group| std::cmp::Reverse(all.size(group))).take(2).sorted();
    let (first, second) = match typed {
        [] => commonest.collect_tuple().map(|(first, second)| (first, Some(second)))?,
        [only] => (find(only)?, None),
        [first, second] => (find(first)?, Some(find(second)?)),
        _ => return None,
    };
    let side =
        |group: usize| if group == first { Some(0) } else { second.is_none_or(|second| group == second).then_some(1) };
    let names = vec![all.names[first].clone(), second.map_or("all others".into(), |second| all.names[second].clone())];
    let two = Grouping { names, members: all.members.iter().map(|member| member.and_then(side)).collect() };
    (two.size(0).min(two.size(1)) >= LEAST_IN_GROUP).then_some(two)
}

fn stretches(cohort: &Cohort, grouping: &Grouping) -> Vec<Stretch> {
    let (bins, mut stretches) = (grid::tiling(cohort.genome(), BINS), Vec::new());
    for sign in [1, -1] {
        let mut counted = bins.loci.iter().map(|&bin| (bin, [Tally::default(); 2])).collect_vec();
        for (case, group) in cohort.cases().zip(&grouping.members).filter_map(|(case, group)| Some((case, (*group)?))) {
            for ((_, tallies), carries) in counted.iter_mut().zip(grid::carriage_at(&bins, cohort, case, sign)) {
                tallies[group].cases += usize::from(carries.is_some());
                tallies[group].carriers += usize::from(carries == Some(true));
            }
        }
        for run in counted.chunk_by(|left, right| left.0.chromosome == right.0.chromosome && left.1 == right.1) {
            let (first, tallies) = run[0];
            if tallies.iter().any(|tally| tally.carriers > 0) {
                let locus = Locus { end: run[run.len() - 1].0.end, ..first };
                stretches.push(Stretch { locus, sign, tallies, p: fisher_exact(&tallies), q: f64::NAN });
            }
        }
    }
    let q_values = stats::benjamini_hochberg(&stretches.iter().map(|stretch| stretch.p).collect_vec());
    stretches.into_iter().zip(q_values).map(|(stretch, q)| Stretch { q, ..stretch }).collect()
}
