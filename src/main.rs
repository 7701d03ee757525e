//! The `afterimage` program.

fn main() {
    afterimage::main()
}
