//! Holds the direction of imports that `docs/architecture.md` describes.

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use self::imports::{Module, Sources};

/// Stands for every module of a folder that is not named: the systems or effects, none of which imports another.
const SYSTEMS: &str = "*";

/// A folder, and its modules from the bottom up. Each may import only those before it.
type Layers = (&'static [&'static str], &'static [&'static str]);

const CORE: &[Layers] = &[(
    &[],
    &["base", "math", "geometry", "system", "fact", SYSTEMS, "environment", "replication", "save", "budget"],
)];

const BEVY: &[Layers] = &[
    (&[], &["metering", "game", SYSTEMS]),
    (&["game"], &["kernel", "mesh", SYSTEMS, "level", "commands", "queries"]),
    (
        &["physics"],
        &[
            "watch",
            "backend",
            "layers",
            "bodies",
            "colliders",
            "buoyancy",
            "parking",
            "wind",
            "plugin",
            SYSTEMS,
        ],
    ),
    (&["render"], &["setup", "gpu", "budget", "warm_up", "recovery", "kernel", "particles", SYSTEMS]),
];

fn source_of(name: &str) -> Sources {
    Sources::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"))
}

fn describe((from, to): &(Module, Module)) -> String {
    format!("{} imports {}", from.join("::"), to.join("::"))
}

/// The imports that point up or sideways in one of these folders.
fn against_the_layers(sources: &Sources, folders: &[Layers]) -> Vec<String> {
    let breaks = |(from, to): &(Module, Module), (folder, layers): &Layers| {
        let is_inside = |module: &Module| module.iter().take(folder.len()).eq(*folder);
        // The folder's own `mod.rs` has no name in it, and stands above all that it holds.
        let height = |name: Option<&String>| {
            let find = |name: &str| layers.iter().position(|&layer| layer == name);
            name.map_or(layers.len(), |name| find(name).or(find(SYSTEMS)).unwrap())
        };
        let (importer, imported) = (from.get(folder.len()), to.get(folder.len()));
        is_inside(from) && is_inside(to) && importer != imported && height(imported) >= height(importer)
    };
    let imports = sources.imports();
    imports.iter().filter(|import| folders.iter().any(|it| breaks(import, it))).map(describe).collect()
}

/// The imports from which a chain of others leads back to the importer.
fn in_circles(sources: &Sources) -> Vec<String> {
    let imports = sources.imports();
    let mut imported = BTreeMap::<_, Vec<_>>::new();
    imports.iter().for_each(|(from, to)| imported.entry(from).or_default().push(to));
    let leads_back = |(from, to): &&(Module, Module)| {
        let (mut reached, mut open) = (BTreeSet::new(), vec![to]);
        while let Some(module) = open.pop() {
            open.extend(imported.get(module).into_iter().flatten().filter(|&&next| reached.insert(next)));
        }
        reached.contains(from)
    };
    imports.iter().filter(leads_back).map(describe).collect()
}

#[test]
fn imports_between_folders_point_down() {
    let found = [("welter", CORE), ("bevy_welter", BEVY)].map(|(name, folders)| {
        let sources = source_of(name);
        assert!(sources.imports().len() > 100, "the source of {name} was not read");
        (name, against_the_layers(&sources, folders))
    });
    assert!(found.iter().all(|(_, imports)| imports.is_empty()), "{found:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let found = ["welter", "welter_jolt", "bevy_welter"].map(|name| (name, in_circles(&source_of(name))));
    assert!(found.iter().all(|(_, imports)| imports.is_empty()), "{found:#?}");
}

#[test]
fn a_wrong_import_is_found_however_it_is_written() {
    let with = |kernel: &str, fire: &str| {
        let mut sources = Sources::default();
        for (module, text) in [
            ("", "mod game;"),
            ("game", "pub use smoke::Smoke; pub use kernel::State; struct Shared;"),
            ("game kernel", kernel),
            ("game fire", fire),
            ("game smoke", "use super::State; pub struct Smoke;"),
        ] {
            sources.add(module.split_whitespace().map(String::from).collect(), text);
        }
        sources
    };
    let fine = with("use bevy::prelude::*;", "use crate::game::State;");
    assert!(against_the_layers(&fine, BEVY).is_empty() && in_circles(&fine).is_empty());

    for text in [
        "use super::smoke::Smoke;",
        "use crate::game::{Smoke as Fumes};",
        "use super::smoke::*;",
        "fn light(_: crate::game::Smoke) {}",
        "fn light() { use super::Smoke; }",
    ] {
        assert_eq!(against_the_layers(&with("", text), BEVY), ["game::fire imports game::smoke"], "{text}");
    }
    assert_eq!(against_the_layers(&with("", "use super::Shared;"), BEVY), ["game::fire imports game"]);
    assert_eq!(
        in_circles(&with("use super::Smoke;", "use super::State;")),
        ["game::kernel imports game::smoke", "game::smoke imports game::kernel"]
    );
}
