//! A cohort of one file per sample repeats its ids or probes in every file. They are kept once.

use std::cell::RefCell;
use std::sync::{Arc, Weak};
use std::thread::LocalKey;

use crate::formats::Kind;
use crate::genome::Locus;
use crate::model::{DnaData, Probes, Profile};

/// Above this, names would take several times the memory of the places and values.
const MOST_NAMED_PROBES: usize = 500_000;

thread_local! {
    static LAST_IDS: RefCell<Weak<Vec<Vec<String>>>> = RefCell::default();
    static LAST_PROBES: RefCell<Weak<Probes>> = RefCell::default();
}

fn shared<T: PartialEq>(last: &'static LocalKey<RefCell<Weak<T>>>, value: T) -> Arc<T> {
    let shared = last.with_borrow(Weak::upgrade).filter(|kept| **kept == value).unwrap_or_else(|| Arc::new(value));
    last.set(Arc::downgrade(&shared));
    shared
}

/// These columns of ids, or the previous file's if they are the same.
pub fn ids(columns: Vec<Vec<String>>) -> Arc<Vec<Vec<String>>> {
    shared(&LAST_IDS, columns)
}

/// Puts rows into genome order, without those that have no place, and makes a profile of each column of values.
/// `names` has one for each row, or is empty.
pub fn profiles(
    loci: &[Option<Locus>],
    names: &[String],
    columns: impl IntoIterator<Item = impl AsRef<[f32]>>,
    kind: Kind,
) -> Vec<DnaData> {
    let (rows, placed): (Vec<usize>, Vec<Locus>) =
        loci.iter().enumerate().filter_map(|(row, locus)| Some((row, (*locus)?))).unzip();
    let order = Probes::order(&placed);
    let named = order.iter().filter(|_| order.len() <= MOST_NAMED_PROBES);
    let probes = Probes {
        loci: order.iter().map(|&index| placed[index]).collect(),
        names: named.filter_map(|&index| names.get(rows[index]).cloned()).collect(),
    };
    let probes = shared(&LAST_PROBES, probes);
    let profile = |column: &[f32]| {
        let values = order.iter().map(|&index| column[rows[index]]);
        if kind == Kind::Calls {
            let values = values.map(|call| call.clamp(-1.0, 1.0)).collect();
            DnaData::Statuses(Profile { probes: probes.clone(), values })
        } else {
            DnaData::Ratios(Profile { probes: probes.clone(), values: values.collect() })
        }
    };
    columns.into_iter().map(|column| profile(column.as_ref())).collect()
}
