use std::path::Path;

use syk_evals::case::{Flaw, FlawKind, Label, Set};
use syk_evals::checks::{Checks, Size};
use syk_evals::grade::{Caught, Grade, Graded, NoteKind, Truth, Ungraded};
use syk_evals::report::{Comparison, Metric, Report};
use syk_evals::run::{Answerer, CaseResult, Run, Settings};
use syk_prompt::{Check, Outcome, ReviewKey, Skip};
use syk_reviewer::model::Usage;

fn answerer() -> Answerer {
    Answerer { model: "test".to_owned(), recorded: true }
}

/// An id that starts with `flaw` makes a flaw case. The id's length is the number of files.
fn result(id: &str, outcome: Outcome, caught: Option<Caught>) -> CaseResult {
    let flaw = id.starts_with("flaw").then(|| Flaw {
        kind: FlawKind::SpecialCase,
        description: String::new(),
        fix: None,
        identifiers: Vec::new(),
    });
    let label = Label { id: id.to_owned(), set: Set::Own, flaw, user_language: None };
    let mut result = CaseResult {
        key: ReviewKey(id.to_owned()),
        size: Size { files: id.len(), lines: 1 },
        exchange: None,
        checks: outcome.written().map(|note| Checks::of(note, &label)),
        label,
        outcome,
        usage: Usage::default(),
        graded: None,
    };
    result.graded = caught.map(|caught| {
        let (kind, truth, worth) = (NoteKind::Structure, Truth::Yes, caught != Caught::No);
        let grade = Grade { caught, kind, truth, worth, why: String::new() };
        let id = Ungraded::of(&result).unwrap().id;
        Graded { id, grader: answerer(), usage: Usage::default(), grade }
    });
    result
}

fn run(results: impl IntoIterator<Item = CaseResult>) -> Run {
    let settings = Settings { answerer: answerer(), template: String::new(), budget: 1 };
    let mut run = Run::resume(Path::new("no such run"), settings).unwrap();
    results.into_iter().for_each(|result| run.put(result));
    run
}

fn noted() -> Outcome {
    Outcome::Noted("A note.".to_owned())
}

fn failed() -> Outcome {
    Outcome::Failed("timed out".to_owned())
}

/// Hits, scored and unscored.
fn counts(run: &Run, metric: Metric) -> (usize, usize, usize) {
    let report = Report::of(run);
    let rate = report.sets[0].figures.iter().find(|it| it.metric == metric).unwrap().rate;
    (rate.hits, rate.of, rate.unscored)
}

#[test]
fn what_the_user_never_sees_is_a_miss_and_what_has_no_verdict_is_unscored() {
    let withheld = Outcome::Withheld("A note.".to_owned(), Check::Ungrounded);
    let run = run([
        result("flaw-main", noted(), Some(Caught::Main)),
        result("flaw-aside", noted(), Some(Caught::Aside)),
        result("flaw-silent", Outcome::Silent, None),
        result("flaw-withheld", withheld, Some(Caught::Main)),
        result("flaw-untriggered", Outcome::Skipped(Skip::NoEdits), None),
        result("flaw-ungraded", noted(), None),
        result("flaw-failed", failed(), None),
        result("clean-noted", noted(), Some(Caught::No)),
        result("clean-failed", failed(), None),
    ]);
    assert_eq!(counts(&run, Metric::Caught), (1, 5, 2));
    assert_eq!(counts(&run, Metric::Mentioned), (2, 5, 2));
    assert_eq!(counts(&run, Metric::NotesOnClean), (1, 1, 1));
    assert_eq!(counts(&run, Metric::Worth), (2, 3, 1));
    assert_eq!(counts(&run, Metric::WithheldWorth), (1, 1, 0));
}

#[test]
fn a_run_has_no_catch_rate_before_it_is_graded() {
    let run = run([result("flaw-a", noted(), None), result("flaw-b", Outcome::Silent, None)]);
    assert_eq!(counts(&run, Metric::Caught), (0, 0, 2));
    assert_eq!(counts(&run, Metric::NotesOnFlaws), (1, 2, 0));
}

#[test]
fn the_size_baseline_speaks_as_often_as_the_reviewer_on_the_largest_changes() {
    let run = run([
        result("flaw", noted(), None),
        result("flaw-of-some-size", noted(), None),
        result("clean", Outcome::Silent, None),
        result("clean-and-the-largest", Outcome::Silent, None),
    ]);
    let baselines = Report::of(&run).sets.remove(0).baselines.unwrap();
    assert_eq!((baselines.size_only.on_flaws.hits, baselines.size_only.on_clean.hits), (1, 1));
    assert_eq!(baselines.always_speak.on_clean.hits, 2);
    assert_eq!(baselines.size_auc, 0.25);
}

#[test]
fn a_comparison_pairs_only_the_unchanged_cases_that_both_runs_scored() {
    let caught = |id| result(id, noted(), Some(Caught::Main));
    let missed = |id| result(id, Outcome::Silent, None);
    let changed = CaseResult { key: ReviewKey("new".to_owned()), ..missed("flaw-changed") };
    let first = ["flaw-both", "flaw-failed", "flaw-changed", "flaw-alone"].map(caught);
    let first = run(first.into_iter().chain([missed("flaw-won")]));
    let second = run([
        caught("flaw-both"),
        result("flaw-failed", failed(), None),
        changed,
        caught("flaw-won"),
    ]);

    let comparison = Comparison::of(&first, &second);
    let shift = &comparison.sets[0].shifts[0];
    assert_eq!((comparison.unpaired, shift.metric), (3, Metric::Caught));
    assert_eq!(shift.paired.unwrap().pairs, 2);
    assert_eq!(shift.only_in, [vec![], vec!["flaw-won"]]);
}

#[test]
fn a_grade_lasts_as_long_as_its_note() {
    let mut run = run([result("flaw", noted(), Some(Caught::Main))]);
    run.put(result("flaw", Outcome::Withheld("A note.".to_owned(), Check::Repeat), None));
    assert!(run.results()[0].graded.is_some());
    run.put(result("flaw", Outcome::Noted("Another note.".to_owned()), None));
    assert!(run.results()[0].awaits_grade());
}
