//! Arbitrated peel-off: the independent peaks of one chromosome.

use std::ops::Range;

use itertools::Itertools;

use super::Scored;
use crate::recurrence::steps::pile_up;

/// The top of a peak, with the events that are its due.
pub(super) struct Summit {
    /// The highest plateau.
    pub markers: Range<usize>,
    /// The events over it, each with its share of the score.
    pub events: Vec<Scored>,
}

impl Summit {
    pub fn score(&self) -> i64 {
        self.events.iter().map(|event| event.score).sum()
    }
}

/// Which of the plateaus, which are in order and apart, an event covers.
fn covered(plateaus: &[Range<usize>], event: &Scored) -> Range<usize> {
    let before = |marker: usize| plateaus.partition_point(|plateau| plateau.start < marker);
    before(event.markers.start)..before(event.markers.end)
}

/// The events over one plateau. Those over several are shared in proportion to the plateaus' uncontested scores.
fn summit(plateaus: &[Range<usize>], index: usize, events: &[Scored], uncontested: &[i64]) -> Summit {
    let over = events.iter().filter(|event| event.markers.contains(&plateaus[index].start));
    let share = |event: &Scored| {
        let claims: i64 = uncontested[covered(plateaus, event)].iter().sum();
        let score = (event.score as f64 * (uncontested[index] as f64 / claims as f64)) as i64;
        Scored { score, ..event.clone() }
    };
    Summit { markers: plateaus[index].clone(), events: over.map(share).collect() }
}

fn uncontested(plateaus: &[Range<usize>], events: &[Scored]) -> Vec<i64> {
    let mut scores = vec![0; plateaus.len()];
    for event in events {
        if let [only] = &mut scores[covered(plateaus, event)] {
            *only += event.score;
        }
    }
    scores
}

/// The significant summits in order.
pub(super) fn peel_off(
    chromosome: Range<usize>,
    events: &[Scored],
    is_significant: impl Fn(i64) -> bool,
) -> Vec<Summit> {
    let (mut plateaus, mut remaining) = (Vec::<Range<usize>>::new(), events.to_vec());
    while !remaining.is_empty() {
        let sums = pile_up(chromosome.clone(), remaining.iter().map(Scored::amount));
        let Some(first) = sums.iter().position_min_by_key(|&sum| -sum) else { break };
        let length = sums[first..].iter().take_while(|&&sum| sum == sums[first]).count();
        let top = chromosome.start + first;
        let index = plateaus.partition_point(|plateau| plateau.start < top);
        plateaus.insert(index, top..top + length);
        if !is_significant(summit(&plateaus, index, events, &uncontested(&plateaus, events)).score()) {
            plateaus.remove(index);
            break;
        }
        // Events of equal score can hand over within a plateau. Left in, the later ones would raise a second peak there.
        remaining.retain(|event| event.markers.end <= top || top + length <= event.markers.start);
    }
    let uncontested = uncontested(&plateaus, events);
    let summits = (0..plateaus.len()).map(|index| summit(&plateaus, index, events, &uncontested));
    summits.filter(|summit| is_significant(summit.score())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn peaks(events: &[(Range<usize>, i64)], least: i64) -> Vec<(Range<usize>, i64)> {
        let events = events.iter().cloned().map(|(markers, score)| Scored { markers, score }).collect_vec();
        let summits = peel_off(0..100, &events, |score| score >= least);
        summits.iter().map(|summit| (summit.markers.clone(), summit.score())).collect()
    }

    #[test]
    fn an_event_over_two_peaks_is_shared_by_their_own_scores() {
        assert_eq!(peaks(&[(10..20, 300), (60..70, 100), (0..90, 400)], 150), [(10..20, 600), (60..70, 200)]);
    }

    #[test]
    fn a_plateau_is_one_peak_though_one_event_ends_where_an_equal_one_starts() {
        assert_eq!(peaks(&[(10..20, 800), (10..15, 100), (15..25, 100)], 150), [(10..20, 900)]);
    }

    #[test]
    fn a_shoulder_is_no_peak() {
        assert_eq!(peaks(&[(10..20, 300), (60..70, 20), (0..90, 400)], 150), [(10..20, 700)]);
    }
}
