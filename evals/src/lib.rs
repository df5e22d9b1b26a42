//! Measures the shipped reviewer: cases go in, and a run of graded notes comes out.

pub mod case;
pub mod checks;
mod error;
pub mod files;
pub mod grade;
pub mod pace;
pub mod report;
pub mod run;
pub mod solve;
pub mod stats;

pub use error::EvalError;
