//! Reads which module of a crate imports which, from its source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, ItemMod, ItemUse, UseTree, Visibility};

/// A path from the root of a crate, such as `["game", "fire"]`.
pub type Module = Vec<String>;

/// What one file says of other modules.
#[derive(Default)]
struct Names {
    /// The paths that its code names, as they are written.
    used: Vec<Vec<String>>,
    /// The path behind each name that a `use` brings in.
    bound: BTreeMap<String, Vec<String>>,
}

impl Names {
    fn add_tree(&mut self, tree: &UseTree, mut path: Vec<String>, is_export: bool) {
        let name = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_tree(&step.tree, path, is_export);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_tree(tree, path.clone(), is_export));
            }
            UseTree::Name(leaf) => Some((&leaf.ident, &leaf.ident)),
            UseTree::Rename(leaf) => Some((&leaf.ident, &leaf.rename)),
            UseTree::Glob(_) => None,
        };
        if let Some((original, alias)) = name {
            path.extend((original != "self").then(|| original.to_string()));
            let alias = if alias == "self" { path.last().unwrap().clone() } else { alias.to_string() };
            self.bound.insert(alias, path.clone());
        }
        // A re-export of a child's item is not an import. Whoever takes the item imports the child.
        if !is_export || ["crate", "super"].contains(&&*path[0]) {
            self.used.push(path);
        }
    }
}

impl Visit<'_> for Names {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_tree(&item.tree, Vec::new(), !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(path.segments.iter().map(|step| step.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// Inline modules are unit tests and the prelude, which may take anything. `pub(in path)` imports nothing.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
    fn visit_visibility(&mut self, _: &Visibility) {}
}

/// The source files of a crate.
#[derive(Default)]
pub struct Sources(BTreeMap<Module, Names>);

impl Sources {
    /// Reads every file that `lib.rs` in this folder reaches.
    pub fn read(folder: &Path) -> Self {
        let mut sources = Self::default();
        sources.read_module(folder, Vec::new());
        sources
    }

    fn read_module(&mut self, root: &Path, module: Module) {
        let base = root.join(module.join("/"));
        let files = [base.join("lib.rs"), base.join("mod.rs"), base.with_extension("rs")];
        let text = std::fs::read_to_string(files.iter().find(|file| file.exists()).unwrap()).unwrap();
        for child in self.add(module.clone(), &text) {
            self.read_module(root, [&module[..], &[child]].concat());
        }
    }

    /// Adds a file, and gives the names of the files that it declares.
    pub fn add(&mut self, module: Module, text: &str) -> Vec<String> {
        let (file, mut names) = (syn::parse_file(text).unwrap(), Names::default());
        names.visit_file(&file);
        self.0.insert(module, names);
        let children = file.items.iter().filter_map(|item| match item {
            Item::Mod(child) if child.content.is_none() => Some(child.ident.to_string()),
            _ => None,
        });
        children.collect()
    }

    /// Each pair of files of which the first names something that the second defines.
    pub fn imports(&self) -> BTreeSet<(Module, Module)> {
        let pairs = self.0.iter().flat_map(|(from, names)| {
            names.used.iter().filter_map(move |path| Some((from.clone(), self.resolve(from, path)?)))
        });
        pairs.filter(|(from, to)| from != to).collect()
    }

    /// Finds the file that defines what a path names, through any re-exports. Another crate's item gives `None`.
    fn resolve(&self, from: &Module, path: &[String]) -> Option<Module> {
        let mut module = from.clone();
        for (index, step) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(step)].concat();
            match step.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ => {
                    return match self.0[&module].bound.get(step).filter(|source| source[0] != *step) {
                        Some(source) => self.resolve(&module, &[source, &path[index + 1..]].concat()),
                        None => (index > 0).then_some(module),
                    };
                }
            }
        }
        Some(module)
    }
}
