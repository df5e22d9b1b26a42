//! Where Claude Code keeps its subagents' transcripts, and what links them to their launch.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::transcript::formats::side_file;
use crate::transcript::json::Json;
use crate::transcript::paths;

/// Deep enough for `workflows/<run>/agent-<id>.jsonl`.
const DEPTH: usize = 4;
/// The host's own helpers, whose files repeat the main conversation.
const HOST_HELPERS: &[&str] = &["acompact", "aprompt_suggestion", "aside_question"];

/// The transcripts under `<session>/subagents/`.
pub fn subagent_folder_files(transcript: &Path) -> Vec<PathBuf> {
    let session = Path::new(paths::unpacked_name(transcript)).with_extension("");
    let folder = transcript.with_file_name(session).join("subagents");
    if !folder.is_dir() {
        return Vec::new();
    }
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).max_depth(Some(DEPTH)).sort_by_file_name(Ord::cmp);
    let is_delegate = |path: &PathBuf| {
        agent_id(path).is_some_and(|id| !HOST_HELPERS.iter().any(|helper| id.starts_with(helper)))
    };
    walk.build().flatten().map(ignore::DirEntry::into_path).filter(is_delegate).collect()
}

/// Where else an agent's file may be: beside the transcript, as in 2.0, or under the session that
/// first recorded a turn that was copied since.
pub fn other_places(transcript: &Path, session: &str, agent: &str) -> Vec<PathBuf> {
    let is_plain =
        |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
    if !is_plain(agent) || !is_plain(session) {
        return Vec::new();
    }
    let name = format!("agent-{agent}.jsonl");
    vec![
        transcript.with_file_name(session).join("subagents").join(&name),
        transcript.with_file_name(name),
    ]
}

pub fn agent_id(file: &Path) -> Option<&str> {
    paths::unpacked_name(file).strip_circumfix("agent-", ".jsonl")
}

/// The agent's id, the id of the call that launched it, and its workflow run.
pub fn aliases(file: &Path) -> Vec<String> {
    let Some(agent) = agent_id(file) else { return Vec::new() };
    let meta = side_file(&file.with_file_name(format!("agent-{agent}.meta.json")));
    let call =
        meta.and_then(|meta| Json::parse(&meta).object()["toolUseId"].id().map(str::to_owned));
    let run = file.parent().map(|folder| paths::name_of(folder).to_owned());
    [Some(agent.to_owned()), call, run].into_iter().flatten().collect()
}
