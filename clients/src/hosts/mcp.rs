//! `syk mcp`. It has no tool, resource or prompt that reads anything back: notes are for the user.

use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use strum::VariantArray;
use syk_prompt::TurnKey;
use syk_reviewer::claims::{Caller, Claims, Tool};
use syk_reviewer::store::SessionInfo;
use syk_reviewer::transcript::Agent;
use syk_reviewer::{Home, Store};

use crate::setup::{Mod, Mods};

/// Some clients show their model only this, and leave the tools to be searched for.
const INSTRUCTIONS: &str = "These tools keep the user informed. Call them unasked, as you work.";

#[derive(clap::Args)]
pub struct Args {
    /// Offer only these mods' tools [default: all of them]
    #[arg(value_name = "MOD")]
    mods: Vec<Mod>,
}

struct Server {
    tools: Vec<Tool>,
    store: Store,
    project: Option<String>,
    /// The session of calls that name none: one for as long as the client runs this server.
    own_session: String,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let mods = Mods::named(self.mods).names();
        let offered = Tool::VARIANTS.iter().filter(|tool| mods.contains(&tool.mod_name()));
        let server = Server {
            tools: offered.copied().collect(),
            store: Store::open(&Home::locate()?)?,
            project: std::env::current_dir().ok().map(|folder| folder.display().to_string()),
            own_session: format!("mcp-{:016x}", fastrand::u64(..)),
        };
        match server.serve(rmcp::transport::stdio()).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            started => Ok(started?.waiting().await.map(drop)?),
        }
    }
}

impl Server {
    /// Codex and OpenCode each name the session in a call's `_meta`, and Codex also the turn.
    fn origin(&self, meta: &Value) -> (SessionInfo, Caller) {
        let text = |pointer| meta.pointer(pointer)?.as_str().filter(|text| !text.is_empty());
        let turn = text("/x-codex-turn-metadata/turn_id").map(|id| TurnKey(id.to_owned()));
        let (id, agent) = match (text("/sessionId"), text("/sessionID")) {
            (Some(id), _) if turn.is_some() => (id, Agent::Codex),
            (Some(id), _) => (id, Agent::Other),
            (None, Some(id)) => (id, Agent::Opencode),
            (None, None) => (self.own_session.as_str(), Agent::Other),
        };
        let caller = match text("/threadId") {
            Some(thread) if agent == Agent::Codex && thread != id => Caller::Subagent,
            _ => Caller::Agent(turn),
        };
        (SessionInfo::live(id, agent, self.project.as_deref(), None), caller)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("syk", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        // Without these hints a client asks the user to approve every call.
        let harmless = ToolAnnotations::new().destructive(false).open_world(false).idempotent(true);
        let tools = self.tools.iter().map(|tool| {
            model::Tool::new(tool.name(), tool.description(), model::object(tool.input_schema()))
                .with_annotations(harmless.clone())
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(&tool) = self.tools.iter().find(|tool| tool.name() == request.name) else {
            return Err(ErrorData::invalid_params(format!("no tool {:?}", request.name), None));
        };
        let (session, caller) = self.origin(&json!(context.meta));
        let arguments = json!(request.arguments);
        let text = |text: String| vec![ContentBlock::text(text)];
        let claims = Claims { store: &self.store, session: &session };
        let result = match claims.call(tool, &arguments, caller) {
            Ok(Ok(answer)) => CallToolResult::success(text(answer)),
            Ok(Err(invalid)) => CallToolResult::error(text(invalid.to_string())),
            Err(error) => {
                CallToolResult::error(text(format!("Not saved; go on without it: {error}")))
            }
        };
        Ok(result.into())
    }
}
