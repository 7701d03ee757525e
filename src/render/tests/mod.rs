//! Pixels against computed values, on whatever adapter there is. Without one, these fail.

mod feedback;
mod geometry;
mod output;
mod rig;
