//! No two source files import each other. A path that goes through a `pub use` counts for the file that defines it.

use std::collections::{BTreeSet, HashMap};

use syn::{ItemUse, UseTree, Visibility, visit::Visit};

use crate::structure::sources;

type ModulePath = Vec<String>;

/// The paths that one file names, as written.
#[derive(Default)]
struct Paths {
    used: Vec<ModulePath>,
    /// Each `use`, by the name that it gives.
    aliases: HashMap<String, ModulePath>,
}

impl Paths {
    fn add_tree(&mut self, mut path: ModulePath, tree: &UseTree, is_export: bool) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                return self.add_tree([path, vec![step.ident.to_string()]].concat(), &step.tree, is_export);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_tree(path.clone(), item, is_export));
            }
            UseTree::Glob(_) => return self.used.push(path),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        path.push(name.to_string());
        self.aliases.insert(alias.to_string(), path.clone());
        self.used.extend((!is_export).then_some(path));
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_tree(Vec::new(), &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }
}

/// The module that defines what `path` names inside the module `from`. `None` if it lies in another crate.
fn owner(modules: &HashMap<ModulePath, Paths>, from: &[String], path: &[String]) -> Option<ModulePath> {
    let mut module = from.to_vec();
    for (index, name) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => module = child,
            _ if index == 0 => return None,
            _ => {
                let alias = modules[&module].aliases.get(name);
                return alias.map_or(Some(module.clone()), |path| owner(modules, &module, path));
            }
        }
    }
    Some(module)
}

/// `files` holds each file's path below its crate's `src`, and its code.
fn mutual_imports(files: impl Iterator<Item = (String, String)>) -> Vec<String> {
    let parse = |(path, code): (String, String)| {
        let parts = path.trim_end_matches(".rs").split('/').filter(|part| !["mod", "lib"].contains(part));
        let mut paths = Paths::default();
        paths.visit_file(&syn::parse_file(&code).unwrap());
        (parts.map(String::from).collect(), paths)
    };
    let modules: HashMap<ModulePath, Paths> = files.map(parse).collect();
    let mut edges = BTreeSet::new();
    for (module, paths) in &modules {
        edges.extend(paths.used.iter().filter_map(|path| Some((module.clone(), owner(&modules, module, path)?))));
    }
    let mutual = edges.iter().filter(|(from, to)| from < to && edges.contains(&(to.clone(), from.clone())));
    mutual.map(|(from, to)| format!("{} and {}", from.join("::"), to.join("::"))).collect()
}

#[test]
fn a_pair_is_found_through_a_re_export() {
    let files = [
        ("lib.rs", "mod a; mod b; pub use a::A;"),
        ("a.rs", "pub struct A(super::b::B);"),
        ("b.rs", "use crate::A; pub struct B;"),
    ];
    assert_eq!(mutual_imports(files.into_iter().map(|(path, code)| (path.into(), code.into()))), ["a and b"]);
}

#[test]
fn no_two_files_import_each_other() {
    for folder in ["src/", "crates/core/src/", "crates/gpu/src/", "crates/io/src/"] {
        let files = sources(folder).into_iter().map(|(path, code)| (path[folder.len()..].to_owned(), code));
        assert_eq!(mutual_imports(files), [""; 0], "in {folder}");
    }
}
