//! Rebuilds when a file joins or leaves an embedded folder.

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=setlists");
    println!("cargo::rerun-if-changed=profiles");
    println!("cargo::rerun-if-changed=web/src");
}
