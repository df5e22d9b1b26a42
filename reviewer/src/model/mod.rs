//! Model back ends, behind one interface.

mod anthropic;
mod bulk;
mod claude;
mod codex;
mod environment;
mod gate;
mod http;
mod interface;
mod ollama;
mod openai;
mod program;
mod rejection;
mod replay;
mod reply;
mod retry;
mod spec;

use std::sync::Arc;

pub use bulk::{Bulk, Collected};
pub use environment::Environment;
pub use interface::{Fault, Model, ModelError, Question, Reply, Usage};
pub use openai::batch_request;
pub use program::REVIEWER_VARIABLE;
pub use spec::{Connection, HOW_TO_GET_A_MODEL, ModelSpec, SpecError};

use crate::transcript::Agent;
use anthropic::Anthropic;
use claude::Claude;
use codex::Codex;
use ollama::Ollama;
use openai::Openai;
use replay::Replay;
use retry::Retrying;

/// Finds the model's program, key or file, and sends nothing. Calls to the result are retried, have
/// a deadline and slow down together on a rate limit, so one run should connect once.
pub fn connect(spec: &ModelSpec, connection: &Connection) -> Result<Arc<dyn Model>, ModelError> {
    let name = spec.to_string();
    let environment = &connection.environment;
    let backend: Box<dyn retry::Backend> = match spec {
        ModelSpec::Replay(file) => return Ok(Arc::new(Replay::open(name, file)?)),
        ModelSpec::Claude(alias) => Box::new(Claude::find(alias.clone(), environment)?),
        ModelSpec::Codex(id) => Box::new(Codex::find(id.clone(), environment)?),
        ModelSpec::Anthropic(id) => Box::new(Anthropic::connect(id, connection)?),
        ModelSpec::Openai(id) => Box::new(Openai::connect(id, connection)?),
        ModelSpec::Ollama(id) => Box::new(Ollama::connect(id, connection)?),
    };
    Ok(Arc::new(Retrying::new(name, backend, connection.deadline)))
}

/// The default for an agent's session: the CLI of the vendor that already has it.
pub fn connect_vendor(
    agent: Agent,
    provider: Option<&str>,
    connection: &Connection,
) -> Result<Arc<dyn Model>, ModelError> {
    let refuse = |why| Err(ModelError::new(Fault::Fatal, format!("{why}. {HOW_TO_GET_A_MODEL}")));
    match agent {
        Agent::ClaudeCode => connect(&ModelSpec::Claude(None), connection),
        Agent::Codex => match (provider, codex::configured_provider(&connection.environment)?) {
            (Some(held), configured) if held != configured => refuse(format!(
                "this session was held with the provider {held:?}, and `codex` would send it to \
                 {configured:?}"
            )),
            _ => connect(&ModelSpec::Codex(None), connection),
        },
        Agent::GeminiCli | Agent::Opencode | Agent::Messages | Agent::Git | Agent::Other => {
            refuse(format!("{agent} input has no default model"))
        }
    }
}
