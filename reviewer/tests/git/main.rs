//! Git changes and snapshots, read from real repositories.

mod changes;
mod repository;
mod snapshots;
