//! The bindings for the page and its workers: decode, call, encode.

mod canvas;
mod file;

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{Function, Promise, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::base::parameters::{Assignment, Value};
use crate::base::{Pool, remote};
use crate::pipeline::InputFile;
use crate::workbench::{self, Workbench};

#[wasm_bindgen(typescript_custom_section)]
const IMPORTS: &str = r#"import type { Catalogue, FigureLayout, Reply, Request, Theme } from "./protocol";"#;

fn encode(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible().serialize_bytes_as_arrays(false))?)
}

/// Has a panic describe itself to `report`, since all that reaches JavaScript afterwards is "unreachable".
#[wasm_bindgen]
pub fn on_panic(#[wasm_bindgen(unchecked_param_type = "(message: string) => void")] report: Function) {
    thread_local!(static REPORT: Cell<Option<Function>> = Cell::default());
    REPORT.set(Some(report));
    std::panic::set_hook(Box::new(|panic| {
        drop(REPORT.take().map(|report| report.call1(&JsValue::NULL, &panic.to_string().into())))
    }));
}

/// The parameters, demos and lessons.
#[wasm_bindgen(unchecked_return_type = "Catalogue")]
pub fn catalogue() -> Result<JsValue, JsValue> {
    encode(&workbench::catalogue())
}

/// The items of a list parameter.
#[wasm_bindgen]
pub fn split_list(list: &str) -> Vec<String> {
    Vec::parse(list).unwrap_or_default()
}

/// The text of a list parameter.
#[wasm_bindgen]
pub fn join_list(items: Vec<String>) -> String {
    items.show()
}

/// A list of assignments with `value` for each of `names`; an empty value takes theirs away.
#[wasm_bindgen]
pub fn assign(list: &str, names: Vec<String>, value: &str) -> String {
    let mut assignments = Vec::<Assignment<String>>::parse(list).unwrap_or_default();
    assignments.retain(|each| each.name.as_ref().is_none_or(|name| !names.contains(name)));
    let added = names.into_iter().filter(|_| !value.is_empty());
    assignments.extend(added.map(|name| Assignment { name: Some(name), value: value.into() }));
    assignments.show()
}

/// Runs a batch of work from the coordinating worker.
#[wasm_bindgen]
pub fn serve(batch: &[u8]) -> Vec<u8> {
    remote::serve(batch)
}

/// The coordinating worker's state. It takes one request at a time.
#[wasm_bindgen]
pub struct Coordinator {
    workbench: Workbench,
    pool: Pool,
}

#[wasm_bindgen]
impl Coordinator {
    /// Each of `helpers` sends a batch to another worker's [`serve`].
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "((batch: Uint8Array<ArrayBuffer>) => Promise<Uint8Array>)[]")]
        helpers: Vec<Function>,
        #[wasm_bindgen(unchecked_param_type = "(stage: string, done: number) => void")] progress: Function,
    ) -> Self {
        let mut pool =
            Pool::new(Box::new(move |stage, done| drop(progress.call2(&JsValue::NULL, &stage.into(), &done.into()))));
        let worker = |send: Function| -> remote::Worker {
            Box::new(move |batch| {
                let sent =
                    send.call1(&JsValue::NULL, &Uint8Array::from(batch.as_slice())).expect_throw("the batch is sent");
                let reply = JsFuture::from(sent.unchecked_into::<Promise>());
                Box::pin(async { reply.await.expect_throw("a helper answers").unchecked_into::<Uint8Array>().to_vec() })
            })
        };
        pool.workers = helpers.into_iter().map(worker).collect();
        Self { workbench: Workbench::default(), pool }
    }

    /// Answers a request. The three lists describe the files that come with it.
    #[wasm_bindgen(unchecked_return_type = "Reply")]
    pub async fn handle(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue,
        ids: Vec<u32>,
        names: Vec<String>,
        blobs: Vec<web_sys::Blob>,
    ) -> Result<JsValue, JsValue> {
        let file = |(id, name, blob)| InputFile { id, source: Rc::new(file::BlobSource { name, blob }) };
        let files = itertools::izip!(ids, names, blobs).map(file).collect();
        encode(&self.workbench.handle(serde_wasm_bindgen::from_value(request)?, files, &self.pool).await)
    }
}
