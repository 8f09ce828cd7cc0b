use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A result that may stop with a message for the user.
pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Why an analysis cannot go on: refused input or, with answers, a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{}{message}", file.as_ref().map(|name| format!("{name}: ")).unwrap_or_default())]
pub struct Problem {
    /// The cause and the fix, in plain words.
    pub message: String,
    /// The input at fault.
    pub file: Option<String>,
    /// The settings that would resolve an ambiguity.
    pub answers: Vec<Answer>,
}

/// One answer to a question: a button in the page, a flag on the command line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Answer {
    /// What choosing it means.
    pub label: String,
    /// The parameter to set.
    pub flag: String,
    /// The value to give it. For a list parameter it is added to the list.
    pub value: String,
}

impl Problem {
    /// Refuses the input.
    pub fn refusal(message: impl Into<String>) -> Self {
        Self { message: message.into(), file: None, answers: Vec::new() }
    }

    /// Asks the user to set `flag` to one of the `(value, label)` pairs.
    pub fn question<V: Into<String>, L: Into<String>>(
        message: impl Into<String>,
        flag: &str,
        answers: impl IntoIterator<Item = (V, L)>,
    ) -> Self {
        let answer = |(value, label): (V, L)| Answer { label: label.into(), flag: flag.into(), value: value.into() };
        Self { answers: answers.into_iter().map(answer).collect(), ..Self::refusal(message) }
    }

    /// Names the input at fault, unless one inside it is named already.
    pub fn in_file(self, name: &str) -> Self {
        Self { file: self.file.or_else(|| Some(name.into())), ..self }
    }
}
