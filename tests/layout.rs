//! Imports run one way: a module uses only those in the groups above its own, in the file that declares them.

use std::fs;
use std::path::{Path, PathBuf};

const RULE: &str = "// Each module uses only those in the groups above its own";

/// The files of a module, but for its tests.
fn files_of(module: &Path) -> Vec<PathBuf> {
    let single = module.with_extension("rs");
    if module.ends_with("tests") {
        return Vec::new();
    } else if single.is_file() {
        return vec![single];
    }
    fs::read_dir(module)
        .into_iter()
        .flatten()
        .flat_map(|entry| files_of(&entry.unwrap().path().with_extension("")))
        .collect()
}

/// Each module that is declared after the rule, with the number of its group.
fn groups_in(declarations: &str) -> Vec<(&str, usize)> {
    let Some((_, after)) = declarations.split_once(RULE) else { return Vec::new() };
    let mut modules = Vec::new();
    for (group, lines) in after.split("\n\n").enumerate() {
        let names = lines.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
        modules.extend(names.filter(|name| !name.starts_with("test")).map(|name| (name, group)));
    }
    modules
}

/// The path from `src` of the first name in each `crate::` and `super::` of a `file`, and of each in a list after those.
fn paths_used_by(file: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(file).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: Vec<_> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n");
    let module = if file.ends_with("mod.rs") { file.parent().unwrap().into() } else { file.with_extension("") };
    let mut paths = Vec::new();
    for (start, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if code[..start].ends_with("::") {
            continue;
        }
        let written = code[start..].split(|sign: char| !sign.is_alphanumeric() && !"_:".contains(sign)).next().unwrap();
        let mut path = module.clone();
        for name in written.split("::") {
            match name {
                "crate" => path = "src".into(),
                "super" => _ = path.pop(),
                _ => path.push(name),
            }
        }
        if let Some(list) = code[start + written.len()..].strip_prefix('{') {
            paths.extend(
                list.split('}')
                    .next()
                    .unwrap()
                    .split(',')
                    .map(|item| path.join(item.trim().split("::").next().unwrap())),
            );
        }
        paths.push(path);
    }
    paths
}

#[test]
fn each_module_uses_only_those_above_it() {
    let mut checked = 0;
    let mut faults = Vec::new();
    for declaring in files_of(Path::new("src")) {
        let folder = declaring.parent().unwrap();
        let declarations = fs::read_to_string(&declaring).unwrap();
        let groups = groups_in(&declarations);
        for &(user, user_group) in &groups {
            for file in files_of(&folder.join(user)) {
                let paths = paths_used_by(&file);
                for &(used, used_group) in groups.iter().filter(|(used, _)| *used != user) {
                    let is_used = paths.iter().any(|path| path.starts_with(folder.join(used)));
                    checked += usize::from(is_used);
                    if is_used && used_group >= user_group {
                        faults.push(format!("{} uses {used}", file.display()));
                    }
                }
            }
        }
    }
    assert!(checked > 500, "{checked}");
    assert!(faults.is_empty(), "{faults:#?}");
}
