//! The README and the pages under `docs/`. Their Rust is compiled as doctests, through `src/manual.rs`.

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use serde_json::Value;
use welter::WaveUniform;
use welter_demo::Args;
use wgpu::naga;

use crate::Scratch;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

fn list(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path())
}

struct Page {
    /// From the root of the repository.
    name: String,
    /// All that is outside the blocks.
    prose: String,
    /// Each with what follows its opening fence.
    blocks: Vec<(String, String)>,
}

impl Page {
    fn all() -> Vec<Self> {
        let docs = list("docs").filter(|path| path.extension().is_some_and(|kind| kind == "md"));
        let docs = docs.map(|path| format!("docs/{}", path.file_name().unwrap().display()));
        docs.chain(["README.md".into(), "CHANGELOG.md".into()]).map(Self::new).collect()
    }

    fn new(name: String) -> Self {
        let text = read(&name);
        let parts: Vec<_> = text.split("```").collect();
        assert!(parts.len() % 2 == 1, "{name} leaves a block open");
        let blocks = parts.iter().skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
        let blocks = blocks.map(|(language, code)| (language.trim().into(), code.into())).collect();
        Self { name, prose: parts.into_iter().step_by(2).collect(), blocks }
    }

    /// The file that each relative link or picture names, and its anchor if it has one.
    fn links(&self) -> impl Iterator<Item = (PathBuf, Option<&str>)> {
        let targets = self.prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        targets.filter(|target| !target.contains("://")).map(|target| {
            let (file, anchor) = target.split_once('#').map_or((target, None), |(file, it)| (file, Some(it)));
            let own = root().join(&self.name);
            let path = if file.is_empty() { own } else { own.parent().unwrap().join(file) };
            (path.canonicalize().unwrap_or(path), anchor)
        })
    }

    /// As GitHub makes them from the headings.
    fn anchors(&self) -> impl Iterator<Item = String> {
        self.prose.lines().filter(|line| line.starts_with('#')).map(|heading| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
        })
    }
}

/// There is at least one, so that no test passes for want of anything to try.
fn blocks(language: &str) -> Vec<String> {
    let all = Page::all().into_iter().flat_map(|page| page.blocks);
    let found: Vec<_> = all.filter(|(other, _)| other == language).map(|(_, code)| code).collect();
    assert!(!found.is_empty(), "no block is in {language}");
    found
}

#[test]
fn all_rust_is_compiled_just_as_it_is_shown() {
    let listed = read("crates/welter_demo/src/manual.rs");
    for Page { name, blocks, .. } in Page::all() {
        assert!(listed.contains(&format!(": \"{name}\",")), "{name} is not listed in src/manual.rs");
        for (language, code) in blocks {
            let known = ["rust", "rust,no_run", "json", "sh", "text", "toml", "wgsl"];
            assert!(known.contains(&&*language), "{name} has a block in `{language}`");
            // GitHub shows the lines that rustdoc hides.
            let hides = code.lines().any(|line| line.split_whitespace().next() == Some("#"));
            assert!(!(hides && language.starts_with("rust")), "{name} has a hidden line in:\n{code}");
        }
    }
}

#[test]
fn every_link_and_picture_leads_somewhere() {
    let (pages, mut broken) = (Page::all(), Vec::new());
    for page in &pages {
        for (path, anchor) in page.links() {
            let target = pages.iter().find(|other| root().join(&other.name) == path);
            let is_there = |anchor| target.is_some_and(|target| target.anchors().any(|it| it == anchor));
            if !(path.exists() && anchor.is_none_or(is_there)) {
                broken.push(format!("{}: {} {}", page.name, path.display(), anchor.unwrap_or_default()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

fn examples() -> impl Iterator<Item = PathBuf> {
    let all = list("crates/bevy_welter/examples").chain(list("crates/welter_jolt/examples"));
    all.filter(|path| path.extension().is_some_and(|kind| kind == "rs") || path.join("main.rs").exists())
}

#[test]
fn a_link_leads_to_every_page_picture_and_example() {
    let pages = Page::all();
    let linked: Vec<_> = pages.iter().flat_map(Page::links).map(|(path, _)| path).collect();
    let files = list("docs").chain(list("docs/images")).filter(|path| path.is_file());
    let is_hidden = |path: &PathBuf| path.file_name().unwrap().as_encoded_bytes().starts_with(b".");
    let lost: Vec<_> = files.chain(examples()).filter(|it| !linked.contains(it) && !is_hidden(it)).collect();
    assert!(lost.is_empty(), "{lost:#?}");
}

#[test]
fn every_example_is_short_and_is_run_by_a_script() {
    let script = read("scripts/examples");
    let entries = script.lines().filter_map(|line| line.trim().strip_prefix('[')?.split_once("]="));
    let run: Vec<_> = entries.map(|(name, _)| name).collect();
    for path in examples() {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(run.contains(&name), "scripts/examples does not run {name}");
        let lines = read(if path.is_dir() { path.join("main.rs") } else { path.clone() }).lines().count();
        assert!(lines <= 120, "{name} has {lines} lines");
    }
}

#[test]
fn the_wgsl_is_valid() {
    for code in blocks("wgsl") {
        let source = WaveUniform::wgsl() + &code;
        let module = naga::front::wgsl::parse_str(&source);
        let module = module.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
        validator.validate(&module).unwrap();
    }
}

#[test]
fn the_demo_takes_each_command_that_is_shown_and_has_no_option_that_is_not() {
    let shell = blocks("sh").concat();
    let commands: Vec<_> = shell.lines().filter(|line| line.starts_with("scripts/demo")).collect();
    assert!(!commands.is_empty());
    for command in commands {
        let words = command.split_whitespace().take_while(|&word| word != "#");
        Args::try_parse_from(words).unwrap_or_else(|error| panic!("{command}: {error}"));
    }
    let page = read("docs/demo.md");
    for option in Args::command().get_arguments().filter_map(|argument| argument.get_long()) {
        let is_named = page.split([' ', '`']).any(|word| word.strip_prefix("--") == Some(option));
        assert!(is_named, "docs/demo.md does not name --{option}");
    }
}

#[test]
fn a_real_report_has_every_field_that_is_shown() {
    fn assert_has(real: &Value, shown: &Value) {
        for (key, value) in shown.as_object().into_iter().flatten() {
            assert_has(real.get(key).unwrap_or_else(|| panic!("`{key}` is not in {real}")), value);
        }
        if let Some(first) = shown.get(0) {
            assert_has(&real[0], first);
        }
    }
    let real = Scratch::new().report(["crates", "--no-render", "--ticks", "5"]);
    blocks("json").iter().for_each(|shown| assert_has(&real, &serde_json::from_str(shown).unwrap()));
}
