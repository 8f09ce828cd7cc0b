use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use crate::base::parameters::Group;
use crate::base::{Result, Settings};

/// A step's result, with a key that stands for everything it was made from.
pub struct Keyed<T> {
    pub key: u64,
    pub value: Arc<T>,
}

impl<T> Clone for Keyed<T> {
    fn clone(&self) -> Self {
        Self { key: self.key, value: self.value.clone() }
    }
}

impl<T> Deref for Keyed<T> {
    type Target = Arc<T>;
    fn deref(&self) -> &Arc<T> {
        &self.value
    }
}

/// The latest result of each step. A step reruns only when its own parameters or the keys of its inputs change.
#[derive(Default)]
pub struct Cache {
    results: RefCell<BTreeMap<String, Box<dyn Any>>>,
    steps_run: RefCell<Vec<String>>,
}

impl Cache {
    /// The result of `run`, which is shown only the settings of its own `groups`.
    pub(super) async fn step<T: 'static>(
        &self,
        name: &str,
        inputs: impl Hash,
        (settings, groups): (&Settings, &[Group]),
        run: impl AsyncFnOnce(&Settings) -> Result<T>,
    ) -> Result<Keyed<T>> {
        let (settings, mut hasher) = (settings.within(groups), DefaultHasher::new());
        (name, inputs, &settings).hash(&mut hasher);
        let key = hasher.finish();
        // An outdated result is dropped first, so that it and its successor never share the memory.
        let kept = self.results.borrow_mut().remove(name).and_then(|kept| kept.downcast::<Keyed<T>>().ok());
        let result = match kept.filter(|kept| kept.key == key) {
            Some(kept) => *kept,
            None => {
                self.steps_run.borrow_mut().push(name.into());
                Keyed { key, value: Arc::new(run(&settings).await?) }
            }
        };
        self.results.borrow_mut().insert(name.into(), Box::new(result.clone()));
        Ok(result)
    }

    /// Forgets the steps whose names fail a test.
    pub(super) fn retain(&self, keep: impl Fn(&str) -> bool) {
        self.results.borrow_mut().retain(|name, _| keep(name));
    }

    /// The names of the steps that ran since the last time this was asked.
    pub fn take_steps_run(&self) -> Vec<String> {
        self.steps_run.take()
    }
}
