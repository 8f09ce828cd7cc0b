//! The rule of `src/lib.rs`: a module uses only those listed before it.

use std::fs::read_to_string;
use std::path::Path;

/// The first name of each `crate::` path, including those within braces.
fn modules_used(code: &str) -> Vec<&str> {
    let first_name = |path| str::split(str::trim_start(path), |each: char| !each.is_alphanumeric()).next().unwrap();
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(first_name).collect()
}

#[test]
fn modules_depend_only_downward() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = read_to_string(source.join("lib.rs")).unwrap();
    let declared =
        root.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
    let order: Vec<&str> = declared.filter(|name| *name != "testing").collect();
    let mut upward = Vec::new();
    for (rank, module) in order.iter().enumerate() {
        for entry in walkdir::WalkDir::new(source.join(module)).into_iter().map(Result::unwrap) {
            if entry.path().extension().is_some_and(|ending| ending == "rs") && !entry.path().ends_with("tests.rs") {
                let text = read_to_string(entry.path()).unwrap();
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
                let higher = modules_used(code).into_iter().filter(|used| order[rank + 1..].contains(used));
                upward.extend(higher.map(|used| format!("{} uses {used}", entry.path().display())));
            }
        }
    }
    assert!(order.len() > 10);
    assert_eq!(upward, [""; 0]);
}
