//! `syk stats`.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::HumanCount;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use strum::VariantNames;
use syk_reviewer::history::{ModelUsed, NoteCounts, Period, Stats, Tally};
use syk_reviewer::{Home, Store};
use textwrap::core::display_width;

use super::scope::{ScopeArgs, moment};
use crate::terminal::{self, BOLD, DIM, counted, listed};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Only reviews since this age or date, such as 7d or 2027-01-31
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// The rows of the table over time [default: whichever suits the span]
    #[arg(long, value_name = "PERIOD", value_parser = period())]
    by: Option<Period>,
    /// One JSON object a line: the total, then each model, then each period
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    group: Group<'a>,
    #[serde(flatten)]
    tally: &'a Tally,
}

#[derive(Serialize)]
#[serde(tag = "group", rename_all = "snake_case")]
enum Group<'a> {
    Total,
    Model { model: &'a str, recorded: bool },
    Period { period: String, start: Date },
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let store = Store::open(&Home::locate()?)?;
        let stats = Stats::load(&store, &self.scope.sessions(&store)?, self.since, self.by)?;
        let mut out = terminal::out();
        if self.json {
            write_json(&mut out, &stats)?;
        } else if stats.total == Tally::default() {
            terminal::remark("No reviews match. Run `syk review`, or try `syk stats --all`.");
        } else {
            write_text(&mut out, &stats)?;
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

fn period() -> impl TypedValueParser<Value = Period> {
    PossibleValuesParser::new(Period::VARIANTS).try_map(|name| name.parse::<Period>())
}

fn write_json(out: &mut impl Write, stats: &Stats) -> io::Result<()> {
    let mut write = |group, tally| terminal::json_line(out, &Row { group, tally });
    write(Group::Total, &stats.total)?;
    for (model, tally) in &stats.by_model {
        write(Group::Model { model: &model.name, recorded: model.recorded }, tally)?;
    }
    for (&start, tally) in &stats.by_period {
        write(Group::Period { period: stats.period.to_string(), start }, tally)?;
    }
    Ok(())
}

fn write_text(out: &mut impl Write, stats: &Stats) -> io::Result<()> {
    let total = &stats.total;
    writeln!(out, "{BOLD}Outcomes{BOLD:#}  {}", listed(total.outcomes.named()))?;
    writeln!(out, "{BOLD}Notes{BOLD:#}     {}", notes(&total.notes))?;
    write!(out, "{BOLD}Usage{BOLD:#}     {}", counted(total.calls, "call"))?;
    write!(out, ", {}", terminal::spending(&total.usage))?;
    if is_partly_priced(total) {
        write!(out, " for the {} with a known price", counted(total.priced_calls, "call"))?;
    }
    writeln!(out)?;
    if total.recorded_calls > 0 {
        let calls = counted(total.recorded_calls, "call");
        writeln!(out, "          {DIM}{calls} replayed recorded replies, bought elsewhere{DIM:#}")?;
    }
    let models = stats.by_model.iter().map(|(model, tally)| (model_label(model), tally));
    write_table(out, "model", models.collect())?;
    let format = if stats.period == Period::Month { "%Y-%m" } else { "%F" };
    let periods = stats.by_period.iter();
    let periods = periods.map(|(start, tally)| (start.strftime(format).to_string(), tally));
    write_table(out, &stats.period.to_string(), periods.collect())
}

fn notes(counts: &NoteCounts) -> String {
    let NoteCounts { open, sent, dismissed, not_useful, intended, superseded, resolved } = *counts;
    let states = listed([
        ("open", open),
        ("sent", sent),
        ("superseded", superseded),
        ("resolved", resolved),
        ("dismissed", dismissed),
    ]);
    if not_useful + intended == 0 {
        return states;
    }
    format!("{states} ({})", listed([("as not useful", not_useful), ("as intended", intended)]))
}

/// Such as "2 noted, 5 silent", without the zeros.
fn model_label(model: &ModelUsed) -> String {
    terminal::line(&model.name, 32) + if model.recorded { " (recorded)" } else { "" }
}

fn is_partly_priced(tally: &Tally) -> bool {
    (1..tally.calls).contains(&tally.priced_calls)
}

fn write_table(out: &mut impl Write, title: &str, rows: Vec<(String, &Tally)>) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let column = |heading: &str, cell: &dyn Fn(&Tally) -> String| {
        let cells = rows.iter().map(|(_, tally)| cell(tally));
        Vec::from_iter([heading.to_owned()].into_iter().chain(cells))
    };
    let count = |heading, count: fn(&Tally) -> usize| {
        column(heading, &|tally| HumanCount(count(tally) as u64).to_string())
    };
    let mut columns = vec![
        count("noted", |tally| tally.outcomes.noted),
        count("silent", |tally| tally.outcomes.silent),
        count("withheld", |tally| tally.outcomes.withheld),
        count("failed", |tally| tally.outcomes.failed),
        count("sent", |tally| tally.notes.sent),
        count("dismissed", |tally| tally.notes.dismissed),
        column("tokens in", &|tally| HumanCount(tally.usage.input_tokens).to_string()),
        column("out", &|tally| HumanCount(tally.usage.output_tokens).to_string()),
    ];
    if rows.iter().any(|(_, tally)| tally.priced_calls > 0) {
        columns.push(column("cost", &cost));
    }
    let labels = Vec::from_iter([title].into_iter().chain(rows.iter().map(|(label, _)| &**label)));
    let label_width = labels.iter().map(|label| display_width(label)).max().unwrap_or(0);
    let widths = Vec::from_iter(columns.iter().map(|cells| cells.iter().map(String::len).max()));
    writeln!(out)?;
    for (row, label) in labels.iter().enumerate() {
        let style = if row == 0 { BOLD } else { anstyle::Style::new() };
        write!(out, "{style}{label}{}", " ".repeat(label_width - display_width(label)))?;
        for (cells, width) in columns.iter().zip(&widths) {
            write!(out, "  {:>1$}", cells[row], width.unwrap_or(0))?;
        }
        writeln!(out, "{style:#}")?;
    }
    Ok(())
}

fn cost(tally: &Tally) -> String {
    let at_least = if is_partly_priced(tally) { ">" } else { "" };
    tally.usage.cost_usd.map_or("unknown".to_owned(), |dollars| format!("{at_least}${dollars:.4}"))
}
