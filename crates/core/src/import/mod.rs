//! Importers: they turn shader files of other formats into ordinary effects.

pub mod isf;
