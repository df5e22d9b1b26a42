use std::collections::{BTreeMap, HashSet};

use syk_evals::case::{Case, Set};
use syk_evals::checks::Size;
use syk_prompt::{Project, triage};

use crate::{built_in, solver};

#[test]
fn ids_are_unique_and_every_built_in_flaw_has_identifiers() {
    let cases = Case::built_in().unwrap();
    let ids: HashSet<&str> = cases.iter().map(|case| case.label.id.as_str()).collect();
    assert_eq!(ids.len(), cases.len());
    for case in &cases {
        let flaw = case.label.flaw.as_ref();
        assert!(flaw.is_none_or(|flaw| !flaw.identifiers.is_empty()), "{}", case.label.id);
    }
    assert_eq!(built_in(Set::History).len(), 68);
    assert!(built_in(Set::Sessions).len() >= 40);
}

#[tokio::test]
async fn every_session_case_is_triggered_and_its_question_hides_its_label() {
    let mut ids = HashSet::new();
    for case in built_in(Set::Sessions) {
        let name = &case.label.id;
        let (material, question) = solver().question(&case).await.unwrap();
        assert_eq!(triage(material.turn(), &Project::default()), Ok(()), "{name}");
        assert!(!question.text.contains(name), "{name}");
        assert!(case.label.flaw.iter().all(|flaw| !question.text.contains(&flaw.description)));
        for note in material.notes.values() {
            assert!(question.text.contains(note.trim()), "{name} lacks a frozen note");
        }
        assert!(ids.insert(question.id), "{name} shares its question's id");
    }
}

#[test]
fn twins_are_one_flaw_and_one_clean_change_of_like_size() {
    let mut scenarios: BTreeMap<String, Vec<(bool, Size)>> = BTreeMap::new();
    for case in built_in(Set::Sessions) {
        let size = Size::of(case.open(&solver().clones).unwrap().turn());
        let (scenario, _) = case.label.id.rsplit_once('-').unwrap();
        scenarios.entry(scenario.to_owned()).or_default().push((case.label.flaw.is_some(), size));
    }
    for (scenario, mut twins) in scenarios {
        twins.sort();
        let [(false, clean), (true, flaw)] = twins[..] else { panic!("{scenario}: {twins:?}") };
        let (smaller, larger) = (clean.lines.min(flaw.lines), clean.lines.max(flaw.lines));
        assert!(clean.files.abs_diff(flaw.files) <= 1, "{scenario}: {twins:?}");
        assert!(larger <= smaller * 3 / 2 + 2, "{scenario}: {twins:?}");
    }
}

#[test]
fn a_step_that_does_not_apply_is_refused_with_its_case_and_file() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = r#"
        files = { "a.py" = "x = 1\nx = 1\n" }
        [[cases]]
        id = "twice"
        expect = "none"
        turns = [{ user = "u", answer = "a", steps = [{ edit = "a.py", old = "1", new = "2" }] }]
    "#;
    std::fs::write(folder.path().join("bad.toml"), scenario).unwrap();
    let error = Case::load(folder.path()).unwrap_err().to_string();
    assert!(error.contains("bad.toml: twice: `old` must occur once in a.py"), "{error}");
}
