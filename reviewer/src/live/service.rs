//! Answers the client's calls.

use std::collections::HashSet;
use std::io;

use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::conversation::Conversation;
use super::peer::{Call, CallError, Peer};
use super::protocol::*;
use super::wire::Wire;
use super::{commands, press, view};
use crate::claims::{Caller, Tool};
use crate::store::{Store, Switch};
use crate::{Home, transcript};

type Result<T> = std::result::Result<T, CallError>;

/// What outlasts every conversation.
#[derive(Clone)]
pub struct Surroundings {
    pub home: Home,
    pub store: Store,
    pub peer: Peer,
    /// Cancelled when the service ends.
    pub stopping: CancellationToken,
}

struct Service {
    around: Surroundings,
    attached: HashSet<Mod>,
    conversation: Option<Conversation>,
    /// Asks for a redraw when an age in the band goes out of date.
    redraw: JoinSet<()>,
}

/// Serves one client until its input ends. Reviews still running are left to `syk review`.
pub async fn serve(
    home: Home,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let mut wire = Wire::new(input, output);
    let Some(store) = shake_hands(&mut wire, &home).await? else { return Ok(()) };
    let stopping = CancellationToken::new();
    let _stop_on_exit = stopping.clone().drop_guard();
    let around = Surroundings { home, store, peer: wire.peer.clone(), stopping };
    let mut service =
        Service { around, attached: HashSet::new(), conversation: None, redraw: JoinSet::new() };
    while let Some(call) = wire.next_call().await? {
        service.take(call);
    }
    Ok(())
}

/// Refuses every call until an `initialize` succeeds. `None` if the input ends first.
async fn shake_hands(
    wire: &mut Wire<impl AsyncRead + Unpin, impl AsyncWrite + Unpin>,
    home: &Home,
) -> io::Result<Option<Store>> {
    let mut store = None;
    while store.is_none()
        && let Some(Call { id, method, params }) = wire.next_call().await?
    {
        let welcome = match &*method {
            Initialize::NAME => answer(params, |hello| {
                let welcome = initialize(hello)?;
                store = Some(Store::open(home)?);
                Ok(welcome)
            }),
            _ => Err(CallError::TooEarly(Initialize::NAME)),
        };
        wire.peer.reply(id, welcome);
    }
    Ok(store)
}

fn initialize(Initialize { protocol }: Initialize) -> Result<Welcome> {
    if protocol != VERSION {
        return Err(CallError::OtherVersion { ours: VERSION, theirs: protocol });
    }
    Ok(Welcome { protocol, version: env!("CARGO_PKG_VERSION") })
}

fn answer<M: Method>(params: Value, work: impl FnOnce(M) -> Result<M::Reply>) -> Result<Value> {
    let params = serde_json::from_value(params).map_err(|cause| {
        CallError::BadParams(format!("bad parameters for `{}`: {cause}", M::NAME))
    })?;
    Ok(json!(work(params)?))
}

impl Service {
    fn take(&mut self, Call { id, method, params }: Call) {
        let peer = self.around.peer.clone();
        let tree = self.conversation.as_ref().and_then(|open| open.tree.as_ref());
        if let Some(baseline) = tree.filter(|_| method == ToolStart::NAME).map(|it| it.baseline()) {
            tokio::spawn(async move {
                baseline.wait().await;
                peer.reply(id, Ok(Value::Null));
            });
            return;
        }
        match self.look(&method, &params) {
            Some(reply) => peer.reply(id, reply),
            None => {
                let reply = self.change(&method, params);
                let has_changed = reply.is_ok();
                peer.reply(id, reply);
                if has_changed {
                    peer.changed();
                }
            }
        }
    }

    /// The calls that leave the band as it is.
    fn look(&mut self, method: &str, params: &Value) -> Option<Result<Value>> {
        let params = || params.clone();
        Some(match method {
            Initialize::NAME => answer(params(), initialize),
            ToolStart::NAME => answer(params(), |ToolStart {}| Ok(())),
            ToolEnd::NAME => answer(params(), |ToolEnd { tool }| {
                self.open()?.tree.iter_mut().for_each(|tree| tree.after_tool(&tool));
                Ok(())
            }),
            IntentNudge::NAME => answer(params(), |call| self.nudge(call)),
            ReadLedger::NAME => answer(params(), |ReadLedger {}| self.ledger()),
            Band::NAME => answer(params(), |room| self.band(room)),
            Pane::NAME => answer(params(), |room: Pane| Ok(view::pane(self.open()?, room)?)),
            _ => return None,
        })
    }

    fn change(&mut self, method: &str, params: Value) -> Result<Value> {
        let is_reviewed = self.attached.contains(&Mod::ShouldntYouKnow);
        match method {
            Attach::NAME => answer(params, |Attach { name }| {
                self.attached.insert(name);
                Ok(())
            }),
            Detach::NAME => answer(params, |Detach { name }| {
                self.attached.remove(&name);
                Ok(())
            }),
            Open::NAME => answer(params, |open: Open| {
                let previous = self.conversation.take();
                self.conversation =
                    Some(Conversation::open(open, previous.as_ref(), &self.around)?);
                Ok(())
            }),
            TurnStart::NAME => answer(params, |TurnStart { turn, host }| {
                let open = self.open()?;
                let is_watched =
                    is_reviewed && host.is_attended && open.store().is_on(Switch::Reviews)?;
                if is_watched {
                    open.store().attend(&open.info.id)?;
                }
                Ok(open.start_turn(turn, is_watched)?)
            }),
            TurnEnd::NAME => answer(params, |end: TurnEnd| {
                self.open()?.end_turn(end, is_reviewed);
                Ok(())
            }),
            ClaimCall::NAME => answer(params, |call| self.claim(call)),
            IntentMessage::NAME => answer(params, |IntentMessage {}| {
                let open = self.open()?;
                open.intent_band.is_confirming = false;
                Ok(open.claims()?.beside_message(&note_tool())?)
            }),
            Command::NAME => answer(params, |command: Command| {
                let home = self.around.home.clone();
                commands::run(self.open()?, &home, command)
            }),
            Action::NAME => {
                answer(params, |action: Action| Ok(press::press(self.open()?, action)?))
            }
            _ => Err(CallError::UnknownMethod(method.to_owned())),
        }
    }

    fn open(&mut self) -> Result<&mut Conversation> {
        self.conversation.as_mut().ok_or(CallError::TooEarly(Open::NAME))
    }

    fn claim(
        &mut self,
        ClaimCall { tool, arguments, is_subagent }: ClaimCall,
    ) -> Result<ToolResult> {
        let tool = Tool::called(&tool)
            .ok_or_else(|| CallError::BadParams(format!("`{tool}` is not one of syk's tools")))?;
        let open = self.open()?;
        let caller = if is_subagent { Caller::Subagent } else { Caller::Agent(None) };
        let answer = open.claims()?.call(tool, &arguments, caller)?;
        if tool == Tool::Note && answer.is_ok() {
            open.intent_band.is_confirming = false;
        }
        Ok(match answer {
            Ok(text) => ToolResult { text, is_error: false },
            Err(invalid) => ToolResult { text: invalid.to_string(), is_error: true },
        })
    }

    fn nudge(&mut self, IntentNudge { tool, command }: IntentNudge) -> Result<Option<String>> {
        let is_write = Tool::called(&tool).is_none()
            && command.is_none_or(|command| transcript::seems_to_write(&command));
        if !is_write {
            return Ok(None);
        }
        Ok(self.open()?.claims()?.after_write(&note_tool())?)
    }

    fn ledger(&mut self) -> Result<Ledger> {
        let open = self.open()?;
        Ok(Ledger {
            is_off: !open.store().is_on(Switch::Ledger)?,
            turn: open.branch().len(),
            entries: open.latest_entries()?.into_iter().map(|stored| stored.entry).collect(),
        })
    }

    fn band(&mut self, room: Band) -> Result<Vec<Line>> {
        let open = self.conversation.as_ref().ok_or(CallError::TooEarly(Open::NAME))?;
        let (lines, fresh_for) = view::band(open, &self.attached, room)?;
        // Dropping the earlier set cancels its timer.
        self.redraw = JoinSet::from_iter(fresh_for.map(|time| {
            let peer = self.around.peer.clone();
            async move {
                tokio::time::sleep(time).await;
                peer.changed();
            }
        }));
        Ok(lines)
    }
}

/// As Claude Code names it to the agent.
fn note_tool() -> String {
    format!("mcp__{}__{}", Tool::Note.mod_name(), Tool::Note.name())
}
