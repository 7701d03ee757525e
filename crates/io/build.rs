//! Rebuilds when a file joins or leaves the embedded control page.

fn main() {
    println!("cargo::rerun-if-changed=../../web/src");
}
