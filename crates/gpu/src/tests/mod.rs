//! Compares rendered pixels with computed values. These tests use any adapter, and fail if there is none.

mod cache;
mod captures;
mod classic_looks;
mod combinations;
mod effects;
mod feedback;
mod flash_guard;
mod geometry;
mod isf;
mod layers;
mod library;
mod master_bus;
mod master_chain;
mod output;
mod overload;
mod painting;
mod projection;
mod punch_ins;
mod raster;
mod rig;
mod robustness;
mod routing;
mod samples;
mod simulations;
mod text;
mod translations;
