//! [`Pool::map`] over web workers. Every worker runs the same WebAssembly module, so a function pointer, which is an
//! index into the module's function table, names the same function in all of them.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::pin::Pin;

use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Pool;

/// Sends a batch to one web worker, and resolves to what [`serve`] returned there.
pub type Worker = Box<dyn Fn(Vec<u8>) -> Pin<Box<dyn Future<Output = Vec<u8>>>>>;

/// Small enough to balance the load and bound the memory in flight; large enough to hide the cost of a message.
const BATCHES_PER_WORKER: usize = 6;
const LARGEST_BATCH: usize = 32;
const BATCH_BYTES: usize = 500_000;
/// With a second batch queued, a worker never waits for the next one.
const BATCHES_IN_FLIGHT: usize = 2;

#[derive(Serialize, Deserialize)]
struct Header {
    runner: usize,
    work: usize,
    items: usize,
    brings_shared: bool,
}

type Runner = fn(&Header, &[u8]) -> Vec<u8>;

thread_local! {
    static SHARED: RefCell<Option<Box<dyn Any>>> = RefCell::default();
}

fn put(bytes: Vec<u8>, value: &impl Serialize) -> Vec<u8> {
    postcard::to_io(value, bytes).expect("work is plain data")
}

fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> T {
    let (value, rest) = postcard::take_from_bytes(bytes).expect("the same module wrote these bytes");
    *bytes = rest;
    value
}

pub(super) async fn map<Shared, Item, Output>(
    pool: &Pool,
    shared: &Shared,
    count: usize,
    item: impl Fn(usize) -> Item,
    work: fn(&Shared, Item) -> Output,
) -> Vec<Output>
where
    Shared: Serialize + DeserializeOwned + 'static,
    Item: Serialize + DeserializeOwned,
    Output: Serialize + DeserializeOwned,
{
    if pool.workers.is_empty() || count < 2 {
        let run = |index| {
            pool.report(index as f64 / count as f64);
            work(shared, item(index))
        };
        return (0..count).map(run).collect();
    }
    let size = count.div_ceil(pool.workers.len() * BATCHES_PER_WORKER).min(LARGEST_BATCH);
    let shared = put(Vec::new(), shared);
    let (next, done) = (Cell::new(0), Cell::new(0));
    let is_briefed = vec![Cell::new(false); pool.workers.len()];
    let outputs = RefCell::new((0..count).map(|_| None).collect::<Vec<Option<Output>>>());
    let feed = async |worker: usize| {
        while next.get() < count {
            let (first, mut items) = (next.get(), Vec::new());
            while next.get() < count.min(first + size) && items.len() < BATCH_BYTES {
                items = put(items, &item(next.replace(next.get() + 1)));
            }
            let batch = first..next.get();
            let header = Header {
                runner: run_batch::<Shared, Item, Output> as Runner as usize,
                work: work as usize,
                items: batch.len(),
                brings_shared: !is_briefed[worker].replace(true),
            };
            let briefing = if header.brings_shared { &shared[..] } else { &[] };
            let request = [&put(Vec::new(), &header), briefing, &items].concat();
            drop(items);
            let reply = pool.workers[worker](request).await;
            let mut reply = reply.as_slice();
            outputs.borrow_mut()[batch].fill_with(|| Some(take(&mut reply)));
            done.set(done.get() + header.items);
            pool.report(done.get() as f64 / count as f64);
        }
    };
    join_all((0..BATCHES_IN_FLIGHT).flat_map(|_| 0..pool.workers.len()).map(&feed)).await;
    outputs.take().into_iter().flatten().collect()
}

/// Runs, in a web worker, a batch that [`Pool::map`] sent.
pub fn serve(mut request: &[u8]) -> Vec<u8> {
    let header: Header = take(&mut request);
    // SAFETY: `map` took the index from a `Runner` in this same module.
    let runner = unsafe { std::mem::transmute::<usize, Runner>(header.runner) };
    runner(&header, request)
}

fn run_batch<Shared, Item, Output>(header: &Header, mut request: &[u8]) -> Vec<u8>
where
    Shared: DeserializeOwned + 'static,
    Item: DeserializeOwned,
    Output: Serialize,
{
    // SAFETY: `map` paired this instance of `run_batch` with a function of exactly this type.
    let work = unsafe { std::mem::transmute::<usize, fn(&Shared, Item) -> Output>(header.work) };
    SHARED.with_borrow_mut(|kept| {
        if header.brings_shared {
            *kept = Some(Box::new(take::<Shared>(&mut request)));
        }
        let shared =
            kept.as_ref().and_then(|kept| kept.downcast_ref()).expect("the first batch brings the shared part");
        (0..header.items).fold(Vec::new(), |bytes, _| put(bytes, &work(shared, take(&mut request))))
    })
}
