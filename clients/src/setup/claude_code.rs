//! In Claude Code each mod is a plugin, and all depend on one more that runs the binary. They load
//! in place from the bundle's folder.

use std::fs;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use syk_reviewer::Home;
use syk_reviewer::model::Environment;

use super::bundle::Bundle;
use super::host::{Host, MAIN_PLUGIN, MARKETPLACE, Obstacle, Plugins, is_same_file};
use super::program::Program;
use super::{Mod, Mods};

pub struct ClaudeCode {
    pub program: Program,
    pub home: Home,
    pub binary: String,
}

#[derive(Deserialize)]
struct Plugin {
    id: String,
    enabled: bool,
    #[serde(default)]
    errors: Vec<String>,
}

#[derive(Deserialize)]
struct Marketplace {
    name: String,
}

impl Plugin {
    fn is_ours(&self) -> bool {
        self.id.rsplit_once('@').is_some_and(|(_, marketplace)| marketplace == MARKETPLACE)
    }

    /// The mod whose name it has, whoever published it.
    fn namesake(&self) -> Option<Mod> {
        self.id.split('@').next()?.parse().ok()
    }
}

impl ClaudeCode {
    fn bundle(&self) -> Bundle {
        Bundle::new(&self.home, Host::ClaudeCode)
    }

    fn list(&self) -> Result<Vec<Plugin>> {
        self.program.json(&["plugin", "list"])
    }
}

impl Plugins for ClaudeCode {
    fn program(&self) -> &Program {
        &self.program
    }

    fn installed(&self) -> Result<Mods> {
        Ok(our_mods(&self.list()?))
    }

    fn add(&self, mods: &Mods) -> Result<()> {
        let bundle = self.bundle();
        bundle.write()?;
        self.program.run(&[
            "plugin".into(),
            "marketplace".into(),
            "add".into(),
            bundle.folder(),
        ])?;
        let binary = format!("binary={}", self.binary);
        self.program.run(&["plugin", "install", MAIN_PLUGIN, "--config", &binary])?;
        for id in ids(mods) {
            self.program.run(&["plugin", "install", &id])?;
        }
        Ok(())
    }

    fn remove(&self, mods: &Mods) -> Result<()> {
        ids(mods).try_for_each(|id| self.program.run(&["plugin", "uninstall", &id]).map(drop))
    }

    fn remove_all(&self) -> Result<()> {
        let known: Vec<Marketplace> = self.program.json(&["plugin", "marketplace", "list"])?;
        if known.iter().any(|marketplace| marketplace.name == MARKETPLACE) {
            // Its plugins and their options go with it.
            self.program.run(&["plugin", "marketplace", "remove", MARKETPLACE])?;
        }
        self.bundle().delete()
    }

    fn next_steps(&self, _: &Mods) -> Vec<String> {
        vec!["Start Claude Code, or type /reload-plugins in a running session.".to_owned()]
    }

    fn obstacles(&self) -> Result<Vec<Obstacle>> {
        let plugins = self.list()?;
        let mods = our_mods(&plugins);
        let reinstall = |problem: &str| Host::ClaudeCode.reinstall(&mods, problem);
        let mut obstacles = Vec::new();
        if !self.bundle().is_current() {
            obstacles.push(reinstall("The installed mods are not those of this syk."));
        }
        let settings = user_settings();
        let binary = settings["pluginConfigs"][MAIN_PLUGIN]["options"]["binary"].as_str();
        if !binary.is_some_and(|binary| is_same_file(binary, &self.binary)) {
            obstacles.push(reinstall("The mods do not run this syk binary."));
        }
        if settings["disableAllHooks"] == true {
            obstacles.push(Obstacle {
                problem: "disableAllHooks keeps every mod from loading.".to_owned(),
                fix: "Take it out of Claude Code's settings.json, or use `syk watch`.".to_owned(),
            });
        }
        for plugin @ Plugin { id, enabled, errors } in &plugins {
            let is_twin = plugin.namesake().is_some_and(|namesake| mods.has(namesake));
            match (plugin.is_ours(), enabled) {
                (true, true) => obstacles.extend(
                    errors.iter().map(|error| reinstall(&format!("{id} does not load ({error})."))),
                ),
                (true, false) => obstacles.push(Obstacle {
                    problem: format!("{id} is disabled."),
                    fix: format!("Run `claude plugin enable {id}`."),
                }),
                (false, true) if is_twin => obstacles.push(Obstacle {
                    problem: format!("{id} has the same name and tools as one of syk's mods."),
                    fix: format!("Run `claude plugin disable {id}`."),
                }),
                (false, _) => {}
            }
        }
        Ok(obstacles)
    }
}

fn our_mods(plugins: &[Plugin]) -> Mods {
    plugins.iter().filter(|plugin| plugin.is_ours()).filter_map(Plugin::namesake).collect()
}

fn ids(mods: &Mods) -> impl Iterator<Item = String> {
    mods.names().into_iter().map(|name| format!("{name}@{MARKETPLACE}"))
}

/// Null where there are none to read.
fn user_settings() -> Value {
    let folder = Environment::Inherited.claude_home();
    let bytes = folder.and_then(|folder| fs::read(folder.join("settings.json")).ok());
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}
