//! The model back ends, against mock servers, raw sockets, scripted programs and files.

mod addresses;
mod bulk;
mod faults;
#[cfg(unix)]
mod programs;
mod replay;
mod replies;
mod retries;
mod spec;
mod support;
