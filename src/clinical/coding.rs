//! What the values of a survival status column mean.

const EVENT_WORDS: &[&str] =
    &["dead", "deceased", "died", "death", "dod", "expired", "event", "recurred", "relapse", "progress", "recurrence"];
const CENSORED_WORDS: &[&str] =
    &["alive", "living", "censor", "ned", "awd", "lost", "no event", "no recur", "no relapse"];
const UNKNOWN_WORDS: &[&str] = &["[", "unknown", "not reported", "not available", "not applicable", "--", "'--"];

/// What one value says of a case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    /// Whether the event happened.
    Known(bool),
    Missing,
    Unclear,
}

/// The letters of a text, in lower case.
pub(super) fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphabetic()).collect::<String>().to_lowercase()
}

/// Whether a column's name lets 1 and TRUE be read as the event. Columns named "censor" or just "survival" are coded
/// both ways.
pub(super) fn yes_is_event(column: &str) -> bool {
    let name = column.to_lowercase().replace(' ', "").replace(":ch1", "");
    let states_it = EVENT_WORDS.iter().any(|word| name.contains(&format!("1={word}")));
    let may_name_the_opposite = name.starts_with("no")
        || ["free", "surv", "survival"].iter().any(|word| letters(&name).ends_with(word))
        || ["cens", "alive", "living"].iter().any(|word| name.contains(word));
    states_it || !(name.contains('=') || may_name_the_opposite)
}

pub(super) fn meaning(cell: &str, yes_is_event: bool) -> Meaning {
    let cell = cell.trim().to_lowercase();
    let (code, words) = cell.split_once(':').map_or((&cell[..], &cell[..]), |(code, words)| (code, words.trim()));
    let begins_with = |vocabulary: &[&str]| vocabulary.iter().any(|word| words.starts_with(word));
    match (code, code.parse::<f64>()) {
        _ if begins_with(UNKNOWN_WORDS) => Meaning::Missing,
        // A number before the words decides, as in "0:ALIVE OR DEAD TUMOR FREE" and "1:DEAD WITH TUMOR".
        ("0" | "1", _) if words.starts_with("dead ") && code != words => Meaning::Known(code == "1"),
        _ if letters(words).ends_with("free") || begins_with(CENSORED_WORDS) => Meaning::Known(false),
        _ if begins_with(EVENT_WORDS) => Meaning::Known(true),
        ("true" | "t" | "yes" | "y", _) | (_, Ok(1.0)) if yes_is_event => Meaning::Known(true),
        ("false" | "f" | "no" | "n", _) | (_, Ok(0.0)) if yes_is_event => Meaning::Known(false),
        _ => Meaning::Unclear,
    }
}
