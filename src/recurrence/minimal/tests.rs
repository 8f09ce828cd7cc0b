//! The paper's examples, and its definitions read by brute force.

use proptest::prelude::*;

use super::*;

/// Table 1 is missing from the paper's text. This table satisfies all eight examples.
fn table_1() -> Context {
    let rows = ["10101011010", "00101111010", "00111100001", "00111100000", "11111111000"];
    Context::from_rows(rows.map(|row| row.bytes().map(|cell| cell == b'1').collect_vec()))
}

/// The paper's `[first..last]`, which counts from 1.
fn probes(first: usize, last: usize) -> Range<usize> {
    first - 1..last
}

fn regions<const COUNT: usize>(ends: [(usize, usize); COUNT]) -> Vec<Range<usize>> {
    ends.map(|(first, last)| probes(first, last)).to_vec()
}

fn bounded(margin: usize) -> Constraints {
    Constraints { bound: 2, left_margin: margin, right_margin: margin, ..Constraints::NONE }
}

fn is_bounded(region: Range<usize>, margin: usize) -> [bool; 2] {
    table_1().bounding(region, &bounded(margin)).map(|samples| samples.len() >= 2)
}

/// The widest range that the same samples of table 1 carry; `None` if no sample carries these probes.
fn closure(probes: Range<usize>) -> Option<Range<usize>> {
    let covering = table_1().by_start.into_iter().filter(|run| run.covers(&probes)).map(|run| run.start..run.end);
    covering.reduce(|left, right| left.start.max(right.start)..left.end.min(right.end))
}

fn ranges(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).flat_map(move |start| (start + 1..=count).map(move |end| start..end))
}

#[test]
fn example_1_extension_and_closure() {
    assert_eq!(table_1().extension(probes(4, 5)), [2, 3, 4]);
    assert_eq!(closure(probes(4, 5)), Some(probes(3, 6)));
}

#[test]
fn example_2_closed_sequences() {
    let closed = ranges(11).filter(|range| closure(range.clone()).as_ref() == Some(range)).collect_vec();
    assert_eq!(closed, regions([(1, 1), (1, 8), (3, 3), (3, 6), (5, 5), (5, 6), (5, 8), (7, 8), (10, 10), (11, 11)]));
}

#[test]
fn example_3_a_region_that_is_not_minimal() {
    assert!(!table_1().minimal_regions().contains(&probes(3, 6)));
    assert_eq!(table_1().extension(probes(3, 6)), [2, 3, 4]);
    assert_eq!(table_1().extension(probes(5, 6)), [1, 2, 3, 4]);
}

#[test]
fn example_4_breakpoints_and_minimal_regions() {
    assert_eq!(table_1().in_breakpoints().map(|probe| probe + 1).collect_vec(), [1, 3, 5, 7, 10, 11]);
    assert_eq!(table_1().out_breakpoints().map(|probe| probe + 1).collect_vec(), [1, 3, 5, 6, 8, 10, 11]);
    assert_eq!(table_1().minimal_regions(), regions([(1, 1), (3, 3), (5, 5), (7, 8), (10, 10), (11, 11)]));
}

#[test]
fn example_5_anti_monotone_constraints_only_select_among_minimal_regions() {
    let found = |constraints| table_1().constrained_regions(&constraints);
    assert_eq!(found(Constraints { least_frequency: 3, ..Constraints::NONE }), regions([(3, 3), (5, 5), (7, 8)]));
    assert_eq!(
        found(Constraints { most_size: 1, ..Constraints::NONE }),
        regions([(1, 1), (3, 3), (5, 5), (10, 10), (11, 11)])
    );
    assert_eq!(found(Constraints { included: vec![2], ..Constraints::NONE }), regions([(3, 3), (5, 5), (11, 11)]));
}

#[test]
fn example_6_well_bounded_regions() {
    assert_eq!(is_bounded(probes(5, 5), 0), [true, false]);
    assert_eq!(is_bounded(probes(7, 8), 0), [false, true]);
    assert_eq!(is_bounded(probes(3, 6), 0), [true, true]);
    assert!(
        ranges(11).filter(|range| range.start <= 6 && range.end >= 8).all(|range| is_bounded(range, 0) != [true; 2])
    );
}

#[test]
fn example_7_fuzzy_bounds() {
    let least_margin = |region: Range<usize>| (0..5).find(|&margin| is_bounded(region.clone(), margin) == [true; 2]);
    assert_eq!([least_margin(probes(5, 5)), least_margin(probes(7, 8))], [Some(1), Some(2)]);
}

#[test]
fn example_8_constrained_regions() {
    let found = |margin| table_1().constrained_regions(&Constraints { least_frequency: 2, ..bounded(margin) });
    assert_eq!(found(0), regions([(3, 3), (10, 10)]));
    assert_eq!(found(1), regions([(3, 3), (5, 5), (10, 10)]));
}

fn carriers(rows: &[Vec<bool>], range: &Range<usize>) -> Vec<usize> {
    (0..rows.len()).filter(|&sample| rows[sample][range.clone()].iter().all(|&cell| cell)).collect()
}

/// Definitions 3, 4, 7 and 10, with nothing beyond the ends of the chromosome altered.
fn by_definition(rows: &[Vec<bool>], wanted: &Constraints) -> Vec<Range<usize>> {
    let count = rows[0].len();
    let satisfies = |range: &Range<usize>| {
        let extension = carriers(rows, range);
        let is_closed = (range.start == 0 || carriers(rows, &(range.start - 1..range.end)) != extension)
            && (range.end == count || carriers(rows, &(range.start..range.end + 1)) != extension);
        let switches_on = |row: &Vec<bool>| {
            (range.start.saturating_sub(wanted.left_margin)..=range.start)
                .any(|at| row[at] && (at == 0 || !row[at - 1]))
        };
        let switches_off = |row: &Vec<bool>| {
            (range.end - 1..count.min(range.end + wanted.right_margin))
                .any(|at| row[at] && row.get(at + 1) != Some(&true))
        };
        is_closed
            && (wanted.least_frequency.max(1)..=wanted.most_frequency).contains(&extension.len())
            && (wanted.least_size..=wanted.most_size).contains(&range.len())
            && wanted.included.iter().all(|sample| extension.contains(sample))
            && !wanted.excluded.iter().any(|sample| extension.contains(sample))
            && extension.iter().filter(|&&sample| switches_on(&rows[sample])).count() >= wanted.bound
            && extension.iter().filter(|&&sample| switches_off(&rows[sample])).count() >= wanted.bound
    };
    let solutions = ranges(count).filter(satisfies).collect_vec();
    let holds_another = |outer: &Range<usize>| {
        solutions.iter().any(|inner| inner != outer && outer.start <= inner.start && inner.end <= outer.end)
    };
    solutions.iter().filter(|range| !holds_another(range)).cloned().collect()
}

fn matrices() -> impl Strategy<Value = Vec<Vec<bool>>> {
    (1..18usize, 0.4..0.9).prop_flat_map(|(probes, density)| {
        prop::collection::vec(prop::collection::vec(prop::bool::weighted(density), probes), 1..9)
    })
}

prop_compose! {
    fn constraints()(
        least_frequency in 0..4usize,
        most_frequency in prop_oneof![Just(usize::MAX), 0..6usize],
        least_size in 0..4usize,
        most_size in prop_oneof![Just(usize::MAX), 1..7usize],
        included in prop_oneof![3 => Just(Vec::new()), 1 => prop::collection::vec(0..4usize, 1..3)],
        excluded in prop_oneof![3 => Just(Vec::new()), 1 => prop::collection::vec(0..4usize, 1..3)],
        (bound, left_margin, right_margin) in (0..4usize, 0..4usize, 0..4usize),
    ) -> Constraints {
        Constraints {
            least_frequency, most_frequency, least_size, most_size, included, excluded, bound, left_margin, right_margin,
        }
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(2000))]
    #[test]
    fn mar_equals_its_definition(rows in matrices()) {
        prop_assert_eq!(Context::from_rows(&rows).minimal_regions(), by_definition(&rows, &Constraints::NONE));
    }

    #[test]
    fn cmar_equals_its_definition(rows in matrices(), constraints in constraints()) {
        let context = Context::from_rows(&rows);
        let found = context.constrained_regions(&constraints);
        prop_assert_eq!(&found, &by_definition(&rows, &constraints));
        let mut sweep = context.sweep();
        for region in &found {
            prop_assert_eq!(sweep.extension(region).iter().copied().collect_vec(), carriers(&rows, region));
        }
    }
}
