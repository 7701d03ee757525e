//! Rebuilds when a file joins or leaves an embedded folder.

fn main() {
    for folder in ["shaders", "setlists", "profiles"] {
        println!("cargo::rerun-if-changed=../../{folder}");
    }
}
