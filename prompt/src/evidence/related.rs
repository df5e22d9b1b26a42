//! Ranks unchanged definitions by how much they have to do with the diff.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::code::{Block, Line, Listing, declared_names, is_comment, is_keyword, outline};
use crate::text::identifiers;

/// What a name is worth to a block that defines it, that uses a name which the diff defines, and
/// that merely has it in common with the diff.
const DEFINES: f64 = 4.0;
const USES: f64 = 2.0;
const SHARES: f64 = 0.5;
/// Blocks that score less are left out even when there is room.
const LEAST_SCORE: f64 = 1.0;
const MOST_BLOCKS: usize = 200;
/// No prompt shows more changed lines than this, so the names in any others do not matter.
const MOST_CHANGED_LINES: usize = 5_000;

pub(super) struct Related {
    pub file: usize,
    pub listing: usize,
    pub block: Block,
}

/// Best first. The `commands` that edited files stand in for the diffs that they did not leave.
pub(super) fn rank(files: Vec<&[Listing]>, commands: &[Listing]) -> Vec<Related> {
    let all_lines = files.iter().copied().flatten().flat_map(|listing| &listing.lines);
    let scripted = commands.iter().flat_map(|command| &command.lines);
    let changed: Vec<&Line> = all_lines
        .filter(|line| line.is_changed())
        .chain(scripted)
        .take(MOST_CHANGED_LINES)
        .collect();
    let mut in_diff: HashSet<&str> = changed.iter().flat_map(|line| names(line)).collect();
    in_diff.retain(|name| name.len() > 2 && !is_keyword(name));
    let mut defined_by_diff: HashSet<&str> =
        changed.iter().flat_map(|line| declared_names(line.head())).collect();

    let mut candidates = Vec::new();
    let mut spread: HashMap<&str, usize> = HashMap::new();
    for (file, listings) in files.iter().enumerate() {
        for (listing, Listing { lines, .. }) in listings.iter().enumerate() {
            for block in outline(lines) {
                let body = &lines[block.lines.clone()];
                let defined = declared_names(lines[block.head].head());
                if body.iter().any(Line::is_changed) {
                    // The callers of a changed function bear on it as much as its callees.
                    in_diff.extend(&defined);
                    defined_by_diff.extend(defined);
                } else {
                    candidates.push((Related { file, listing, block }, body, defined));
                }
            }
        }
    }
    let shared_names: Vec<BTreeSet<&str>> = candidates
        .iter()
        .map(|(_, body, _)| body.iter().flat_map(names).filter(|it| in_diff.contains(it)).collect())
        .collect();
    shared_names.iter().flatten().for_each(|name| *spread.entry(name).or_default() += 1);

    let mut scored: Vec<(f64, Related)> = Vec::new();
    for ((related, body, defined), shared) in candidates.into_iter().zip(shared_names) {
        let worth = |name: &&str| {
            let rarity = 1.0 / (spread[name] as f64).sqrt();
            match (defined.contains(name), defined_by_diff.contains(name)) {
                (true, _) => DEFINES * rarity.sqrt(),
                (false, true) => USES * rarity,
                (false, false) => SHARES * rarity,
            }
        };
        // Long blocks share names by chance.
        let length_penalty = (body.len() as f64 / 20.0).max(1.0).sqrt();
        scored.push((shared.iter().map(worth).sum::<f64>() / length_penalty, related));
    }
    scored.retain(|(score, _)| *score >= LEAST_SCORE);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(MOST_BLOCKS).map(|(_, related)| related).collect()
}

fn names<'a>(line: &Line<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let code = line.head().trim_start();
    identifiers(if is_comment(code) { "" } else { code })
}
