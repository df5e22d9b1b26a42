//! The service behind every client: it reads turns, asks a model about them and keeps the results.
//! Nothing here prints or reads command-line arguments.

pub mod batch;
pub mod beside;
pub mod claims;
pub mod config;
pub mod git;
pub mod history;
pub mod home;
pub mod live;
pub mod model;
mod reading;
pub mod repository;
pub mod review;
pub mod store;
pub mod transcript;

pub use config::Config;
pub use home::Home;
pub use store::Store;
