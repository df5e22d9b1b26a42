//! Runs and comparisons, for the terminal.

use std::io::{self, Write};
use std::path::Path;

use syk_evals::report::{Comparison, Lengths, Report, SetReport, Shift};
use syk_evals::run::{CaseResult, Run, Settings};
use syk_evals::stats::Rate;

use crate::terminal::{self, BOLD, DIM};

const TITLE_COLUMNS: usize = 36;
const RATE_COLUMNS: usize = 26;

/// What a run holds so far, and the next step.
pub fn print_summary(file: &Path, run: &Run) -> io::Result<()> {
    let report = Report::of(run);
    let mut out = terminal::out();
    let file = terminal::name(file.display());
    for set in &report.sets {
        writeln!(out, "{file}: {}", outcomes(set))?;
        for (title, spent) in spending(set) {
            writeln!(out, "{}", row(title, &spent, ""))?;
        }
    }
    let next = if report.sets.iter().any(|set| set.ungraded > 0) { "grade" } else { "report" };
    writeln!(out, "{DIM}Next: syk eval {next} {file}{DIM:#}")?;
    out.flush()
}

pub fn report(out: &mut impl Write, report: &Report, with_notes: bool) -> io::Result<()> {
    writeln!(out, "Answered by {}", settings(report.settings))?;
    for grader in &report.graders {
        writeln!(out, "Graded by {}", terminal::name(grader))?;
    }
    for set in &report.sets {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", outcomes(set))?;
        figures(out, set)?;
        for case in set.cases.iter().filter(|_| with_notes) {
            note(out, case)?;
        }
    }
    writeln!(out, "\n{DIM}Ranges are 95% intervals. Unscored cases are outside a share.{DIM:#}")
}

pub fn comparison(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    for (name, run) in ["A", "B"].into_iter().zip(comparison.settings) {
        writeln!(out, "{name}: {}", settings(run))?;
    }
    if comparison.unpaired > 0 {
        let unpaired = terminal::counted(comparison.unpaired, "result");
        writeln!(out, "Left out: {unpaired} with no counterpart in the other run")?;
    }
    for set in &comparison.sets {
        writeln!(
            out,
            "\n{BOLD}{}, {} in both{BOLD:#}",
            set.set,
            terminal::counted(set.cases, "case")
        )?;
        writeln!(out, "{DIM}{}{DIM:#}", compared("", ["A", "B"], "B - A, on the paired cases"))?;
        for shift in &set.shifts {
            let counts = shift.rates.map(|rate| format!("{}/{}", rate.hits, rate.of));
            writeln!(out, "{}", compared(&shift.title, counts, &difference(shift)))?;
        }
        let [first, second] = set.lengths.map(lengths);
        for ((title, first), (_, second)) in first.into_iter().zip(second) {
            writeln!(out, "{}", compared(title, [first, second], ""))?;
        }
        for shift in set.shifts.iter().filter(|shift| shift.metric.is_headline()) {
            for (name, ids) in ["A", "B"].iter().zip(&shift.only_in).filter(|it| !it.1.is_empty()) {
                let list = format!("{}, in {name} alone: {}", shift.title, ids.join(", "));
                writeln!(out, "\n{}", terminal::paragraph(&list, "  "))?;
            }
        }
    }
    writeln!(out, "\n{DIM}Ranges are 95% intervals; p is by McNemar's exact test.{DIM:#}")
}

/// Such as "10/29 34% (20-53%), 2 unscored".
fn rate(rate: &Rate) -> String {
    let scored = rate.share.map(|share| {
        let [value, low, high] = [share.value, share.low, share.high].map(|it| it * 100.0);
        format!("{}/{} {value:.0}% ({low:.0}-{high:.0}%)", rate.hits, rate.of)
    });
    let unscored = (rate.unscored > 0).then(|| format!("{} unscored", rate.unscored));
    scored.into_iter().chain(unscored).collect::<Vec<_>>().join(", ")
}

fn figures(out: &mut impl Write, set: &SetReport) -> io::Result<()> {
    for figure in &set.figures {
        writeln!(out, "{}", row(&figure.title, &rate(&figure.rate), ""))?;
    }
    for (title, value) in totals(set) {
        writeln!(out, "{}", row(title, &value, ""))?;
    }

    if !set.by_kind.is_empty() {
        writeln!(out, "\n{DIM}{}{DIM:#}", row("By kind of flaw", "Main point", "With a note"))?;
    }
    for kind in &set.by_kind {
        writeln!(out, "{}", row(&kind.kind.to_string(), &rate(&kind.caught), &rate(&kind.noted)))?;
    }
    let Some(baselines) = &set.baselines else { return Ok(()) };
    writeln!(out, "\n{DIM}{}{DIM:#}", row("Beside baselines", "Notes on flaws", "Notes on clean"))?;
    for (title, speaking) in [
        ("This reviewer", baselines.reviewer),
        ("Always speak", baselines.always_speak),
        (&format!("Size only (AUC {:.2})", baselines.size_auc), baselines.size_only),
    ] {
        writeln!(out, "{}", row(title, &rate(&speaking.on_flaws), &rate(&speaking.on_clean)))?;
    }
    Ok(())
}

fn note(out: &mut impl Write, case: &CaseResult) -> io::Result<()> {
    let flaw = case.label.flaw.as_ref();
    let kind = flaw.map_or_else(|| "clean".to_owned(), |flaw| flaw.kind.to_string());
    let (id, outcome) = (terminal::name(&case.label.id), case.outcome.name());
    writeln!(
        out,
        "\n{BOLD}{id}{BOLD:#} ({kind}) {outcome}: {}",
        terminal::name(case.outcome.reason())
    )?;
    if let Some(flaw) = flaw {
        writeln!(out, "{}", terminal::paragraph(&format!("Known: {}", flaw.description), "  "))?;
    }
    if let Some(note) = case.outcome.written() {
        writeln!(out, "{}", terminal::note(note, "  "))?;
    }
    if let Some(graded) = &case.graded {
        writeln!(out, "{}", terminal::paragraph(&format!("Grade: {}", graded.grade), "  "))?;
    }
    Ok(())
}

pub fn settings(Settings { answerer, template, budget }: &Settings) -> String {
    terminal::name(format_args!("{answerer}, template {template}, budget {budget}"))
}

/// Such as "history, 68 cases: 30 noted, 38 silent".
pub fn outcomes(set: &SetReport) -> String {
    let counts = set.outcomes.iter().map(|(name, count)| format!("{count} {name}"));
    let ungraded = (set.ungraded > 0).then(|| format!("{} to grade", set.ungraded));
    let counts: Vec<String> = counts.chain(ungraded).collect();
    format!("{}, {}: {}", set.set, terminal::counted(set.cases.len(), "case"), counts.join(", "))
}

pub fn totals(set: &SetReport) -> Vec<(&'static str, String)> {
    lengths(set.lengths).into_iter().chain(spending(set)).collect()
}

/// Recorded replies may come with no counts.
fn spending(set: &SetReport) -> impl Iterator<Item = (&'static str, String)> {
    let spent = [("Spent on reviews", set.usage), ("Spent on grading", set.grading_usage)];
    let reported = spent.into_iter().filter(|(_, usage)| usage.input_tokens > 0);
    reported.map(|(title, usage)| (title, terminal::spending(&usage)))
}

fn lengths(lengths: Lengths) -> [(&'static str, String); 2] {
    let shown =
        |median: Option<f64>| median.map_or_else(|| "-".to_owned(), |it| format!("{it:.0}"));
    [
        ("Median words in a note", shown(lengths.median_words)),
        ("Median tokens in a prompt", shown(lengths.median_prompt_tokens)),
    ]
}

fn difference(shift: &Shift) -> String {
    let Some(paired) = shift.paired else { return String::new() };
    let points = paired.difference;
    let [value, low, high] = [points.value, points.low, points.high].map(|it| it * 100.0);
    format!("{value:+.0} ({low:+.0} to {high:+.0}) points in {}, p {:.3}", paired.pairs, paired.p)
}

fn row(title: &str, first: &str, second: &str) -> String {
    format!("  {title:TITLE_COLUMNS$}{first:RATE_COLUMNS$} {second}").trim_end().to_owned()
}

fn compared(title: &str, values: [impl AsRef<str>; 2], difference: &str) -> String {
    let [first, second] = values.each_ref().map(AsRef::as_ref);
    format!("  {title:TITLE_COLUMNS$}{first:8} {second:8} {difference}").trim_end().to_owned()
}
