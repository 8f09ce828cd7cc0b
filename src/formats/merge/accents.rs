//! macOS spells `é` in a file's name as `e` and a combining accent, where a sample sheet has one letter.

/// Each combining accent, the letters that take it in European languages, and what they become.
const COMPOSITIONS: [(char, &str, &str); 13] = [
    ('\u{300}', "aeiou", "àèìòù"),
    ('\u{301}', "aceilnorsuyz", "áćéíĺńóŕśúýź"),
    ('\u{302}', "aeiou", "âêîôû"),
    ('\u{303}', "ano", "ãñõ"),
    ('\u{304}', "aeiou", "āēīōū"),
    ('\u{306}', "ag", "ăğ"),
    ('\u{307}', "ez", "ėż"),
    ('\u{308}', "aeiouy", "äëïöüÿ"),
    ('\u{30a}', "au", "åů"),
    ('\u{30b}', "ou", "őű"),
    ('\u{30c}', "cdelnrstz", "čďěľňřšťž"),
    ('\u{327}', "cs", "çş"),
    ('\u{328}', "aeiu", "ąęįų"),
];

/// A text in lower case, with the usual accents joined to their letters.
pub fn composed(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for character in text.chars().flat_map(char::to_lowercase) {
        match joined.chars().next_back().and_then(|letter| compose(letter, character)) {
            Some(accented) => {
                joined.pop();
                joined.push(accented);
            }
            None => joined.push(character),
        }
    }
    joined
}

fn compose(letter: char, accent: char) -> Option<char> {
    let (_, plain, accented) = COMPOSITIONS.iter().find(|(known, ..)| *known == accent)?;
    accented.chars().nth(plain.find(letter)?)
}

/// A sentence for a message, if one of these unmatched names has a part that [`composed`] cannot join.
pub fn advice<'a>(mut names: impl Iterator<Item = &'a str>) -> &'static str {
    // Combining accents, the parts of Korean syllables, and Japanese voicing marks.
    let is_part =
        |part: char| matches!(part, '\u{300}'..='\u{36f}' | '\u{1100}'..='\u{11ff}' | '\u{3099}' | '\u{309a}');
    if names.any(|name| composed(name).contains(is_part)) {
        " A name has accents that are stored apart from their letters, as macOS stores those of files, so it may \
         differ from one that looks the same. Copy the name from one place to the other."
    } else {
        ""
    }
}
