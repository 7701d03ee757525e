//! Rebuilds when a file joins or leaves the embedded control page or its pictures.

fn main() {
    for folder in ["web/src", "docs/pictures/effects", "docs/pictures/scenes"] {
        println!("cargo::rerun-if-changed=../../{folder}");
    }
}
