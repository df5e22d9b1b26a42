//! A run as one page that loads nothing and runs nothing.

use minijinja::{Environment, context};
use serde::Serialize;
use syk_evals::report::{Report, SetReport};
use syk_prompt::printable;

use super::text;

/// What the terminal report words too, so that both say the same.
#[derive(Serialize)]
struct Section<'a> {
    #[serde(flatten)]
    figures: &'a SetReport<'a>,
    heading: String,
    totals: Vec<(&'static str, String)>,
    /// Of each case.
    verdicts: Vec<Verdict<'a>>,
}

#[derive(Serialize)]
struct Verdict<'a> {
    outcome: &'static str,
    reason: String,
    note: Option<&'a str>,
    grade: Option<String>,
}

pub fn page(report: &Report) -> anyhow::Result<String> {
    let mut environment = Environment::new();
    // The name's ending turns escaping on.
    environment.add_template("report.html", include_str!("report.html"))?;
    let graders: Vec<String> = report.graders.iter().map(ToString::to_string).collect();
    let page = environment.get_template("report.html")?.render(context! {
        settings => text::settings(report.settings),
        graders,
        version => report.version,
        started => report.started.strftime("%F").to_string(),
        sets => minijinja::value::Serde(report.sets.iter().map(section).collect::<Vec<_>>()),
    })?;
    Ok(printable(&page).to_string())
}

fn section<'a>(figures: &'a SetReport) -> Section<'a> {
    let verdicts = figures.cases.iter().map(|case| Verdict {
        outcome: case.outcome.name(),
        reason: case.outcome.reason(),
        note: case.outcome.written(),
        grade: case.graded.as_ref().map(|graded| graded.grade.to_string()),
    });
    Section {
        figures,
        heading: text::outcomes(figures),
        totals: text::totals(figures),
        verdicts: verdicts.collect(),
    }
}
