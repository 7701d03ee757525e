//! Pixels against computed values, on whatever adapter there is. Without one, these fail.

mod cache;
mod combinations;
mod effects;
mod feedback;
mod flash_guard;
mod geometry;
mod isf;
mod layers;
mod library;
mod master_chain;
mod output;
mod rig;
mod robustness;
mod simulations;
mod translations;
