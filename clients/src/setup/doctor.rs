//! `syk doctor`. It calls no model and mends nothing.

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::Style;
use anyhow::Result;
use indicatif::HumanCount;
use strum::VariantArray;
use syk_reviewer::beside::model_for;
use syk_reviewer::review::Cap;
use syk_reviewer::store::Switch;
use syk_reviewer::{Config, Home, Store};

use super::host::Host;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD};

const SOMETHING_TO_FIX: u8 = 1;

enum Finding {
    Fine(String),
    /// Neither working nor broken, such as an agent that the user does not have.
    Absent(String),
    /// Holds the problem and its fix.
    Broken(String),
}

pub fn run(home: &Home) -> Result<ExitCode> {
    let mut out = terminal::out();
    writeln!(out, "syk {}", env!("CARGO_PKG_VERSION"))?;
    let mut is_broken = false;
    let mut section = |title: &str, findings: Result<Vec<Finding>>| {
        let findings = findings.unwrap_or_else(|error| vec![Finding::Broken(format!("{error:#}"))]);
        is_broken |= findings.iter().any(|finding| matches!(finding, Finding::Broken(_)));
        write_section(&mut out, title, &findings)
    };
    for &host in Host::VARIANTS {
        section(&host.to_string(), check_host(home, host))?;
    }
    section("Store", check_store(home))?;
    section("Model", check_model(home))?;
    Ok(if is_broken { SOMETHING_TO_FIX.into() } else { ExitCode::SUCCESS })
}

fn check_host(home: &Home, host: Host) -> Result<Vec<Finding>> {
    if which::which(host.program_name()).is_err() {
        return Ok(vec![Finding::Absent(format!("`{}` is not on PATH.", host.program_name()))]);
    }
    let plugins = host.plugins(home)?;
    let mut findings =
        vec![Finding::Fine(format!("Version {}", plugins.program().supported_version()?))];
    let installed = plugins.installed()?;
    if installed.is_empty() {
        let missing = host.reinstall(&installed, "syk is not installed.");
        findings.push(Finding::Absent(missing.to_string()));
    } else {
        findings.push(Finding::Fine(format!("Installed: {installed}")));
        findings.extend(plugins.obstacles()?.iter().map(|it| Finding::Broken(it.to_string())));
    }
    Ok(findings)
}

fn check_store(home: &Home) -> Result<Vec<Finding>> {
    let store = Store::open(home)?;
    store.check()?;
    let mut findings = vec![Finding::Fine(store.path().display().to_string())];
    if !store.is_on(Switch::Reviews)? {
        let off = "Reviews are switched off. Type `/syk on` in Claude Code.";
        findings.push(Finding::Absent(off.to_owned()));
    }
    // Settings that cannot be read are reported with the model.
    if let Ok(config) = Config::load(home) {
        let allowance = Cap::Daily(config.daily).allowance();
        let (spent, limit) = (store.spent(&allowance.account)?, allowance.limit);
        let [reviews, most_reviews, tokens, most_tokens] =
            [spent.reviews, limit.reviews, spent.tokens, limit.tokens].map(HumanCount);
        let today =
            format!("Today: {reviews} of {most_reviews} reviews, {tokens} of {most_tokens} tokens");
        findings.push(match spent.reviews < limit.reviews && spent.tokens < limit.tokens {
            true => Finding::Fine(today),
            false => Finding::Broken(format!(
                "{today}. Raise the cap under [daily] in {}.",
                home.config_file().display()
            )),
        });
    }
    Ok(findings)
}

fn check_model(home: &Home) -> Result<Vec<Finding>> {
    let config = Config::load(home)?;
    let settings = home.config_file();
    let mut findings = Vec::new();
    for &host in Host::VARIANTS {
        match (model_for(&config, host.agent(), None), &config.model) {
            (Ok(model), Some(_)) => {
                let named = format!("{}, named in {}", model.name(), settings.display());
                return Ok(vec![Finding::Fine(named)]);
            }
            (Err(error), Some(_)) => return Err(error.into()),
            (Ok(_), None) => findings.push(Finding::Fine(format!(
                "{host} sessions are reviewed through {host}'s own sign-in."
            ))),
            (Err(_), None) => {}
        }
    }
    if findings.is_empty() {
        findings.push(Finding::Broken(format!(
            "There is none to review with. Install Claude Code or Codex, or set `model` in {}.",
            settings.display()
        )));
    }
    Ok(findings)
}

fn write_section(out: &mut impl Write, title: &str, findings: &[Finding]) -> io::Result<()> {
    const INDENT: &str = "       ";
    writeln!(out, "{BOLD}{title}{BOLD:#}")?;
    for finding in findings {
        let (style, mark, text): (Style, _, _) = match finding {
            Finding::Fine(text) => (GOOD, "ok", text),
            Finding::Absent(text) => (DIM, "-", text),
            Finding::Broken(text) => (BAD, "FIX", text),
        };
        let text = terminal::paragraph(text, INDENT);
        writeln!(out, "  {style}{mark:<5}{style:#}{}", text.trim_start())?;
    }
    out.flush()
}
