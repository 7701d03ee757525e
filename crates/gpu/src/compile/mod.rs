//! Compiles scenes to pipelines, ahead of time and on a worker thread.

pub mod cache;
pub mod compiler;
pub mod focus;
pub mod imported;
pub mod scenes;
pub mod translator;
