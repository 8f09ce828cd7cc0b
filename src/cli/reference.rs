use itertools::Itertools;

use crate::base::parameters::{Group, Parameter};
use crate::pipeline::all_parameters;

/// The manual's page of parameters, from their declarations.
pub fn parameter_page() -> String {
    let row = |each: &Parameter| format!("| `--{}` | {} | {} | {} |", each.flag, each.label, each.facts(), each.help);
    let section = |group: Group| {
        let rows = group.parameters.iter().map(row).join("\n");
        format!("## {}\n\n| flag | in the page | values | meaning |\n|---|---|---|---|\n{rows}\n", group.title)
    };
    format!(
        "# Parameters\n\nEach is a control in the page and a flag of `karyolens analyze`. `auto` leaves the decision to \
         Karyolens, which says what it chose. A list is separated by commas, and an item that holds a comma goes in double \
         quotes. `karyolens print parameters` generates this page.\n\n{}",
        all_parameters().into_iter().map(section).join("\n")
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_is_current() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/parameters.md")).unwrap();
        assert!(manual == super::parameter_page(), "run: cargo run -- print parameters > docs/parameters.md");
    }
}
