//! Compiles scenes to pipelines, ahead of time and on a worker thread.

pub mod cache;
pub mod compiled;
pub mod compiler;
pub mod focus;
pub mod foreign;
pub mod pass_pipeline;
pub mod scenes;
pub mod translator;
