//! Pixels against computed values, on whatever adapter there is. Without one, these fail.

mod cache;
mod combinations;
mod effects;
mod faults;
mod feedback;
mod geometry;
mod guard;
mod isf;
mod layers;
mod library;
mod master;
mod output;
mod rig;
mod simulations;
mod translations;
