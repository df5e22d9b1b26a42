use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use syk_prompt::{
    Outcome, Project, Subject, Turn, count_tokens, file_diffs, judge, locate, mask, printable,
    repeats, spans,
};

use crate::support::{cart_turn, created, patched, read, render, rewritten, shell, turn};

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Text made of the pieces that the parsers and the markup care about.
fn awkward(pieces: usize) -> impl Strategy<Value = String> {
    let parts = "none|None|.|,|:| |\n|\n    |`|```|**|\"|'|<think>|</think>|</changed_file>|<|>|é|語|\
        🦀|\x1b[|\x1b]|\u{202e}|total|cart.py|a_b(|)|def f|token=|password: |://|@|x9Y2k7|-|+|/|\\";
    vec(select(parts.split('|').collect::<Vec<_>>()), 0..pieces).prop_map(|parts| parts.concat())
}

fn any_turn() -> impl Strategy<Value = Turn> {
    let file = (awkward(200), awkward(400), 0..30_usize, proptest::option::of(any::<usize>()));
    (awkward(1_500), vec(file, 0..6), awkward(600)).prop_map(|(request, files, command)| {
        let mut turn = Turn { suspected: vec![shell(&command, &[])], ..turn(&request, vec![]) };
        for (n, (before, after, copies, start)) in files.into_iter().enumerate() {
            let path = format!("src/f{}.py", n % 4);
            turn.reads.push(read(&format!("src/f{n}.py"), start.unwrap_or(1), &before));
            turn.edits.push(match copies % 3 {
                0 => created(&path, &after.repeat(copies)),
                1 => rewritten(&path, &before, &after.repeat(copies)),
                _ => patched(&path, start, &after.lines().collect::<Vec<_>>()),
            });
        }
        turn
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_reply_gets_an_outcome_that_is_safe_to_print(reply in awkward(24)) {
        let turns = [cart_turn()];
        let outcome = judge(&reply, &Subject::new(&turns, &Project::default()));
        prop_assert!(!matches!(outcome, Outcome::Skipped(_)));
        if let Some(note) = outcome.written() {
            prop_assert_eq!(printable(note), note);
            prop_assert!(repeats(note, note));
            prop_assert!(locate(note, &turns, &Project::default()).is_some());
        }
    }

    #[test]
    fn spans_lose_nothing_but_backticks(note in awkward(24)) {
        let joined: String = spans(&note).into_iter().map(|span| span.text).collect();
        prop_assert_eq!(joined.replace('`', ""), note.replace('`', ""));
    }

    #[test]
    fn a_key_is_masked_among_any_text(before in awkward(12), after in awkward(12)) {
        let key = "Zq8RkT3vXw1LmN5pYb7CdF9g";
        let masked = mask(&format!("{before} ghp_{key} {after}"));
        prop_assert!(!masked.contains(key));
    }

    #[test]
    fn patches_net_to_the_same_lines_as_one_rewrite(steps in vec((any::<Index>(), any::<bool>()), 1..8)) {
        let before: Vec<String> = (0..30).map(|n| format!("old {n}")).collect();
        let mut lines = before.clone();
        let mut patches = Vec::new();
        for (n, (index, inserts)) in steps.into_iter().enumerate() {
            let at = index.index(lines.len());
            let old = format!("{}{}", if inserts { ' ' } else { '-' }, lines[at]);
            patches.push(patched("a.py", Some(at + 1), &[&old, &format!("+new {n}")]));
            lines.splice(at + usize::from(inserts)..at + 1, [format!("new {n}")]);
        }
        let changed = |edits| {
            let diff = file_diffs(&[turn("", edits)], &Project::default()).remove(0).diff;
            let mut lines: Vec<String> =
                diff.lines().filter(|line| line.starts_with(['+', '-'])).map(Into::into).collect();
            lines.sort();
            lines
        };
        let rewrite = rewritten("a.py", &before.join("\n"), &lines.join("\n"));
        prop_assert_eq!(changed(patches), changed(vec![rewrite]));
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_prompt_keeps_its_budget_and_names_its_files(
        session in vec(any_turn(), 1..3),
        budget in 1_300..5_000_usize,
    ) {
        let prompt = render(&session, budget);
        prop_assert!(count_tokens(&prompt) <= budget);
        prop_assert!(session.last().unwrap().edits.iter().all(|edit| prompt.contains(&edit.path)));
        let count = |tag| prompt.matches(tag).count();
        prop_assert_eq!(count("<changed_file "), count("</changed_file>"));
        prop_assert_eq!(&prompt, &render(&session, budget));
    }
}
